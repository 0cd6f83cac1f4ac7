"""The score term `cut_edges`: compactness without geometry, the article's conflicted edges."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from chainmander.model.kernels.scoring import TermData
from chainmander.model.terms._base import Term, TermKernel

if TYPE_CHECKING:
    from chainmander.model.problem import Problem


def _cuts(data: TermData, by_district: np.ndarray, cuts: int) -> float:
    return cuts


class CutEdges(Term):
    """The number of neighbouring units that lie in different districts."""

    def describe(self) -> str:
        """The term in words."""
        return "the number of cut edges"

    def kernel(self, problem: Problem) -> TermKernel:
        """Gives the count that every move keeps anyway, whatever the `problem`."""
        return TermKernel(total=_cuts)


TERM = CutEdges
