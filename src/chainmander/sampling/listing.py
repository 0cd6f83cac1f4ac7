"""All the valid plans of a small map, with their exact probabilities.

Where plans are few they are often scattered, and no chain can pass from one to another. A list
needs no chain.
"""

import random
from dataclasses import dataclass, replace
from typing import Any

import gerrychain
import numpy as np
import pandas as pd
from scipy.special import softmax

from chainmander.config.districts import MOST_MEMBERS
from chainmander.errors import InputError
from chainmander.model.kernels.arrays import new_graph
from chainmander.model.numbering import canonical_numbering
from chainmander.model.partition import ArrayPartition
from chainmander.model.problem import Problem
from chainmander.model.target import Target
from chainmander.sampling.initial_plans import check_possible, refusal, rules_at_play
from chainmander.sampling.kernels.enumeration import (
    GAVE_UP,
    list_covers,
    list_districts,
    new_search,
)
from chainmander.sampling.proposals import generator
from chainmander.sampling.samplers import SamplerKind

# The budget. A stored ensemble is listed again whenever it is used, so never lower one of these.
MOST_UNITS = 300
MOST_CANDIDATES = 250_000  # for a district
MOST_PLANS = 50_000  # contiguous and balanced, before any hard limit
MOST_LABELS = 100_000_000  # plans times units, where rules make a large map a small one
MOST_STEPS = 1_000_000_000  # of the search: a few seconds


@dataclass(frozen=True)
class Listing:
    """Every valid plan of a target.

    Attributes:
        plans: Each unit's district, in the canonical numbering, shaped (plan, unit).
        values: What `Target.measure` gives for each plan.
        terms: The names of the target's terms.
    """

    plans: np.ndarray
    values: list[dict[str, float]]
    terms: list[str]

    def __len__(self) -> int:
        return len(self.plans)

    def log_densities(self, target: Target) -> np.ndarray:
        """Each plan's `Target.log_density` under `target`, which must state its tree weight."""
        pairs = zip(self.plans, self.values, strict=True)
        return np.array([target.log_density(plan, values) for plan, values in pairs])

    def probabilities(self, target: Target) -> np.ndarray:
        """Each plan's probability, shaped (plan,).

        Args:
            target: One with the listed plans and terms, any weights, and a stated tree weight.
        """
        return softmax(self.log_densities(target))

    def batches(self) -> list[np.ndarray]:
        """The plans, in batches as a stored ensemble gives them."""
        return [self.plans]

    def scalars(self) -> pd.DataFrame:
        """Each plan's cut edges and terms, named as in a stored ensemble."""
        table = pd.DataFrame(self.values)
        return table[["cut_edges"]].join(table[self.terms].add_prefix("score_"))

    def sampler_kind(self, kind: SamplerKind) -> SamplerKind:
        """A sampler of independent plans from the list, with the name and tree weight of `kind`."""
        return replace(
            kind,
            build=lambda target, steps, burst: IndependentDraws(target, self),
            shortest_call=lambda target: 1,
            start=lambda target, rng: self.plans[rng.randrange(len(self))],
        )


class IndependentDraws:
    """A GerryChain proposal that ignores the present plan, and draws one from the target.

    Args:
        target: A target with a stated tree weight.
        listing: All its valid plans.
    """

    def __init__(self, target: Target, listing: Listing) -> None:
        self._target, self._plans = target, listing.plans
        self._running = np.cumsum(listing.probabilities(target))

    def __call__(
        self, partition: gerrychain.Partition, *, rng: random.Random | int | None = None
    ) -> ArrayPartition:
        """A plan drawn with the seed or generator `rng`, which has `partition` as its parent."""
        chosen = np.searchsorted(self._running[:-1], generator(rng).random(), side="right")
        labels = np.arange(self._target.problem.districts)
        return ArrayPartition.of(
            self._target.problem.units, self._plans[chosen], labels, parent=partition
        )


def list_plans(target: Target) -> Listing | None:
    """Every valid plan of `target`, or None if they cannot be listed within the budget.

    Raises:
        InputError: There is no valid plan. It says which rule none can meet.
    """
    check_possible(target.problem)
    if (plans := balanced_plans(target.problem)) is None:
        return None
    if not len(plans):
        raise refusal(
            target.problem, "No valid plan exists: every way to divide the units was tried."
        )
    values = [
        target.measure(
            ArrayPartition.of(target.problem.units, plan, np.arange(target.problem.districts))
        )
        for plan in plans
    ]
    allowed = [index for index, row in enumerate(values) if not target.beyond_limits(row)]
    if not allowed:
        raise _beyond_limits(target, values)
    return Listing(plans[allowed], [values[index] for index in allowed], list(target.terms))


def balanced_plans(problem: Problem) -> np.ndarray | None:
    """Every plan that `problem` allows, shaped (plan, unit), or None if beyond the budget.

    Districts have the canonical numbering and plans are sorted, whatever the search's order.
    """
    nodes = problem.nodes
    if len(nodes) > MOST_UNITS or problem.districts == 1:  # one district needs no search
        return None
    plans = _covers(problem) if len(nodes) else np.zeros((1, 0), np.uint16)
    if plans is None or len(plans) * len(problem.units) > MOST_LABELS:
        return None
    plans = nodes.expand(plans[_have_their_districts(problem, plans)])
    if len(problem.rules.scattered):
        plans = plans[np.array([not problem.broken_rules(plan) for plan in plans], bool)]
    for plan in plans:
        plan[:] = canonical_numbering(plan)
    leads = np.sort(nodes.first_unit)[::-1]
    return plans[np.lexsort(plans[:, leads].T)] if len(nodes) else plans


def _covers(problem: Problem) -> np.ndarray | None:
    """Every division of the nodes into connected districts, each of one size or another."""
    nodes, count = problem.nodes, len(problem.nodes)
    graph = new_graph(nodes.first, nodes.head, nodes.edges, nodes.people)
    sought = nodes.people, problem.people_bounds.table, nodes.districts
    search = new_search(*sought, MOST_STEPS, MOST_CANDIDATES)
    found = list_districts(graph, search, np.zeros((5, count), np.int64))
    if found == GAVE_UP:
        return None
    plans, work = np.zeros((MOST_PLANS, count), np.uint16), np.zeros((3, count + 1), np.int64)
    found = list_covers(search, np.arange(found), np.zeros(found, np.int64), work, plans)
    return None if found == GAVE_UP else plans[:found]


def _have_their_districts(problem: Problem, plans: np.ndarray) -> np.ndarray:
    """Whether each plan of the nodes gives every zone its own districts, size by size."""
    nodes, bounds, rows = problem.nodes, problem.people_bounds, np.arange(len(plans))[:, None]
    if problem.is_plain or not len(nodes):
        return np.ones(len(plans), bool)
    people, zone = np.zeros((2, len(plans), nodes.districts), np.int64)
    np.add.at(people, (rows, plans), nodes.people)
    zone[rows, plans] = nodes.zone
    members = bounds.sizes[np.searchsorted(bounds.table[:, 1], people)]
    wanted = [number * MOST_MEMBERS + each.members for number, each in enumerate(nodes.zones)]
    return (np.sort(zone * MOST_MEMBERS + members) == np.concatenate(wanted)).all(axis=1)


def _beyond_limits(target: Target, values: list[dict[str, Any]]) -> InputError:
    bests = [
        f"{name} has the limit {term.limit:.4g}, and its best value is "
        f"{term.sign * min(term.sign * row[name] for row in values):.4g}"
        for name, term in target.terms.items()
        if term.limit is not None
    ]
    return InputError(
        f"No plan within the hard limits exists. Over all {len(values):,} contiguous plans within "
        f"the tolerance, {'; '.join(bests)}. {rules_at_play(target.problem)}Loosen a limit or the "
        "tolerance."
    )
