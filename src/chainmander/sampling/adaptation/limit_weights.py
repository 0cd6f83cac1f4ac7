"""Weigh the edges inside regions, so that chains can move under a limit on their splits.

With no weight nearly every move breaks such a limit. The weight makes another target, which the
report states.
"""

import math

import numpy as np

from chainmander.model.target import Target
from chainmander.sampling.adaptation.newton import Aims, solve
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.samplers import SamplerKind

LEEWAY = 1.0  # standard deviations by which the mean may exceed the limit, were that lifted


def limited_regions(target: Target, kind: SamplerKind) -> dict[str, str]:
    """The regions whose splits have a limit and no weight, each with the name of that term.

    Args:
        target: The target as it is stated.
        kind: Its sampler. There are none unless that follows trees.
    """
    if not kind.follows_trees(target):
        return {}
    taken = {*target.region_weights, *_regions_with_goals(target)}
    return {
        region: name
        for name, term in target.terms.items()
        for region in term.regions()
        if term.limit is not None and not term.weight and region not in taken
    }


def _regions_with_goals(target: Target) -> list[str]:
    terms = [term for term in target.terms.values() if term.goal is not None]
    return [region for term in terms for region in term.regions()]


def weigh_limited_regions(target: Target, chains: PilotChains) -> Target:
    """Give each limited region the least weight at which plans often meet its limit unforced.

    Args:
        target: The target as it is stated.
        chains: The pilot chains. They run with those limits lifted, and then go back to their
            present plans.

    Returns:
        The target with more `region_weights`, or with the same if its limits are met often enough.
    """
    if not (limited := limited_regions(target, chains.kind)):
        return target
    names = list(limited.values())
    lifted = {name: target.terms[name].model_copy(update={"limit": None}) for name in names}
    others = {name: term for name, term in target.terms.items() if term.acts and term.goal is None}
    free = target.changed(score=others | lifted)

    def on_edges(weights: dict[str, float]) -> dict[str, float]:
        own = {region: float(f"{math.exp(weights[name]):.3g}") for region, name in limited.items()}
        return target.region_weights | {region: each for region, each in own.items() if each > 1}

    aims = Aims(
        names,
        np.array([target.terms[name].limit for name in names]),
        -LEEWAY,
        lambda weights: free.changed(region_weights=on_edges(weights)),
        math.log(target.spare_weight(len(names) + len(_regions_with_goals(target)))),
    )
    valid = list(chains.plans)
    weights = solve(aims, np.zeros(len(names)), chains).weights
    chains.plans = valid
    return target.changed(region_weights=on_edges(weights))
