"""Compactness by perimeter."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from chainmander.model.kernels.scoring import Scene, TermData
from chainmander.model.terms._base import Tally, Term, summable

if TYPE_CHECKING:
    from chainmander.model.problem import Problem


AREA, PERIMETER = range(2)


def _shift(data: TermData, scene: Scene, unit: int, source: int, destination: int) -> float:
    lost = gained = data.units[unit, PERIMETER]
    for dart in range(scene.first[unit], scene.first[unit + 1]):
        near, length = scene.district[scene.head[dart]], data.darts[dart]
        lost += -length if near == source else length
        gained += -length if near == destination else length
    data.table[source, PERIMETER] -= lost
    data.table[destination, PERIMETER] += gained
    data.table[source, AREA] -= data.units[unit, AREA]
    data.table[destination, AREA] += data.units[unit, AREA]
    return 0.0


def _ratio(data: TermData, scene: Scene, district: int) -> float:
    return data.table[district, PERIMETER] ** 2 / data.table[district, AREA]


class Isoperimetric(Term):
    """The sum, over districts, of perimeter squared over area."""

    def describe(self) -> str:
        return "the sum of the districts' isoperimetric ratios (perimeter squared over area)"

    def tally(self, problem: Problem) -> Tally:
        area, *lengths = problem.units.sizes()
        outer, shared = np.split(summable(np.concatenate(lengths)), [len(area)])
        return Tally(_shift, _ratio, units=(summable(area), outer), darts=shared, table_columns=2)


TERM = Isoperimetric
