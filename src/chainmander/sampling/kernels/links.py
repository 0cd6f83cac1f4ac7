"""Linking edges: follow them round a ring, keep them up to date, and slide one along its tree."""

import numpy as np

from chainmander.jit import inlined, kernel
from chainmander.model.kernels.arrays import (
    Forest,
    Graph,
    Move,
    Plan,
    Work,
    directed_edge,
    head,
    reverse,
    tail,
)
from chainmander.model.kernels.districts import bounds_for, is_cut, pick_cut, pick_edge
from chainmander.model.kernels.intrinsics import either, signed, unsigned
from chainmander.model.kernels.rng import pick, uniform
from chainmander.model.kernels.scoring import Score, decide
from chainmander.sampling.kernels.boundary import take_across
from chainmander.sampling.kernels.forests import reroot, resistance
from chainmander.sampling.kernels.hierarchy import Hierarchy, stays_inside


@inlined
def _above(plan: Plan, link: np.ndarray, district: int) -> int:
    return unsigned(plan.district[head(link[district])])


@inlined
def _hang_by(plan: Plan, link: np.ndarray, edge: int) -> None:
    """Turn round the links above the district that `edge` leaves, and make `edge` its own."""
    while True:
        district = plan.district[tail(edge)]
        edge, link[district] = reverse(link[district]), edge
        if tail(edge) == head(edge):
            return


@inlined
def _root_at(plan: Plan, link: np.ndarray, unit: int) -> None:
    _hang_by(plan, link, directed_edge(unit, unit))


@inlined
def close_ring(plan: Plan, link: np.ndarray, work: Work, edge: int) -> int:
    """Follow the linking edges from the head of a cut `edge` to its tail, which becomes the root.

    Args:
        link: Each district's linking edge toward the root.

    Returns:
        How many districts the ring has, or 0 if that is more than three or `edge` is a linking
        edge. They are in `work.districts`, and the edges between them in `work.crossing_edges`.
    """
    _root_at(plan, link, tail(edge))
    a, c = unsigned(plan.district[head(edge)]), unsigned(plan.district[tail(edge)])
    b = _above(plan, link, a)
    size = 3 - (b == c)
    work.districts[0], work.districts[1], work.districts[2] = a, b, c
    work.crossing_edges[0], work.crossing_edges[1] = link[a], link[b]
    work.crossing_edges[size - 1] = edge
    return size * ((_above(plan, link, b) == c) & (link[a] != reverse(edge)))


@inlined
def swap_link(linking: Graph, plan: Plan, link: np.ndarray, rng: np.ndarray) -> None:
    """Make a random cut edge a linking edge, and drop one of the cycle that it closes.

    That changes no district, but the next cycles run through other rings, and by other paths.

    Args:
        linking: The graph, with the weights that edges have as linking edges.
        link: Each district's linking edge toward the root.
    """
    edge = dropped = pick_cut(linking, plan, rng)
    _root_at(plan, link, head(edge))
    total, onward = resistance(linking, tail(edge), head(edge)), link[plan.district[tail(edge)]]
    while tail(onward) != head(onward):
        own = resistance(linking, tail(onward), head(onward))
        total += own
        dropped = either(uniform(rng) * total < own, onward, dropped)
        onward = link[plan.district[head(onward)]]
    if dropped != edge:
        link[plan.district[tail(dropped)]] = directed_edge(tail(dropped), tail(dropped))
        _hang_by(plan, link, edge)


@inlined
def relink(plan: Plan, link: np.ndarray, work: Work, size: int, length: int) -> None:
    """Link a ring that held the root by the gaps of `work.new_cut`, but for its anchor.

    Args:
        size: How many districts the ring has.
        length: How many units `work.path` has.
    """
    for gap in work.new_cut[1:size]:
        before, after = work.path[(gap if gap else length) - 1], work.path[gap]
        link[plan.district[before]] = directed_edge(before, after)
        link[plan.district[after]] = directed_edge(after, after)


@inlined
def _survey(plan: Plan, forest: Forest, region: np.ndarray, edges: np.ndarray) -> tuple[int, bool]:
    """The trial's number of cut edges, and whether its trees, in `forest`, are hierarchical.

    Args:
        edges: Those that leave each unit that moves. They are overwritten.
    """
    halves, count = 0, unsigned(0)
    for edge in edges:
        edges[count], u, v = edge, tail(edge), head(edge)
        change = signed(plan.trial[u] != plan.trial[v]) - signed(is_cut(plan, edge))
        halves += change << signed(plan.trial[v] == plan.district[v])  # or it is listed both ways
        count += unsigned((change < 0) & (region[u] == region[v]))
    for edge in edges[:count]:
        if not stays_inside(forest, region, edge):
            return 0, False
    return plan.cuts[0] + halves // 2, True


@kernel
def decide_linked(
    plan: Plan,
    forest: Forest,
    scales: Hierarchy,
    score: Score,
    work: Work,
    size: int,
    listed: tuple[int, int],
    hastings: float,
    rng: np.ndarray,
) -> bool:
    """As `decide`, but reject a move whose new trees, which `forest` has, are not hierarchical.

    Args:
        size: How many of `work.districts` would change.
        listed: What `take_across` returned.
    """
    cuts, hierarchical = _survey(plan, forest, scales.region, work.candidates[: listed[1]])
    move = Move(work.moved[: listed[0]], work.districts[:size], cuts)
    return decide(score, plan, move, hastings * hierarchical, rng)


@inlined
def _fits(plan: Plan, district: int, mass: int) -> bool:
    low, high = bounds_for(plan, plan.mass[district])
    return low <= mass <= high


@kernel
def slide_link(
    graph: Graph,
    plan: Plan,
    forest: Forest,
    scales: Hierarchy,
    score: Score,
    work: Work,
    rng: np.ndarray,
) -> None:
    """Try to move a linking edge past one of its ends, to the next edge of the tree.

    That unit changes district, with all else that hangs from it. Cycles alone could never move a
    linking edge off a bridge. `plan`, `forest`, `score` and `scales` are kept up to date.
    """
    parent, below = forest
    edge = pick_edge(scales.link, rng)
    unit, far = tail(edge), head(edge)
    near = graph.head[graph.first[unit] + pick(rng, graph.first[unit + 1] - graph.first[unit])]
    if (unit == far) | ((parent[near] != unit) & (parent[unit] != near)):
        return
    a, b = plan.district[unit], plan.district[far]
    reroot(forest, unit, plan.mass[a])
    gained = plan.mass[a] + plan.mass[b] - below[near]
    if not _fits(plan, a, below[near]) & _fits(plan, b, gained):
        return
    work.districts[0], work.districts[1] = a, b
    _root_at(plan, scales.link, unit)
    parent[near], plan.trial[unit], work.moved[0] = near, b, unit
    listed = take_across(graph, plan, forest, work, signed(1), True)
    reroot(forest, far, plan.mass[b])
    parent[far], below[unit] = unit, gained
    hastings = resistance(graph, unit, near) / resistance(graph, unit, far)
    if decide_linked(plan, forest, scales, score, work, signed(2), listed, hastings, rng):
        plan.mass[a], plan.mass[b] = below[near], gained
        work.path[0], work.path[1], work.new_cut[1] = near, unit, 1
        relink(plan, scales.link, work, signed(2), signed(2))
    else:
        parent[far], parent[near], below[unit] = far, unit, plan.mass[a]
