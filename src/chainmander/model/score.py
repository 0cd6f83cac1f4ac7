"""Lay terms side by side, as the kernels take them."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import typeof, types

from chainmander.jit import callback
from chainmander.model.kernels.arrays import LARGEST_RING
from chainmander.model.kernels.scoring import DISTRICT, SHIFT, Scene, Score, TermData
from chainmander.model.problem import Problem
from chainmander.model.terms._base import Tally, Term

ANY_VALUE = (-np.inf, np.inf)


class Summand(NamedTuple):
    """One part of M: `weight` times the tally's value, which must stay in `allowed`."""

    tally: Tally
    weight: float = 0
    allowed: tuple[float, float] = ANY_VALUE


def allowed_values(term: Term) -> tuple[float, float]:
    """The values within a term's limit, give or take rounding."""
    if not isinstance(term.limit, float):
        return ANY_VALUE
    limit = term.limit + term.sign * 1e-10 * abs(term.limit)
    return (-np.inf, limit) if term.sign > 0 else (limit, np.inf)


@cache
def _compiled(function: Callable[..., float], role: int, scene: Any) -> Any:
    table, row, number = types.float64[:, :], types.float64[::1], types.int64
    data = types.NamedTuple([table, row, row, table, row], TermData)
    arguments = {SHIFT: (scene, number, number, number), DISTRICT: (scene, number)}
    return callback(function, types.float64(data, *arguments.get(role, (row, number))))


def _addresses(tally: Tally, scene: Any) -> list[int]:
    return [
        _compiled(function, role, scene).address if function else 0
        for role, function in enumerate([tally.shift, tally.district, tally.total])
    ]


def build_score(
    problem: Problem, districts: int, early: Sequence[Summand], late: Sequence[Summand] = ()
) -> Score:
    """The score of plans with so many districts. `late` terms wait until `early` ones pass."""
    summands = [*early, *late]
    tallies, count, units = (
        [summand.tally for summand in summands],
        len(summands),
        len(problem.units),
    )
    sizes = [(len(tally.units), len(tally.constants), tally.table_columns) for tally in tallies]
    starts = np.cumsum([(0, 0, 0), *sizes], axis=0)
    darts = np.zeros((count, len(problem.arrays.head)))
    for row, tally in zip(darts, tallies, strict=True):
        row[:] = 0 if tally.darts is None else tally.darts
    columns = [column for tally in tallies for column in tally.units]
    data = TermData(
        units=np.array(columns, float).reshape(-1, units).T.copy(),
        darts=darts,
        constants=np.concatenate([[], *(tally.constants for tally in tallies)]),
        table=np.zeros((districts + 2, starts[-1, 2])),
        scratch=np.zeros(max((tally.scratch for tally in tallies), default=0)),
    )
    scene = Scene(
        first=problem.arrays.first,
        head=problem.arrays.head,
        district=np.zeros(units, np.uint16),
        first_member=np.zeros(districts + 1, np.int32),
        next_member=np.zeros(units, np.int32),
    )
    functions = [_addresses(tally, typeof(scene)) for tally in tallies]
    return Score(
        early=len(early),
        functions=np.array(functions, np.int64).reshape(count, 3),
        starts=starts,
        weights=np.array([summand.weight for summand in summands], float),
        ranges=np.array([summand.allowed for summand in summands], float).reshape(count, 2),
        data=data,
        scene=scene,
        previous_member=np.zeros(units + 1, np.int32),  # the spare slot is NO_UNIT's
        by_district=np.zeros((count, districts)),
        values=np.zeros(count),
        saved=np.zeros((count, LARGEST_RING + 1)),
    )
