"""Every column that a study can name: in the units file, a table, or an overlay."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import shapely

from chainmander.config.geography import Inputs
from chainmander.config.tables import Id, Overlay, Table, as_list
from chainmander.errors import InputError, some, suggestion
from chainmander.files.columns import as_text, spelled
from chainmander.geography.blocks import Blocks, read_blocks
from chainmander.geography.census import census_sheet
from chainmander.geography.ids import build_ids, plain, require_unique, strung
from chainmander.geography.links import Link, id_link
from chainmander.geography.overlay import overlay_link
from chainmander.geography.sheets import (
    Sheet,
    file_name,
    read_rows,
    shapes_of,
    table_sheet,
    wide_sheet,
)
from chainmander.geography.suppliers import Supplier
from chainmander.geography.units import Units, read_units
from chainmander.geography.wisconsin import ward_link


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

    def counts(
        self,
        columns: list[str],
        setting: str,
        dropped_too: bool = False,
        beside: Sequence[str] = (),
    ) -> np.ndarray:
        """The sum of columns of counts. `setting` names them in the config, and those `beside`."""

        def read(supplier: Supplier, column: str) -> np.ndarray:
            others = [supplier.prefix + other for other in supplier.sheet.respellings(column)]
            if unnamed := [other for other in others if not spelled(other, [*columns, *beside])]:
                raise InputError(
                    f"In {supplier.sheet.name}, units with no row for {column!r} have "
                    f"{some(map(repr, unnamed))} in its place, and those counts would be lost. "
                    f"Correct them, list every spelling in `{setting}`, or drop them with `where`."
                )
            return supplier.counts(column, self.population)

        total = np.sum([self._agreed(column, setting, read) for column in columns], axis=0)
        return total if dropped_too else total[: len(self.units.ids)]

    def labels(self, columns: Id, setting: str) -> pd.Series:
        """Columns as text, strung together. Units that have none get ""."""
        parts = [self._agreed(column, setting, Supplier.labels) for column in as_list(columns)]
        parts = [part[: len(self.units.ids)] for part in parts]
        return strung(parts, columns).mask(np.any([part == "" for part in parts], axis=0), "")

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

    def _agreed(self, column: str, setting: str, read: Callable[[Supplier, str], Any]) -> Any:
        """A column's values. If several files have it, they must agree."""
        found = self._find(column, setting)
        values = [read(supplier, name) for supplier, name in found]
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
        sheet = table_sheet(settings)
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
        if settings.wisconsin_wards:
            return ward_link(sheet, settings.wisconsin_wards, self.units, self.population)
        name, known = file_name(self.inputs.unit_file()[0]), self.units.known
        if settings.unit_id:
            known = pd.Index(build_ids(self._table, settings.unit_id, name))
            require_unique(pd.Series(known), name)
        in_use = self._table.head(len(self.units.ids))
        regions = {
            ours: (plain(as_text(sheet.column(theirs))), plain(build_ids(in_use, ours, name)))
            for ours, theirs in settings.spread.items()
        }
        return id_link(sheet.ids(), known, settings.ignore, regions, self.population)
