"""Choose the burn-in and the thinning (the steps between saved plans), without any votes."""

import logging
import math
import time
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from chainmander.config.sampling import PILOT_CHAINS
from chainmander.model.partition import ArrayPartition
from chainmander.model.target import Target
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.adaptation.places import district_values
from chainmander.sampling.adaptation.slow_spots import SlowSpots, can_aim
from chainmander.sampling.adaptation.watched import Watched

log = logging.getLogger(__name__)

DRAWS = 200
ENOUGH = 100  # effective samples of the slowest statistic
DOUBLINGS = 8
SAVES_PER_SAMPLE = 4  # plans saved in the steps that the slowest statistic takes to be renewed
LONGEST_PILOT = PILOT_CHAINS * DRAWS * 2**DOUBLINGS  # in a sampler's shortest calls
# The tests that need no mixing gain from more plans as well as from a longer chain, so their
# plans are saved this many times closer together than the ensemble's.
CLOSER = 3


class Mixing(NamedTuple):
    """What a pilot's long run showed.

    Attributes:
        findings: `mixed`, whether the chains did within DOUBLINGS doublings; `least_ess`, the
            effective sample size of the statistic that `slowest` names; `distinct_plans` among
            those measured; `steps_per_effective_sample`; and the `steps` and `burn_in` to use.
        values: Those of each term, shaped (chain, draw).
    """

    findings: dict[str, Any]
    values: dict[str, np.ndarray]


def local_steps(fitted: Mapping[str, Any]) -> int:
    """The steps between the plans of a chain through a given plan, from a pilot's `fitted`."""
    return math.ceil(fitted["steps"] / CLOSER)


def duration(seconds: float) -> str:
    """`seconds` as a rough time in words, such as "40 seconds" or "3 hours"."""
    units = {"day": 86_400, "hour": 3_600, "minute": 60}
    name, size = next(((n, s) for n, s in units.items() if seconds >= 2 * s), ("second", 1))
    count = max(1, _rounded(round(seconds / size)))
    return f"{count:,} {name}{'s' * (count > 1)}"


def _rounded(steps: float) -> int:
    """Two digits, so that the last bits of an estimate cannot change a run."""
    return int(float(f"{steps:.2g}"))


def measure_mixing(target: Target, chains: PilotChains) -> Iterator[Mixing]:
    """Double the length of the pilot chains until their last three quarters have mixed.

    Mixing is judged on the `Watched` statistics. Before each doubling the chains' effort is aimed
    anew at the `SlowSpots`, if their sampler allows.

    Args:
        target: The target to sample, with no goals left in it.
        chains: The pilot chains, which are continued.

    Yields:
        What each length showed. The last has mixed, or is the longest allowed.
    """
    watched, spots = Watched(target), SlowSpots(target) if can_aim(target, chains.kind) else None

    def statistics(plan: ArrayPartition) -> np.ndarray:
        limited = district_values(target, plan)
        return np.concatenate([each.read(plan, limited) for each in (watched, spots) if each])

    chains.fit_burst(target)
    shortest = steps = chains.kind.shortest_call(target)
    seen = chains.run(target, steps, DRAWS, statistics)
    began = time.monotonic()
    for doubling in range(DOUBLINGS + 1):
        kept, at_spots = np.split(seen[:, :, DRAWS // 4 :], [len(watched.names)])
        sizes = watched.effective_sizes(kept)
        size, slowest = float(sizes.min()), watched.names[sizes.argmin()]
        length = f"{steps * DRAWS:,}"
        log.info("After %s steps the least effective size is %.0f, for %s.", length, size, slowest)
        findings = _findings(kept, size, slowest, steps, shortest)
        if doubling == DOUBLINGS:  # an allowance is only a precaution, and stops no study
            as_measured = watched.effective_sizes(kept, with_allowance=False)
            findings["mixed"] = bool(as_measured.min() >= ENOUGH)
        values = kept[: len(watched.measures)].copy()  # a view would keep every statistic in memory
        yield Mixing(findings, dict(zip(watched.measures, values, strict=True)))
        if size >= ENOUGH or doubling == DOUBLINGS:
            return
        if doubling:
            pace = (time.monotonic() - began) / (2**doubling - 1)
            log.info("The pilot ends within %s.", duration(pace * (2**DOUBLINGS - 2**doubling)))
        if spots:
            chains.effort = spots.effort(at_spots, chains.effort)
        steps *= 2
        seen = np.concatenate(
            [seen[:, :, 1::2], chains.run(target, steps, DRAWS // 2, statistics)], 2
        )


def _findings(
    kept: np.ndarray, size: float, slowest: str, steps: int, shortest: int
) -> dict[str, Any]:
    """From the `kept` draws, `steps` apart, and the effective `size` of the `slowest` statistic."""
    per_sample = steps * kept[0].size / size
    return {
        "mixed": size >= ENOUGH,
        "least_ess": math.floor(size),
        "slowest": slowest,
        "distinct_plans": len({row.tobytes() for row in kept.reshape(len(kept), -1).T.round(9)}),
        "steps_per_effective_sample": _rounded(per_sample),
        "steps": max(shortest, _rounded(per_sample / SAVES_PER_SAMPLE)),
        "burn_in": steps * DRAWS // 2,  # twice what the pilot chains discarded
    }
