"""Finding any column that a study names, whether in the units file, a table or an overlay."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chainmander.config.files import file_name
from chainmander.config.geography import Election, Inputs
from chainmander.config.sources import Id, Overlay, Table, as_list
from chainmander.errors import InputError, some, suggestion
from chainmander.io.columns import as_text, spelled
from chainmander.prepare.elections.long_tables.pivot import pivot_long_table
from chainmander.prepare.geometry.overlaps import on_plane
from chainmander.prepare.graph.unit_table import StudyUnits, UnitFile, read_units
from chainmander.prepare.joins.blocks import Blocks, read_blocks
from chainmander.prepare.joins.census import census_table
from chainmander.prepare.joins.column_source import ColumnSource
from chainmander.prepare.joins.crosswalk import UnitCrosswalk, id_crosswalk
from chainmander.prepare.joins.crosswalk_readers import crosswalk_pairs
from chainmander.prepare.joins.ids import IdMatcher, build_ids, plain, require_unique
from chainmander.prepare.joins.overlay import overlay_crosswalk
from chainmander.prepare.joins.source_table import SourceTable, read_rows, shapes_of, wide_table


def _agree(first: Any, other: Any) -> bool:
    if isinstance(first, pd.Series):
        return bool(((plain(first) == plain(other)) | (other == "")).all())
    return np.array_equal(first, other)


class ColumnCatalog:
    """A study's columns by name, moved onto its units. Files are read when first needed.

    Methods raise an InputError if a column is in no file, differs between two, or does not fit the
    units.

    Args:
        inputs: The study's files.
        units: Its units.
        population: The people of each unit in use, once known. Counts are shared out by it.
        unit_file: The units file with its polygons, if it has been read already.
        people_beyond: The people of each unit that `units.where` leaves out, or NaN, once known.
    """

    def __init__(
        self,
        inputs: Inputs,
        units: StudyUnits,
        population: np.ndarray | None = None,
        unit_file: UnitFile | None = None,
        people_beyond: np.ndarray | None = None,
    ) -> None:
        self.inputs, self.units, self.population = inputs, units, population
        self._unit_file, self.people_beyond = unit_file, people_beyond
        self._used: list[ColumnSource] = []

    def counts(self, columns: list[str], setting: str, dropped_too: bool = False) -> np.ndarray:
        """Add up columns of counts.

        Args:
            columns: Their names.
            setting: Where the config names them.
            dropped_too: Whether to give every unit of `StudyUnits.known`, and not only those in
                use. One that `units.where` leaves out has NaN if the files lack its count.

        Returns:
            Each unit's sum, which is fractional where a row was shared among units.
        """
        total = self._sums({"": columns}, setting, shares_refused=False)[""]
        return total if dropped_too else total[: len(self.units.ids)]

    def votes(self, election: Election, setting: str) -> pd.DataFrame:
        """Read an election's votes as cast, before any imputation.

        Args:
            election: Each party's columns.
            setting: Where the config names it.

        Returns:
            A row for each unit in use, and a column for each party.
        """
        sums = self._sums(election.parties, setting, election.check_turnout)
        return pd.DataFrame(sums).head(len(self.units.ids))

    def labels(self, column: str, setting: str, dropped_too: bool = False) -> pd.Series:
        """Return each unit's text in `column`, or "". `setting` and `dropped_too` are as above."""
        found = self._find(column, setting)
        values = [source.labels(name) for source, name in found]
        labels = self._agreed(values, found, column, setting)
        return labels if dropped_too else labels[: len(self.units.ids)]

    def require_joined(self, column: str, setting: str) -> None:
        """Raise an InputError unless `column`, named at `setting`, can choose among the units.

        It must be joined by ID, and a row that has a value must reach a unit: a mistyped ID would
        leave its unit out unnoticed.
        """
        for source, name in self._find(column, setting):
            source.refuse_stray_labels(name)

    def is_from_overlay(self, column: str, setting: str) -> bool:
        """Return whether `column`, which the config names at `setting`, is an overlay's."""
        return self._find(column, setting)[0][0].kind == "overlay"

    def records(self) -> list[dict[str, Any]]:
        """What has been taken from each file so far, for the data check."""
        return [record for source in dict.fromkeys(self._used) if (record := source.record())]

    @property
    def known_people(self) -> np.ndarray | None:
        """The people of each of `StudyUnits.known`, once known: 0 if dropped, NaN if not given."""
        if self.population is None:
            return None
        people = np.where(self.units.is_beyond, np.nan, 0)
        people[: len(self.population)] = self.population
        if self.people_beyond is not None:
            people[self.units.first_beyond :] = self.people_beyond
        return people

    @cached_property
    def known_polygons(self) -> np.ndarray:
        """The polygon of each of `StudyUnits.known`, on the units' plane. A dropped one's is empty.

        The units must have polygons.
        """
        plane = self.units.polygons
        assert plane is not None
        polygons = np.full(len(self.units.known), shapely.Polygon(), dtype=object)
        polygons[: len(plane)] = plane.to_numpy()
        if len(self.units.beyond):
            rows = pd.concat(self._unit_file or read_units(self.inputs, shapes=True))
            name = file_name(self.inputs.unit_file()[0])
            shapes: gpd.GeoSeries = shapes_of(rows, self.inputs.units, name)[self.units.beyond]
            shapes = shapes.to_crs(plane.crs)
            shapes[~np.isfinite(shapes.bounds).all(axis=1)] = None  # too far for this projection
            polygons[self.units.first_beyond :] = on_plane(shapes, plane)[0]
        return polygons

    @cached_property
    def blocks(self) -> Blocks | None:
        """The blocks, or None if the study has none."""
        return read_blocks(self.inputs, self.units, False, lambda: self.known_polygons)

    @cached_property
    def unit_matcher(self) -> IdMatcher:
        """Finds IDs among `StudyUnits.known`, for every plan that is read."""
        return IdMatcher(self.units.known)

    @cached_property
    def block_matcher(self) -> IdMatcher:
        """The same among the `blocks`, which the study must have."""
        assert self.blocks
        return IdMatcher(self.blocks.ids)

    @cached_property
    def block_shapes(self) -> Blocks | None:
        """The blocks with their polygons, or None if the study has no such polygons."""
        return read_blocks(self.inputs, self.units, True, lambda: self.known_polygons)

    def _sums(
        self, groups: dict[str, list[str]], setting: str, shares_refused: bool
    ) -> dict[str, np.ndarray]:
        """The sum of each group's columns. A file is asked for all of its columns at once."""
        found = {column: self._find(column, setting) for own in groups.values() for column in own}
        wanted: dict[ColumnSource, dict[str, list[str]]] = {}
        for group, columns in groups.items():
            for source, name in (place for column in columns for place in found[column]):
                wanted.setdefault(source, {}).setdefault(group, []).append(name)
        read = {
            source: source.counts(own, self.population, setting, shares_refused)
            for source, own in wanted.items()
        }
        counts = {
            column: self._agreed([read[s][name] for s, name in places], places, column, setting)
            for column, places in found.items()
        }
        return {group: np.sum([counts[c] for c in own], axis=0) for group, own in groups.items()}

    def _agreed(
        self, values: list[Any], found: list[tuple[ColumnSource, str]], column: str, setting: str
    ) -> Any:
        """A column's values. If several files have it, they must agree."""
        end = self.units.first_beyond
        if not all(_agree(values[0][:end], other[:end]) for other in values[1:]):
            raise InputError(
                f"`{setting}` names the column {column!r}, which differs between "
                f"{some(source.table.name for source, _ in found)}. "
                "Give a table or overlay a `prefix`, and name the column you mean."
            )
        self._used.append(found[0][0])
        return values[0]

    def _find(self, column: str, setting: str) -> list[tuple[ColumnSource, str]]:
        """The files that have a column.

        The units' own settings look no further than they must, so that adding a file of votes
        cannot change the graph.
        """
        sources: list[ColumnSource] = []
        overlaid = list if setting == "units.where" else lambda: self._overlaid  # no polygons yet
        for tier in (lambda: [self._own], lambda: self._joined, overlaid):
            if not (setting.startswith("units") and spelled(column, self._names(sources))):
                sources += tier()
        names = self._names(sources)
        if not (matches := spelled(column, names)):
            raise InputError(
                f"`{setting}` names the column {column!r}, which is not in "
                f"{some(s.table.name for s in sources)}. {suggestion(column, names)}"
            )
        return [
            (s, name) for s in sources for name in s.table.columns if s.prefix + name in matches
        ]

    @staticmethod
    def _names(sources: list[ColumnSource]) -> list[str]:
        return [s.prefix + name for s in sources for name in s.table.columns]

    @cached_property
    def _unit_frame(self) -> pd.DataFrame:
        """The units file, in the order of `StudyUnits.known`."""
        frame = pd.concat(self._unit_file or read_units(self.inputs, shapes=False))
        return frame.loc[self.units.known].reset_index(drop=True)

    @cached_property
    def _own(self) -> ColumnSource:
        known = self.units.known
        table = wide_table(
            self._unit_frame, pd.Series(known), file_name(self.inputs.unit_file()[0])
        )
        decimal = self.inputs.units.decimal
        return ColumnSource(
            table, self.units, lambda: id_crosswalk(table.ids(), known), decimal=decimal
        )

    @cached_property
    def _joined(self) -> list[ColumnSource]:
        found, census = [], self.inputs.census
        if census:
            counts = census_table(census, census.level)
            found.append(ColumnSource(counts, self.units, lambda: self._census_crosswalk(counts)))
        return found + [self._join(settings) for settings in self.inputs.tables]

    @cached_property
    def _overlaid(self) -> list[ColumnSource]:
        return [self._overlay(settings) for settings in self.inputs.overlays]

    def _join(self, settings: Table) -> ColumnSource:
        if settings.long:
            table = pivot_long_table(settings)
        else:
            name, frame = file_name(settings.file), read_rows(settings.file, settings, settings.id)
            table = wide_table(frame, build_ids(frame, settings.id, name), name)
        return ColumnSource(
            table, self.units, lambda: self._table_crosswalk(table, settings), settings
        )

    def _overlay(self, settings: Overlay) -> ColumnSource:
        name, frame = (
            file_name(settings.file),
            read_rows(settings.file, settings, None, shapes=True),
        )
        rows = pd.Series([f"row {number + 1}" for number in frame.index])
        ids = build_ids(frame, settings.id, name) if settings.id else rows
        # Ties go to the first polygon, so the order must not be the file's.
        outlines = shapely.to_wkb(shapes_of(frame, settings, name).fillna().to_numpy())
        order = np.argsort(outlines, kind="stable")
        frame, ids = (
            frame.iloc[order].reset_index(drop=True),
            ids.iloc[order].reset_index(drop=True),
        )
        table = wide_table(frame, ids, name)

        def crosswalk() -> UnitCrosswalk:
            wanted = as_list(self.inputs.units.population)
            circular = any(self._find(column, "units")[0][0].table is table for column in wanted)
            people = None if circular else self.known_people
            self.units.require_polygons(f"Moving the counts of {name}")
            return overlay_crosswalk(
                frame, ids, settings, self.units, self.known_polygons, people, self.block_shapes
            )

        return ColumnSource(table, self.units, crosswalk, settings)

    def _census_crosswalk(self, table: SourceTable) -> UnitCrosswalk:
        """The Bureau's file covers the state, of which `units.where` may keep only a part."""
        crosswalk = id_crosswalk(table.ids(), self.units.known)
        return (
            replace(crosswalk, ignored=~crosswalk.reached) if self.inputs.units.where else crosswalk
        )

    def _table_crosswalk(self, table: SourceTable, settings: Table) -> UnitCrosswalk:
        units, people = self.units, self.known_people
        known = self._other_ids(settings.unit_id) if settings.unit_id else units.known
        name, dropped = file_name(self.inputs.unit_file()[0]), units.known.isin(units.dropped)
        regions = {
            ours: (
                plain(as_text(table.column(theirs))),
                plain(build_ids(self._unit_frame, ours, name)).mask(dropped, ""),
            )
            for ours, theirs in settings.spread.items()
        }
        pairs = crosswalk_pairs(table, settings, known, units, people)
        return id_crosswalk(
            table.ids(), known, settings.ignore, regions, people, pairs, units.first_beyond
        )

    def _other_ids(self, columns: Id) -> pd.Index:
        """The units' IDs in other columns. A unit beyond the study need not have one of its own."""
        name, within = file_name(self.inputs.unit_file()[0]), pd.Series(~self.units.is_beyond)
        ids = build_ids(self._unit_frame, columns, name, within)
        require_unique(ids[within], name)
        return pd.Index(ids.mask((ids == "") | ids.duplicated(), "(unit " + self.units.known + ")"))
