"""The kinds of sampler that a config can name, with the size of each one's calls."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from chainmander.config.sampling import OWN_TREE_WEIGHTS, resolve_tree_weight
from chainmander.model.target import Target
from chainmander.sampling.external import ExternalProposal
from chainmander.sampling.initial_plans import random_plan
from chainmander.sampling.mixes import steps_between_draws
from chainmander.sampling.proposals import cycle_walk, flip, merge_split, recom


def _start(target: Target, rng: random.Random) -> np.ndarray:
    return random_plan(target.plain, rng)


@dataclass(frozen=True)
class SamplerKind:
    """How to build and run one kind of sampler on any target.

    Sizes are in steps, never in seconds, so that runs repeat exactly.

    Attributes:
        name: What a config calls it.
        build: Takes a target, steps and burst, as `cycle_walk` does, and returns a proposal.
        exact: Whether its stationary distribution is the target.
        shortest_call: For a target, the fewest steps that outweigh a call's set-up.
        longest_call: The most steps in a call, so that a checkpoint is never far away.
        start: Takes a target and a generator, and returns each unit's district in a first plan.
    """

    name: str
    build: Callable[..., Any]
    exact: bool
    shortest_call: Callable[[Target], int]
    longest_call: int
    start: Callable[[Target, random.Random], np.ndarray] = _start

    @property
    def own_tree_weight(self) -> int | None:
        """The tree weight that its moves have by themselves; None for an external proposal."""
        return OWN_TREE_WEIGHTS.get(self.name)

    def tree_weight_for(self, target: Target) -> float | None:
        """The tree weight at which it samples `target`: the target's, or else its own."""
        return resolve_tree_weight(self.name, target.tree_weight)

    def follows_trees(self, target: Target) -> bool:
        """Whether it samples `target` by trees at tree weight 1, where region weights are cheap."""
        return self.own_tree_weight == self.tree_weight_for(target) == 1

    def aimed(self, effort: np.ndarray | None) -> SamplerKind:
        """The cycle walk with an `effort` for each unit, or this kind as it is if that is None."""
        return self if effort is None else replace(self, build=partial(cycle_walk, effort=effort))


def _shortest_walk(target: Target) -> int:
    """Twice the time to draw the trees: about 4 steps a district for each 15 of edge weight."""
    if target.hierarchy:
        return steps_between_draws(target)
    return round(8 * max(target.problem.nodes.districts, 5) * max(1, target.trees.contrast / 15))


def _shortest_merges(target: Target) -> int:
    return max(target.problem.nodes.districts // 2, 4)


def _shortest_flips(target: Target) -> int:
    return 2 * max(len(target.problem.units), 1000)


_BUILT_IN = {
    kind.name: kind
    for kind in (
        SamplerKind("cycle_walk", cycle_walk, True, _shortest_walk, 30_000),
        SamplerKind("merge_split", merge_split, True, _shortest_merges, 2_000),
        SamplerKind("flip", flip, True, _shortest_flips, 5_000_000),
        SamplerKind("recom", recom, False, _shortest_merges, 2_000),
    )
}


def sampler_kind(name: str, arguments: Mapping[str, Any] | None = None) -> SamplerKind:
    """The kind of sampler that a config's `sampler` names.

    Args:
        name: A built-in sampler, or the import path of a GerryChain proposal.
        arguments: Keyword arguments for the proposal at an import path.
    """

    def build(target: Target, steps: int, burst: int = 1) -> ExternalProposal:
        return ExternalProposal(target, steps, name, arguments or {})

    return _BUILT_IN.get(name) or SamplerKind(
        name, build, False, lambda target: 1 + target.problem.districts // 8, 100
    )
