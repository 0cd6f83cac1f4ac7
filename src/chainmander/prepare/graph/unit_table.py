"""Reading a study's units file, and holding its IDs and polygons for the joins."""

from dataclasses import dataclass

import geopandas as gpd
import numpy as np
import pandas as pd

from chainmander.config.files import local_path
from chainmander.config.geography import Inputs
from chainmander.config.sources import as_list
from chainmander.errors import InputError, suggestion
from chainmander.io.columns import spelled
from chainmander.io.formats import NODE_ID, read_graph
from chainmander.prepare.joins.counts import total_rows
from chainmander.prepare.joins.ids import build_ids, require_unique
from chainmander.prepare.joins.source_table import file_name, read_rows


@dataclass(frozen=True)
class StudyUnits:
    """A study's units.

    Attributes:
        ids: The IDs of the units in use, sorted. A unit's position is its place here.
        dropped: The IDs that are in the units file, but left out.
        polygons: The polygons of the units in use, in metres, if they have any.
    """

    ids: pd.Index
    dropped: pd.Index
    polygons: gpd.GeoSeries | None

    @property
    def known(self) -> pd.Index:
        """Every ID in the units file: first those in use, then those left out."""
        return self.ids.append(self.dropped)

    def require_polygons(self, purpose: str) -> gpd.GeoSeries:
        """Return the polygons, or raise an InputError saying that `purpose` needs them."""
        if self.polygons is None:
            raise InputError(f"{purpose} needs units with polygons, and these have none.")
        return self.polygons


def read_units(inputs: Inputs, shapes: bool) -> pd.DataFrame:
    """Read the units file, less the rows that `where` leaves out and any line of totals.

    Args:
        inputs: The study's files.
        shapes: Whether the polygons are needed.

    Returns:
        The rows, indexed and sorted by ID.

    Raises:
        InputError: No ID column is named, or an ID is blank or repeated.
    """
    source, id_columns = inputs.unit_file()
    name, table = file_name(source), read_rows(source, inputs.units, id_columns, shapes)
    if id_columns is None and read_graph(local_path(source), inputs.units.layer) is None:
        raise InputError(
            f"`units.id` must name the ID column of {name}. {suggestion('GEOID', table)}"
        )
    ids = build_ids(table, id_columns or NODE_ID, name)
    people = [c for name in as_list(inputs.units.population) for c in spelled(name, table.columns)]
    population = table[people].apply(pd.to_numeric, errors="coerce").sum(axis=1) if people else None
    if population is not None and len(ids) > 2:
        kept = ~total_rows(ids, population.to_numpy(), np.ones(len(ids), dtype=bool))
        table, ids, population = table[kept], ids[kept], population[kept]
    require_unique(ids, name, None if population is None else np.asarray(population))
    return table.set_axis(pd.Index(ids, name=None)).sort_index()
