"""The cycle walk's move between districts (DeFord, Herschlag and Mattingly, arXiv 2509.08629).

A ring is two or three districts, with a crossing edge from each into the next and from the last
into the first. Those edges close one cycle through the districts' trees, and `work.path` lists its
units. The paper has rings of two. With rings of three as well, a chain forgets its past in half as
many moves. `cuts` defines a cycle's gaps and cuts.
"""

import numpy as np

from chainmander.jit import inlined
from chainmander.model.kernels.arrays import (
    HIGH,
    LATER_HIGH,
    LATER_LOW,
    LOW,
    BoundaryEdges,
    Forest,
    Graph,
    Plan,
    Work,
    head,
    reverse,
    tail,
)
from chainmander.model.kernels.districts import bounds_for
from chainmander.model.kernels.intrinsics import ONE, either, signed, unsigned
from chainmander.model.kernels.rng import pick
from chainmander.model.kernels.scoring import Score, decide
from chainmander.sampling.kernels.boundary import adopt_boundary_edges, boundary_size, propose
from chainmander.sampling.kernels.cuts import Cycle, choose_cut
from chainmander.sampling.kernels.forests import is_weighted, reroot, resistance


@inlined
def _pick_crossing_edge(
    plan: Plan, boundary: BoundaryEdges, district: int, rng: np.ndarray
) -> tuple[int, int]:
    """A random boundary edge of a district, and the district that it enters."""
    edge = boundary.edges[boundary.start[district] + pick(rng, boundary_size(boundary, district))]
    return edge, unsigned(plan.district[head(edge)])


@inlined
def pick_ring(
    plan: Plan, boundary: BoundaryEdges, work: Work, a: int, pairs: bool, rng: np.ndarray
) -> int:
    """Follow random boundary edges from a district, to see whether they lead back to it.

    Args:
        a: The district. It is drawn uniformly from its zone's, or is that of a unit drawn from a
            fixed list. Either way a ring is as likely to start in its new districts as in its old.
        pairs: Whether a ring of two districts will do, as well as one of three.

    Returns:
        How many districts the ring has, or 0 if there is none. They are in `work.districts`, and
        the edges between them in `work.crossing_edges`.
    """
    first, b = _pick_crossing_edge(plan, boundary, a, rng)
    second, c = _pick_crossing_edge(plan, boundary, b, rng)
    third, d = _pick_crossing_edge(plan, boundary, c, rng)
    if not (d == a) | (pairs & (c == a) & (second != reverse(first))):
        return 0
    work.districts[0], work.districts[1], work.districts[2] = a, b, c
    work.crossing_edges[0], work.crossing_edges[1], work.crossing_edges[2] = first, second, third
    return 2 if c == a else 3


@inlined
def trace_cycle(plan: Plan, forest: Forest, work: Work, size: int) -> int:
    """List in `work` the cycle through a ring of `size` districts, and return its length.

    That is its units, the mass before each, and its present cut, of which the first gap is 0.
    """
    length, start = unsigned(0), head(work.crossing_edges[size - 1])
    for place in range(size):
        work.old_cut[place], unit, end = length, start, tail(work.crossing_edges[place])
        reroot(forest, end, plan.mass[work.districts[place]])
        before, start = work.prefix[length], head(work.crossing_edges[place])
        while True:
            work.path[length], work.prefix[length + ONE] = unit, before + forest.below[unit]
            length += ONE
            if unit == end:
                break
            unit = forest.parent[unit]
    return signed(length)


@inlined
def read_from(graph: Graph, work: Work, size: int, length: int, origin: int) -> Cycle:
    """The traced cycle, through `size` districts and `length` units, from its gap `origin`."""
    total, again = work.prefix[length], work.prefix[length:]
    for gap in range(origin + 1):
        again[gap] = total + work.prefix[gap]
    if is_weighted(graph):
        index, running, u = unsigned(origin), 0.0, work.path[(origin if origin else length) - 1]
        for gap in range(length):
            v = work.path[index]
            running += resistance(graph, u, v)
            work.resistance[unsigned(gap) + ONE], u = running, v
            index = either(index + ONE == unsigned(length), unsigned(0), index + ONE)
    mass = work.prefix[origin : origin + length + 1]
    return Cycle(mass, work.resistance[: length + 1], work.arcs, size)


@inlined
def bound_arcs(plan: Plan, work: Work, size: int, first: int) -> None:
    """Fill `work.arcs` with the bounds of the ring's districts, from the place `first` on."""
    later_low = later_high = 0
    for arc in range(size - 1, -1, -1):
        place = first + arc - size * (first + arc >= size)
        low, high = bounds_for(plan, plan.mass[work.districts[place]])
        work.arcs[arc, LOW], work.arcs[arc, LATER_LOW] = low, later_low
        work.arcs[arc, HIGH], work.arcs[arc, LATER_HIGH] = high, later_high
        later_low, later_high = later_low + low, later_high + high


@inlined
def lift_cycle(plan: Plan, forest: Forest, work: Work, size: int, length: int) -> int:
    """Take the cycle's edges out of the forest, and list its units that would change district.

    The new arcs are numbered so that few units move.
    """
    cut, moved = work.new_cut, unsigned(0)
    turn = int(size * (work.prefix[cut[0]] / work.prefix[length]) + 0.5)
    for place in range(size):
        district, index = work.districts[(place + turn) % size], cut[place]
        while index != cut[(place + 1) % size]:
            unit = work.moved[moved] = work.path[index]
            forest.parent[unit], plan.trial[unit] = unit, district
            moved += unsigned(plan.district[unit] != district)
            index = index + 1 if index + 1 < length else 0
    return signed(moved)


@inlined
def lay_arcs(
    district: np.ndarray, plan: Plan, forest: Forest, work: Work, cut: np.ndarray, length: int
) -> None:
    """Put the cycle's edges back in the forest, all but those of the `cut`.

    Args:
        district: Each unit's district under that cut, by which `plan.mass` is set.
        length: How many units the cycle has.
    """
    for place in range(len(cut)):
        index, stop, mass = cut[place], cut[(place + 1) % len(cut)], 0
        while index != stop:
            unit = work.path[index]
            mass += work.prefix[index + 1] - work.prefix[index]
            index = index + 1 if index + 1 < length else 0
            forest.parent[unit], forest.below[unit] = work.path[index], mass
        forest.parent[unit], plan.mass[district[unit]] = unit, mass


@inlined
def _find_cut(
    graph: Graph, plan: Plan, work: Work, size: int, length: int, short: bool, rng: np.ndarray
) -> bool:
    """Whether there is a `work.new_cut` to try."""
    origin, first = signed(pick(rng, length)), 0
    for gap in work.old_cut[:size]:
        first += gap < origin
    present = work.old_cut[first] if first < size else length  # gap 0, come round again
    bound_arcs(plan, work, size, first)
    cycle = read_from(graph, work, size, length, origin)
    if not choose_cut(cycle, work, present - origin, short, rng):
        return False
    for place in range(size):
        work.new_cut[place] = (origin + work.new_cut[place]) % length
    return True


@inlined
def outer_move(
    graph: Graph,
    plan: Plan,
    forest: Forest,
    boundary: BoundaryEdges,
    score: Score,
    work: Work,
    size: int,
    short: bool,
    rng: np.ndarray,
) -> None:
    """Try one move between districts: close the cycle through a ring, and cut it in other places.

    If it is accepted, `plan`, `forest`, `boundary` and `score` are all updated.

    Args:
        size: How many districts the ring has that `pick_ring` left in `work`.
        short: Whether short moves have an equal chance. If not, long ones are favoured.
    """
    length, ring = trace_cycle(plan, forest, work, size), work.districts[:size]
    if not _find_cut(graph, plan, work, size, length, short, rng):
        return
    moved = lift_cycle(plan, forest, work, size, length)
    move = propose(graph, plan, forest, boundary, work, ring, moved, True)
    hastings = 1.0
    for place, district in enumerate(ring):
        hastings *= boundary_size(boundary, district) / work.boundary_sizes[place]
    accepted = decide(score, plan, move, hastings, rng)
    lay_arcs(
        plan.district,
        plan,
        forest,
        work,
        (work.new_cut if accepted else work.old_cut)[:size],
        length,
    )
    if accepted:
        adopt_boundary_edges(graph, plan, boundary, work, ring)
