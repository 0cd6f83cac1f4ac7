"""Compile a score's terms, and pack them into the arrays that kernels take."""

from collections.abc import Callable, Sequence
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numba import typeof, types

from chainmander.jit import callback
from chainmander.model.kernels.arrays import MOST_CHANGED, Graph
from chainmander.model.kernels.scoring import (
    DISTRICT,
    SHIFT,
    Score,
    ScoreState,
    TermData,
    for_each_unit,
)
from chainmander.model.terms._base import Term, TermKernel

ANY_VALUE = (-np.inf, np.inf)
LIMIT_ROUNDING = 1e-10  # a value this share beyond its limit is still within it
_COMPILING = Lock()


class Summand(NamedTuple):
    """One part of the score M: `weight` times the value of `kernel`, which must be in `allowed`."""

    kernel: TermKernel
    weight: float = 0
    allowed: tuple[float, float] = ANY_VALUE


def allowed_values(term: Term) -> tuple[float, float]:
    """The least and the most value within the hard limit of `term`, give or take rounding."""
    if not isinstance(term.limit, float):
        return ANY_VALUE
    limit = term.limit + term.sign * LIMIT_ROUNDING * abs(term.limit)
    return (-np.inf, limit) if term.sign > 0 else (limit, np.inf)


@cache
def _compiled(function: Callable[..., float], role: int, state: Any) -> Any:
    table, row, number = types.float64[:, :], types.float64[::1], types.int64
    data = types.NamedTuple([table, row, row, table, row], TermData)
    if role == SHIFT:
        shifted = types.uint32[::1], types.uint16[::1], types.uint16[::1]
        return callback(for_each_unit(function), types.float64(data, state, *shifted), function)
    arguments = (state, number) if role == DISTRICT else (row, number)
    return callback(function, types.float64(data, *arguments))


def _addresses(kernel: TermKernel, state: Any) -> list[int]:
    with _COMPILING:  # a second copy would take the first one's place, and free its address
        return [
            _compiled(function, role, state).address if function else 0
            for role, function in enumerate([kernel.shift, kernel.district, kernel.total])
        ]


def build_score(
    graph: Graph,
    districts: int,
    early: Sequence[Summand],
    late: Sequence[Summand] = (),
    node: np.ndarray | None = None,
) -> Score:
    """Compile some terms, and make room to keep their values up to date.

    Args:
        graph: The graph that the terms were made for.
        districts: How many districts the scored plans have.
        early: The terms by which a move is tested first.
        late: Costly terms, which are computed only for a move that passes that test.
        node: Each unit's node, as `NodeGraph.node`, if the plans are of nodes.

    Returns:
        A score with no plan in it yet, for `start_score`.
    """
    summands = [*early, *late]
    kernels = [summand.kernel for summand in summands]
    count, units = len(summands), len(graph.mass)
    node = np.arange(units) if node is None else node
    in_order = np.argsort(node, kind="stable")
    sizes = [(len(kernel.units), len(kernel.constants), kernel.table_columns) for kernel in kernels]
    starts = np.cumsum([(0, 0, 0), *sizes], axis=0)
    edges = np.zeros((count, len(graph.head)))
    for row, kernel in zip(edges, kernels, strict=True):
        row[:] = 0 if kernel.edges is None else kernel.edges
    columns = [column for kernel in kernels for column in kernel.units]
    data = TermData(
        units=np.array(columns, float).reshape(-1, units).T.copy(),
        edges=edges,
        constants=np.concatenate([[], *(kernel.constants for kernel in kernels)]),
        table=np.zeros((districts + 2, starts[-1, 2])),
        scratch=np.zeros(max((kernel.scratch for kernel in kernels), default=0)),
    )
    state = ScoreState(
        first=graph.first,
        head=graph.head,
        district=np.zeros(units, np.uint16),
        first_member=np.zeros(districts + 1, np.int32),
        next_member=np.zeros(units, np.int32),
    )
    functions = [_addresses(kernel, typeof(state)) for kernel in kernels]
    return Score(
        early=len(early),
        functions=np.array(functions, np.int64).reshape(count, 3),
        starts=starts,
        weights=np.array([summand.weight for summand in summands], float),
        ranges=np.array([summand.allowed for summand in summands], float).reshape(count, 2),
        data=data,
        state=state,
        node=node,
        node_starts=np.searchsorted(node[in_order], np.arange(node.max() + 2)).astype(np.uint32),
        node_units=in_order.astype(np.uint32),
        shifted=np.zeros(units, np.uint32),
        ends=np.zeros((2, units), np.uint16),
        lists_members=any(kernel.district and kernel.reads_members for kernel in kernels),
        previous_member=np.zeros(units + 1, np.int32),  # the spare slot is NO_UNIT's
        by_district=np.zeros((count, districts)),
        values=np.zeros(count),
        saved=np.zeros((count, MOST_CHANGED + 1)),
    )
