"""Decide whether a goal or limit on split regions is best met with hierarchical trees.

Edge weights alone reward every split that a plan avoids. At a tight tolerance the plans that avoid
most do so by a coincidence: some whole counties happen to add up to a district. Chains stick at
those. A hierarchy lets as many regions be split as balance usually needs, and charges for the rest.
"""

from __future__ import annotations

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

import numpy as np

from chainmander.model.hierarchical_trees import allows_hierarchy, fineness
from chainmander.model.target import Target
from chainmander.model.terms._base import Term
from chainmander.model.weighted_trees import MOST_CONTRAST, region_people
from chainmander.sampling.adaptation.bounded_regions import (
    TIGHT,
    bounded_splits,
    is_mostly_split_anyway,
)
from chainmander.sampling.mixes import steps_between_draws
from chainmander.sampling.samplers import SamplerKind

if TYPE_CHECKING:
    from chainmander.sampling.adaptation.pilot_chains import PilotChains

log = logging.getLogger(__name__)

LEAST_SIZE = 5  # of the usual region, in tolerances: smaller ones often add up to a district
MOST_SPLITS = 2  # times those that balance needs. A move is often refused at each of the others
DRAWS = 10  # of each chain in a trial
DOUBLINGS = {-1: 6, 1: 2}  # of the steps between them, while splits fall and while they rise
# Weights of an edge inside a region, each to be multiplied by the region's `fineness`.
MILD_WEIGHT = 5  # with no hierarchy too, it leaves chains free to move
USUAL_WEIGHT, MOST_WEIGHT = 50, 1000  # under a hierarchy


def _bound(term: Term) -> float:
    return cast(float, term.limit if term.goal is None else term.goal)


def _usual_size(target: Target, region: str) -> float:
    """The people of the region that the median person lives in, in ideal districts."""
    people = target.problem.integer_population
    sizes = region_people(target.problem, region)
    median = np.quantile(sizes, 0.5, weights=people, method="inverted_cdf")
    return float(median / people.sum() * target.problem.districts)


def _passes(target: Target, name: str, weight: float, side: int, chains: PilotChains) -> bool:
    """Whether a term's mean gets to one `side` of its goal or limit: -1 is below, and 1 above.

    Its region's edges have some `weight`. At a tight tolerance the chains are slow to forget their
    starts, so the runs double a few times before the answer is no.
    """
    bounded = bounded_splits(target)
    held = {key: each for key, each in target.terms.items() if key not in bounded}
    trial = target.changed(
        score={key: each.model_copy(update={"goal": None}) for key, each in held.items()},
        region_weights=target.region_weights | {bounded[name]: weight},
        tree_weight=1,
    )
    bound, valid = _bound(target.terms[name]), list(chains.plans)
    chains.fit_burst(trial)  # which moves the chains too
    for doubling in range(DOUBLINGS[side] + 1):
        steps = steps_between_draws(trial) * 2**doubling
        seen = chains.run(trial, steps, DRAWS, lambda plan: [target.measure(plan)[name]])
        mean = seen[:, :, DRAWS // 2 :].mean()
        log.info("On hierarchical trees of edge weight %g, %s averages %.4g.", weight, name, mean)
        if passed := bool(side * (mean - bound) > 0):
            break
    chains.plans = valid
    return passed


def _splits_allowed(target: Target, name: str) -> float:
    """About how many splits a plan has if the term `name` is at its goal or limit."""
    term = target.terms[name]
    alone = target.changed(score={name: term})  # a user's own term may fail on a single district
    unsplit = alone.measure(np.zeros(len(target.problem.units), int))[name]
    return (_bound(term) - unsplit) / term.per_piece


def _suits(target: Target, name: str, region: str) -> bool:
    """Whether the tolerance is tight for a `region`, and the term `name` allows few splits."""
    problem = target.problem
    tight = problem.tolerance <= min(TIGHT, _usual_size(target, region) / LEAST_SIZE)
    return tight and _splits_allowed(target, name) <= MOST_SPLITS * (problem.districts - 1)


def _candidates(target: Target, kind: SamplerKind) -> list[tuple[str, str]]:
    """The terms, each with its region, for which a hierarchy is worth a trial: the best first.

    That is the largest kind of region. But where most people's counties are split anyway, it is the
    towns that are hard to keep whole, so the next kind comes before it.
    """
    problem, found = target.problem, list[tuple[str, str]]()
    walks = kind.name == "cycle_walk" and kind.follows_trees(target)
    alike = problem.members[0] == problem.members[-1]  # or merge-splits are needed to mix sizes
    if target.hierarchy is not None or not (walks and alike and allows_hierarchy(problem)):
        return []
    bounded = bounded_splits(target).items()
    for name, region in sorted(bounded, key=lambda item: -_usual_size(target, item[1])):
        if _suits(target, name, region):
            found.insert(0, (name, region))
        if not is_mostly_split_anyway(target, region):
            break
    return found


def _scaled(weight: float, target: Target, region: str) -> float:
    return min(weight * fineness(target.problem, region), MOST_CONTRAST)


def most_weight(target: Target, region: str, weighed: Iterable[str] = ()) -> float:
    """The greatest weight that the pilot gives to the edges inside a `region` of `target`.

    Args:
        weighed: All the regions that are to be given weights.
    """
    if region == target.hierarchy:
        return _scaled(MOST_WEIGHT, target, region)
    return target.trees.spare_weight(sum(each != target.hierarchy for each in weighed))


def starting_target(target: Target, kind: SamplerKind) -> Target:
    """The target whose random plans start the pilot of `target`, under the sampler `kind`.

    Hierarchical trees are slow to be rid of many splits, so where there may be any, the plans
    begin with few.
    """
    found = _candidates(target, kind)
    if not (region := found[0][1] if found else target.hierarchy):
        return target
    weights = {region: _scaled(USUAL_WEIGHT, target, region)} | target.region_weights
    return target.changed(hierarchy=region, region_weights=weights)


def choose_hierarchy(target: Target, chains: PilotChains) -> Target:
    """Give a target a hierarchy in one kind of bounded region, if that suits its bound.

    It does if the tolerance is tight, most of the regions are too large to hide in it, and the goal
    or limit allows few splits: a hierarchy can meet it, but not at a mild edge weight.

    Args:
        target: The target as it is stated. If it states a `hierarchy`, or False, it is returned.
        chains: The pilot chains. They make short runs, and then go back to their present plans.
    """
    for name, region in _candidates(target, chains.kind):
        linked = target.changed(hierarchy=region, tree_weight=1)
        if not _passes(linked, name, most_weight(linked, region), -1, chains):
            break  # these regions set the pace, and a hierarchy in larger ones would not help
        if _passes(linked, name, _scaled(MILD_WEIGHT, target, region), 1, chains):
            return linked
    return target


def first_term_weights(target: Target, names: list[str]) -> np.ndarray:
    """Where the search for the weights of the terms `names` begins: 0, but for a hierarchy's."""
    region = target.hierarchy
    if not region or region in target.region_weights:
        return np.zeros(len(names))
    terms = [target.terms[name] for name in names]
    in_hierarchy = [(region in term.regions()) / term.per_piece for term in terms]
    return np.log(_scaled(USUAL_WEIGHT, target, region)) * np.array(in_hierarchy)
