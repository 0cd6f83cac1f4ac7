"""The score term `splits`: counties, towns or any other regions that a plan divides."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from chainmander.jit import inlined
from chainmander.model.kernels.scoring import ScoreState, TermData
from chainmander.model.terms._base import Term, TermKernel

if TYPE_CHECKING:
    from chainmander.model.problem import Problem


REGION, PEOPLE, REGION_PEOPLE = range(3)
SPLIT, PIECES, SMOOTH = range(3)
GRAIN = 2.0**32  # roots are summed as whole multiples of 1 / GRAIN, which leaves no rounding error


@inlined
def _root(share: float) -> float:
    return np.rint(GRAIN * np.sqrt(share))


@inlined
def _add(data: TermData, unit: int, district: int, sign: int) -> None:
    """Add a unit to a district, or take it out.

    For region r, a district's row holds its units at 3 + 2r and its people in the next column.
    The term's own row holds the three totals, then at 3 + 2r the districts that r reaches.
    """
    column = 3 + 2 * int(data.units[unit, REGION])
    row, own = data.table[district], data.table[-1]
    if data.constants[0] == SMOOTH:
        before, whole = row[column + 1], data.units[unit, REGION_PEOPLE]
        after = row[column + 1] = before + sign * data.units[unit, PEOPLE]
        own[SMOOTH] += _root(after / whole) - _root(before / whole)
    row[column] += sign
    if row[column] == (sign > 0):
        own[column] += sign
        own[PIECES] += sign
        own[SPLIT] += sign * (own[column] == 1 + (sign > 0))


def _shift(data: TermData, state: ScoreState, unit: int, source: int, destination: int) -> float:
    if data.units[unit, REGION] >= 0:
        if source < len(data.table) - 2:
            _add(data, unit, source, -1)
        _add(data, unit, destination, 1)
    return 0.0


def _total(data: TermData, by_district: np.ndarray, cuts: int) -> float:
    form, populated = int(data.constants[0]), data.constants[1]
    value = data.table[-1, form]
    return value / GRAIN - populated if form == SMOOTH else value


class Splits(Term):
    """How far a plan divides regions. Units in no region are left out."""

    region: str
    """The region column, such as `county`."""
    form: Literal["split", "pieces", "smooth"] = "split"
    """`split` counts the regions in two districts or more. `pieces` counts the overlaps of a
    region with a district. `smooth` sums the square roots of the overlaps' shares of their
    region's people, less one for each region."""

    def describe(self) -> str:
        """The term in words, with its region column and form."""
        return {
            "split": f"the number of {self.region} regions that are split",
            "pieces": f"the number of pieces that districts cut the {self.region} regions into",
            "smooth": f"the population-weighted splitting of the {self.region} regions",
        }[self.form]

    def kernel(self, problem: Problem) -> TermKernel:
        """Keeps the units and people that each district of `problem` has in each region."""
        region = problem.units.labels(self.region)
        people = np.bincount(region + 1, problem.integer_population)
        return TermKernel(
            _shift,
            total=_total,
            units=(region, problem.integer_population, np.maximum(people, 1)[region + 1]),
            constants=[["split", "pieces", "smooth"].index(self.form), (people[1:] > 0).sum()],
            table_columns=1 + 2 * len(people),
        )

    def guide(self) -> Term:
        """The smooth form, which rewards each step toward a whole region."""
        return Splits(region=self.region, form="smooth")

    def regions(self) -> list[str]:
        """The term's one region column."""
        return [self.region]

    @property
    def per_piece(self) -> float:
        """A third in the smooth form, where to halve a region adds 0.41 and take a tenth 0.26."""
        return 1 / 3 if self.form == "smooth" else 1


TERM = Splits
