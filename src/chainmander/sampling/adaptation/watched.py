"""The statistics of a plan on which the pilot judges mixing. None of them needs a vote."""

import math

import numpy as np

from chainmander.markov.mixing import ess
from chainmander.model.partition import ArrayPartition
from chainmander.model.target import Target
from chainmander.sampling.adaptation.places import placed_terms
from chainmander.sampling.adaptation.synthetic_shares import district_shares, synthetic_shares

# Against long runs, pilots overrated tails two or three times with 6 districts, and not with 52.
MANY_DISTRICTS, MOST_ALLOWANCE = 50, 3


class Watched:
    """The statistics that must mix before the chains of a `target` are said to.

    They are the cut edges, each term, the districts' ranked synthetic shares, where the limits are
    met, the spread of the shares in each zone, and the districts' ranked values on the limited
    terms. A place that chains seldom visit shows mostly in the tails of those last.

    Attributes:
        measures: The names that `Target.measure` has for the first statistics.
        names: Each statistic in words.
    """

    def __init__(self, target: Target) -> None:
        problem, placed = target.problem, placed_terms(target)
        self._target, self._people = target, problem.integer_population.astype(float)
        people, districts = self._people, problem.districts
        self._votes = votes = synthetic_shares(problem.units.edges, len(people), districts) * people
        self._centred = votes - np.outer(votes.sum(axis=1) / people.sum(), people)
        self._zones = zones = problem.nodes.zones if len(problem.nodes.zones) > 1 else []
        self.measures = list(dict.fromkeys(["cut_edges", *target.terms]))
        self.names = [f"`{name}`" for name in self.measures] + [
            f"the district share at rank {rank + 1} of synthetic electorate {field + 1}"
            for field, rank in np.ndindex(len(votes), districts)
        ]
        self.names += [f"where `{name}` is met" for name in placed for _ in votes]
        self.names += [f"the spread of synthetic shares in the zone {z.name!r}" for z in zones]
        self._first_ranked = len(self.names)
        self._allowance = tail_allowance(districts)
        note = " (allowing for rare places)" * (self._allowance > 1)
        self.names += [
            f"the district at rank {rank + 1} on `{name}`{note}"
            for name in placed
            for rank in range(districts)
        ]

    def read(self, plan: ArrayPartition, limited: np.ndarray) -> np.ndarray:
        """The statistics of a `plan` whose `district_values` are `limited`, as `names` has them."""
        target, district = self._target, plan.assignment_vector
        shares = district_shares(district, self._people, self._votes)
        found = [np.array(list(target.measure(plan).values())), *np.sort(shares)]
        found.append((limited[:, plan.codes] @ self._centred.T).ravel())
        if zones := len(self._zones):  # one that is stuck would hardly show in the map's ranks
            nodes, zone = target.problem.nodes, np.full(len(plan), zones)
            zone[district[nodes.first_unit]] = nodes.zone
            found.append(np.bincount(zone, shares[-1] ** 2)[:zones])
        return np.concatenate([*found, *np.sort(limited)])

    def effective_sizes(self, seen: np.ndarray, with_allowance: bool = True) -> np.ndarray:
        """That of each statistic in `seen`, which is shaped (statistic, chain, draw).

        A constant one does not count, unless all are constant. For the ranked values it is the
        lesser of the bulk's and the tails', the latter `with_allowance` for rare places.
        """
        varies = np.ptp(seen, axis=(1, 2)) > 1e-9 * np.abs(seen).max(axis=(1, 2))
        if not varies.any():
            return np.full(len(seen), seen[0].size)
        sizes = np.full(len(seen), np.inf)
        sizes[varies] = np.nan_to_num(ess(seen[varies]), nan=1)
        if (ranked := varies & (np.arange(len(seen)) >= self._first_ranked)).any():
            tails = ess(seen[ranked], "tail") / (self._allowance if with_allowance else 1)
            sizes[ranked] = np.fmin(sizes[ranked], tails)
        return sizes


def tail_allowance(districts: int) -> float:
    """How many times a pilot may overrate the tails of the ranked values of so many `districts`.

    It misses most of the long stays in a rare place. The fewer the districts, the further such a
    stay shifts their ranks.
    """
    return min(max(1, math.sqrt(MANY_DISTRICTS / districts)), MOST_ALLOWANCE)
