"""Compactness without geometry: the article's conflicted edges."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from chainmander.model.kernels.scoring import TermData
from chainmander.model.terms._base import Tally, Term

if TYPE_CHECKING:
    from chainmander.model.problem import Problem


def _cuts(data: TermData, by_district: np.ndarray, cuts: int) -> float:
    return cuts


class CutEdges(Term):
    """The number of neighbouring units that lie in different districts."""

    def describe(self) -> str:
        return "the number of cut edges"

    def tally(self, problem: Problem) -> Tally:
        return Tally(total=_cuts)


TERM = CutEdges
