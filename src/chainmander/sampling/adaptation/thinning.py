"""Measure how many steps a chain needs to forget its past, without any election's votes."""

import logging
import math
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from chainmander.markov.mixing import ess
from chainmander.model.partition import ArrayPartition
from chainmander.model.target import Target
from chainmander.sampling.adaptation.pilot_chains import CHAINS, Scouts
from chainmander.sampling.adaptation.synthetic_shares import stand_in_fields

log = logging.getLogger(__name__)

LOOKS = 200
ENOUGH = 100  # effective samples of the slowest statistic
DOUBLINGS = 8
SAVES_PER_SAMPLE = 4  # plans saved in the steps that the slowest statistic takes to be renewed
LONGEST_PILOT = CHAINS * LOOKS * 2**DOUBLINGS  # in a sampler's shortest calls
# The tests that need no mixing gain from more plans as well as from a longer chain, so their
# plans are saved this many times closer together than the ensemble's.
CLOSER = 3


def local_steps(fitted: Mapping[str, Any]) -> int:
    """The steps between the plans of a chain through a given plan."""
    return math.ceil(fitted["steps"] / CLOSER)


def duration(seconds: float) -> str:
    """A rough time in words, such as "40 seconds" or "3 hours"."""
    units = {"day": 86_400, "hour": 3_600, "minute": 60}
    name, size = next(((n, s) for n, s in units.items() if seconds >= 2 * s), ("second", 1))
    count = max(1, _rounded(round(seconds / size)))
    return f"{count:,} {name}{'s' * (count > 1)}"


def _rounded(steps: float) -> int:
    """Two digits, so that the last bits of an estimate cannot change a run."""
    return int(float(f"{steps:.2g}"))


def _effective_sizes(seen: np.ndarray) -> np.ndarray:
    """That of each statistic. A constant one does not count, unless all are constant."""
    varies = np.ptp(seen, axis=(1, 2)) > 1e-9 * np.abs(seen).max(axis=(1, 2))
    if not varies.any():
        return np.full(len(seen), seen[0].size)
    sizes = np.full(len(seen), np.inf)
    sizes[varies] = np.nan_to_num(ess(seen[varies]), nan=1)
    return sizes


def measure_mixing(target: Target, scouts: Scouts) -> dict[str, Any]:
    """Double the length of the scouts' chains until their last three quarters have mixed."""
    people, districts = target.problem.heads.astype(float), target.problem.districts
    fields = stand_in_fields(target.problem.units.edges, len(people), districts) * people

    def watch(plan: ArrayPartition) -> np.ndarray:
        district = plan.assignment_vector
        totals = np.maximum(np.bincount(district, people), 1)
        shares = [np.sort(np.bincount(district, field) / totals) for field in fields]
        return np.concatenate([list(target.measure(plan).values()), *shares])

    names = [f"`{name}`" for name in dict.fromkeys(["cut_edges", *target.terms])] + [
        f"the district share at rank {rank + 1} of made-up electorate {field + 1}"
        for field, rank in np.ndindex(len(fields), districts)
    ]
    shortest = steps = scouts.engine.shortest_call(target)
    seen = scouts.look(target, steps, LOOKS, watch)
    began = time.process_time()
    for doubling in range(DOUBLINGS + 1):
        kept = seen[:, :, LOOKS // 4 :]
        sizes = _effective_sizes(kept)
        size, slowest = float(sizes.min()), names[sizes.argmin()]
        length = f"{steps * LOOKS:,}"
        log.info("After %s steps the least effective size is %.0f, for %s.", length, size, slowest)
        if size >= ENOUGH or doubling == DOUBLINGS:
            break
        if doubling:
            pace = (time.process_time() - began) / (2**doubling - 1)
            log.info("The pilot ends within %s.", duration(pace * (2**DOUBLINGS - 2**doubling)))
        steps *= 2
        seen = np.concatenate([seen[:, :, 1::2], scouts.look(target, steps, LOOKS // 2, watch)], 2)
    per_sample = steps * kept[0].size / size
    return {
        "mixed": size >= ENOUGH,
        "least_ess": math.floor(size),
        "slowest": slowest,
        "distinct_plans": len({row.tobytes() for row in kept.reshape(len(kept), -1).T.round(9)}),
        "steps_per_effective_sample": _rounded(per_sample),
        "steps": max(shortest, _rounded(per_sample / SAVES_PER_SAMPLE)),
        "burn_in": steps * LOOKS // 2,  # twice what the scouts discarded
    }
