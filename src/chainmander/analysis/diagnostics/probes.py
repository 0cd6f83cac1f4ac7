"""Probes: short chains that the gate runs from other starts, to see if they join the ensemble."""

import math
import random
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import gerrychain
import numpy as np

from chainmander.analysis.contest import Key
from chainmander.analysis.diagnostics.usual_ranges import UsualRanges
from chainmander.errors import InputError
from chainmander.sampling.listing import Listing
from chainmander.sampling.recipe import Recipe

# A probe's lengths, in effective samples: when it is first judged, and the least at which it may
# be found to stay apart. A given plan has one probe, so that one is watched for longer.
FIRST_FROM_RANDOM, FIRST_FROM_GIVEN, LONGEST = 4, 16, 256
CALLS_PER_SAMPLE = 2
MOST_JUDGED = 256  # plans at a time

STARTS = 20
# No random start is begun once their probes have taken this share of the ensemble's steps. Small
# maps are cheap, and are where chains get cut off, so their share is SMALL_MAP / units.
SHARE, SMALL_MAP = 0.04, 100
ANNEALING = 16  # about the steps for each unit that it takes to find a start within hard limits


class Stray(NamedTuple):
    """A probe that never joined the ensemble.

    Attributes:
        statistic: One on which most of its later plans lie outside the ensemble's usual range.
        plans: Those later plans in order, shaped (plan, unit).
        steps: The probe's length.
    """

    statistic: Key
    plans: np.ndarray
    steps: int


class Prober:
    """Runs probes with an ensemble's own sampler. Every length is in steps, so runs repeat exactly.

    Args:
        recipe: The ensemble's recipe.
        usual: Where the ensemble's plans lie.
        draws: How many plans the ensemble has.
        effective: Its least effective sample size.

    Attributes:
        longest: The steps for which a probe must stay apart before it is given up.
        starts: How many random starts have been found so far.
        steps: How many steps all probes have taken so far.
    """

    def __init__(self, recipe: Recipe, usual: UsualRanges, draws: int, effective: float) -> None:
        self._recipe, self._target, self._usual = recipe, recipe.target, usual
        sampled = recipe.fitted["steps"] * draws
        per_call = math.ceil(sampled / effective / CALLS_PER_SAMPLE)
        self._call = max(per_call, recipe.sampler_kind.shortest_call(self._target))
        self._proposal = recipe.proposal(self._call)
        # A long burn-in can only give a probe more time, and never spares it from being judged.
        self.longest = max(LONGEST * CALLS_PER_SAMPLE * self._call, 2 * recipe.fitted["burn_in"])
        self._budget = sampled * max(SHARE, SMALL_MAP / len(self._target.problem.units))
        self.starts = self.steps = 0

    def from_given(self, name: str, plan: np.ndarray) -> Stray | None:
        """Probe from the valid `plan` called `name`. Returns None if the probe joins."""
        rng = random.Random(self._recipe.stream("probe", name))
        return self._probe(plan, FIRST_FROM_GIVEN, rng)

    def from_random_starts(self) -> Iterator[Stray]:
        """Probe from as many random starts as the budget allows; yield those that stay apart."""
        limited = any(term.limit is not None for term in self._target.terms.values())
        limited |= len(self._target.problem.rules.scattered) > 0
        search = limited * ANNEALING * len(self._target.problem.units)
        before = self.steps
        for plan, rng in self._random_starts():
            self.starts += 1
            if stray := self._probe(plan, FIRST_FROM_RANDOM, rng):
                yield stray
            if self.steps - before + search * self.starts >= self._budget:
                return

    def plans_near(self, given: list[np.ndarray], each: int) -> Iterator[np.ndarray]:
        """Gather valid plans, without judging them.

        Args:
            given: Valid plans, from which to start as well as from every random start.
            each: How many plans to take from a start, itself included.

        Yields:
            Each start's plans, shaped (plan, unit), as far apart as the ensemble's.
        """
        proposal, rng = self._recipe.proposal(), random.Random(self._recipe.stream("survey"))
        for start in [*given, *(plan for plan, _ in self._random_starts())]:
            chain = gerrychain.MarkovChain(
                proposal, initial_partition=self._target.partition(start), total_steps=each, rng=rng
            )
            yield np.array([plan.assignment_vector for plan in chain], np.uint16)

    def _random_starts(self) -> Iterator[tuple[np.ndarray, random.Random]]:
        for number in range(STARTS):
            rng = random.Random(self._recipe.stream("random start", number))
            try:
                yield self._recipe.start(rng.getrandbits(64)), rng
            except InputError:  # starts are hard to find, and each failure is slow
                return

    def _probe(self, start: np.ndarray, samples: int, rng: random.Random) -> Stray | None:
        """Judge the chain's later half, and double its length for as long as that lies apart."""
        half = samples * CALLS_PER_SAMPLE // 2
        last = self._run(start, half, rng)[-1]
        while True:
            plans = self._run(last, half, rng)
            values = [self._target.measure(plan) for plan in plans]
            scalars = Listing(plans, values, list(self._target.terms)).scalars()
            statistic = self._usual.left_by(plans, scalars)
            if statistic is None:
                return None
            last, half = plans[-1], 2 * half
            if half * self._call >= self.longest:
                return Stray(statistic, plans, half * self._call)

    def _run(self, start: np.ndarray, calls: int, rng: random.Random) -> np.ndarray:
        """Evenly spaced plans, ending with the last, from a power of two calls of the sampler."""
        self.steps += calls * self._call
        first, stride = self._target.partition(start), max(1, calls // MOST_JUDGED)
        chain = gerrychain.MarkovChain(
            self._proposal, initial_partition=first, total_steps=calls + 1, rng=rng
        )
        kept = islice(chain, stride, None, stride)
        return np.array([plan.assignment_vector for plan in kept], np.uint16)
