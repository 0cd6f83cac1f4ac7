"""What a score term is, and the pieces that several terms share."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from chainmander.config.base import Settings
from chainmander.config.shares import LARGEST_BARE, as_fraction
from chainmander.model.kernels.scoring import ScoreState, TermData

if TYPE_CHECKING:
    from chainmander.model.problem import Problem


def summed(data: TermData, by_district: np.ndarray, cuts: int) -> float:
    """A `TermKernel.total`: the sum of the districts' values, `by_district`."""
    total = 0.0
    for value in by_district:
        total += value
    return total


def averaged(data: TermData, by_district: np.ndarray, cuts: int) -> float:
    """A `TermKernel.total`: the mean of the districts' values, `by_district`."""
    total = 0.0
    for value in by_district:
        total += value / len(by_district)
    return total


def lowest(data: TermData, by_district: np.ndarray, cuts: int) -> float:
    """A `TermKernel.total`: the least of the districts' values, `by_district`."""
    least = np.inf
    for value in by_district:
        least = min(least, value)
    return least


def add_columns(
    data: TermData, state: ScoreState, unit: int, source: int, destination: int
) -> float:
    """A `TermKernel.shift` that keeps each district's sums of the unit columns in its table row."""
    for column in range(data.units.shape[1]):
        data.table[source, column] -= data.units[unit, column]
        data.table[destination, column] += data.units[unit, column]
    return 0.0


def summable(values: np.ndarray) -> np.ndarray:
    """`values` without their last bits, so that no order of adding and subtracting errs."""
    step = 2.0 ** (math.frexp(values.sum())[1] - 48)
    return (values / step).round() * step


@dataclass(frozen=True)
class TermKernel:
    """How a term is computed: up to three plain functions, which Numba compiles, and their data.

    Each function is first given a `TermData`, and returns a float. None can allocate, so write
    loops: `a * b` on arrays, and even `a.max()`, do not compile.

    Attributes:
        shift: `shift(data, state, unit, source, destination)` is called for each unit that changes
            district, and keeps `data.table` up to date. Its result is not used.
        district: `district(data, state, district)` gives one district's value.
        total: `total(data, by_district, cuts)` gives the plan's value, from the districts' values
            and the number of cut edges.
        units: The columns of `data.units`, each shaped (unit,).
        edges: A value for each directed edge, as `data.edges`.
        constants: Numbers, as `data.constants`.
        table_columns: How many columns `data.table` has.
        scratch: How many floats the term needs in `data.scratch`, which all terms share.
        reads_members: Whether `district` may read the state's lists of each district's units. Moves
            are faster if no term does. `shift` must not.
    """

    shift: Callable[[TermData, ScoreState, int, int, int], float] | None = None
    district: Callable[[TermData, ScoreState, int], float] | None = None
    total: Callable[[TermData, np.ndarray, int], float] = summed
    units: tuple[np.ndarray, ...] = ()
    edges: np.ndarray | None = None
    constants: Any = ()
    table_columns: int = 0
    scratch: int = 0
    reads_members: bool = True


class PlanValue(Settings):
    """A term's value for a given plan."""

    plan: str
    """The plan's name."""
    plus: float = 0
    """Added to the plan's value."""


class Term(Settings):
    """A measure of plans. With neither weight, limit nor goal, it is only reported."""

    higher_is_better: ClassVar[bool] = False
    needs_outlines: ClassVar[bool] = False
    is_share: ClassVar[bool] = False

    weight: float = Field(default=0, ge=0)
    """How strongly better values are preferred: M gains the weight times the worsening."""
    limit: float | PlanValue | None = None
    """No plan may be worse than this."""
    goal: float | PlanValue | None = None
    """The pilot finds a weight at which the ensemble's mean is no worse than this."""

    @field_validator("limit", "goal", mode="before")
    @classmethod
    def _read_percentage(cls, bound: Any) -> Any:
        return as_fraction(bound) if cls.is_share else bound

    @model_validator(mode="after")
    def _rules_make_sense(self) -> Self:
        if self.goal is not None and self.weight:
            raise ValueError("give a weight or a goal, not both: the goal decides the weight")
        bounds = [bound for bound in (self.limit, self.goal) if isinstance(bound, float)]
        if self.is_share and not all(0 <= bound <= 1 for bound in bounds):
            raise ValueError("its values run from 0 to 1, so write 0.3 for 30%")
        margins = [bound.plus for bound in (self.limit, self.goal) if isinstance(bound, PlanValue)]
        if self.is_share and any(abs(plus) > LARGEST_BARE for plus in margins):
            raise ValueError(
                f"its values run from 0 to 1, so `plus: 0.05` adds 5 points. Keep `plus` within "
                f"{LARGEST_BARE} of zero, or give the limit or goal as a number"
            )
        return self

    @property
    def better(self) -> Literal["lower", "higher"]:
        """Which values are preferred: "lower" or "higher"."""
        return "higher" if self.higher_is_better else "lower"

    @property
    def sign(self) -> int:
        """The factor that makes lower values the better ones."""
        return -1 if self.better == "higher" else 1

    @property
    def acts(self) -> bool:
        """Whether the term changes the distribution."""
        return bool(self.weight) or self.limit is not None

    def describe(self) -> str:
        """What the term measures, as a phrase for a report."""
        raise NotImplementedError

    def kernel(self, problem: Problem) -> TermKernel:
        """The functions and data that compute the term for the plans of `problem`."""
        raise NotImplementedError

    def guide(self) -> Term:
        """A term whose gradual improvement leads to plans within the limit."""
        return self

    def plans(self) -> list[str]:
        """The given plans that the term refers to."""
        return [bound.plan for bound in (self.limit, self.goal) if isinstance(bound, PlanValue)]

    def elections(self) -> list[str]:
        """The elections whose votes the term reads."""
        return []

    def regions(self) -> list[str]:
        """The region columns that the term is meant to keep whole."""
        return []

    @property
    def per_piece(self) -> float:
        """About how much one more piece of one of its `regions` adds to the term.

        An edge weight w charges log(w) for each piece, so it acts as a weight of log(w) over this.
        """
        return 1


class Compactness(Term):
    """A term that gives each district a ratio from 0 to 1, and summarises those."""

    higher_is_better = True
    is_share = True

    summary: Literal["mean", "worst"] = "mean"
    """Whether the plan's value is the districts' mean or the least compact district's."""

    @property
    def summarise(self) -> Callable[[TermData, np.ndarray, int], float]:
        """The `TermKernel.total` that `summary` asks for."""
        return averaged if self.summary == "mean" else lowest

    def phrase(self, ratio: str) -> str:
        """What `describe` says of a term whose ratio is named `ratio`."""
        return f"the {'mean' if self.summary == 'mean' else 'lowest'} {ratio} of the districts"
