"""Choose the burn-in and the thinning (the steps between saved plans), without any votes."""

import logging
import math
import time
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from chainmander.config.sampling import PILOT_CHAINS
from chainmander.markov.mixing import ess
from chainmander.model.partition import ArrayPartition
from chainmander.model.target import Target
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.adaptation.places import district_values, placed_terms, places
from chainmander.sampling.adaptation.synthetic_shares import synthetic_shares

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


def _effective_sizes(seen: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """That of each statistic. A constant one does not count, unless all are constant.

    For those marked in `tails` it is the lesser of the bulk's and the tails'.
    """
    varies = np.ptp(seen, axis=(1, 2)) > 1e-9 * np.abs(seen).max(axis=(1, 2))
    if not varies.any():
        return np.full(len(seen), seen[0].size)
    sizes = np.full(len(seen), np.inf)
    sizes[varies] = np.nan_to_num(ess(seen[varies]), nan=1)
    if (tails := tails & varies).any():
        sizes[tails] = np.fmin(sizes[tails], ess(seen[tails], "tail"))
    return sizes


def measure_mixing(target: Target, chains: PilotChains) -> Iterator[Mixing]:
    """Double the length of the pilot chains until their last three quarters have mixed.

    Mixing is judged on the cut edges, each term, the districts' ranked synthetic shares, where
    the limits are met, the spread of the shares in each zone, and the districts' ranked values on
    the limited terms. A place that chains seldom visit shows mostly in the tails of those last.

    Args:
        target: The target to sample, with no goals left in it.
        chains: The pilot chains, which are continued.

    Yields:
        What each length showed. The last has mixed, or is the longest allowed.
    """
    problem = target.problem
    people, districts = problem.integer_population.astype(float), problem.districts
    fields = synthetic_shares(problem.units.edges, len(people), districts) * people
    centred = fields - np.outer(fields.sum(axis=1) / people.sum(), people)
    nodes = problem.nodes
    zones = nodes.zones if len(nodes.zones) > 1 else []

    def statistics(plan: ArrayPartition) -> np.ndarray:
        district = plan.assignment_vector
        totals = np.maximum(np.bincount(district, people), 1)
        shares = [np.bincount(district, field) / totals for field in fields]
        found = [np.array(list(target.measure(plan).values())), *map(np.sort, shares)]
        found.append((places(target, plan) @ centred.T).ravel())
        if zones:  # one that is stuck would hardly show among the whole map's ranks
            zone = np.full(districts, len(zones))
            zone[district[nodes.first_unit]] = nodes.zone
            found.append(np.bincount(zone, shares[-1] ** 2)[: len(zones)])
        return np.concatenate([*found, *map(np.sort, district_values(target, plan))])

    measures = dict.fromkeys(["cut_edges", *target.terms])
    names = [f"`{name}`" for name in measures] + [
        f"the district share at rank {rank + 1} of synthetic electorate {field + 1}"
        for field, rank in np.ndindex(len(fields), districts)
    ]
    names += [f"where `{name}` is met" for name in placed_terms(target) for _ in fields]
    names += [f"the spread of synthetic shares in the zone {zone.name!r}" for zone in zones]
    first_ranked = len(names)
    names += [
        f"the district at rank {rank + 1} on `{name}`"
        for name in placed_terms(target)
        for rank in range(districts)
    ]
    chains.fit_burst(target)
    shortest = steps = chains.kind.shortest_call(target)
    seen = chains.run(target, steps, DRAWS, statistics)
    began = time.monotonic()
    for doubling in range(DOUBLINGS + 1):
        kept = seen[:, :, DRAWS // 4 :]
        sizes = _effective_sizes(kept, np.arange(len(names)) >= first_ranked)
        size, slowest = float(sizes.min()), names[sizes.argmin()]
        length = f"{steps * DRAWS:,}"
        log.info("After %s steps the least effective size is %.0f, for %s.", length, size, slowest)
        findings = _findings(kept, size, slowest, steps, shortest)
        yield Mixing(findings, dict(zip(measures, kept, strict=False)))
        if size >= ENOUGH or doubling == DOUBLINGS:
            return
        if doubling:
            pace = (time.monotonic() - began) / (2**doubling - 1)
            log.info("The pilot ends within %s.", duration(pace * (2**DOUBLINGS - 2**doubling)))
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
