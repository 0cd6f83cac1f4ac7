"""Annealing: run the samplers under ever greater weights on some terms, to drive those down.

Starting plans within hard limits, and searches for the best plans, are both found this way.
"""

import random
from collections.abc import Collection, Mapping

import numpy as np

from chainmander.model.partition import ArrayPartition
from chainmander.model.target import Target
from chainmander.model.terms._base import Term
from chainmander.sampling.proposals import Sampler, cycle_walk, flip

REGION_WEIGHT = 30  # of an edge inside a region whose splits are to be few
FLIPS_PER_STEP = 20  # they take about as long as a step of the cycle walk, or less
TIDINESS = 0.4  # the weight on cut edges at which flips keep districts about as compact as trees do


def recast(term: Term, weight: float = 0.0, limit: object = None) -> Term:
    """`term` with this `weight` and `limit`, and no goal. By default it is only measured."""
    return term.model_copy(update={"weight": weight, "limit": limit, "goal": None})


def unweighted(target: Target, aims: Mapping[str, Term], regions: Collection[str]) -> Target:
    """The target at which an anneal begins: it measures `aims`, and its trees follow `regions`.

    Args:
        target: Its problem and region weights are kept.
        aims: The terms that will be given weights, by name.
        regions: The region columns whose splits are to be few.
    """
    weights = dict.fromkeys(regions, min(REGION_WEIGHT, target.trees.spare_weight(len(regions))))
    return target.changed(
        score={key: recast(aim) for key, aim in aims.items()},
        tree_weight=None,
        region_weights=weights | target.region_weights,
    )


def spreads(free: Target, plan: ArrayPartition, rng: random.Random) -> dict[str, float]:
    """How much each term varies when nothing weighs on it, which sets the scale of its weights.

    Args:
        free: A target from `unweighted`.
        plan: A plan to walk from.
        rng: The generator.
    """
    walk, seen = cycle_walk(free, steps=20 * free.problem.districts), []
    for _ in range(20):
        plan = free.partition(walk(plan, rng=rng))
        seen.append(free.measure(plan))
    return {name: float(np.std([row[name] for row in seen])) or 1.0 for name in free.terms}


def tidy_flips(free: Target, score: Mapping[str, Term], steps: int) -> Sampler:
    """Flips, which reach the straggling districts and fine adjustments that trees seldom draw.

    Args:
        free: A target from `unweighted`.
        score: The terms to weigh and the limits to hold.
        steps: The steps of the cycle walk that they accompany.
    """
    loose = free.changed(score={"cut_edges": TIDINESS} | dict(score), tree_weight=0)
    return flip(loose, steps=FLIPS_PER_STEP * steps)
