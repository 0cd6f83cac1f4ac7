"""The main loop of the cycle walk on hierarchical trees."""

import numpy as np

from chainmander.jit import entry
from chainmander.model.kernels.arrays import Forest, Graph, Plan, Work, head, tail
from chainmander.model.kernels.districts import is_cut, pick_edge
from chainmander.model.kernels.rng import uniform
from chainmander.model.kernels.scoring import Score, start_score
from chainmander.sampling.kernels.forests import level_move
from chainmander.sampling.kernels.hierarchy import Hierarchy, chance_of_trying, draw_hierarchy
from chainmander.sampling.kernels.linked_cycles import linked_move
from chainmander.sampling.kernels.links import close_ring, slide_link, swap_link
from chainmander.sampling.kernels.walks import INNER, PAIRS, SHORT

# A move adds a random edge. Its flags say which cycles it will use, and from where it draws that.
TRIPLES = 8  # a ring of three districts, as PAIRS is one of two, and INNER a cycle inside one
COARSE = 16  # only edges between regions are added and dropped
SLIDE = 32  # no edge is added: a linking edge slides along the tree
SWAP = 64  # a cut edge takes the place of a linking edge


@entry
def run_linked_walk(
    graph: Graph,
    plan: Plan,
    score: Score,
    work: Work,
    steps: int,
    rng: np.ndarray,
    moves: np.ndarray,
    longest_run: int,
    forest: Forest,
    scales: Hierarchy,
) -> None:
    """Take steps of the cycle walk on hierarchical trees, from the valid plan in `plan.district`.

    The steps are divided into equal runs, and the trees are drawn afresh before each. A step is a
    palindrome, so a call is reversible on plans.

    Args:
        graph: The graph, without the weight of the hierarchy's regions.
        steps: How many steps to take. They are rounded up to a multiple of the number of runs.
        moves: The flags of a step's moves, in turn.
        longest_run: The most steps in one run.
        forest: Room for the districts' trees.
        scales: The hierarchy.
    """
    start_score(graph, plan, score)
    runs = (steps + longest_run - 1) // longest_run * (plan.cuts[0] > 0)
    for _ in range(runs):
        draw_hierarchy(graph, plan, forest, scales, work, rng)
        for _ in range((steps + runs - 1) // runs):
            for move in moves:
                if move == SWAP:
                    swap_link(scales.linking, plan, scales.link, rng)
                    continue
                if move == SLIDE:
                    slide_link(graph, plan, forest, scales, score, work, rng)
                    continue
                coarse = move & COARSE > 0
                edge = pick_edge(scales.between if coarse else graph.edges, rng)
                if not is_cut(plan, edge):
                    if move & INNER:
                        level_move(graph, forest, scales.region, work, edge, rng)
                    continue
                if not coarse and uniform(rng) >= chance_of_trying(scales, tail(edge), head(edge)):
                    continue
                size = close_ring(plan, scales.link, work, edge)
                if move & (PAIRS * (size == 2) | TRIPLES * (size == 3)):
                    short = move & SHORT > 0
                    linked_move(graph, plan, forest, scales, score, work, size, coarse, short, rng)
