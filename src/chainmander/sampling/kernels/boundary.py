"""Each district's rim: the darts that leave it. Tree moves keep them listed."""

import numpy as np

from chainmander.jit import inlined, kernel
from chainmander.model.kernels.arrays import (
    Forest,
    Graph,
    Move,
    Plan,
    Rims,
    Work,
    dart_from,
    head,
    reverse,
    tail,
)
from chainmander.model.kernels.districts import is_cut
from chainmander.model.kernels.intrinsics import ONE, narrow, prefetch, signed, unsigned

AHEAD = unsigned(8)  # units fetched before their turn, since a large district outgrows the cache


@inlined
def _add_to_rim(plan: Plan, rims: Rims, dart: int) -> None:
    district = plan.district[tail(dart)]
    rims.darts[rims.stop[district]] = dart
    rims.stop[district] += 1


@kernel
def list_rims(graph: Graph, plan: Plan, rims: Rims, work: Work) -> None:
    """List every rim from nothing, leaving each room to grow by twice the mean length."""
    count = unsigned(0)
    for edge in graph.edges:
        work.candidates[count] = edge
        count += unsigned(is_cut(plan, edge))
    rims.stop[:] = 0
    for edge in work.candidates[:count]:
        rims.stop[plan.district[tail(edge)]] += 1
        rims.stop[plan.district[head(edge)]] += 1
    for district in range(len(rims.stop)):
        room = rims.stop[district] + 4 * plan.cuts[0] // len(rims.stop)
        rims.start[district + 1] = rims.start[district] + room
        rims.stop[district] = rims.start[district]
    for edge in work.candidates[:count]:
        _add_to_rim(plan, rims, edge)
        _add_to_rim(plan, rims, reverse(edge))


@inlined
def rim_length(rims: Rims, district: int) -> int:
    return signed(rims.stop[district] - rims.start[district])


@inlined
def _take_across(
    graph: Graph, plan: Plan, forest: Forest, work: Work, moved: int, subtrees: bool
) -> tuple[int, int]:
    """List the darts of `work.moved`, to which their subtrees are added if asked.

    Returns the new length of `work.moved`, and that of `work.candidates`.
    """
    done, count, candidates = unsigned(0), unsigned(moved), unsigned(0)
    while done < count:
        unit, ahead = work.moved[done], work.moved[min(done + AHEAD, count - ONE)]
        done += ONE
        prefetch(graph.head, graph.first[ahead])
        prefetch(plan.trial, ahead)
        plan.trial[unit] = plan.trial[forest.parent[unit] if subtrees else unit]
        dart, stop = graph.first[unit], graph.first[unit + 1]
        while dart != stop:  # not a range, which LLVM would unroll at a loss on so few darts
            near, dart = graph.head[dart], narrow(dart + 1)
            work.moved[count], work.candidates[candidates] = near, dart_from(unit, near)
            count += unsigned(subtrees & (forest.parent[near] == unit))
            candidates += ONE
    return signed(count), signed(candidates)


@inlined
def _newly_leaving(plan: Plan, darts: np.ndarray, count: int) -> int:
    """Keep the moved units' darts that would be cut, and add those newly cut that lead to them."""
    kept = unsigned(0)
    for dart in darts[:count]:
        darts[kept] = dart
        kept += unsigned(plan.trial[tail(dart)] != plan.trial[head(dart)])
    for dart in darts[:kept]:
        darts[kept], own = reverse(dart), plan.district[tail(dart)]
        kept += unsigned(plan.district[head(dart)] == own) & unsigned(plan.trial[head(dart)] == own)
    return signed(kept)


@inlined
def _keep_leaving(plan: Plan, darts: np.ndarray, district: int, rim: np.ndarray) -> int:
    """Copy to `rim` the darts that would leave a district, and count them."""
    count = unsigned(0)
    for dart in darts:
        rim[count], own, other = dart, plan.trial[tail(dart)], plan.trial[head(dart)]
        count += unsigned(own == district) & unsigned(other != district)
    return signed(count)


@inlined
def propose(
    graph: Graph,
    plan: Plan,
    forest: Forest,
    rims: Rims,
    work: Work,
    ring: np.ndarray,
    moved: int,
    subtrees: bool,
) -> Move:
    """Work out the ring's rims in `plan.trial`, where `work.moved` take their subtrees if asked."""
    moved, candidates = _take_across(graph, plan, forest, work, moved, subtrees)
    fresh, gained = work.candidates[: _newly_leaving(plan, work.candidates, candidates)], 0
    for place, district in enumerate(ring):
        old, new = rims.darts[rims.start[district] : rims.stop[district]], work.rims[place]
        count = _keep_leaving(plan, old, district, new)
        work.rim_lengths[place] = count + _keep_leaving(plan, fresh, district, new[count:])
        gained += work.rim_lengths[place] - len(old)
    return Move(work.moved[:moved], ring, plan.cuts[0] + gained // 2)


@inlined
def adopt_rims(graph: Graph, plan: Plan, rims: Rims, work: Work, ring: np.ndarray) -> None:
    """Keep the rims of a proposal that was accepted."""
    for place, district in enumerate(ring):
        rims.stop[district] = rims.start[district] + work.rim_lengths[place]
        if rims.stop[district] > rims.start[district + 1]:
            list_rims(graph, plan, rims, work)
            return
        rim = rims.darts[rims.start[district] :]
        for index in range(work.rim_lengths[place]):
            rim[index] = work.rims[place, index]
