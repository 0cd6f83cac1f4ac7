"""Moving one file's columns onto the units, and checking that no count is lost or doubled."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from chainmander.config.sources import Overlay, Table, as_list
from chainmander.errors import InputError, some
from chainmander.io.columns import as_text
from chainmander.prepare.elections.long_tables.keywords import is_total
from chainmander.prepare.elections.turnout import refuse_percentages
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.joins.counts import read_counts, total_rows
from chainmander.prepare.joins.crosswalk import UnitCrosswalk
from chainmander.prepare.joins.ids import plain, rounding_hint
from chainmander.prepare.joins.source_table import SourceTable
from chainmander.prepare.joins.spread import spread_once

MOST_OUTSIDE = 0.01


class ColumnSource:
    """One file that supplies columns: its table, and its crosswalk to the units.

    Values come out for every unit of `StudyUnits.known`, so for dropped units too. The rows of
    units that `units.where` leaves out are added up for the data check, and may have faults.

    Args:
        table: The file's rows.
        units: The study's units.
        crosswalk: Makes the crosswalk, when it is first needed.
        settings: The file's settings, or None for the units file and the Census Bureau's counts.
        decimal: The decimal mark, for a file with no `settings`.

    Attributes:
        kind: "table", "overlay", or "units" for a file with no `settings`.
        prefix: What the config puts before each column's name.
    """

    def __init__(
        self,
        table: SourceTable,
        units: StudyUnits,
        crosswalk: Callable[[], UnitCrosswalk],
        settings: Table | Overlay | None = None,
        decimal: str | None = None,
    ) -> None:
        self.table, self.units, self._crosswalk = table, units, crosswalk
        self.kind = type(settings).__name__.lower() if settings else "units"
        self.prefix = settings.prefix if settings else ""
        self._decimal = settings.decimal if settings else decimal
        self._zero_fill = settings is not None and settings.missing == "zero"
        self._totals: dict[str, dict[str, Any]] = {}
        self._table_settings = table_settings = settings if isinstance(settings, Table) else None
        self._unreported: list[str] = []
        self._withheld = as_list(table_settings and table_settings.withheld)
        self._notes: dict[str, list[dict[str, Any]]] = {}  # by the setting that named the columns

    @cached_property
    def crosswalk(self) -> UnitCrosswalk:
        """How the table's rows reach the units."""
        crosswalk = self._crosswalk()
        self.units.refuse_uncounted(crosswalk.uncounted, self.table.name)
        ours = ~crosswalk.beyond(self.units)
        return replace(
            crosswalk,
            repeated=crosswalk.repeated & ours,
            outside=crosswalk.outside & ours,
            spread=crosswalk.spread & ours,
        )

    @cached_property
    def _beyond(self) -> np.ndarray:
        """Whether each row goes only to units that `units.where` leaves out."""
        return self.crosswalk.beyond(self.units)

    def _spare_rows(self) -> np.ndarray:
        """The rows beyond the study, but for those against which a spread row must be checked."""
        spare = self._beyond.copy()
        for column in self._table_settings.spread.values() if self._table_settings else ():
            region = plain(as_text(self.table.column(column)))
            spare &= ~region.isin(region[self.crosswalk.spread]).to_numpy()
        return spare

    def refuse_stray_labels(self, column: str) -> None:
        """Raise an InputError if a row that has text in `column` reaches no unit."""
        ids, filled = self.table.ids(), (as_text(self.table.column(column)) != "").to_numpy()
        stray = filled & ~self.crosswalk.reached & ~self.crosswalk.ignored
        if (stray := stray & ~is_total(ids.to_frame())).any():
            raise InputError(
                f"`units.where` chooses by {column} in {self.table.name}, of which {stray.sum():,} "
                f"row(s) reach no unit: {some(sorted(ids[stray].replace('', '(blank)')))}. Correct "
                f"the IDs, or see the table's `where` and `ignore`.{rounding_hint(ids[stray])}"
            )

    def labels(self, column: str) -> pd.Series:
        """Return each unit's text in `column`, or "" for a unit with no row.

        Raises:
            InputError: A unit has several rows, and nothing says which stands for it.
        """
        if self.kind != "overlay":
            self._refuse_repeats(column, "")
        cells = np.append(as_text(self.table.column(column)).to_numpy(), "")
        if (tied := self.crosswalk.tied) is not None:
            mixed = plain(pd.Series(cells[tied["row"]], dtype="str")).groupby(
                tied["unit"].to_numpy()
            )
            if len(units := mixed.nunique().loc[lambda found: found > 1].index):
                raise InputError(
                    f"{column} in {self.table.name} differs among the rows that the crosswalk "
                    f"sends to {some(self.units.known[units])}. Give the crosswalk a `weight` "
                    "that counts each pair's people, so that the largest can decide."
                )
        self._totals.setdefault(column, {})
        return pd.Series(cells[self.crosswalk.own_row], dtype="str")

    def counts(
        self,
        groups: dict[str, list[str]],
        population: np.ndarray | None,
        setting: str,
        shares_refused: bool,
    ) -> dict[str, np.ndarray]:
        """Move columns of counts onto the units.

        Args:
            groups: The columns of each party, or of any other set that is to be added up.
            population: The people of each unit in use, if known. An empty unit needs no count.
            setting: Where the config names the columns, for messages.
            shares_refused: Whether to refuse columns that look like percentages.

        Returns:
            Each unit's count, by column.

        Raises:
            InputError: A count is unreadable or missing, or would be lost or taken twice.
        """
        columns = [column for own in groups.values() for column in own]
        if self.table.count_votes:
            rows, self._notes[setting] = self.table.count_votes(groups, setting, self._spare_rows())
        else:
            in_use = self.crosswalk.shares[: len(self.units.ids)].sum(axis=0) > 0
            rows = pd.DataFrame({column: self._read(column, in_use) for column in columns})
        if shares_refused:
            refuse_percentages(
                rows[self.crosswalk.reached & ~self._beyond], self.table.name, setting
            )
        self._unreported = self._refuse_unreported(population)
        if self._table_settings:
            rows, notes = spread_once(rows, self.table, self.crosswalk, self._table_settings)
            self._notes[setting] = self._notes.get(setting, []) + notes
        return {
            c: self._on_units(c, rows[c].to_numpy(float, copy=True), population) for c in columns
        }

    def _read(self, column: str, in_use: np.ndarray) -> np.ndarray:
        what = f"{column} in {self.table.name}"
        cells, ids = self.table.column(column), self.table.ids()
        return read_counts(cells, ids, what, self._decimal, in_use, withheld=self._withheld)

    def _on_units(
        self, column: str, values: np.ndarray, population: np.ndarray | None
    ) -> np.ndarray:
        """Each unit's count. Only a unit known to have no people may go without one, unasked."""
        what, ids, reached = (
            f"{column} in {self.table.name}",
            self.table.ids(),
            self.crosswalk.reached,
        )
        used = len(self.units.ids)
        blank = np.isnan(values)
        values[blank] = 0
        if self.kind == "overlay":
            self._refuse_foreign_polygons(what, values, reached)
        else:
            self._refuse_repeats(
                column, f", holding {(values * self.crosswalk.repeated).sum():,.0f}"
            )
        totals = total_rows(ids, values, reached) & ~reached
        stray = ~reached & (values != 0) & ~totals & ~self.crosswalk.ignored
        has_blank = self.crosswalk.shares @ blank > 0
        lacking = has_blank[:used].copy()
        if self.kind != "overlay":
            lacking |= self.crosswalk.own_row[:used] < 0
        if population is not None:
            lacking &= population > 0
        if stray.any() or (lacking.any() and not self._zero_fill):
            raise InputError(self._complaint(what, values, stray, lacking, population))
        counts = self.crosswalk.shares @ values
        if (below := counts[:used] < 0).any():
            raise InputError(
                f"{what} is negative for {some(self.units.ids[below])}, once its adjustments are "
                "added. Correct them, or leave them out with `where`."
            )
        zeroed = lacking & (counts[:used] == 0)
        self._totals[column] = {
            "in": round(float(np.sort(values[~totals]).sum()), 4),
            "out": round(float(counts[:used].sum()), 4),
            "beyond": round(float(counts[self.units.first_beyond :].sum()), 4),
            "blank_rows": int((blank & reached & ~self._beyond).sum()) if self._zero_fill else 0,
            "zero_filled": self.units.ids[zeroed].tolist(),
            "zero_filled_people": 0 if population is None else int(population[zeroed].sum()),
        }
        unknown = (self.crosswalk.own_row < 0) | (has_blank & (not self._zero_fill))
        return np.where(unknown & self.units.is_beyond, np.nan, counts)

    def _refuse_repeats(self, column: str, holding: str) -> None:
        if self.crosswalk.repeated.any():
            ids = self.table.ids()[self.crosswalk.repeated]
            raise InputError(
                f"{column} in {self.table.name} has several rows for one unit{holding}: "
                f"{some(sorted(set(ids)))}. Remove the repeated rows or, if each is a candidate, "
                f"describe the table with `long`.{rounding_hint(ids)}"
            )

    def _refuse_foreign_polygons(self, what: str, values: np.ndarray, reached: np.ndarray) -> None:
        """Refuse counts that would be taken twice, or taken from beyond the study's edge."""
        ids = self.table.ids()
        if (twins := self.crosswalk.repeated & (values > 0)).sum() > 1:
            raise InputError(
                f"{what} has repeated polygons, holding {values[twins].sum():,.0f}: "
                f"{some(sorted(set(ids[twins])))}. Merge each precinct's parts into one row or, if "
                "they are different precincts, give an `id` that tells them apart."
            )
        outside = self.crosswalk.outside & reached & (values > 0)
        if values[outside].sum() > MOST_OUTSIDE * values[~self._beyond].sum():
            raise InputError(
                f"{what} has {values[outside].sum():,.0f} in polygons that lie outside the units: "
                f"{some(sorted(ids[outside]))}. Leave them out with the overlay's `where`."
            )

    def _refuse_unreported(self, population: np.ndarray | None) -> list[str]:
        """A crosswalk's ID with no row takes votes from its units, though they have other rows."""
        if (pairs := self.crosswalk.unreported) is None or pairs.empty:
            return []
        pairs = pairs[pairs["unit"] < len(self.units.ids)]
        pairs = pairs if population is None else pairs[population[pairs["unit"]] > 0]
        ids = sorted(set(pairs["id"]))
        if ids and not self._zero_fill:
            raise InputError(
                f"{self.table.name} has no row for {len(ids):,} ID(s) that its crosswalk puts in "
                f"the units: {some(ids)}. Supply their counts, or set `missing: zero` if they are "
                "truly zero."
            )
        return ids

    def _complaint(
        self,
        what: str,
        values: np.ndarray,
        stray: np.ndarray,
        lacking: np.ndarray,
        population: np.ndarray | None,
    ) -> str:
        ids, lines = self.table.ids(), [f"{what} does not fit the units."]
        if stray.any():
            remedy = {
                "overlay": "Check the file's `crs`, or leave them out with `where`.",
            }.get(self.kind, "Correct the IDs, or see the table's `where`, `spread` and `ignore`.")
            if self._table_settings and is_total(ids[stray].to_frame()).all():
                names = json.dumps(sorted(set(ids[stray])), ensure_ascii=False)
                remedy = f"If they are totals of other rows, set `ignore: {names}`."
            listed = some(sorted(ids[stray].replace("", "(blank)")))
            lines.append(
                f"{values[stray].sum():,.0f} would be lost from {stray.sum():,} row(s) that reach "
                f"no unit: {listed}. {remedy}{rounding_hint(ids[stray])}"
            )
        if lacking.any() and not self._zero_fill:
            people = "" if population is None else f", with {population[lacking].sum():,} people,"
            remedy = "" if self.kind == "units" else ", or set `missing: zero` if it is truly zero"
            lines.append(
                f"{lacking.sum():,} unit(s){people} have a blank or no row: "
                f"{some(self.units.ids[lacking])}. Supply each one's count{remedy}."
            )
        return "\n  ".join(lines)

    def record(self) -> dict[str, Any] | None:
        """What was taken from this file, for the data check, or None if nothing was."""
        if not self._totals:
            return None
        return {
            "file": self.table.name,
            "kind": self.kind,
            "rows": len(self.table.ids()),
            "long": self.table.count_votes is not None,
            "rows_beyond": int(self._beyond.sum()),
            "unused_rows": sorted(self.table.ids()[~self.crosswalk.reached]),
            **self.crosswalk.record,
            "unreported": self._unreported,
            "notes": {setting: notes for setting, notes in self._notes.items() if notes},
            "columns": {self.prefix + name: sums for name, sums in self._totals.items() if sums},
        }
