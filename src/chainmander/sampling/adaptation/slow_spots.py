"""Find where on the map the chains change slowly, so that the cycle walk can try more there.

Under real rules a few spots set the pace: a county that happens to make a district, or a corner
whose districts can hardly trade people. Elsewhere most tries are spent on what has mixed already.
"""

import numpy as np

from chainmander.model.partition import ArrayPartition
from chainmander.model.target import Target
from chainmander.sampling.adaptation.synthetic_shares import (
    district_shares,
    nearest,
    neighbourhoods,
    synthetic_shares,
)
from chainmander.sampling.mixes import evenly_spaced
from chainmander.sampling.samplers import SamplerKind

SPOTS_PER_DISTRICT, MOST_SPOTS = 6, 1500
SEEDS = (1, 2)  # of synthetic electorates other than those that mixing is judged on
BATCHES = 5  # of each chain's draws
EVEN_SHARE = 0.2  # of the effort, for what is slow but has not shown it yet
TRUST = 0.8  # the power of its need that a spot gets: the slowest in one run was partly unlucky
MEAN_EFFORT = 16  # efforts are stored as whole numbers


def can_aim(target: Target, kind: SamplerKind) -> bool:
    """Whether the sampler `kind` takes an effort on `target`, and a rule could make spots slow."""
    ruled = target.region_weights or any(term.acts for term in target.terms.values())
    plain = not target.hierarchy and len(target.problem.nodes.zones) == 1
    return bool(kind.name == "cycle_walk" and ruled and plain)


class SlowSpots:
    """Some units, spread by population, at which the districts of a `target` are watched."""

    def __init__(self, target: Target) -> None:
        problem, nodes = target.problem, target.problem.nodes
        self._people = problem.integer_population.astype(float)
        edges, units = problem.units.edges, len(problem.units)
        fields = [synthetic_shares(edges, units, problem.districts, seed) for seed in SEEDS]
        self._votes = np.concatenate(fields) * self._people
        count = min(SPOTS_PER_DISTRICT * nodes.districts, MOST_SPOTS)
        self._spots = np.unique(nodes.first_unit[evenly_spaced(nodes.people, count)])
        closest = nearest(neighbourhoods(edges, units), self._spots)
        self._spot_of = np.searchsorted(self._spots, closest)

    def read(self, plan: ArrayPartition, limited: np.ndarray) -> np.ndarray:
        """The synthetic shares and `limited` values of each spot's district in `plan`, in a row."""
        shares = district_shares(plan.codes, self._people, self._votes)
        return np.concatenate([shares, limited])[:, plan.codes[self._spots]].ravel()

    def effort(self, seen: np.ndarray, spent: np.ndarray | None) -> np.ndarray:
        """The effort in each unit at which all spots should change about equally fast.

        Args:
            seen: What `read` gave in a run, shaped (statistic, chain, draw).
            spent: The effort in that run, or None if it was even.

        Returns:
            Whole numbers whose mean over the people is about MEAN_EFFORT.
        """
        before = np.full(len(self._spots), MEAN_EFFORT) if spent is None else spent[self._spots]
        need = (slowness(seen).reshape(-1, len(before)).mean(axis=0) * before) ** TRUST
        if not need.any():
            return before[self._spot_of]
        wanted = MEAN_EFFORT * (EVEN_SHARE + (1 - EVEN_SHARE) * need / need.mean())
        effort = wanted if spent is None else (wanted + before) / 2
        return np.rint(effort).astype(int)[self._spot_of]


def slowness(seen: np.ndarray) -> np.ndarray:
    """The share of each statistic's variance that lies between long batches of draws.

    It is 1 for one that chains keep as they found it, and 0 for one that is the same in all.

    Args:
        seen: The draws, shaped (statistic, chain, draw).
    """
    batches = np.stack([part.mean(axis=2) for part in np.array_split(seen, BATCHES, axis=2)], 2)
    return batches.var(axis=(1, 2)) / np.maximum(seen.var(axis=(1, 2)), 1e-12)
