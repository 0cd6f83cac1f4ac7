"""Pilot chains: short chains that are run before an ensemble's, to tune them."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from threading import Event
from typing import Any

import gerrychain
import numpy as np
from tqdm import tqdm

from chainmander.config.sampling import PILOT_CHAINS
from chainmander.model.partition import ArrayPartition
from chainmander.model.target import Target
from chainmander.model.terms.python import Python
from chainmander.sampling.adaptation.hierarchy_choice import starting_target
from chainmander.sampling.adaptation.places import most_unlike, placed_terms
from chainmander.sampling.samplers import SamplerKind

LEAST_ACCEPTANCE = 0.3  # of bursts in a short trial, to be sure of a fifth in the ensemble
CANDIDATES = 3  # starting plans for each chain, where a limit can be met in several places


class OutOfStepsError(Exception):
    """The pilot chains were asked to go beyond their budget."""


class PilotChains:
    """A few chains from different random plans, which each `run` continues.

    Args:
        target: The target whose valid plans they start from.
        kind: Their sampler.
        rng: The generator that seeds each one's own.
        budget: The most steps that all their runs may take together.
        threads: How many may run at once, which changes no result. The user's own code always runs
            in one thread.

    Attributes:
        plans: Each chain's present plan, as each unit's district.
        burst: The steps between two tests of Python terms, as `fit_burst` last set it.
        effort: How often the cycle walk tries moves at each unit. None is evenly.
    """

    def __init__(
        self,
        target: Target,
        kind: SamplerKind,
        rng: random.Random,
        budget: float = math.inf,
        threads: int = 1,
    ) -> None:
        self.kind, self.rng, self.budget, self.burst = kind, rng, budget, 1
        self.effort: np.ndarray | None = None
        python = any(isinstance(term, Python) for term in target.terms.values())
        self._threads = 1 if python or kind.own_tree_weight is None else threads
        self._stop = Event()
        self._rngs = [random.Random(rng.getrandbits(64)) for _ in range(PILOT_CHAINS)]
        first = starting_target(target, kind)
        found = [
            self._each(lambda chain: kind.start(first, self._rngs[chain]), "starts")
            for _ in range(CANDIDATES if placed_terms(target) else 1)
        ]
        plans = [plan for some in found for plan in some]
        self.plans = most_unlike(target, plans, PILOT_CHAINS) if len(found) > 1 else plans

    def _each[T](self, work: Callable[[int], T], label: str) -> list[T]:
        """The result of `work` for each chain's number."""
        with ThreadPoolExecutor(self._threads) as pool:
            results = (pool.map if self._threads > 1 else map)(work, range(PILOT_CHAINS))
            try:
                return list(tqdm(results, f"pilot, {label}", PILOT_CHAINS, delay=20, leave=False))
            except BaseException:  # Ctrl-C, or one chain's error: the pool must not wait long
                self._stop.set()
                pool.shutdown(cancel_futures=True)
                raise

    def fit_burst(self, target: Target) -> None:
        """Set `burst` to the longest that the Python terms of `target` accept often enough."""
        terms = target.terms.values()
        if not any(isinstance(term, Python) and term.acts for term in terms):
            return
        self.burst = 1
        while self.burst < self.kind.shortest_call(target):
            sampler = self.kind.aimed(self.effort).build(target, 200 * self.burst, 2 * self.burst)
            for chain in range(PILOT_CHAINS):
                next(self._continue(target, sampler, chain, 1))
            tested = getattr(sampler, "bursts", 0)
            if not tested or sampler.accepted_bursts < LEAST_ACCEPTANCE * tested:
                return
            self.burst *= 2

    def _continue(
        self, target: Target, sampler: Callable, chain: int, calls: int
    ) -> Iterator[ArrayPartition]:
        """Carry one chain on, and yield its plan after each call."""
        start = target.partition(self.plans[chain])
        plans: Iterable[Any] = gerrychain.MarkovChain(
            sampler, initial_partition=start, total_steps=calls + 1, rng=self._rngs[chain]
        )
        for plan in islice(plans, 1, None):
            if self._stop.is_set():
                return
            self.plans[chain] = plan.codes
            yield plan

    def run(
        self,
        target: Target,
        steps: int,
        draws: int,
        statistics: Callable[[ArrayPartition], Sequence[float] | np.ndarray],
    ) -> np.ndarray:
        """Continue each chain, and measure its plans along the way.

        Args:
            target: The target to sample. It must allow the chains' present plans.
            steps: The steps between two measured plans.
            draws: How many plans of each chain to measure.
            statistics: Gives a row of numbers for a plan.

        Returns:
            Those numbers, shaped (statistic, chain, draw).

        Raises:
            OutOfStepsError: The run would go beyond the budget.
        """
        self.budget -= PILOT_CHAINS * steps * draws
        if self.budget < 0:
            raise OutOfStepsError

        def measured(chain: int) -> list[Sequence[float] | np.ndarray]:
            sampler = self.kind.aimed(self.effort).build(target, steps, self.burst)
            return [statistics(plan) for plan in self._continue(target, sampler, chain, draws)]

        return np.array(self._each(measured, f"{steps * draws:,} steps")).transpose(2, 0, 1)
