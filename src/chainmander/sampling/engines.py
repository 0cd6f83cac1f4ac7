"""The sampler that a config names, and the scale of its steps."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from chainmander.sampling.foreign import Foreign
from chainmander.sampling.law import Law
from chainmander.sampling.proposals import cycle_walk, flip, merge_split, recom
from chainmander.sampling.starts import random_plan


@dataclass(frozen=True)
class Engine:
    """A kind of sampler. Budgets are in steps, never in seconds, so that runs repeat exactly."""

    build: Callable[..., Any]  # (target, steps, burst) -> proposal
    exact: bool
    tree_weight: int | None  # its own
    shortest_call: Callable[[Law], int]  # the steps that outweigh a call's set-up
    longest_call: int  # so that a checkpoint is never far away
    start: Callable[[Law, random.Random], np.ndarray] = random_plan  # a chain's first plan

    def tree_weight_for(self, law: Law) -> float | None:
        """The tree weight at which it samples a law: the law's, or else its own."""
        return self.tree_weight if law.tree_weight is None else law.tree_weight


def _shortest_walk(law: Law) -> int:
    """Twice the time to draw the trees: about 4 steps a district for each 15 of edge weight."""
    return round(8 * max(law.districts, 5) * max(1, law.contrast / 15))


ENGINES = {
    "cycle_walk": Engine(cycle_walk, True, 1, _shortest_walk, 30_000),
    "merge_split": Engine(merge_split, True, 1, lambda law: max(law.districts // 2, 4), 2_000),
    "flip": Engine(flip, True, 0, lambda law: 2 * max(len(law.units), 1000), 5_000_000),
    "recom": Engine(recom, False, 1, lambda law: max(law.districts // 2, 4), 2_000),
}


def engine(name: str, arguments: Mapping[str, Any] | None = None) -> Engine:
    """One of our samplers, or the GerryChain proposal at an import path."""

    def build(law: Law, steps: int, burst: int = 1) -> Foreign:
        return Foreign(law, steps, name, arguments or {})

    return ENGINES.get(name) or Engine(build, False, None, lambda law: 1 + law.districts // 8, 100)
