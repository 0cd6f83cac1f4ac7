"""Counting each vote once, where a table gives it in a total as well as in a part, or twice."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from chainmander.config.tables import Long
from chainmander.errors import InputError
from chainmander.geography.long_tables import subtotals, wording
from chainmander.geography.long_tables.rows import Rows

CLOSE = 0.1  # a total this little above its parts most likely holds votes that they lack
FEWEST_SHARED = 100  # votes; precincts often have the same few provisional ballots


class Count:
    """An election's rows, from which those that others already hold are set aside.

    Rows are compared from the smallest parts to the largest: rows with the same labels, a
    candidate's party lines, ways of voting, the columns in `long.add`, and places. Afterwards
    `rows` are those to add, and `notes` tell the data check of the rest.
    """

    def __init__(self, rows: Rows, rules: Long) -> None:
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
        if roles.mode and roles.place:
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

    def _by(self, level: list[str], facts: list[str], within: list[str]) -> Rows:
        """The rows that have siblings at a level, with their `parent`, `part` and `named`."""
        rows, facts = self.rows, ["unit", "race", *facts]
        parent, part = rows.group(facts, within), rows.group(facts, within + level)
        rows = rows.knowing(parent=parent, part=part, named=wording.is_total(rows.labels[level]))
        rows = rows[part.groupby(parent).transform("nunique") > 1]
        return replace(rows, labels=rows.labels[level])

    def _reconcile(self, level: list[str], facts: list[str], within: list[str]) -> None:
        """Set aside what is counted twice among parts that differ only in `level`."""
        rows = self._by(level, facts, within)
        partial = level != self.rows.roles.mode
        self._set_aside(_Totals(rows.facts, partial).surplus(), "subtotals")
        unequal = self._search(self._left(rows), subtotals.SUMS_AND_COPIES)
        rows = self._left(rows)
        rows = rows.knowing(named=rows.facts["named"] | rows.facts["part"].isin(unequal))
        totals = _Totals(rows.facts, partial)
        self._set_aside(totals.surplus(), "subtotals")
        if totals.unequal.any():
            self._settle(rows, totals)

    def _left(self, rows: Rows) -> Rows:
        return rows[rows.facts.index.isin(self.rows.facts.index)]

    def _search(self, rows: Rows, searches: Sequence[subtotals.Search]) -> np.ndarray:
        """Set aside the parts that arithmetic shows to be surplus; give the near misses."""
        if not len(rows):
            return np.array([])
        facts = rows.facts
        (part, numbers), party = pd.factorize(facts["part"]), pd.factorize(facts["party"])[0]
        first = np.unique(part, return_index=True)[1]
        votes = facts["votes"].fillna(0).groupby([part, party]).sum().unstack().to_numpy()
        parent, named = pd.factorize(facts["parent"])[0][first], facts["named"].to_numpy()[first]
        labels = rows.labels.iloc[first].reset_index(drop=True)
        parts = subtotals.Parts(votes, parent, facts["unit"].to_numpy()[first], labels, named)
        found = subtotals.find_surplus(parts, searches, named | (self.rules.repeats != "add"))
        surplus = pd.Series(found.cells[part, party], facts.index)
        self._set_aside(surplus & found.named[part], "subtotals")
        self._repeated(surplus & ~found.named[part])
        return numbers[found.unequal & ~wording.is_way_of_voting(labels)].to_numpy()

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

    def _settle(self, rows: Rows, totals: "_Totals") -> None:
        """Do as the config says where a total is not the sum of its parts."""
        rule = self.rules.unequal_totals
        if rule == "stop":
            wrong = self.rows[self.rows.facts.index.isin(rows.facts.index[totals.unequal])]
            raise InputError(totals.complaint(wrong))
        if rule != "add":
            self._set_aside(totals.overruled(rule), f"unequal {rule}")

    def _shared_modes(self, published: Rows, within: list[str]) -> None:
        """A county's absentee count may stand under each precinct, if no total vouches for it."""
        roles = published.roles
        totals = published[wording.is_total(published.labels[roles.mode])]
        vouched = self.rows.facts.index[self.rows.found_in(totals, roles.place)]
        rows = self._by(roles.place, [], within)
        large = rows.votes.groupby(rows.facts["part"]).transform("sum") >= FEWEST_SHARED
        self._search(rows[large & ~rows.facts.index.isin(vouched)], [subtotals.copies])

    def _twins(self, lines: list[str]) -> tuple[Rows, pd.Series]:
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
        rows = rows.knowing(parent=parent, part=rank + parent * (len(rows) + 1), named=False)
        rows = replace(rows, labels=rank.astype("str").to_frame())
        rows = self._left(rows[rank.groupby(parent).transform("max") > 1])
        self._search(rows, [subtotals.siblings, subtotals.copies])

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


class _Totals:
    """The parts that are called totals, beside their siblings, party by party.

    A total may be `partial`, and cover only some of its siblings, as a town's does in a county.
    """

    def __init__(self, facts: pd.DataFrame, partial: bool) -> None:
        self._votes, self._named = facts["votes"].fillna(0), facts["named"]
        self._group = facts.groupby(["parent", "party"]).ngroup()
        self._part = facts["part"]
        self._size = self._votes.groupby([self._group, self._part]).transform("sum")
        self._first = ~pd.concat([self._group, self._part], axis=1).duplicated() & (self._size != 0)
        # Where every part is called a total, the largest is taken for the total of the others.
        largest = self._size.where(self._named).groupby(self._group).transform("max")
        top = self._part.where(self._named & (self._size == largest))
        self._top = self._part == top.groupby(self._group).transform("first")
        self._only_totals = self._sum(self._first & ~self._named) == 0
        self._named = self._named & (self._top | ~self._only_totals)

        self._totals, self._parts = (
            self._sum(self._votes * k) for k in (self._named, ~self._named)
        )
        self._count = self._sum(self._named & (self._votes != 0))
        times = self._totals / self._parts
        self._by_parts = (np.abs(times - times.round()) < 1e-12) & times.between(1, self._count)
        differing = self._sum(self._first & (self._size != largest))
        withheld = self._sum(facts["votes"].isna() & ~self._named) > 0
        short = withheld & (self._count == 1) & (self._totals >= self._parts)
        short &= (self._totals <= (1 + CLOSE) * self._parts) | (not partial)
        self._by_total = (self._count > 0) & (short | (~self._by_parts & (differing == 0)))
        self._by_parts = (self._by_parts | ((self._count == 0) & ~self._only_totals)) & ~short
        self.unequal = (self._count > 0) & ~self._by_parts & ~self._by_total

    def _sum(self, values: pd.Series) -> pd.Series:
        return values.groupby(self._group).transform("sum")

    def surplus(self) -> pd.Series:
        """Totals that equal their parts, and parts that each repeat their total or are withheld."""
        return (self._by_parts & self._named) | (self._by_total & ~self._top)

    def overruled(self, trusted: str) -> pd.Series:
        """The rows to drop if "parts" or "totals" are trusted. Several totals never are."""
        by_total = (self._count == 1) & (trusted == "totals")
        return self.unequal & (self._named != by_total)

    def complaint(self, rows: Rows) -> str:
        """The message for the unequal `rows`. The likeliest remedy comes first."""
        wrong, group = self.unequal, self._group[self.unequal]
        totals, parts = (self._votes[wrong & k].sum() for k in (self._named, ~self._named))
        remedies = {
            "parts": "To count the parts, set `long: {unequal_totals: parts}`.",
            "totals": "To count the totals, set `long: {unequal_totals: totals}`.",
            "add": "If no row holds another's votes, set `long: {unequal_totals: add}`.",
        }
        likeliest = "parts"
        if (self._count[wrong] == 1).all() and parts < totals < (1 + CLOSE) * parts:
            likeliest = "totals"
        elif self._only_totals[wrong].all():
            likeliest = "add"
        first = rows[group == group.iloc[0]]
        return (
            f"{rows.file} seems to have totals that are not the sum of their parts: "
            f"{totals:,.0f} votes against {parts:,.0f}, in {group.nunique():,} count(s). "
            f"The first is:{first.listed(6)}"
            + " ".join([remedies.pop(likeliest), *remedies.values()])
        )
