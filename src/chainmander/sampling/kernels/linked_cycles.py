"""The move between districts on hierarchical trees that linking edges join into one tree.

A cut edge is added to that tree. If the cycle that it closes has one or two linking edges, it runs
through a ring of two or three districts. One of its gaps, the anchor, is dropped, and the linking
edges move to gaps that leave every district balanced. The tree's weight changes only by the added
edge and the anchor, so a county may be split in place of another at no cost.
"""

import numpy as np

from chainmander.jit import inlined
from chainmander.model.kernels.arrays import (
    Forest,
    Graph,
    Plan,
    Work,
)
from chainmander.model.kernels.intrinsics import either, signed, unsigned
from chainmander.model.kernels.scoring import Score
from chainmander.sampling.kernels.boundary import take_across
from chainmander.sampling.kernels.cuts import (
    Cycle,
    choose_anchor,
    complete_cut,
    starts_arc,
    weight_of_cuts,
)
from chainmander.sampling.kernels.cycles import (
    bound_arcs,
    lay_arcs,
    lift_cycle,
    read_from,
    trace_cycle,
)
from chainmander.sampling.kernels.forests import is_weighted, resistance
from chainmander.sampling.kernels.hierarchy import Hierarchy, chance_of_trying
from chainmander.sampling.kernels.links import decide_linked, relink


@inlined
def _go_round_twice(graph: Graph, work: Work, size: int, length: int) -> None:
    """Extend the running mass and resistance along the cycle to two turns."""
    read_from(graph, work, size, length, 0)
    mass, resistances = work.prefix[length:], work.resistance[length:]
    for gap in range(1, length + 1):
        mass[gap] = mass[0] + work.prefix[gap]
    for gap in range(1, length * is_weighted(graph) + 1):
        resistances[gap] = resistances[0] + work.resistance[gap]


@inlined
def _seen_from(work: Work, size: int, length: int, gap: int) -> Cycle:
    """One turn of the cycle, from one of its gaps."""
    stop = gap + length + 1
    return Cycle(work.prefix[gap:stop], work.resistance[gap:stop], work.arcs, size)


@inlined
def _list_anchors(scales: Hierarchy, work: Work, size: int, length: int, coarse: bool) -> int:
    """List and weigh the gaps that may be dropped and that start a balanced arc, and count them."""
    path, region, count = work.path, scales.region, unsigned(0)
    before = region[path[length - 1]]
    for gap, unit in enumerate(path[:length]):
        work.anchors[count] = gap
        count, before = count + unsigned((region[unit] != before) | (not coarse)), region[unit]
    gaps, count = work.anchors[:count], unsigned(0)
    for gap in gaps:
        work.anchors[count] = gap
        count += unsigned(starts_arc(_seen_from(work, size, length, gap)))
    for index, gap in enumerate(work.anchors[:count]):
        cuts = weight_of_cuts(_seen_from(work, size, length, gap), unsigned(0))
        u, v = path[either(gap > 0, signed(gap), length) - 1], path[gap]
        work.weights[index] = (
            cuts * resistance(scales.linking, u, v) * chance_of_trying(scales, u, v)
        )
    return signed(count)


@inlined
def _within_one_arc(work: Work, size: int) -> bool:
    """Whether all the new gaps lie inside one district, whose two ends would then be joined."""
    cut, inside = work.new_cut, True
    first, last = min(cut[0], cut[1], cut[size - 1]), max(cut[0], cut[1], cut[size - 1])
    for gap in work.old_cut[:size]:
        inside &= (gap < first) | (gap > last)
    return inside


@inlined
def _find_cut(
    scales: Hierarchy,
    work: Work,
    size: int,
    length: int,
    coarse: bool,
    short: bool,
    rng: np.ndarray,
) -> bool:
    """Whether there is a `work.new_cut` to try."""
    count = _list_anchors(scales, work, size, length, coarse)
    if count < 2:
        return False
    anchor = choose_anchor(_seen_from(work, size, length, 0), work, count, 0, short, rng)
    if anchor < 0 or not complete_cut(_seen_from(work, size, length, anchor), work, 0, rng):
        return False
    for place in range(size):
        work.new_cut[place] = (anchor + work.new_cut[place]) % length
    return not _within_one_arc(work, size)


@inlined
def linked_move(
    graph: Graph,
    plan: Plan,
    forest: Forest,
    scales: Hierarchy,
    score: Score,
    work: Work,
    size: int,
    coarse: bool,
    short: bool,
    rng: np.ndarray,
) -> None:
    """Try one move on the ring that `close_ring` left in `work`.

    If it is accepted, `plan`, `forest`, `score` and the linking edges in `scales` are all updated.

    Args:
        size: How many districts the ring has.
        coarse: Whether the added edge was drawn from those between regions, and not from all.
        short: Whether short moves have an equal chance. If not, long ones are favoured.
    """
    length = trace_cycle(plan, forest, work, size)
    bound_arcs(plan, work, size, 0)
    _go_round_twice(graph, work, size, length)
    if not _find_cut(scales, work, size, length, coarse, short, rng):
        return
    moved = lift_cycle(plan, forest, work, size, length)
    listed = take_across(graph, plan, forest, work, moved, True)
    lay_arcs(plan.trial, plan, forest, work, work.new_cut[:size], length)
    if decide_linked(plan, forest, scales, score, work, size, listed, 1.0, rng):
        relink(plan, scales.link, work, size, length)
    else:
        lay_arcs(plan.district, plan, forest, work, work.old_cut[:size], length)
