"""The sampler that a config names, and the scale of its steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from chainmander.sampling.foreign import Foreign
from chainmander.sampling.law import Law
from chainmander.sampling.proposals import cycle_walk, flip, merge_split, recom


@dataclass(frozen=True)
class Engine:
    """A kind of sampler. Budgets are in steps, never in seconds, so that runs repeat exactly."""

    build: Callable[..., Any]  # (target, steps, burst) -> proposal
    exact: bool
    tree_weight: int | None  # its own
    steps_per_unit: float  # a call of this many steps for each unit outweighs its set-up
    longest_call: int  # so that a checkpoint is never far away

    def shortest_call(self, law: Law) -> int:
        return max(1, round(self.steps_per_unit * max(len(law.units), 1000)))


ENGINES = {
    "cycle_walk": Engine(cycle_walk, True, 1, 0.04, 30_000),
    "merge_split": Engine(merge_split, True, 1, 0.004, 2_000),
    "flip": Engine(flip, True, 0, 2, 5_000_000),
    "recom": Engine(recom, False, 1, 0.004, 2_000),
}


def engine(name: str, arguments: Mapping[str, Any] | None = None) -> Engine:
    """One of our samplers, or the GerryChain proposal at an import path."""

    def build(law: Law, steps: int, burst: int = 1) -> Foreign:
        return Foreign(law, steps, name, arguments or {})

    return ENGINES.get(name) or Engine(build, False, None, 0.001, 100)
