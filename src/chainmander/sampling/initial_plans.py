"""Random starting plans. They are valid and unlike each other, but not draws from the target."""

import random

import numpy as np

from chainmander.errors import InputError
from chainmander.model.kernels.arrays import new_forest, new_work
from chainmander.model.partition import ArrayPartition
from chainmander.model.problem import Problem
from chainmander.model.target import Target
from chainmander.model.terms._base import Term
from chainmander.sampling.kernels.bipartition import split_region
from chainmander.sampling.proposals import cycle_walk, flip, generator

TREES_PER_SPLIT = 20
PATIENCE = 60_000_000  # units put in trees before giving up: a few seconds
ANNEALINGS, ROUNDS = 3, 50  # of the search for a plan within hard limits


def refusal(problem: Problem, cause: str) -> InputError:
    """The error for a tolerance of `problem` that no plan meets. It opens with `cause`."""
    largest = int(problem.population.argmax())
    low, high = problem.bounds[0]
    return InputError(
        f"{cause} With {problem.districts} districts and a tolerance of "
        f"{problem.tolerance * 100:g}%, each needs {low:,.0f} to {high:,.0f} people; the largest "
        f"unit, {problem.units.ids[largest]}, has {problem.population[largest]:,.0f}. "
        "Raise the tolerance, or use smaller units."
    )


def check_possible(problem: Problem) -> None:
    """Raise InputError if the populations alone rule out every plan of `problem`."""
    divisible = (
        problem.least * problem.districts
        <= problem.integer_population.sum()
        <= problem.most * problem.districts
    )
    if problem.integer_population.max() > problem.most or not divisible:
        raise refusal(problem, "No valid plan exists.")


def balanced_plan(target: Target, rng: random.Random) -> np.ndarray:
    """A random contiguous plan within the tolerance, which may break the score's hard limits.

    Regions are split along random trees until each is one district. One that will not split is
    merged with a neighbour, and the two are split again.

    Args:
        target: Its problem and region weights are used.
        rng: The generator.

    Returns:
        Each unit's district, from 0.

    Raises:
        InputError: No plan was found in a few seconds' work.
    """
    check_possible(problem := target.problem)
    graph, plan, work = target.arrays, problem.new_plan(), new_work(problem.arrays)
    tree, state = new_forest(len(problem.units)), np.array([rng.getrandbits(64)], np.uint64)
    holds, effort = np.zeros(problem.districts, int), 0  # districts that each region is to hold
    holds[0] = problem.districts
    while holds.max() > 1:
        region, label = int(holds.argmax()), int(holds.argmin())
        inside = plan.district == region
        unit, districts = int(inside.argmax()), int(holds[region])
        share = split_region(
            graph, plan, work, tree, unit, districts, label, TREES_PER_SPLIT, state
        )
        if share:
            holds[region], holds[label] = districts - share, share
            continue
        effort += TREES_PER_SPLIT * (inside.sum() + 100) + len(graph.head) // 5
        if effort > PATIENCE:
            raise refusal(problem, "No valid plan was found.")
        across = graph.head[inside[problem.units.tail] & ~inside[graph.head]]
        if len(across):
            other = plan.district[across[rng.randrange(len(across))]]
            plan.district[plan.district == other] = region
            holds[region], holds[other] = districts + holds[other], 0
    return plan.district


def _measured_only(term: Term) -> Term:
    return term.model_copy(update={"weight": 0.0, "limit": None, "goal": None})


def _spreads(search: Target, plan: ArrayPartition, rng: random.Random) -> dict[str, float]:
    """How much each term varies when nothing weighs on it."""
    walk, seen = cycle_walk(search, steps=20 * search.problem.districts), []
    for _ in range(20):
        plan = search.partition(walk(plan, rng=rng))
        seen.append(search.measure(plan))
    return {name: float(np.std([row[name] for row in seen])) or 1.0 for name in search.terms}


def _within_limits(target: Target, plan: ArrayPartition, rng: random.Random) -> ArrayPartition:
    """Anneal on the broken limits' terms and their guides, and hold each limit once it is met."""
    limited = {name: term for name, term in target.terms.items() if term.limit is not None}
    aims = {
        f"{role} {name}": (name, _measured_only(aim))
        for name, term in limited.items()
        for role, aim in (("term", term), ("guide", term.guide()))
    }
    names = [region for term in limited.values() for region in term.regions()]
    regions = dict.fromkeys(names, min(30, target.spare_weight(len(names))))
    search = target.changed(
        score={key: aim for key, (_, aim) in aims.items()},
        tree_weight=None,
        region_weights=regions | target.region_weights,
    )
    spreads = _spreads(search, plan, rng)
    for turn in range(ANNEALINGS * ROUNDS):
        broken = target.beyond_limits(target.measure(plan))
        if not broken:
            return plan
        pressure = 0.2 * 2000 ** (turn % ROUNDS / ROUNDS)
        score = {
            name: _measured_only(term).model_copy(update={"limit": term.limit})
            for name, term in limited.items()
            if name not in broken
        } | {
            key: aim.model_copy(update={"weight": pressure / spreads[key]})
            for key, (name, aim) in aims.items()
            if name in broken
        }
        walk = cycle_walk(
            search.changed(score=score), steps=max(1000, 2 * len(target.problem.units))
        )
        plan = target.partition(walk(plan, rng=rng))
        if turn >= ROUNDS:  # flips reach the straggling districts that trees seldom draw
            loose = search.changed(score={"cut_edges": 0.4} | score, tree_weight=0)
            plan = target.partition(flip(loose, steps=20 * walk.steps)(plan, rng=rng))
    if faults := target.faults(plan):
        raise InputError(
            f"No plan within the hard limits was found. The search ended on this one. "
            f"{' '.join(faults)} Loosen the limit, or make it a weight or a goal."
        )
    return plan


def random_plan(target: Target, rng: random.Random | int | None) -> np.ndarray:
    """A random plan that meets every rule of a target, hard limits included.

    Args:
        target: The target.
        rng: A seed or a generator.

    Returns:
        Each unit's district, from 0.

    Raises:
        InputError: No such plan was found.
    """
    rng = generator(rng)
    plan = target.partition(balanced_plan(target, rng))
    if target.beyond_limits(target.measure(plan)):
        plan = _within_limits(target, plan, rng)
    return plan.codes.astype(np.int64)
