"""Every column that a study can name: in the units file, a table, or an overlay."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import shapely

from chainmander.config.geography import Election, Inputs
from chainmander.config.sources import Overlay, Table, as_list
from chainmander.errors import InputError, some, suggestion
from chainmander.io.columns import as_text, spelled
from chainmander.prepare.elections.long_tables.table import long_sheet
from chainmander.prepare.graph.unit_table import Units, read_units
from chainmander.prepare.joins.blocks import Blocks, read_blocks
from chainmander.prepare.joins.census import census_sheet
from chainmander.prepare.joins.column_source import Supplier
from chainmander.prepare.joins.crosswalk import Link, id_link
from chainmander.prepare.joins.crosswalk_kinds import crosswalk_for
from chainmander.prepare.joins.ids import build_ids, plain, require_unique
from chainmander.prepare.joins.overlay import overlay_link
from chainmander.prepare.joins.source_table import (
    Sheet,
    file_name,
    read_rows,
    shapes_of,
    wide_sheet,
)


def _agree(first: Any, other: Any) -> bool:
    if isinstance(first, pd.Series):
        return bool(((plain(first) == plain(other)) | (other == "")).all())
    return np.array_equal(first, other)


class Catalog:
    """Columns by name, for the units in use. Files are read when first needed."""

    def __init__(
        self,
        inputs: Inputs,
        units: Units,
        population: np.ndarray | None = None,
        unit_table: pd.DataFrame | None = None,
    ) -> None:
        self.inputs, self.units, self.population = inputs, units, population
        self._unit_table = unit_table
        self._used: list[Supplier] = []

    def counts(self, columns: list[str], setting: str, dropped_too: bool = False) -> np.ndarray:
        """The sum of columns of counts. `setting` is where the config names them."""
        total = self._sums({"": columns}, setting, shares_refused=False)[""]
        return total if dropped_too else total[: len(self.units.ids)]

    def votes(self, election: Election, setting: str) -> pd.DataFrame:
        """Each party's votes in each unit, as cast."""
        sums = self._sums(election.parties, setting, election.check_turnout)
        return pd.DataFrame(sums).head(len(self.units.ids))

    def labels(self, column: str, setting: str) -> pd.Series:
        """A column as text. Units that have none get ""."""
        found = self._find(column, setting)
        values = [supplier.labels(name) for supplier, name in found]
        return self._agreed(values, found, column, setting)[: len(self.units.ids)]

    def is_moved(self, column: str, setting: str) -> bool:
        """Whether a column comes from an overlay."""
        return self._find(column, setting)[0][0].kind == "overlay"

    def records(self) -> list[dict[str, Any]]:
        """What has been taken from each file."""
        return [record for supplier in dict.fromkeys(self._used) if (record := supplier.record())]

    @cached_property
    def blocks(self) -> Blocks | None:
        """The blocks, if the study has any."""
        return read_blocks(self.inputs, self.units, shapes=False)

    @cached_property
    def block_shapes(self) -> Blocks | None:
        """The blocks, if the study has their polygons."""
        return read_blocks(self.inputs, self.units, shapes=True)

    def _sums(
        self, groups: dict[str, list[str]], setting: str, shares_refused: bool
    ) -> dict[str, np.ndarray]:
        """The sum of each group's columns. A file is asked for all of its columns at once."""
        found = {column: self._find(column, setting) for own in groups.values() for column in own}
        wanted: dict[Supplier, dict[str, list[str]]] = {}
        for group, columns in groups.items():
            for supplier, name in (place for column in columns for place in found[column]):
                wanted.setdefault(supplier, {}).setdefault(group, []).append(name)
        read = {
            supplier: supplier.counts(own, self.population, setting, shares_refused)
            for supplier, own in wanted.items()
        }
        counts = {
            column: self._agreed([read[s][name] for s, name in places], places, column, setting)
            for column, places in found.items()
        }
        return {group: np.sum([counts[c] for c in own], axis=0) for group, own in groups.items()}

    def _agreed(
        self, values: list[Any], found: list[tuple[Supplier, str]], column: str, setting: str
    ) -> Any:
        """A column's values. If several files have it, they must agree."""
        if not all(_agree(values[0], other) for other in values[1:]):
            raise InputError(
                f"`{setting}` names the column {column!r}, which differs between "
                f"{some(supplier.sheet.name for supplier, _ in found)}. "
                "Give a table or overlay a `prefix`, and name the column you mean."
            )
        self._used.append(found[0][0])
        return values[0]

    def _find(self, column: str, setting: str) -> list[tuple[Supplier, str]]:
        """The files that have a column.

        The units' own settings look no further than they must, so that adding a file of votes
        cannot change the graph.
        """
        suppliers: list[Supplier] = []
        for tier in (lambda: [self._own], lambda: self._joined, lambda: self._overlaid):
            if not (setting.startswith("units") and spelled(column, self._names(suppliers))):
                suppliers += tier()
        names = self._names(suppliers)
        if not (matches := spelled(column, names)):
            raise InputError(
                f"`{setting}` names the column {column!r}, which is not in "
                f"{some(s.sheet.name for s in suppliers)}. {suggestion(column, names)}"
            )
        return [
            (s, name) for s in suppliers for name in s.sheet.columns if s.prefix + name in matches
        ]

    @staticmethod
    def _names(suppliers: list[Supplier]) -> list[str]:
        return [s.prefix + name for s in suppliers for name in s.sheet.columns]

    @cached_property
    def _table(self) -> pd.DataFrame:
        """The units file, in the order of `Units.known`."""
        table = (
            read_units(self.inputs, shapes=False) if self._unit_table is None else self._unit_table
        )
        return table.loc[self.units.known].reset_index(drop=True)

    @cached_property
    def _own(self) -> Supplier:
        known = self.units.known
        sheet = wide_sheet(self._table, pd.Series(known), file_name(self.inputs.unit_file()[0]))
        decimal = self.inputs.units.decimal
        return Supplier(sheet, self.units, lambda: id_link(sheet.ids(), known), decimal=decimal)

    @cached_property
    def _joined(self) -> list[Supplier]:
        found, census = [], self.inputs.census
        if census:
            counts = census_sheet(census, census.level)
            found.append(Supplier(counts, self.units, lambda: self._census_link(counts)))
        return found + [self._join(settings) for settings in self.inputs.tables]

    @cached_property
    def _overlaid(self) -> list[Supplier]:
        return [self._overlay(settings) for settings in self.inputs.overlays]

    def _join(self, settings: Table) -> Supplier:
        if settings.long:
            sheet = long_sheet(settings)
        else:
            name, table = file_name(settings.file), read_rows(settings.file, settings, settings.id)
            sheet = wide_sheet(table, build_ids(table, settings.id, name), name)
        return Supplier(sheet, self.units, lambda: self._table_link(sheet, settings), settings)

    def _overlay(self, settings: Overlay) -> Supplier:
        name, table = (
            file_name(settings.file),
            read_rows(settings.file, settings, None, shapes=True),
        )
        rows = pd.Series([f"row {number + 1}" for number in table.index])
        ids = build_ids(table, settings.id, name) if settings.id else rows
        # Ties go to the first polygon, so the order must not be the file's.
        outlines = shapely.to_wkb(shapes_of(table, settings, name).fillna().to_numpy())
        order = np.argsort(outlines, kind="stable")
        table, ids = (
            table.iloc[order].reset_index(drop=True),
            ids.iloc[order].reset_index(drop=True),
        )
        sheet = wide_sheet(table, ids, name)

        def link() -> Link:
            wanted = as_list(self.inputs.units.population)
            circular = any(self._find(column, "units")[0][0].sheet is sheet for column in wanted)
            people = None if circular else self.population
            return overlay_link(table, ids, settings, self.units, people, self.block_shapes)

        return Supplier(sheet, self.units, link, settings)

    def _census_link(self, sheet: Sheet) -> Link:
        """The Bureau's file covers the state, of which `units.where` may keep only a part."""
        link = id_link(sheet.ids(), self.units.known)
        return replace(link, ignored=~link.reached) if self.inputs.units.where else link

    def _table_link(self, sheet: Sheet, settings: Table) -> Link:
        name, known = file_name(self.inputs.unit_file()[0]), self.units.known
        if settings.unit_id:
            known = pd.Index(build_ids(self._table, settings.unit_id, name))
            require_unique(pd.Series(known), name)
        in_use = self._table.head(len(self.units.ids))
        regions = {
            ours: (plain(as_text(sheet.column(theirs))), plain(build_ids(in_use, ours, name)))
            for ours, theirs in settings.spread.items()
        }
        crosswalk = crosswalk_for(sheet, settings, known, self.units, self.population)
        return id_link(sheet.ids(), known, settings.ignore, regions, self.population, crosswalk)
