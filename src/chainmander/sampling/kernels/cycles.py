"""The cycle walk's move between districts (DeFord, Herschlag and Mattingly, arXiv 2509.08629).

A ring is two or three districts, with a door from each into the next. The doors close one cycle
through the districts' trees, and `work.path` lists its units. The paper has rings of two. With
rings of three as well, a chain forgets its past in half as many moves.
"""

import numpy as np

from chainmander.jit import inlined
from chainmander.model.kernels.arrays import (
    Forest,
    Graph,
    Plan,
    Rims,
    Work,
    head,
    reverse,
    tail,
)
from chainmander.model.kernels.intrinsics import ONE, signed, unsigned
from chainmander.model.kernels.rng import pick
from chainmander.model.kernels.scoring import Score, decide
from chainmander.sampling.kernels.boundary import adopt_rims, propose, rim_length
from chainmander.sampling.kernels.cuts import Cycle, choose_cut
from chainmander.sampling.kernels.forests import is_weighted, reroot, resistance


@inlined
def _pick_door(plan: Plan, rims: Rims, district: int, rng: np.ndarray) -> tuple[int, int]:
    """A random dart that leaves a district, and the district that it enters."""
    door = rims.darts[rims.start[district] + pick(rng, rim_length(rims, district))]
    return door, unsigned(plan.district[head(door)])


@inlined
def pick_ring(plan: Plan, rims: Rims, work: Work, pairs: bool, rng: np.ndarray) -> int:
    """Go through random doors from a random district. Returns the size of the ring made, or 0."""
    a = unsigned(pick(rng, len(plan.mass)))
    first, b = _pick_door(plan, rims, a, rng)
    second, c = _pick_door(plan, rims, b, rng)
    third, d = _pick_door(plan, rims, c, rng)
    if not (d == a) | (pairs & (c == a) & (second != reverse(first))):
        return 0
    work.ring[0], work.ring[1], work.ring[2] = a, b, c
    work.doors[0], work.doors[1], work.doors[2] = first, second, third
    return 2 if c == a else 3


@inlined
def _trace_cycle(plan: Plan, forest: Forest, work: Work, size: int) -> int:
    """List the cycle's units, the mass before each, and its present cut. Returns its length."""
    length, start = unsigned(0), head(work.doors[size - 1])
    for place in range(size):
        work.old_cut[place], unit, end = length, start, tail(work.doors[place])
        reroot(forest, end, plan.mass[work.ring[place]])
        before, start = work.prefix[length], head(work.doors[place])
        while True:
            work.path[length], work.prefix[length + ONE] = unit, before + forest.below[unit]
            length += ONE
            if unit == end:
                break
            unit = forest.parent[unit]
    return signed(length)


@inlined
def _read_from(graph: Graph, work: Work, size: int, length: int, origin: int) -> Cycle:
    """The cycle as seen from one of its gaps."""
    total, again = work.prefix[length], work.prefix[length:]
    for gap in range(origin + 1):
        again[gap] = total + work.prefix[gap]
    if is_weighted(graph):
        for gap in range(length):
            u, v = work.path[(origin + gap - 1) % length], work.path[(origin + gap) % length]
            work.resistance[gap + 1] = work.resistance[gap] + resistance(graph, u, v)
    return Cycle(work.prefix[origin : origin + length + 1], work.resistance[: length + 1], size)


@inlined
def _lift_cycle(plan: Plan, forest: Forest, work: Work, size: int, length: int) -> int:
    """Take the cycle's edges out of the forest, and list its units that would change district.

    The new arcs are numbered so that few units move.
    """
    cut, moved = work.new_cut, unsigned(0)
    turn = int(size * (work.prefix[cut[0]] / work.prefix[length]) + 0.5)
    for place in range(size):
        district, index = work.ring[(place + turn) % size], cut[place]
        while index != cut[(place + 1) % size]:
            unit = work.moved[moved] = work.path[index]
            forest.parent[unit], plan.trial[unit] = unit, district
            moved += unsigned(plan.district[unit] != district)
            index = index + 1 if index + 1 < length else 0
    return signed(moved)


@inlined
def _lay_arcs(plan: Plan, forest: Forest, work: Work, cut: np.ndarray, length: int) -> None:
    """Put the cycle's edges back in the forest, all but those of the cut."""
    for place in range(len(cut)):
        index, stop, mass = cut[place], cut[(place + 1) % len(cut)], 0
        while index != stop:
            unit = work.path[index]
            mass += work.prefix[index + 1] - work.prefix[index]
            index = index + 1 if index + 1 < length else 0
            forest.parent[unit], forest.below[unit] = work.path[index], mass
        forest.parent[unit], plan.mass[plan.district[unit]] = unit, mass


@inlined
def _find_cut(
    graph: Graph, plan: Plan, work: Work, size: int, length: int, short: bool, rng: np.ndarray
) -> bool:
    """Whether there is a `work.new_cut` to try."""
    origin, present = signed(pick(rng, length)), length
    for gap in work.old_cut[:size]:  # the first is gap 0, which comes round again at `length`
        present = min(present, gap if gap >= origin else length)
    cycle = _read_from(graph, work, size, length, origin)
    if not choose_cut(plan, cycle, work, present - origin, short, rng):
        return False
    for place in range(size):
        work.new_cut[place] = (origin + work.new_cut[place]) % length
    return True


@inlined
def outer_move(
    graph: Graph,
    plan: Plan,
    forest: Forest,
    rims: Rims,
    score: Score,
    work: Work,
    size: int,
    short: bool,
    rng: np.ndarray,
) -> None:
    """Close the cycle through the ring that was picked, and cut it in other places."""
    length, ring = _trace_cycle(plan, forest, work, size), work.ring[:size]
    if not _find_cut(graph, plan, work, size, length, short, rng):
        return
    moved = _lift_cycle(plan, forest, work, size, length)
    move = propose(graph, plan, forest, rims, work, ring, moved, True)
    hastings = 1.0
    for place, district in enumerate(ring):
        hastings *= rim_length(rims, district) / work.rim_lengths[place]
    accepted = decide(score, plan, move, hastings, rng)
    _lay_arcs(plan, forest, work, (work.new_cut if accepted else work.old_cut)[:size], length)
    if accepted:
        adopt_rims(graph, plan, rims, work, ring)
