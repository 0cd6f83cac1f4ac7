"""The main loop of the tree samplers: the cycle walk, merge-split and ReCom."""

from typing import NamedTuple

import numpy as np

from chainmander.jit import entry, inlined
from chainmander.model.kernels.arrays import BoundaryEdges, Forest, Graph, Plan, Work
from chainmander.model.kernels.intrinsics import unsigned
from chainmander.model.kernels.rng import pick, uniform
from chainmander.model.kernels.scoring import Score, start_score
from chainmander.sampling.kernels.boundary import list_boundary_edges
from chainmander.sampling.kernels.cycles import outer_move, pick_ring
from chainmander.sampling.kernels.forests import draw_forest, inner_move
from chainmander.sampling.kernels.merges import merge_split_move

# The cycle walk's moves, as flags. An outer move seeks a ring of three districts: see `cycles`.
OUTER, INNER = 0, 1
PAIRS = 2  # a ring of two will do as well
SHORT = 4  # short moves have an equal chance

NO_AIM = np.zeros(0, np.uint32)  # a ring starts in any district of the step's zone


class Mix(NamedTuple):
    """The moves that one step of a tree sampler is made of."""

    moves: np.ndarray  # the cycle walk's, in turn: a palindrome
    merge_share: float  # the probability that it is one merge-split instead
    exact: bool = True  # whether merge-split has its Hastings factor
    aim: np.ndarray = NO_AIM  # units, with repeats. A ring starts in the district of a random one


class Zones(NamedTuple):
    """Where the cycle walk spends its steps."""

    starts: np.ndarray  # (zone + 1, column): where each one's districts, and then edges, begin
    effort: np.ndarray  # the running total of their probabilities


@inlined
def _pick_zone(zones: Zones, rng: np.ndarray) -> int:
    zone, point = 0, uniform(rng) if len(zones.effort) > 1 else 0.0
    while zone + 1 < len(zones.effort) and zones.effort[zone] <= point:
        zone += 1
    return zone


@entry
def run_walk(
    graph: Graph,
    plan: Plan,
    score: Score,
    work: Work,
    steps: int,
    rng: np.ndarray,
    mix: Mix,
    zones: Zones,
    forest: Forest,
    tree: Forest,
    boundary: BoundaryEdges,
) -> None:
    """Take steps of a tree sampler from the valid plan in `plan.district`, which is updated.

    The forest is drawn afresh and each step is a palindrome, so a call is reversible on plans.

    Args:
        steps: How many steps to take.
        mix: What a step is made of.
        zones: The zones, in one of which each step of cycles is taken.
        forest: Room for the districts' trees.
        tree: Room for the tree that a merge-split draws.
        boundary: Room for the boundary edges.
    """
    start_score(graph, plan, score)
    if plan.cuts[0] == 0:
        return
    list_boundary_edges(graph, plan, boundary, work)
    draw_forest(graph, plan, forest, work, rng)
    for _ in range(steps):
        if uniform(rng) < mix.merge_share:
            merge_split_move(graph, plan, forest, tree, boundary, score, work, mix.exact, rng)
            continue
        zone = _pick_zone(zones, rng)
        first, edges = (
            zones.starts[zone, 0],
            graph.edges[zones.starts[zone, 1] : zones.starts[zone + 1, 1]],
        )
        districts = zones.starts[zone + 1, 0] - first
        for move in mix.moves:
            if move == INNER:
                inner_move(graph, plan, forest, work, edges[pick(rng, len(edges))], rng)
                continue
            if len(mix.aim):
                district = unsigned(plan.district[mix.aim[pick(rng, len(mix.aim))]])
            else:
                district = unsigned(first + pick(rng, districts))
            size = pick_ring(plan, boundary, work, district, move & PAIRS > 0, rng)
            if size:
                outer_move(graph, plan, forest, boundary, score, work, size, move & SHORT > 0, rng)
