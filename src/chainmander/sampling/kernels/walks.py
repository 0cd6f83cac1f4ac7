"""The loop of the tree samplers."""

from typing import NamedTuple

import numpy as np

from chainmander.jit import entry
from chainmander.model.kernels.arrays import Forest, Graph, Plan, Rims, Work
from chainmander.model.kernels.rng import pick, uniform
from chainmander.model.kernels.scoring import Score, start_score
from chainmander.sampling.kernels.boundary import list_rims
from chainmander.sampling.kernels.cycles import outer_move, pick_ring
from chainmander.sampling.kernels.forests import draw_forest, inner_move
from chainmander.sampling.kernels.merges import merge_split_move

# The cycle walk's moves, as flags. An outer move always looks for a ring of three districts.
OUTER, INNER = 0, 1
PAIRS = 2  # a ring of two will do as well
SHORT = 4  # short moves have an equal chance


class Mix(NamedTuple):
    """What a step is made of."""

    moves: np.ndarray  # the cycle walk's, in turn: a palindrome
    merge_share: float  # the probability that it is one merge-split instead
    exact: bool = True  # whether merge-split has its Hastings factor


@entry
def run_walk(
    graph: Graph,
    plan: Plan,
    score: Score,
    work: Work,
    steps: int,
    rng: np.ndarray,
    mix: Mix,
    forest: Forest,
    tree: Forest,
    rims: Rims,
) -> None:
    """Take `steps` steps from a valid plan.

    The forest is drawn afresh and each step is a palindrome, so a call is reversible on plans.
    """
    start_score(graph, plan, score)
    if plan.cuts[0] == 0:
        return
    list_rims(graph, plan, rims, work)
    draw_forest(graph, plan, forest, work, rng)
    for _ in range(steps):
        if uniform(rng) < mix.merge_share:
            merge_split_move(graph, plan, forest, tree, rims, score, work, mix.exact, rng)
            continue
        for move in mix.moves:
            if move == INNER:
                edge = graph.edges[pick(rng, len(graph.edges))]
                inner_move(graph, plan, forest, work, edge, rng)
                continue
            size = pick_ring(plan, rims, work, move & PAIRS > 0, rng)
            if size:
                outer_move(graph, plan, forest, rims, score, work, size, move & SHORT > 0, rng)
