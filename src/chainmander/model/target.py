"""The target: how likely each allowed plan is."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import gerrychain
import numpy as np

from chainmander.errors import InputError
from chainmander.model.hierarchical_trees import check_hierarchy, fineness
from chainmander.model.meter import Meter, Reading
from chainmander.model.partition import ArrayPartition
from chainmander.model.problem import Problem
from chainmander.model.score import Summand, allowed_values
from chainmander.model.terms import make_term
from chainmander.model.terms._base import PlanValue, Term
from chainmander.model.terms.python import Python
from chainmander.model.weighted_trees import WeightedTrees

PLAIN_WEIGHT = 30  # keeps about as many regions whole as a hierarchy does


class Target:
    """A distribution over plans, proportional to exp(-M(R)) * tau(R)^tree_weight.

    M is the weighted sum of the score's terms, and tau the product of the districts' counts of
    spanning trees.

    Args:
        graph: A `Problem`, or else a GerryChain or NetworkX graph from which to make one with
            `population`, `districts`, `tolerance` and `plans`.
        population: The node attribute that counts people.
        districts: How many districts a plan has, or how many have each number of members.
        tolerance: How far a district may be from the ideal population: "1%", or 0.01.
        score: The terms of M by name. Each is a weight, a function of a Partition, or a mapping
            of options such as `{"region": "county", "weight": 1, "limit": 20}`.
        tree_weight: From 0 to 1. By default the sampler's own: 0 for flip, 1 for the others.
        region_weights: For each region attribute, the weight in tau of an edge inside a region.
        plans: Given plans by name, for rules, terms, limits and goals to refer to.
        hierarchy: A region attribute in which the trees are hierarchical, and linked.
            False keeps `meet_goals` from choosing one.
        exempt_oversize: A region attribute, or several. Their regions that have more people than
            a district may are left out of `region_weights` and `hierarchy`. An empty list keeps
            `meet_goals` from choosing any.
        **rules: `within`, `zone_districts`, `keep_whole`, `freeze` or `votes`, as in `Problem`.

    Attributes:
        problem: The plans that are allowed, before any hard limit of the score.
        trees: The `WeightedTrees` that tau counts.
        terms: The score's terms by name, with limits and goals as numbers.
        kernels: The `TermKernel` of each term that is not a Python function.
    """

    def __init__(
        self,
        graph: Any,
        population: str | None = None,
        districts: int | Mapping[int, int] | None = None,
        tolerance: float | str | None = None,
        score: Mapping[str, Any] | None = None,
        tree_weight: float | None = None,
        region_weights: Mapping[str, float] | None = None,
        plans: Mapping[str, Any] | None = None,
        hierarchy: str | Literal[False] | None = None,
        exempt_oversize: str | Sequence[str] | None = None,
        **rules: Any,
    ) -> None:
        self.problem = _problem(graph, population, districts, tolerance, plans, rules)
        self.region_weights, self.hierarchy = dict(region_weights or {}), hierarchy
        exempt = [exempt_oversize] if isinstance(exempt_oversize, str) else exempt_oversize
        self.exempt_oversize = exempt
        self.trees = WeightedTrees(
            self.problem, self.region_weights, hierarchy or None, exempt or ()
        )
        if hierarchy:
            check_hierarchy(self.problem, tree_weight)
        if tree_weight is not None and not 0 <= tree_weight <= 1:
            raise InputError(f"tree_weight is {tree_weight}, but must be from 0 to 1.")
        if not isinstance(score or {}, Mapping):
            raise InputError('A score gives each term by name, as in {"cut_edges": 0.1}.')
        self.tree_weight = tree_weight
        self.terms = {name: make_term(name, entry) for name, entry in (score or {}).items()}
        self.kernels = {
            name: term.kernel(self.problem)
            for name, term in self.terms.items()
            if not isinstance(term, Python)
        }
        self.read = dict(self.problem.units.read)
        """The columns and measures that the rules and built-in terms read, as `DualGraph.read`."""
        self._meters: dict[int, Meter] = {}  # by the number of districts
        self.terms = {name: self._in_numbers(name, term) for name, term in self.terms.items()}

    @cached_property
    def plain(self) -> Target:
        """This target or, if it has a `hierarchy`, one with none that is much like it."""
        if not self.hierarchy:
            return self
        usual = PLAIN_WEIGHT * fineness(self.problem, self.hierarchy)
        weight = min(self.trees.link_weight, usual, self.trees.spare_weight(1))
        weights = self.region_weights | {self.hierarchy: weight}
        return self.changed(hierarchy=False, region_weights=weights)

    def random_plan(
        self,
        rng: random.Random | int | None = None,
        updaters: Mapping[str, Callable[[gerrychain.Partition], Any]] | None = None,
    ) -> gerrychain.Partition:
        """A random valid plan to start a chain from. It is not a draw from the target.

        Args:
            rng: A seed or a generator.
            updaters: GerryChain updaters for the plan and all that follow it.

        Returns:
            A Partition whose districts are numbered from 0.
        """
        # The one import that points forward: finding a plan within hard limits takes a sampler.
        from chainmander.sampling.initial_plans import random_plan

        return self.partition(random_plan(self.plain, rng), updaters)

    def _in_numbers(self, name: str, term: Term) -> Term:
        """The term, with any limit or goal that refers to a plan replaced by a number."""
        return term.model_copy(
            update={
                key: self.measure(self.problem.given(bound.plan))[name] + bound.plus
                for key, bound in {"limit": term.limit, "goal": term.goal}.items()
                if isinstance(bound, PlanValue)
            }
        )

    def changed(self, **changes: Any) -> Target:
        """A target on the same problem, with `changes` to its other arguments, such as `score`."""
        kept: dict[str, Any] = {
            "score": self.terms,
            "tree_weight": self.tree_weight,
            "region_weights": self.region_weights,
            "hierarchy": self.hierarchy,
            "exempt_oversize": self.exempt_oversize,
        }
        return Target(self.problem, **kept | changes)

    def with_weights(self, weights: Mapping[str, float], **changes: Any) -> Target:
        """A target in which some terms have new weights, and no goals.

        Args:
            weights: The new weights, by the names of their terms.
            **changes: Others, as for `changed`.
        """
        weighted = {
            name: term.model_copy(update={"weight": weights[name], "goal": None})
            for name, term in self.terms.items()
            if name in weights
        }
        return self.changed(score=self.terms | weighted, **changes)

    def partition(
        self,
        assignment: Any,
        updaters: Mapping[str, Callable[[gerrychain.Partition], Any]] | None = None,
    ) -> ArrayPartition:
        """A plan as a GerryChain Partition on the target's graph. It need not be an allowed one.

        Args:
            assignment: A Partition, a mapping from unit ID to district, or labels in node order.
            updaters: GerryChain updaters for the plan and all that follow it.
        """
        return ArrayPartition.of(self.problem.units, *self.problem.encode(assignment), updaters)

    def measure(self, assignment: Any) -> dict[str, float]:
        """A plan's number of cut edges and its value on every term.

        Args:
            assignment: Any plan, allowed or not, as `partition` takes it.

        Returns:
            The values by name: `cut_edges`, and then each term's.
        """
        known = isinstance(assignment, ArrayPartition) and assignment.units is self.problem.units
        partition = assignment if known else self.partition(assignment)
        cuts, totals, _ = self._reading(partition)
        values = dict(zip(self.kernels, totals, strict=True))
        return {"cut_edges": cuts} | {
            name: term.value(partition) if isinstance(term, Python) else values[name]
            for name, term in self.terms.items()
        }

    def measure_districts(self, plan: ArrayPartition) -> dict[str, np.ndarray]:
        """Each district's value in `plan`, for the terms that have one, in the order of `codes`."""
        rows = zip(self.kernels.items(), self._reading(plan).by_district, strict=True)
        return {name: row for (name, kernel), row in rows if kernel.district}

    def _reading(self, plan: ArrayPartition) -> Reading:
        if len(plan) not in self._meters:
            summands = [Summand(each) for each in self.kernels.values()]
            self._meters[len(plan)] = Meter(self.problem.arrays, len(plan), summands)
        return self._meters[len(plan)].read(plan.codes)

    def beyond_limits(self, values: Mapping[str, float]) -> list[str]:
        """The names of the terms that break their hard limits, given `values` from `measure`."""
        ranges = {name: allowed_values(self.terms[name]) for name in values if name in self.terms}
        return [name for name, (low, high) in ranges.items() if not low <= values[name] <= high]

    def faults(self, assignment: Any) -> list[str]:
        """Why the plan `assignment` is not allowed, hard limits included, in sentences; or none."""
        values = self.measure(assignment)
        return self.problem.faults(assignment) + [
            f"In it {self.terms[name].describe()} is {values[name]:.4g}; "
            f"the limit is {self.terms[name].limit:.4g}."
            for name in self.beyond_limits(values)
        ]

    def weighted_sum(self, values: Mapping[str, float]) -> float:
        """The part of M that the terms in `values`, all or some of a `measure`, make up."""
        terms = [(self.terms[name], values[name]) for name in values if name in self.terms]
        return sum(term.sign * term.weight * value for term, value in terms)

    def penalty(self, values: Mapping[str, float]) -> float:
        """The `weighted_sum` of `values`, or infinity if one is beyond its hard limit."""
        return np.inf if self.beyond_limits(values) else self.weighted_sum(values)

    def log_density(self, codes: np.ndarray, values: Mapping[str, float]) -> float:
        """The logarithm of an allowed plan's probability, up to a constant.

        The target must state its tree weight.

        Args:
            codes: Each unit's district, from 0.
            values: What `measure` gives for the plan.
        """
        assert self.tree_weight is not None
        if not self.tree_weight:
            return -self.weighted_sum(values)
        return self.tree_weight * self.trees.log_count(codes) - self.weighted_sum(values)


def _problem(
    graph: Any,
    population: str | None,
    districts: int | Mapping[int, int] | None,
    tolerance: float | str | None,
    plans: Mapping[str, Any] | None,
    rules: Mapping[str, Any],
) -> Problem:
    if isinstance(graph, Problem):
        if rules or any(each is not None for each in (population, districts, tolerance, plans)):
            raise InputError(
                "A Problem has its own population, districts, tolerance, plans and rules."
            )
        return graph
    if population is None or districts is None or tolerance is None:
        raise InputError("A target needs population, districts and tolerance, or else a Problem.")
    return Problem(graph, population, districts, tolerance, plans, **rules)
