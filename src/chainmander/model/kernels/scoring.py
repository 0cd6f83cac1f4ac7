"""The score M(R), kept up to date move by move, and the Metropolis test.

Terms are compiled apart from the moves and called through their addresses, so the moves are
compiled once whatever the score. A term is three functions: see `model.terms._base.TermKernel`.

Moves are made on nodes, and terms see every unit and district of the map, fixed ones too.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from chainmander.jit import entry, inlined, kernel
from chainmander.model.kernels.arrays import Graph, Move, Plan
from chainmander.model.kernels.districts import recount
from chainmander.model.kernels.intrinsics import ONE, narrow, signed, unsigned
from chainmander.model.kernels.rng import uniform

NO_UNIT = -1
SHIFT, DISTRICT, TOTAL = range(3)


class TermData(NamedTuple):
    """The arrays that one term's functions are given, as its `TermKernel` asks for them."""

    units: np.ndarray  # (unit, column), fixed
    edges: np.ndarray  # one fixed value for each directed edge
    constants: np.ndarray
    table: np.ndarray  # (district, column), zero at first; row -1 is the term's own
    scratch: np.ndarray


class ScoreState(NamedTuple):
    """The graph and the plan as the terms see them.

    `first` and `head` are the graph's. While a plan is first scored, the units not yet placed are
    in an extra district after the last.
    """

    first: np.ndarray
    head: np.ndarray
    district: np.ndarray
    first_member: np.ndarray  # each district's units, as a linked list that ends in NO_UNIT
    next_member: np.ndarray


class Score(NamedTuple):
    """All terms side by side. Those from `early` on are tested only if the others pass."""

    early: int
    functions: np.ndarray  # (term, SHIFT | DISTRICT | TOTAL) addresses; 0 for none
    starts: np.ndarray  # (term, 3): where its unit columns, constants and table columns begin
    weights: np.ndarray
    ranges: np.ndarray  # (term, 2): the hard limits
    data: TermData
    state: ScoreState
    node: np.ndarray  # of each unit, as `NodeGraph.node`
    node_starts: np.ndarray  # node n's units are node_units[node_starts[n]:node_starts[n + 1]]
    node_units: np.ndarray
    shifted: np.ndarray  # the units of the move being scored
    ends: np.ndarray  # (2, place in `shifted`): the district that each leaves, and that it enters
    lists_members: bool  # whether any term reads the state's lists
    previous_member: np.ndarray
    by_district: np.ndarray  # (term, district)
    values: np.ndarray
    saved: np.ndarray  # (term, changed district): values before a trial move; the total is last


def _typed_call(_: Any, address: Any, arguments: Any) -> Any:
    """Call the compiled function at an address, which returns a float."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        unpacked = [builder.extract_value(values[1], index) for index in range(len(arguments))]
        kind = ir.FunctionType(ir.DoubleType(), [value.type for value in unpacked])
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), unpacked)

    return types.float64(types.int64, arguments), emit


_call: Any = intrinsic(_typed_call)


@inlined
def _data_of(score: Score, term: int) -> TermData:
    data, starts = score.data, score.starts
    return TermData(
        data.units[:, starts[term, 0] : starts[term + 1, 0]],
        data.edges[term],
        data.constants[starts[term, 1] : starts[term + 1, 1]],
        data.table[:, starts[term, 2] : starts[term + 1, 2]],
        data.scratch,
    )


def for_each_unit(shift: Callable[..., float]) -> Callable[..., float]:
    """A function to compile, which calls a term's `shift` on a move's units, one at a time.

    A call by address costs several times what most shifts do, so a move makes just one.
    """
    one = inlined(shift)

    def shift_all(
        data: TermData, state: ScoreState, units: np.ndarray, old: np.ndarray, new: np.ndarray
    ) -> float:
        for index, unit in enumerate(units):  # an earlier term has moved them all
            state.district[unit] = old[index]
        for index, unit in enumerate(units):
            state.district[unit] = new[index]
            one(data, state, unit, old[index], new[index])
        return 0.0

    # Machine code from the cache is linked by name, so no two of these may share one.
    shift_all.__module__, shift_all.__qualname__ = shift.__module__, f"{shift.__qualname__}_all"
    return shift_all


@inlined
def _relist(score: Score, unit: int, source: int, destination: int) -> None:
    """Move a unit from one district's list to the front of another's."""
    state, previous = score.state, score.previous_member
    if source < score.by_district.shape[1]:
        before, after = previous[unit], state.next_member[unit]
        previous[after] = before
        if before == NO_UNIT:
            state.first_member[source] = after
        else:
            state.next_member[before] = after
    following, state.first_member[destination] = state.first_member[destination], unit
    state.next_member[unit], previous[unit], previous[following] = following, NO_UNIT, unit


@kernel
def _shift(score: Score, count: int, forward: bool) -> None:
    """Move the first units in `score.shifted`, or move them back, and tell the terms."""
    units, old, new = score.shifted[:count], score.ends[1 - forward], score.ends[0 + forward]
    for term in range(len(score.weights)):
        if score.functions[term, SHIFT]:
            _call(
                score.functions[term, SHIFT], (_data_of(score, term), score.state, units, old, new)
            )
    for index, unit in enumerate(units):
        score.state.district[unit] = new[index]
    if score.lists_members:
        for index, unit in enumerate(units):
            _relist(score, unit, old[index], new[index])


@inlined
def _list_shifted(score: Score, plan: Plan, nodes: np.ndarray) -> int:
    """Put the units of some nodes in `score.shifted`, on their way to their trial districts."""
    count = unsigned(0)
    for node in nodes:
        index, stop = score.node_starts[node], score.node_starts[node + 1]
        while index != stop:
            score.shifted[count], index = score.node_units[index], narrow(index + 1)
            score.ends[0, count], score.ends[1, count] = plan.district[node], plan.trial[node]
            count += ONE
    return signed(count)


@inlined
def _rescore_district(score: Score, term: int, district: int) -> None:
    if score.functions[term, DISTRICT]:
        arguments = _data_of(score, term), score.state, signed(district)
        score.by_district[term, district] = _call(score.functions[term, DISTRICT], arguments)


@inlined
def _total(score: Score, term: int, cuts: int) -> float:
    arguments = _data_of(score, term), score.by_district[term], signed(cuts)
    return _call(score.functions[term, TOTAL], arguments)


@inlined
def _rescore(score: Score, term: int, move: Move) -> float:
    """Bring a term up to date. Returns its change in M, infinite beyond a hard limit."""
    saved = score.saved[term]
    saved[-1] = score.values[term]
    for place, district in enumerate(move.districts):
        saved[place] = score.by_district[term, district]
        _rescore_district(score, term, signed(district))
    value = score.values[term] = _total(score, term, move.cuts)
    if not score.ranges[term, 0] <= value <= score.ranges[term, 1]:
        return np.inf
    return score.weights[term] * (value - saved[-1])


@inlined
def _restore(score: Score, terms: int, districts: np.ndarray) -> None:
    for term in range(terms):
        score.values[term] = score.saved[term, -1]
        for place, district in enumerate(districts):
            score.by_district[term, district] = score.saved[term, place]


@kernel
def _passes(score: Score, plan: Plan, move: Move, hastings: float, rng: np.ndarray) -> bool:
    """Delayed acceptance: the early terms with the Hastings factor, then the costly ones."""
    count = _list_shifted(score, plan, move.units)
    _shift(score, count, True)
    done = 0
    for end in (score.early, len(score.weights)):
        change = 0.0
        while done < end:
            change += _rescore(score, done, move)
            done += 1
        if not uniform(rng) < hastings * np.exp(-change):
            _restore(score, done, move.districts)
            _shift(score, count, False)
            return False
        if done == len(score.weights):
            break
        hastings = 1.0
    return True


@inlined
def decide(score: Score, plan: Plan, move: Move, hastings: float, rng: np.ndarray) -> bool:
    """Accept or reject a move by the Metropolis-Hastings rule.

    Either way `plan.district`, `plan.trial`, `plan.cuts` and `score` agree afterwards. The caller
    updates `plan.mass`.

    Args:
        move: How `plan.trial` differs from `plan.district`.
        hastings: The acceptance ratio, but for the score's factor exp(M - M').

    Returns:
        Whether the move was accepted.
    """
    if len(score.weights) == 0 or hastings == 0:
        accepted = uniform(rng) < hastings
    else:
        accepted = _passes(score, plan, move, hastings, rng)
    kept, lost = (plan.trial, plan.district) if accepted else (plan.district, plan.trial)
    for unit in move.units:
        lost[unit] = kept[unit]
    plan.cuts[0] = move.cuts if accepted else plan.cuts[0]
    plan.moves[0] += accepted
    return accepted


@entry
def start_score(graph: Graph, plan: Plan, score: Score) -> None:
    """Recount `plan` and fill `score.values` from nothing, by placing its units one at a time."""
    recount(graph, plan)
    if len(score.weights) == 0:
        return
    districts = score.by_district.shape[1]
    score.data.table[:] = 0
    score.state.first_member[:] = NO_UNIT
    for unit, node in enumerate(score.node):
        own = signed(plan.district[node]) if node >= 0 else len(plan.mass) - 1 - node
        score.shifted[unit], score.ends[0, unit], score.ends[1, unit] = unit, districts, own
    _shift(score, len(score.node), True)
    for term in range(len(score.weights)):
        for district in range(districts):
            _rescore_district(score, term, district)
        score.values[term] = _total(score, term, plan.cuts[0])
