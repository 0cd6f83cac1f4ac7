"""The score term `opportunity`: districts in which a minority group can elect a candidate."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal, Self, cast

import numpy as np
from pydantic import Field, model_validator

from chainmander.config.shares import Share
from chainmander.model.kernels.scoring import ScoreState, TermData
from chainmander.model.opportunity_rule import least_opportunity_share
from chainmander.model.terms._base import Term, TermKernel, add_columns, summable

if TYPE_CHECKING:
    from chainmander.model.problem import Problem


GROUP, TOTAL = range(2)
SHARE, LEAST_SHARE, DISTRICTS = range(3)


def _share(data: TermData, state: ScoreState, district: int) -> float:
    total = data.table[district, TOTAL]
    return data.table[district, GROUP] / total if total > 0 else 0.0


def _count(data: TermData, by_district: np.ndarray, cuts: int) -> float:
    count = 0
    for share in by_district:
        count += share >= data.constants[LEAST_SHARE]
    return min(count, data.constants[DISTRICTS])


def _progress(data: TermData, by_district: np.ndarray, cuts: int) -> float:
    """The sum of the highest few shares, each as a fraction of the threshold and at most 1."""
    best = data.scratch[: int(data.constants[DISTRICTS])]
    best[:] = 0
    for share in by_district:
        carried = min(share / data.constants[SHARE], 1.0)
        for place in range(len(best)):
            best[place], carried = max(best[place], carried), min(best[place], carried)
    return best.sum()


class Opportunity(Term):
    """The number of districts in which a group is at or above a share of the people."""

    higher_is_better = True

    group: str
    """One of the study's groups, or in Python the column that counts its members."""
    total: str | None = None
    """The column of people among whom it is a share; by default `<group>_total`."""
    share: Share = Field(0.5, gt=0, le=1)
    """The threshold: `50%` or `0.5`."""
    districts: int | None = Field(None, ge=1)
    """Count no further than this, so that a weight does not reward more."""
    form: Literal["count", "smooth"] = "count"
    """`smooth` gives the `districts` highest districts credit for coming close."""

    @model_validator(mode="after")
    def _districts_make_sense(self) -> Self:
        if self.form == "smooth" and self.districts is None:
            raise ValueError("the smooth form needs `districts`, the number wanted")
        if self.form == "count" and self.districts and not self.acts and self.goal is None:
            raise ValueError(
                f"`districts` alone requires nothing. Write `limit: {self.districts}` to require "
                "that many, or add a weight to favour them"
            )
        return self

    def describe(self) -> str:
        """The term in words, with its group, threshold and form."""
        kind = f"districts that are at least {self.share * 100:g}% {self.group}"
        if self.form == "smooth":
            return f"progress toward {self.districts} {kind}"
        return f"the number of {kind}" + (f", up to {self.districts}" if self.districts else "")

    def kernel(self, problem: Problem) -> TermKernel:
        """Keeps the group's count, and the total, in each district of `problem`."""
        names = self.group, self.total or f"{self.group}_total"
        wanted = min(self.districts or problem.districts, problem.districts)
        return TermKernel(
            add_columns,
            _share,
            _count if self.form == "count" else _progress,
            units=tuple(summable(problem.units.numbers(name)) for name in names),
            constants=[self.share, least_opportunity_share(self.share), wanted],
            table_columns=2,
            scratch=wanted,
        )

    def guide(self) -> Term:
        """The smooth form, for as many districts as the limit requires."""
        wanted = max(1, math.ceil(cast(float, self.limit)))
        return self.model_copy(update={"form": "smooth", "districts": wanted})


TERM = Opportunity
