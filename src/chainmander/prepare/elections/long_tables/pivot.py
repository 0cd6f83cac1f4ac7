"""Pivoting a long table to one row for each ID, with a column for each party line and candidate."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chainmander.config.files import file_name, local_path
from chainmander.config.sources import Table, as_list
from chainmander.errors import InputError, some
from chainmander.io.columns import as_text, get_column
from chainmander.io.formats import read_table
from chainmander.prepare.elections.long_tables import keywords
from chainmander.prepare.elections.long_tables.column_roles import county_column, find_roles
from chainmander.prepare.elections.long_tables.double_counting import CountedOnce
from chainmander.prepare.elections.long_tables.mixed_contests import (
    refuse_several_contests,
    refuse_unexplained_rows,
)
from chainmander.prepare.elections.long_tables.parties import (
    Parties,
    matched_titles,
    refuse_other_spellings,
    with_parties,
)
from chainmander.prepare.elections.long_tables.rows import LongRows, add_advice, quoted
from chainmander.prepare.joins.counts import read_counts
from chainmander.prepare.joins.ids import build_ids, plain
from chainmander.prepare.joins.source_table import SourceTable, VoteCounts, filters

_CODES = (-1, -9, -99, -999)  # what data sets print for a withheld count


def pivot_long_table(settings: Table) -> SourceTable:
    """Read the table with a `long` layout that `settings` describe, and return it by ID.

    Its columns are the titles that an election can name. Their votes are added up, and checked,
    when they are asked for.
    """
    long = _LongTable(settings)
    return SourceTable(
        long.rows.file, long.titles(), lambda: long.units["id"], long.column, long.count_votes
    )


class _LongTable:
    """A long table's rows, and the functions that its `SourceTable` is made of."""

    def __init__(self, settings: Table) -> None:
        assert settings.long is not None
        self.settings, self.rules = settings, settings.long
        name = file_name(settings.file)
        expect = [*as_list(settings.id), *as_list(self.rules.columns), *settings.where]
        table = read_table(local_path(settings.file), settings.layer, expect, shapes=False)
        self.cells = get_column(table, self.rules.values, name)
        kept = filters(table, settings, name)
        self.kept = kept.all(axis=1)
        self.rows, self.units = self._rows(table, name)
        by_mode = kept.columns.isin(self.rows.roles.mode)
        self.other_modes = kept.loc[:, ~by_mode].all(axis=1) & ~self.kept

    def _rows(self, table: pd.DataFrame, name: str) -> tuple[LongRows, pd.DataFrame]:
        """Every row, and each distinct ID that `where` keeps with its regions for `spread`."""
        keys = pd.DataFrame({"id": build_ids(table, self.settings.id, name, self.kept)})
        # "ABSENTEE" in two counties is two rows, to be spread over each.
        for column in self.settings.spread.values():
            keys[f"region {column}"] = as_text(get_column(table, column, name))
        units = keys[self.kept].drop_duplicates().sort_values(list(keys), ignore_index=True)
        unit = pd.MultiIndex.from_frame(units).get_indexer(pd.MultiIndex.from_frame(keys))
        for column in as_list(self.rules.columns):
            get_column(table, column, name)  # which refuses a column that is there twice
        once = ~table.columns.duplicated()
        text = pd.DataFrame(
            {c: _text(cells) for c, cells in table.loc[:, once].items()}, copy=False
        )
        roles, county = find_roles(text, self.settings, name), county_column(text)
        area = unit if county is None else pd.factorize(keywords.by_value(text[county], plain))[0]
        self.county = county
        text = text[list(dict.fromkeys(column for role in roles for column in role))]
        candidate = _joined(text, roles.candidate)
        facts = {
            "id": keys["id"],
            "unit": unit,
            "area": area,
            "race": _joined(text, roles.race).str.casefold(),
            "line": _joined(text, roles.title),
            "candidate": _joined(text, roles.race + roles.candidate).where(candidate != "", ""),
            "person": keywords.by_value(candidate, lambda names: names.map(keywords.person)),
        }
        return LongRows(name, roles, text, pd.DataFrame(facts)), units

    def titles(self) -> list[str]:
        """What an election can name."""
        facts = self.rows.facts[self.kept]
        found = pd.concat([facts[kind].drop_duplicates() for kind in ("line", "candidate")])
        return [title for title in found.groupby(found.str.casefold()).min() if title]

    def column(self, title: str) -> pd.Series:
        """Return each ID's votes for `title`, or its region if that is a column of `spread`."""
        if f"region {title}" in self.units:
            return self.units[f"region {title}"]
        return self.count_votes({title: [title]}, "tables").counts[title]

    def count_votes(
        self, parties: Parties, setting: str, spare: np.ndarray | None = None
    ) -> VoteCounts:
        """Return each ID's votes for each title of `parties`, with every vote counted once.

        `setting` is where the config names the election, for messages. `spare` marks the IDs that
        lie beyond the study. They are counted too, since a total is known by all of its parts,
        unless the whole table has a fault: then the counties that hold only such IDs go unread.
        """
        spare = np.zeros(len(self.units), dtype=bool) if spare is None else spare
        beyond = self.rows.facts["unit"].isin(np.flatnonzero(spare))
        try:
            return self._count(parties, setting, beyond, unread=beyond & False)
        except InputError:
            if not spare.any():
                raise
        facts = self.rows.facts
        of_no_unit = keywords.is_total(facts[["id"]]) | ~self.kept
        elsewhere = (beyond | of_no_unit).groupby(facts["area"]).transform("all")
        unread = elsewhere & facts["area"].isin(facts["area"][beyond])
        return self._count(parties, setting, beyond, unread)

    def _count(
        self, parties: Parties, setting: str, beyond: pd.Series, unread: pd.Series
    ) -> VoteCounts:
        """Count all rows but those `unread`. Gaps in those `beyond` the study are not noted."""
        facts, kept = self.rows.facts, self.kept & ~unread
        named = (matched_titles(facts["line"], parties) != "") | (
            matched_titles(facts["candidate"], parties) != ""
        )
        in_races = facts["race"].isin(facts["race"][named & kept])
        rows = self._with_votes(self.rows, named & kept)
        races = _in_districts(rows[in_races & kept].with_labels())
        refuse_several_contests(races)
        races = with_parties(races, parties, self.rules.fusion, setting)
        own = races[races.facts["party"] != ""]
        self._with_votes(own, True)
        self._refuse_ids_in_two_counties(own)
        self._refuse_modes_left_out(
            *(rows[named & k].with_labels() for k in (kept, self.other_modes & ~unread))
        )
        refuse_other_spellings(races, rows[~in_races & kept], self.rules.fusion, setting)
        refuse_unexplained_rows(own)
        self._refuse_negatives(own)
        count = CountedOnce(own, self.rules)
        counted = count.rows
        blank = counted[counted.votes.isna() & ~beyond[counted.facts.index]]
        if len(blank) and self.settings.missing == "stop":
            raise InputError(
                f"{blank.file} has {len(blank):,} blank or withheld count(s):{blank.listed()}"
                "Supply them or, to go on without those votes, set `missing: zero`."
            )
        counts = self._sums([title for own in parties.values() for title in own], counted, races)
        notes = [
            *self._notes(
                races[~beyond[races.facts.index]], counted[~beyond[counted.facts.index]], parties
            ),
            *count.notes,
            *blank.note("withheld"),
            *counted[counted.votes < 0].note("adjustments"),
            *rows[named & ~self.kept].note("filtered"),
            *rows[named & self.kept & unread].note("unread"),
        ]
        return VoteCounts(counts, notes)

    def _sums(self, titles: list[str], counted: LongRows, races: LongRows) -> pd.DataFrame:
        """Votes by ID and title. With no row there were none, but only if the race was reported."""
        sums = (
            counted.facts.sort_values("votes").groupby(["unit", "title"])["votes"].sum().unstack()
        )
        sums = sums.reindex(index=self.units.index, columns=titles).fillna(0)
        # Races in which no party stands twice in one place are one office, spelled in two ways.
        race, place = races.facts["race"], counted.group(["unit", "party"], races.roles.place)
        distinct = (counted.facts["race"].groupby(place).nunique() > 1).any()
        for title in titles:
            own = race.isin(race[races.facts["title"] == title]) | (not distinct)
            sums[title] = sums[title].where(sums.index.isin(races.facts["unit"][own]))
        return sums

    def _with_votes(self, rows: LongRows, checked: pd.Series | bool) -> LongRows:
        """The rows with their `votes`. Those `checked` must be numbers, blank or withheld."""
        what, ids = f"{self.rules.values} in {rows.file}", rows.facts["id"]
        decimal, marks = self.settings.decimal, as_list(self.settings.withheld)
        used = np.broadcast_to(checked, len(rows))
        votes = read_counts(self.cells[ids.index], ids, what, decimal, used, True, marks)
        return rows.with_facts(votes=votes)

    def _refuse_ids_in_two_counties(self, rows: LongRows) -> None:
        """Precincts' names recur from county to county, and a crosswalk would pool their votes."""
        if not self.settings.crosswalk or self.county in (None, *rows.roles.added):
            return
        if (several := rows.facts.groupby("unit")["area"].transform("nunique") > 1).any():
            raise InputError(
                f"In {rows.file}, the IDs {some(rows.facts['id'][several].unique())} are each in "
                f"more than one {self.county}, so they may be different places with one name. Add "
                f"{self.county!r} to the `id` of the table and of its crosswalk. If each ID is one "
                f"place, set {add_advice(rows.roles, [str(self.county)])}."
            )

    def _refuse_negatives(self, rows: LongRows) -> None:
        """A negative count may correct other rows, or be a code for one that is withheld."""
        labelled = keywords.mentions(
            rows.text.assign(**{" ": rows.facts["id"]}), keywords.ADJUSTMENT
        )
        doubtful = rows[(rows.votes < 0) & ~labelled]
        if len(doubtful) and not self.rules.adjustments:
            usual = doubtful.votes.mode().max()
            marks = quoted([*as_list(self.settings.withheld), f"{usual:.0f}"])
            remedies = [
                "If they correct other rows, set `long: {adjustments: true}`.",
                f"If {usual:.0f} marks a withheld count, set `withheld: {marks}`.",
            ]
            raise InputError(
                f"{rows.file} has {len(doubtful):,} negative count(s):{doubtful.listed()}"
                + " ".join(reversed(remedies) if usual in _CODES else remedies)
            )

    def _refuse_modes_left_out(self, kept: LongRows, hidden: LongRows) -> None:
        """Choosing totals with `where` drops a precinct that has only parts, and the reverse."""
        found = hidden.found_in(kept, kept.roles.title + kept.roles.place)
        lost = hidden[~found & (hidden.votes > 0)]
        left, gone = (r.votes.groupby(r.facts["unit"]).sum() for r in (kept, lost))
        if len(lost := lost[lost.facts["unit"].isin(gone.index[gone.ne(left)[gone.index]])]):
            raise InputError(
                f"`where` drops every row of some places in {lost.file}, and with them "
                f"{lost.votes.sum():,.0f} votes:{lost.listed()}Remove "
                f"`{some(lost.roles.mode)}` from `where`. A total and its parts are counted once."
            )

    def _notes(self, races: LongRows, counted: LongRows, parties: Parties) -> list[dict[str, Any]]:
        """What the parties gained from other lines, where they have no row, and what is left."""
        facts, notes = counted.facts, []
        other_line = facts["line"].str.casefold() != facts["title"].str.casefold()
        by_name = facts["candidate"].str.casefold() == facts["title"].str.casefold()
        for party in parties:
            own = facts["party"] == party
            fused = counted[own & other_line & ~by_name]
            lines = some(map(repr, fused.facts["line"].unique()))
            notes += [note | {"party": party, "of": lines} for note in fused.note("fused")]
            absent = ~races.facts["unit"].isin(facts["unit"][own]) & (races.votes > 0)
            notes += [note | {"party": party} for note in races[absent].note("absent")]
        rest = races[(races.facts["party"] == "") & (races.votes > 0)]
        names = rest.facts["candidate"].mask(rest.facts["candidate"] == "", rest.facts["line"])
        largest = rest.votes.groupby(names).sum().sort_values(ascending=False, kind="stable")
        listed = some(largest.index)
        return notes + [note | {"of": listed} for note in rest.note("others")]


def _in_districts(rows: LongRows) -> LongRows:
    """The rows, with a blank district taken for the only one that its place or its race has."""
    labels = rows.labels
    for column in rows.roles.district:
        stated = labels[column].mask(labels[column] == "")
        others = [other for other in rows.roles.place if other != column]
        filled = stated
        for group in (rows.group(["unit", "race"], others), rows.facts["race"]):
            only = stated.groupby(group).transform("nunique") == 1
            filled = filled.fillna(stated.groupby(group).transform("first").where(only))
        labels = labels.assign(**{column: filled.fillna("")})
    return replace(rows, labels=labels)


def _text(cells: pd.Series) -> pd.Series:
    """A column as trimmed text. One that is so already is not copied."""
    text = as_text(cells)
    return cells if text.equals(cells) else text


def _joined(text: pd.DataFrame, columns: list[str]) -> pd.Series:
    """The columns' text, with spaces between."""
    start = pd.Series("", index=text.index, dtype="str")
    return sum((text[column] + " " for column in columns), start=start).str.strip()
