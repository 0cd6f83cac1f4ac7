"""The distribution s(R), proportional to exp(-M(R)) * tau(R)^rho."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import gerrychain
import numpy as np

from chainmander.errors import InputError
from chainmander.sampling.kernels.arrays import Plan
from chainmander.sampling.kernels.scoring import Score, start_score
from chainmander.sampling.partition import ArrayPartition
from chainmander.sampling.score import Summand, allowed_values, build_score
from chainmander.sampling.space import Space
from chainmander.sampling.terms import make_term
from chainmander.sampling.terms._base import PlanValue, Term
from chainmander.sampling.terms._spanning_trees import log_trees
from chainmander.sampling.terms.python import Python
from chainmander.sampling.units import Units


class Law(Space):
    """The allowed plans, and the score and tree weight that say how likely each is."""

    def __init__(
        self,
        graph: Any,
        population: str,
        districts: int,
        tolerance: float | str,
        score: Mapping[str, Any] | None = None,
        tree_weight: float | None = None,
        region_weights: Mapping[str, float] | None = None,
        plans: Mapping[str, Any] | None = None,
    ) -> None:
        units = graph if isinstance(graph, Units) else Units(graph)
        super().__init__(units, population, districts, tolerance, region_weights, plans)
        if tree_weight is not None and not 0 <= tree_weight <= 1:
            raise InputError(f"tree_weight is {tree_weight}, but must be from 0 to 1.")
        if not isinstance(score or {}, Mapping):
            raise InputError('A score gives each term by name, as in {"cut_edges": 0.1}.')
        self.tree_weight = tree_weight
        self.terms = {name: make_term(name, entry) for name, entry in (score or {}).items()}
        self.tallies = {
            name: term.tally(self)
            for name, term in self.terms.items()
            if not isinstance(term, Python)
        }
        self.read = dict(units.read)
        """The columns and measures that the rules and built-in terms read, as `Units.read`."""
        self._scores: dict[int, tuple[Plan, Score]] = {}
        self.terms = {name: self._in_numbers(name, term) for name, term in self.terms.items()}

    def _in_numbers(self, name: str, term: Term) -> Term:
        """The term, with any limit or goal that refers to a plan replaced by a number."""
        return term.model_copy(
            update={
                key: self.measure(self.given(bound.plan))[name] + bound.plus
                for key, bound in {"limit": term.limit, "goal": term.goal}.items()
                if isinstance(bound, PlanValue)
            }
        )

    def changed(self, **changes: Any) -> Any:
        """A copy with another `score`, `tree_weight` or `region_weights`."""
        kept = {"score": self.terms, "tree_weight": self.tree_weight, "plans": self.plans}
        settings = {**kept, "region_weights": self.region_weights, **changes}
        basis = self.units, self.population_column, self.districts, self.tolerance
        return type(self)(*basis, **settings)

    def partition(
        self,
        assignment: Any,
        updaters: Mapping[str, Callable[[gerrychain.Partition], Any]] | None = None,
    ) -> ArrayPartition:
        """A GerryChain Partition, from labels in node order or a mapping by unit ID."""
        return ArrayPartition.of(self.units, *self.encode(assignment), updaters)

    def measure(self, assignment: Any) -> dict[str, float]:
        """The number of cut edges and every term's value, for any plan, allowed or not."""
        known = isinstance(assignment, ArrayPartition) and assignment.units is self.units
        partition = assignment if known else self.partition(assignment)
        count = len(partition)
        if count not in self._scores:
            summands = [Summand(tally) for tally in self.tallies.values()]
            self._scores[count] = self.new_plan(count), build_score(self, count, summands)
        plan, score = self._scores[count]
        plan.district[:] = partition.codes
        start_score(self.arrays, plan, score)
        values = dict(zip(self.tallies, score.values.tolist(), strict=True))
        return {"cut_edges": int(plan.cuts[0])} | {
            name: term.value(partition) if isinstance(term, Python) else values[name]
            for name, term in self.terms.items()
        }

    def beyond_limits(self, values: Mapping[str, float]) -> list[str]:
        """The names of the terms whose measured values break their hard limits."""
        ranges = {name: allowed_values(self.terms[name]) for name in values if name in self.terms}
        return [name for name, (low, high) in ranges.items() if not low <= values[name] <= high]

    def faults(self, assignment: Any) -> list[str]:
        """Why a plan is not allowed, hard limits included, in sentences; none if it is."""
        values = self.measure(assignment)
        return super().faults(assignment) + [
            f"In it {self.terms[name].describe()} is {values[name]:.4g}; "
            f"the limit is {self.terms[name].limit:.4g}."
            for name in self.beyond_limits(values)
        ]

    def weighted_sum(self, values: Mapping[str, float]) -> float:
        """The part of M that the measured terms make up."""
        terms = [(self.terms[name], values[name]) for name in values if name in self.terms]
        return sum(term.sign * term.weight * value for term, value in terms)

    def penalty(self, values: Mapping[str, float]) -> float:
        """The weighted sum, or infinity beyond a hard limit."""
        return np.inf if self.beyond_limits(values) else self.weighted_sum(values)

    def log_density(self, codes: np.ndarray, values: Mapping[str, float]) -> float:
        """The logarithm of an allowed plan's probability, up to a constant.

        `codes` holds each unit's district, from 0, and `values` is the plan's `measure`. The law
        must state its tree weight.
        """
        assert self.tree_weight is not None
        if not self.tree_weight:
            return -self.weighted_sum(values)
        plan, score = self._tree_counter
        plan.district[:] = codes
        start_score(self.arrays, plan, score)
        return self.tree_weight * score.values[0] - self.weighted_sum(values)

    @cached_property
    def _tree_counter(self) -> tuple[Plan, Score]:
        return self.new_plan(), build_score(self, self.districts, [Summand(log_trees(self))])
