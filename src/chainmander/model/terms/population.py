"""The article's M_pop."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from chainmander.model.kernels.scoring import Scene, TermData
from chainmander.model.terms._base import Tally, Term, add_columns

if TYPE_CHECKING:
    from chainmander.model.problem import Problem


def _squared_deviation(data: TermData, scene: Scene, district: int) -> float:
    return (data.table[district, 0] / data.constants[0] - 1) ** 2


def _root_of_sum(data: TermData, by_district: np.ndarray, cuts: int) -> float:
    return np.sqrt(by_district.sum())


class Population(Term):
    """The root of the sum, over districts, of (population / ideal - 1) squared."""

    def describe(self) -> str:
        return "the root of the districts' summed squared deviations from the ideal population"

    def tally(self, problem: Problem) -> Tally:
        return Tally(
            add_columns,
            _squared_deviation,
            _root_of_sum,
            units=(problem.heads,),
            constants=[problem.heads.sum() / problem.districts],
            table_columns=1,
        )


TERM = Population
