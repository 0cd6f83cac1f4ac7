"""The pilot's short chains."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import gerrychain
import numpy as np
from tqdm import tqdm

from chainmander.model.partition import ArrayPartition
from chainmander.model.target import Target
from chainmander.model.terms.python import Python
from chainmander.sampling.samplers import Engine

CHAINS = 4
LEAST_ACCEPTANCE = 0.3  # of bursts in a short trial, to be sure of a fifth in the ensemble


class OutOfStepsError(Exception):
    """The pilot chains were asked to go beyond their budget."""


class Scouts:
    """Pilot chains from different random plans. `look` continues each one.

    `budget` is the most steps that all their looks may take together.
    """

    def __init__(
        self, target: Target, engine: Engine, rng: random.Random, budget: float = math.inf
    ) -> None:
        self.engine, self.rng, self.budget = engine, rng, budget
        self.plans = [engine.start(target, rng) for _ in range(CHAINS)]
        self.burst = 1

    def fit_burst(self, target: Target) -> None:
        """Find the longest burst that the Python terms accept often enough."""
        terms = target.terms.values()
        if not any(isinstance(term, Python) and term.acts for term in terms):
            return
        self.burst = 1
        while self.burst < self.engine.shortest_call(target):
            sampler = self.engine.build(target, 200 * self.burst, 2 * self.burst)
            for chain in range(CHAINS):
                next(self._run(target, sampler, chain, 1))
            tested = getattr(sampler, "bursts", 0)
            if not tested or sampler.accepted_bursts < LEAST_ACCEPTANCE * tested:
                return
            self.burst *= 2

    def _run(
        self, target: Target, sampler: Callable, chain: int, calls: int
    ) -> Iterator[ArrayPartition]:
        """Carry one chain on, and yield its plan after each call."""
        start = target.partition(self.plans[chain])
        plans: Iterable[Any] = gerrychain.MarkovChain(
            sampler, initial_partition=start, total_steps=calls + 1, rng=self.rng
        )
        for plan in islice(plans, 1, None):
            self.plans[chain] = plan.codes
            yield plan

    def look(
        self,
        target: Target,
        steps: int,
        looks: int,
        watch: Callable[[ArrayPartition], Sequence[float] | np.ndarray],
    ) -> np.ndarray:
        """Watch each chain `looks` times, `steps` apart: (statistic, chain, look)."""
        self.budget -= CHAINS * steps * looks
        if self.budget < 0:
            raise OutOfStepsError
        sampler, seen = self.engine.build(target, steps, self.burst), []
        for chain in tqdm(range(CHAINS), f"pilot, {steps * looks:,} steps", delay=20, leave=False):
            seen.append([watch(plan) for plan in self._run(target, sampler, chain, looks)])
        return np.array(seen).transpose(2, 0, 1)
