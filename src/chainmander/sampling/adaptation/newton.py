"""Newton's method on pilot chains: the weights at which some terms' means reach their aims."""

import logging
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from chainmander.markov.mixing import ess
from chainmander.model.target import Target
from chainmander.sampling.adaptation.pilot_chains import PilotChains

log = logging.getLogger(__name__)

FIRST_DRAWS, DRAWS = 20, 80  # of each chain in a round: at first, and at most
ROUNDS = 60
LONGEST = 256  # times the shortest call, between draws
# Numbers of effective samples.
ENOUGH = 100  # they fix a mean to a tenth of a standard deviation
ROUGH = 30  # and these to a fifth
FEW = 12  # they show which way a weight must go
STUCK = 10  # with fewer at the longest calls, the chains hardly move
HOPELESS = 20  # a weight at which a term that has never varied is given up
# Distances from the aims, in standard deviations.
STRIDE = 1.5  # the longest step
NEAR = 0.5  # time to measure well
CLOSE = 2  # standard errors by which a mean may miss its aim
DOUBLING = math.log(2)  # a safe change in the logarithm of an edge weight


class Aims(NamedTuple):
    """What is sought. Values are signed, so that lower is better.

    Attributes:
        names: The terms.
        values: The mean that each is to reach.
        margin: How many standard deviations below that to aim.
        target_at: Gives the target with these weights on the terms.
        most: The greatest weight, or that of each term. A term that has it need not reach its aim.
        safe: A change of weight that is never too long a step, or that of each term.
    """

    names: list[str]
    values: np.ndarray
    margin: float
    target_at: Callable[[dict[str, float]], Target]
    most: float | np.ndarray = math.inf
    safe: float | np.ndarray = 0

    def excess(self, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """How far each `mean` is above its aim, given its standard deviation, `spread`."""
        return mean - self.values + self.margin * spread

    def at(self, weights: np.ndarray) -> Target:
        """The target with these `weights`, in the order of `names`."""
        return self.target_at(dict(zip(self.names, weights.tolist(), strict=True)))


class Solution(NamedTuple):
    """The `weights` reached, whether they `met` the aims, and the last run's signed `values`."""

    weights: np.ndarray
    met: bool
    values: np.ndarray


def least_size(seen: np.ndarray) -> float:
    """The least effective size of a mean in `seen`, shaped (term, chain, draw)."""
    sizes = np.nan_to_num(ess(seen, "mean"), nan=1)
    return float(np.where(seen.std(axis=(1, 2)) > 0, sizes, seen[0].size).min())


class _Round(NamedTuple):
    """What the signed values of a run say about the weights at which it was made."""

    values: np.ndarray  # (term, draw)
    size: float  # the least effective size of a term
    spread: np.ndarray
    excess: np.ndarray  # of each mean over its aim
    active: np.ndarray  # whether the weight is free to move the way that it should

    @classmethod
    def of(cls, aims: Aims, weights: np.ndarray, seen: np.ndarray) -> _Round:
        values = seen.reshape(len(seen), -1)
        spread = values.std(axis=1)
        excess = aims.excess(values.mean(axis=1), spread)
        active = np.where(excess > 0, weights < aims.most, weights > 0)
        return cls(values, least_size(seen), spread, excess, active)

    @property
    def miss(self) -> np.ndarray:
        """The `excess` in standard deviations, for the active terms."""
        return np.where(self.active, self.excess / np.maximum(self.spread, 1e-12), 0)

    def step(self, longest: float, safe: float | np.ndarray = 0) -> np.ndarray:
        """A mean falls with a weight at the rate of their terms' covariance.

        The step is cut short, to the `longest` in standard deviations or else to what is `safe`.
        """
        step, active = np.zeros(len(self.excess)), self.active
        covariance = np.atleast_2d(np.cov(self.values))
        step[active] = np.linalg.pinv(covariance[np.ix_(active, active)]) @ self.excess[active]
        length = math.sqrt(abs(step @ covariance @ step)) / longest
        return step / max(1, min(length, (abs(step) / np.maximum(safe, 1e-12)).max()))


def solve(aims: Aims, weights: np.ndarray, chains: PilotChains, enough: int = ENOUGH) -> Solution:
    """Move some `weights` until every mean is at its aim, or needs no weight.

    Once the means are near, the rounds are pooled: each step is only that round's share of a full
    one, and all count toward the effective samples on which the miss is judged.

    Args:
        aims: The terms and their aims.
        weights: The weights to start from.
        chains: The pilot chains that estimate the means, and are continued.
        enough: How many effective samples that takes.
    """
    shortest = chains.kind.shortest_call(aims.at(0 * weights))
    calls, met = FIRST_DRAWS, False
    pooled, misses = 0.0, np.zeros(len(weights))  # effective samples, and their summed misses
    for _ in range(ROUNDS):
        found = _run(aims, weights, shortest * max(1, calls // DRAWS), min(calls, DRAWS), chains)
        if calls < DRAWS and not found.spread.all():  # too short to show that a term never varies
            calls = DRAWS
            continue
        # Where no better value was seen, there is no slope either.
        stuck = found.active & (found.excess > 0) & (found.spread == 0)
        if (weights[stuck] > HOPELESS).any() or (calls >= LONGEST * DRAWS and found.size < STUCK):
            break
        size, miss = found.size, found.miss
        near = abs(miss).max() < (STRIDE if pooled else NEAR)
        pooled, misses = (pooled + size, misses + size * miss) if near else (0, 0 * misses)
        step = found.step(STRIDE, aims.safe) + stuck
        weights = np.clip(weights + step * (size / pooled if near else 1), 0, aims.most)
        if pooled >= enough:
            if met := bool(abs(misses).max() <= CLOSE * pooled / math.sqrt(enough)):
                break
            pooled, misses = 0, 0 * misses
        if size < (max(FEW, enough / 3) if near else FEW):
            calls = min(2 * calls, LONGEST * DRAWS)
    return Solution(weights, met, found.values)


def last_step(aims: Aims, weights: np.ndarray, seen: np.ndarray) -> Solution:
    """Correct some rough `weights` by one short step, from a run that was made anyway.

    Args:
        aims: The terms and their aims. They are met if the run has ENOUGH effective samples, and
            the step should take every mean to its aim.
        weights: Those of the run.
        seen: The terms' signed values in it, shaped (term, chain, draw).
    """
    found = _Round.of(aims, weights, seen)
    corrected = np.clip(weights + found.step(NEAR), 0, aims.most)
    # A skewed term does not follow its slope far, so the draws are reweighted to see where it ends.
    chances = special.softmax((weights - corrected) @ found.values)
    mean = found.values @ chances
    spread = np.sqrt((found.values - mean[:, None]) ** 2 @ chances)
    left = aims.excess(mean, spread)
    wrong = np.where(corrected > 0, abs(left), left) > spread / math.sqrt(ENOUGH)
    return Solution(corrected, found.size >= ENOUGH and not wrong.any(), found.values)


def _run(aims: Aims, weights: np.ndarray, steps: int, draws: int, chains: PilotChains) -> _Round:
    trial = aims.at(weights)
    signs = np.array([trial.terms[name].sign for name in aims.names])
    chains.fit_burst(trial)

    def statistics(plan: object) -> np.ndarray:
        measured = trial.measure(plan)
        return signs * np.array([measured[name] for name in aims.names])

    seen = chains.run(trial, steps, draws, statistics)[:, :, draws // 4 :]
    found = _Round.of(aims, weights, seen)
    tried = zip(aims.names, weights, signs * found.values.mean(axis=1), strict=True)
    said = "; ".join(f"{name} averages {m:.4g} at weight {w:.3g}" for name, w, m in tried)
    log.info("Seeking weights: %s. The effective size is %.0f.", said, found.size)
    return found
