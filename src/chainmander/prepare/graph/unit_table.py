"""Reading a study's units file, and holding its IDs and polygons for the joins."""

from dataclasses import dataclass, field
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd

from chainmander.config.files import file_name, local_path
from chainmander.config.geography import Inputs
from chainmander.config.sources import as_list
from chainmander.errors import InputError, some, suggestion
from chainmander.io.columns import spelled
from chainmander.io.formats import NODE_ID, read_graph, read_table
from chainmander.prepare.joins.counts import total_rows
from chainmander.prepare.joins.ids import build_ids, require_unique
from chainmander.prepare.joins.source_table import filters


@dataclass(frozen=True)
class StudyUnits:
    """A study's units.

    Attributes:
        ids: The IDs of the units in use, sorted. A unit's position is its place here.
        dropped: The IDs that `drop` and `drop_water` leave out.
        polygons: The polygons of the units in use, in metres, if they have any.
        beyond: The IDs that `where` leaves out. Other files' rows for these are left out too.
    """

    ids: pd.Index
    dropped: pd.Index
    polygons: gpd.GeoSeries | None
    beyond: pd.Index = field(default_factory=lambda: pd.Index([], dtype="str"))

    @property
    def known(self) -> pd.Index:
        """Every ID in the units file: those in use, then those dropped, then those beyond."""
        return self.ids.append([self.dropped, self.beyond])

    @property
    def first_beyond(self) -> int:
        """The position in `known` from which the units are those that `where` leaves out."""
        return len(self.ids) + len(self.dropped)

    @property
    def is_beyond(self) -> np.ndarray:
        """Whether `where` leaves out each unit of `known`."""
        return np.arange(self.first_beyond + len(self.beyond)) >= self.first_beyond

    def refuse_uncounted(self, units: np.ndarray, name: str) -> None:
        """Raise an InputError if there are any `units`, which are positions in `known`.

        They share a row of the file `name` with units in use, and their population is unknown.
        """
        if len(units):
            raise InputError(
                f"Counts of {name} must be shared by population with units that `units.where` "
                f"leaves out, and `units.population` gives none for "
                f"{some(self.known[np.unique(units)])}. Supply it: if a table has it, remove that "
                "table's own `where`."
            )

    def require_polygons(self, purpose: str) -> gpd.GeoSeries:
        """Return the polygons, or raise an InputError saying that `purpose` needs them."""
        if self.polygons is None:
            raise InputError(f"{purpose} needs units with polygons, and these have none.")
        return self.polygons


class UnitFile(NamedTuple):
    """The rows of a units file, indexed and sorted by ID.

    Attributes:
        chosen: Those that `where` keeps.
        beyond: The other units. A row whose ID is blank, repeated or a chosen row's is not one.
    """

    chosen: pd.DataFrame
    beyond: pd.DataFrame


def read_units(inputs: Inputs, shapes: bool) -> UnitFile:
    """Read the units file, less any line of totals, and apply `where` to the file's own columns.

    Args:
        inputs: The study's files.
        shapes: Whether the polygons are needed.

    Raises:
        InputError: No ID column is named, or a chosen unit's ID is blank or repeated.
    """
    (source, id_columns), settings = inputs.unit_file(), inputs.units
    name, path = file_name(source), local_path(source)
    own = [] if inputs.tables else [n for n in settings.where if n not in settings.regions]
    table = read_table(path, settings.layer, [*as_list(id_columns), *own], shapes)
    chosen = filters(table, settings, name).all(axis=1)
    if id_columns is None and read_graph(path, settings.layer) is None:
        raise InputError(
            f"`units.id` must name the ID column of {name}. {suggestion('GEOID', table)}"
        )
    ids = build_ids(table, id_columns or NODE_ID, name, chosen)
    beyond = ~chosen & (ids != "") & ~ids.isin(ids[chosen]) & ~ids.duplicated()
    people = [c for name in as_list(settings.population) for c in spelled(name, table.columns)]
    population = table[people].apply(pd.to_numeric, errors="coerce").sum(axis=1) if people else None
    if population is not None:
        for rows in (chosen, chosen | beyond):
            if rows.sum() > 2:
                totals = total_rows(ids, population.to_numpy(), rows.to_numpy()) & rows
                chosen, beyond = chosen & ~totals, beyond & ~totals
    require_unique(ids[chosen], name, None if population is None else population[chosen].to_numpy())
    table = table.set_axis(pd.Index(ids, name=None))
    return UnitFile(*(table[rows.to_numpy()].sort_index() for rows in (chosen, beyond)))
