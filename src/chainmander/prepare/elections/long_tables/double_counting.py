"""Counting each vote once, where a table gives it in a total as well as in a part, or twice."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from chainmander.config.sources import Long
from chainmander.errors import InputError
from chainmander.prepare.elections.long_tables import keywords, subtotal_search
from chainmander.prepare.elections.long_tables.labelled_totals import LabelledTotals
from chainmander.prepare.elections.long_tables.rows import LongRows

FEWEST_SHARED = 100  # votes; precincts often have the same few provisional ballots


class CountedOnce:
    """An election's rows, less those whose votes other rows already hold.

    Rows are compared from the smallest parts to the largest: rows with the same labels, a
    candidate's party lines, ways of voting, the columns in `long.add`, and places.

    Args:
        rows: The parties' rows, with their labels and votes.
        rules: The table's `long` settings, which say what to do about a doubt.

    Attributes:
        rows: The rows to add up.
        notes: Lines for the data check on the rest.

    Raises:
        InputError: Votes seem to be given twice, and `rules` do not settle it.
    """

    def __init__(self, rows: LongRows, rules: Long) -> None:
        self.rows, self.rules = rows, rules
        self._aside: dict[str, list[pd.Index]] = {}
        roles = rows.roles
        lines = roles.candidate + roles.party
        declared = [column for column in roles.parts if column not in roles.mode + roles.place]
        levels = [level for level in (roles.mode, declared, roles.place) if level]
        self._same_labels(lines)
        self._reconcile(lines, ["party"], roles.parts)
        for at, level in enumerate(levels):
            self._reconcile(level, [], [column for later in levels[at + 1 :] for column in later])
        if roles.mode:
            self._shared_modes(rows, roles.mode + declared)
        self._refuse_namesakes(lines)
        self.notes = [
            note
            for kind, found in self._aside.items()
            for note in rows[rows.facts.index.isin(np.concatenate(found))].note(kind)
        ]

    def _set_aside(self, going: pd.Series, kind: str) -> None:
        index = going.index[going]
        self._aside.setdefault(kind, []).append(index)
        self.rows = self.rows[~self.rows.facts.index.isin(index)]

    def _by(self, level: list[str], facts: list[str], within: list[str]) -> LongRows:
        """The rows that have siblings at a level, with their `parent`, `part` and `named`."""
        rows, facts = self.rows, ["unit", "race", *facts]
        parent, part = rows.group(facts, within), rows.group(facts, within + level)
        rows = rows.with_facts(
            parent=parent, part=part, named=keywords.is_total(rows.labels[level])
        )
        rows = rows[part.groupby(parent).transform("nunique") > 1]
        return replace(rows, labels=rows.labels[level])

    def _reconcile(self, level: list[str], facts: list[str], within: list[str]) -> None:
        """Set aside what is counted twice among parts that differ only in `level`."""
        rows = self._by(level, facts, within)
        partial = level != self.rows.roles.mode
        self._set_aside(LabelledTotals(rows, partial).surplus(), "subtotals")
        unequal = self._search(self._left(rows), subtotal_search.SUMS_AND_COPIES)
        rows = self._left(rows)
        rows = rows.with_facts(named=rows.facts["named"] | rows.facts["part"].isin(unequal))
        totals = LabelledTotals(rows, partial or bool(len(unequal)))
        self._set_aside(totals.surplus(), "subtotals")
        if totals.unequal.any():
            self._settle(rows, totals)

    def _left(self, rows: LongRows) -> LongRows:
        return rows[rows.facts.index.isin(self.rows.facts.index)]

    def _search(self, rows: LongRows, searches: Sequence[subtotal_search.Search]) -> np.ndarray:
        """Set aside the parts that arithmetic shows to be surplus; give the near misses."""
        surplus, named, unequal = self._surplus(rows, searches)
        self._set_aside(surplus & named, "subtotals")
        self._repeated(surplus & ~named)
        return unequal

    def _surplus(
        self, rows: LongRows, searches: Sequence[subtotal_search.Search]
    ) -> tuple[pd.Series, np.ndarray, np.ndarray]:
        """Whether each row is surplus, whether it is called a total, and the near misses' parts."""
        facts = rows.facts
        if not len(rows):
            return facts["named"].astype(bool), np.array([], dtype=bool), np.array([])
        (part, numbers), party = pd.factorize(facts["part"]), pd.factorize(facts["party"])[0]
        first = np.unique(part, return_index=True)[1]
        votes = facts["votes"].fillna(0).groupby([part, party]).sum().unstack().to_numpy()
        parent, named = pd.factorize(facts["parent"])[0][first], facts["named"].to_numpy()[first]
        labels = rows.labels.iloc[first].reset_index(drop=True)
        parts = subtotal_search.Parts(votes, parent, facts["area"].to_numpy()[first], labels, named)
        found = subtotal_search.find_surplus(parts, searches, named | (self.rules.repeats != "add"))
        surplus = pd.Series(found.cells[part, party], facts.index)
        return surplus, found.named[part], numbers[found.unequal].to_numpy()

    def _repeated(self, surplus: pd.Series) -> None:
        if surplus.any() and self.rules.repeats == "stop":
            rows = self.rows[self.rows.facts.index.isin(surplus.index[surplus])]
            raise InputError(
                f"{rows.file} seems to give {rows.votes.sum():,.0f} votes twice. These rows equal "
                f"other rows of the same unit, or their sum, more exactly than chance would:"
                f"{rows.listed()}To count those votes once, set `long: {{repeats: once}}`. If "
                "they are different votes, set `long: {repeats: add}`."
            )
        self._set_aside(surplus, "repeats")

    def _settle(self, rows: LongRows, totals: LabelledTotals) -> None:
        """Do as the config says where a total is not the sum of its parts."""
        rule = self.rules.unequal_totals
        if rule == "stop":
            wrong = self.rows[self.rows.facts.index.isin(rows.facts.index[totals.unequal])]
            raise InputError(totals.complaint(wrong))
        if rule != "add":
            self._set_aside(totals.overruled(rule), f"unequal {rule}")

    def _shared_modes(self, published: LongRows, within: list[str]) -> None:
        """A county's absentee count may stand under each precinct, if no total vouches for it."""
        roles = published.roles
        totals = published[keywords.is_total(published.labels[roles.mode])]
        vouched = self.rows.facts.index[self.rows.found_in(totals, roles.place)]
        rows = self.rows[~self.rows.facts.index.isin(vouched)]
        part = rows.group(["unit", "race"], within + roles.place)
        rows = rows.with_facts(parent=rows.group(["area", "race"], within), part=part, named=False)
        rows = rows[rows.votes.groupby(part).transform("sum") >= FEWEST_SHARED]
        rows = replace(rows, labels=rows.facts[["part"]].astype("str"))
        surplus, *_ = self._surplus(rows, [subtotal_search.equal_siblings])
        shared = rows[rows.facts["parent"].isin(rows.facts["parent"][surplus])]
        if (shared.facts.groupby("parent")["unit"].nunique() > 1).any():
            raise InputError(
                f"{rows.file} gives every precinct of a county the same count, which seems to be "
                f"the county's own:{shared.listed()}Keep it once in the file, under an ID that is "
                "no unit's, and share it out with `spread`. If they are different votes, set "
                "`long: {repeats: add}`."
            )
        self._repeated(surplus)

    def _twins(self, lines: list[str]) -> tuple[LongRows, pd.Series]:
        """The rows with votes, and a number shared by those whose labels are all the same."""
        rows = self.rows[self.rows.votes.fillna(0) != 0]
        return rows, rows.group(["unit", "race", "party"], lines + rows.roles.parts)

    def _same_labels(self, lines: list[str]) -> None:
        """Rows that differ in no label may be copies, or precincts and their total."""
        rows, twins = self._twins(lines)
        parent = rows.group(["unit", "race"], rows.roles.parts)
        rank = rows.votes.groupby(twins).rank(method="first", ascending=False).astype(int)
        if not self.rules.namesakes and self.rules.repeats != "add":
            differ = rows.votes.groupby(twins).transform("nunique") > 1
            self._repeated((rank > 1) & ~differ.groupby(parent).transform("any"))
        rows = rows.with_facts(parent=parent, part=rank + parent * (len(rows) + 1), named=False)
        rows = replace(rows, labels=rank.astype("str").to_frame())
        rows = self._left(rows[rank.groupby(parent).transform("max") > 1])
        self._search(rows, [subtotal_search.siblings, subtotal_search.copies])

    def _refuse_namesakes(self, lines: list[str]) -> None:
        rows, twins = self._twins(lines)
        distinct = "nunique" if self.rules.repeats == "add" else "size"
        several = rows.votes.groupby(twins).transform(distinct) > 1
        if several.any() and not self.rules.namesakes:
            first = rows[twins == twins[several].iloc[0]]
            raise InputError(
                f"{rows.file} has {several.sum():,} rows, with {rows.votes[several].sum():,.0f} "
                f"votes, that nothing but their counts tells apart, such as:{first.listed()}"
                "If they are different places with one name, set `long: {namesakes: true}`. If "
                "they are two counts of the same votes, delete one from the file."
            )
