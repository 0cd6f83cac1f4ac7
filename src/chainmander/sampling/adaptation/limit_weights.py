"""Weigh the edges inside regions, so that chains can move under a limit on their splits.

With no weight nearly every move breaks such a limit. The weight makes another target, which the
report states.
"""

import math

import numpy as np

from chainmander.model.target import Target
from chainmander.sampling.adaptation.bounded_regions import bounded_splits
from chainmander.sampling.adaptation.hierarchy_choice import first_term_weights, most_weight
from chainmander.sampling.adaptation.newton import DOUBLING, ROUGH, Aims, solve
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.samplers import SamplerKind

LEEWAY = 1.0  # standard deviations by which the mean may exceed the limit, were that lifted


def limited_regions(target: Target, kind: SamplerKind) -> dict[str, list[str]]:
    """The regions whose splits have a limit and no weight, each with the names of those terms.

    Args:
        target: The target as it is stated.
        kind: Its sampler. There are none unless that follows trees.
    """
    if not kind.follows_trees(target):
        return {}
    bounded = bounded_splits(target)
    limited: dict[str, list[str]] = {}
    taken = {region for name, region in bounded.items() if target.terms[name].goal is not None}
    for name, region in bounded.items():
        if region not in taken:
            limited.setdefault(region, []).append(name)
    return limited


def weigh_limited_regions(target: Target, chains: PilotChains) -> Target:
    """Give each limited region the least weight at which plans often meet its limit unforced.

    Args:
        target: The target as it is stated.
        chains: The pilot chains. They run with those limits lifted, and then go back to their
            present plans.

    Returns:
        The target with more `region_weights`, or with the same if its limits are met often enough.
    """
    limited = limited_regions(target, chains.kind)
    weights: dict[str, float] = {}
    weighed = set(bounded_splits(target).values())
    every = [name for names in limited.values() for name in names]
    for turn in range(max(map(len, limited.values()), default=0)):  # a region's limits, one by one
        chosen = {region: names[turn] for region, names in limited.items() if turn < len(names)}
        most = [most_weight(target, region, weighed) for region in chosen]
        found = _weights_for(chosen, every, target, np.log(most), chains)
        weights |= {region: w for region, w in found.items() if w > weights.get(region, 1)}
    if not weights:
        return target
    return target.changed(region_weights=target.region_weights | weights, tree_weight=1)


def _weights_for(
    chosen: dict[str, str], names: list[str], target: Target, most: np.ndarray, chains: PilotChains
) -> dict[str, float]:
    """Each region's weight for the limit of its `chosen` term, with those of all `names` lifted."""
    lifted = {name: target.terms[name].model_copy(update={"limit": None}) for name in names}
    others = {name: term for name, term in target.terms.items() if term.acts and term.goal is None}
    free = target.changed(score=others | lifted)
    piece = np.array([target.terms[name].per_piece for name in chosen.values()])

    def on_edges(weights: dict[str, float]) -> dict[str, float]:
        logs = zip(chosen, piece * [weights[name] for name in chosen.values()], strict=True)
        return {region: float(f"{math.exp(log):.3g}") for region, log in logs}

    aims = Aims(
        list(chosen.values()),
        np.array([target.terms[name].limit for name in chosen.values()]),
        -LEEWAY,
        lambda weights: free.changed(region_weights=target.region_weights | on_edges(weights)),
        most / piece,
        DOUBLING / piece,
    )
    valid = list(chains.plans)
    found = solve(aims, first_term_weights(target, aims.names), chains, ROUGH)
    chains.plans = valid
    return on_edges(dict(zip(aims.names, found.weights, strict=True)))
