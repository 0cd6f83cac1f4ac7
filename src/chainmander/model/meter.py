"""Measure whole plans with compiled terms."""

from threading import Lock
from typing import NamedTuple

import numpy as np

from chainmander.model.kernels.arrays import Graph, new_plan
from chainmander.model.kernels.scoring import start_score
from chainmander.model.score import Summand, build_score

_MEASURING = Lock()  # a meter has one set of buffers, and the pilot's threads share it


class Reading(NamedTuple):
    """A plan's cut edges, and each term's value: in all, and shaped (term, district)."""

    cuts: int
    values: list[float]
    by_district: np.ndarray


class Meter:
    """Some `summands` on the plans that divide a `graph` into so many `districts`."""

    def __init__(self, graph: Graph, districts: int, summands: list[Summand]) -> None:
        self._graph, self._plan = graph, new_plan(graph, districts)
        self._score = build_score(graph, districts, summands)

    def read(self, codes: np.ndarray) -> Reading:
        """Measure the plan whose `codes` are each unit's district, from 0."""
        plan, score = self._plan, self._score
        with _MEASURING:
            plan.district[:] = codes
            start_score(self._graph, plan, score)
            return Reading(int(plan.cuts[0]), score.values.tolist(), score.by_district.copy())
