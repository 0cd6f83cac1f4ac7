"""Comparing the rows that a table calls totals with the rows that they should add up."""

import numpy as np
import pandas as pd

from chainmander.prepare.elections.long_tables import keywords
from chainmander.prepare.elections.long_tables.rows import LongRows

CLOSE = 0.1  # a total this little above its parts most likely holds votes that they lack


class LabelledTotals:
    """The parts that are called totals, compared with their siblings, party by party.

    Args:
        rows: Rows with the facts `parent`, `part` and `named`, which marks those called totals.
        partial: Whether a total may cover only some of its siblings, as a town's does in a county.

    Attributes:
        unequal: Whether each row is among siblings whose total and parts disagree.
    """

    def __init__(self, rows: LongRows, partial: bool) -> None:
        facts, self._labels, self._partial = rows.facts, rows.labels, partial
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
        """Whether each row is to be set aside, because other rows hold its votes.

        Those are totals that equal their parts, and parts that each repeat their total or fall
        short of it because some are withheld.
        """
        return (self._by_parts & self._named) | (self._by_total & ~self._top)

    def overruled(self, trusted: str) -> pd.Series:
        """Return whether to drop each unequal row, if "parts" or "totals" are `trusted`.

        Where siblings have several totals, the parts are kept either way.
        """
        by_total = (self._count == 1) & (trusted == "totals")
        return self.unequal & (self._named != by_total)

    def complaint(self, rows: LongRows) -> str:
        """Return the error message for the unequal `rows`. The likeliest remedy comes first."""
        wrong, group = self.unequal, self._group[self.unequal]
        totals, parts = (self._votes[wrong & k].sum() for k in (self._named, ~self._named))
        remedies = {
            "parts": "To count the parts, set `long: {unequal_totals: parts}`.",
            "totals": "To count the totals, set `long: {unequal_totals: totals}`.",
            "add": "If no row holds another's votes, set `long: {unequal_totals: add}`.",
        }
        likeliest = self._likeliest(totals, parts)
        first = rows[group == group.iloc[0]]
        return (
            f"{rows.file} seems to have totals that are not the sum of their parts: "
            f"{totals:,.0f} votes against {parts:,.0f}, in {group.nunique():,} count(s). "
            f"The first is:{first.listed(6)}"
            + " ".join([remedies.pop(likeliest), *remedies.values()])
        )

    def _likeliest(self, totals: float, parts: float) -> str:
        wrong = self.unequal
        if self._partial and self._only_totals[wrong].all():
            return "add"
        single = (self._count[wrong] == 1).all()
        if single and totals > parts and (totals < (1 + CLOSE) * parts or not self._partial):
            return "totals"
        return "add" if self._partial and self._stand_alone() else "parts"

    def _stand_alone(self) -> bool:
        """Whether each total is small and names a place that has no other row, as "Avon Total"."""
        wrong = self.unequal
        if (self._totals >= (1 - CLOSE) * self._parts)[wrong].any():
            return False
        words = self._labels[wrong].agg(" ".join, axis=1).map(keywords.naming_words)
        for _, own in words.groupby(self._group[wrong]):
            others = own[~self._named[own.index]]
            if any(name <= other for name in own[self._named[own.index]] for other in others):
                return False
        return True
