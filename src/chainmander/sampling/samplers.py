"""The sampler that a config names, and the scale of its steps."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from chainmander.model.target import Target
from chainmander.sampling.external import Foreign
from chainmander.sampling.initial_plans import random_plan
from chainmander.sampling.proposals import cycle_walk, flip, merge_split, recom


@dataclass(frozen=True)
class Engine:
    """A kind of sampler. Budgets are in steps, never in seconds, so that runs repeat exactly."""

    build: Callable[..., Any]  # (target, steps, burst) -> proposal
    exact: bool
    tree_weight: int | None  # its own
    shortest_call: Callable[[Target], int]  # the steps that outweigh a call's set-up
    longest_call: int  # so that a checkpoint is never far away
    start: Callable[[Target, random.Random], np.ndarray] = random_plan  # a chain's first plan

    def tree_weight_for(self, target: Target) -> float | None:
        """The tree weight at which it samples a target: the target's, or else its own."""
        return self.tree_weight if target.tree_weight is None else target.tree_weight


def _shortest_walk(target: Target) -> int:
    """Twice the time to draw the trees: about 4 steps a district for each 15 of edge weight."""
    return round(8 * max(target.problem.districts, 5) * max(1, target.contrast / 15))


ENGINES = {
    "cycle_walk": Engine(cycle_walk, True, 1, _shortest_walk, 30_000),
    "merge_split": Engine(
        merge_split, True, 1, lambda target: max(target.problem.districts // 2, 4), 2_000
    ),
    "flip": Engine(
        flip, True, 0, lambda target: 2 * max(len(target.problem.units), 1000), 5_000_000
    ),
    "recom": Engine(recom, False, 1, lambda target: max(target.problem.districts // 2, 4), 2_000),
}


def engine(name: str, arguments: Mapping[str, Any] | None = None) -> Engine:
    """One of our samplers, or the GerryChain proposal at an import path."""

    def build(target: Target, steps: int, burst: int = 1) -> Foreign:
        return Foreign(target, steps, name, arguments or {})

    return ENGINES.get(name) or Engine(
        build, False, None, lambda target: 1 + target.problem.districts // 8, 100
    )
