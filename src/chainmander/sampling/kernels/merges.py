"""Merge-split: draw a new tree on two districts, and cut one of its balanced edges."""

import numpy as np

from chainmander.jit import inlined, kernel
from chainmander.model.kernels.arrays import BoundaryEdges, Forest, Graph, Plan, Work, head, tail
from chainmander.model.kernels.districts import bounds_for, gather, pick_cut
from chainmander.model.kernels.intrinsics import signed
from chainmander.model.kernels.rng import uniform
from chainmander.model.kernels.scoring import Score, decide
from chainmander.sampling.kernels.boundary import adopt_boundary_edges, propose
from chainmander.sampling.kernels.forests import draw_trees, reroot, resistance

TRIES = 20
Balance = tuple[
    int, int, int
]  # the least and most mass of a pair's lighter district, and their total


@inlined
def _balance(plan: Plan, a: int, b: int) -> Balance:
    total = plan.mass[a] + plan.mass[b]
    low, high = bounds_for(plan, min(plan.mass[a], plan.mass[b]))
    other_low, other_high = bounds_for(plan, max(plan.mass[a], plan.mass[b]))
    return max(low, total - other_high), min(high, total - other_low), total


@kernel
def _weigh_edges(
    graph: Graph, tree: Forest, members: np.ndarray, masses: Balance, stop: float
) -> tuple[float, int]:
    """Add up the balanced edges' resistances, as far as the edge that passes `stop`.

    Returns the sum and that edge's lower end.
    """
    total, last = 0.0, members[0]
    for unit in members:
        lighter = min(tree.below[unit], masses[2] - tree.below[unit])
        if (masses[0] <= lighter) & (lighter <= masses[1]):
            total, last = total + resistance(graph, unit, tree.parent[unit]), unit
            if total > stop:
                break
    return total, last


@inlined
def mark_subtree(tree: Forest, work: Work, size: int, top: int) -> None:
    """Set `work.side` for the units of a freshly drawn tree: true in one subtree, else false.

    Args:
        tree: The tree, with its units in `work.order` as `draw_trees` left them.
        size: How many units it has.
        top: The root of the subtree.
    """
    work.side[work.order[0]] = False
    for unit in work.order[1:size]:
        work.side[unit] = (unit == top) | work.side[tree.parent[unit]]


@inlined
def _list_moved(plan: Plan, work: Work, size: int, a: int, b: int) -> int:
    """Fill `work.moved` and `plan.trial`, numbering the new districts so that few units move."""
    differing, moved = 0, 0
    for unit in work.members[:size]:
        differing += work.side[unit] ^ (plan.district[unit] == a)
    for unit in work.members[:size]:
        work.moved[moved] = unit
        plan.trial[unit] = a if work.side[unit] ^ (2 * differing > size) else b
        moved += plan.trial[unit] != plan.district[unit]
    return moved


@inlined
def _adopt_tree(plan: Plan, forest: Forest, tree: Forest, members: np.ndarray, top: int) -> None:
    """Copy the new tree into the forest, less the edge above `top`."""
    for unit in members:
        forest.parent[unit], forest.below[unit] = tree.parent[unit], tree.below[unit]
    forest.parent[top] = unit = top
    while tree.parent[unit] != unit:
        unit = tree.parent[unit]
        forest.below[unit] -= tree.below[top]
    for root in (top, unit):
        plan.mass[plan.district[root]] = forest.below[root]


@kernel
def merge_split_move(
    graph: Graph,
    plan: Plan,
    forest: Forest,
    tree: Forest,
    boundary: BoundaryEdges,
    score: Score,
    work: Work,
    exact: bool,
    rng: np.ndarray,
) -> None:
    """Try to redraw the two districts at the ends of a random cut edge.

    If the move is accepted, `plan`, `forest`, `boundary` and `score` are all updated.

    Args:
        tree: Room for the tree on the two districts together.
        exact: Whether to apply the Hastings factor. Leaving it out gives ReCom.
    """
    edge = pick_cut(graph, plan, rng)
    u, v = tail(edge), head(edge)
    a, b = signed(plan.district[u]), signed(plan.district[v])
    size = gather(graph, plan.district, work, u, b)
    members, masses = work.members[:size], _balance(plan, a, b)
    forward = 0.0
    for _ in range(TRIES):
        draw_trees(graph, plan, tree, work, members, members[:1], a ^ b, rng)
        forward, _ = _weigh_edges(graph, tree, members, masses, np.inf)
        if forward > 0:
            break
    else:
        return
    _, top = _weigh_edges(graph, tree, members, masses, uniform(rng) * forward)

    # The present tree is the two districts' trees joined by the edge from v up to u.
    reroot(forest, u, plan.mass[a])
    reroot(forest, v, plan.mass[b])
    forest.parent[v] = u
    backward, _ = _weigh_edges(graph, forest, members[1:], masses, np.inf)
    forest.parent[v] = v

    mark_subtree(tree, work, size, top)
    districts, moved = work.districts[:2], _list_moved(plan, work, size, a, b)
    districts[0], districts[1] = a, b
    move = propose(graph, plan, forest, boundary, work, districts, moved, False)
    hastings = (plan.cuts[0] / move.cuts) * (forward / backward) if exact else 1.0
    if decide(score, plan, move, hastings, rng):
        _adopt_tree(plan, forest, tree, members, top)
        adopt_boundary_edges(graph, plan, boundary, work, districts)
