"""The problem: which plans are allowed."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from chainmander.config.shares import as_fraction
from chainmander.errors import InputError, suggestion
from chainmander.model.dual_graph import DualGraph
from chainmander.model.kernels.arrays import COUNT_BITS, COUNT_MASK, Graph, Plan
from chainmander.prepare.plans.balance import deviations

MOST_DISTRICTS = 10_000
MOST_PEOPLE = 2**37  # leaves room for twice the total in a mass, which kernels/arrays.py defines


class Problem:
    """The plans that divide a graph into contiguous districts of nearly equal population.

    Args:
        graph: A GerryChain or NetworkX graph.
        population: The node attribute that counts people.
        districts: How many districts a plan has.
        tolerance: How far a district may be from the ideal population: "1%", or 0.01.
        plans: Given plans by name, for terms, limits and goals to refer to.

    Attributes:
        units: The graph, with its columns and edges as arrays.
        population: Each unit's people, in the graph's order.
        members: How many members each district elects, which is one.
        ideal: The people for each member, if all were shared equally.
        bounds: The least and the most people of each district, shaped (district, 2).
        integer_population: `population` as the whole numbers that kernels add. Fractional
            populations are multiplied by a power of two, and rounded.
        integer_ideal: `ideal` on the scale of `integer_population`.
        least, most: The bounds of a district on that scale.
    """

    def __init__(
        self,
        graph: Any,
        population: str,
        districts: int,
        tolerance: float | str,
        plans: Mapping[str, Any] | None = None,
        votes: Mapping[str, pd.DataFrame] | None = None,
    ) -> None:
        self.units = graph if isinstance(graph, DualGraph) else DualGraph(graph)
        most = min(len(self.units), MOST_DISTRICTS)
        if districts != int(districts) or not 1 <= districts <= most:
            raise InputError(f"districts is {districts}; this graph allows 1 to {most:,}.")
        self.districts, self.tolerance = int(districts), as_fraction(tolerance)
        if isinstance(self.tolerance, str) or not 0 <= self.tolerance < 1:
            raise InputError(
                f'tolerance is {tolerance!r}, but is a share below 1: 0.01 means 1%, as does "1%".'
            )
        self.population_column, self.plans = population, dict(plans or {})
        self._votes = dict(votes or {})
        self.members = np.ones(self.districts, np.int64)

        people = self.units.numbers(population)
        if not 0 < people.sum() <= MOST_PEOPLE:
            raise InputError(f"Column {population!r} sums to {people.sum():,.0f} people.")
        whole = bool((people == people.round()).all())
        self.population = people.astype(np.int64) if whole else people
        # Prorated populations are fractional: count them in the finest steps that fit in a mass.
        scale = 1 if whole else 2 ** int(math.log2(MOST_PEOPLE / people.sum()))
        self.integer_population = (people * scale).round().astype(np.int64)
        ideal = Fraction(int(self.integer_population.sum()), int(self.members.sum()))
        slack = Fraction(str(self.tolerance))
        self.least, self.most = math.ceil(ideal * (1 - slack)), math.floor(ideal * (1 + slack))
        self.ideal, self.integer_ideal = float(ideal / scale), float(ideal)
        self.bounds = np.outer(self.members, [self.least, self.most]) / scale

    @property
    def most_units(self) -> int:
        """The most units that a district could hold, by their populations alone."""
        return int(
            np.searchsorted(np.cumsum(np.sort(self.integer_population)), self.most, side="right")
        )

    @cached_property
    def arrays(self) -> Graph:
        """The graph as kernels take it, with every edge of weight 1."""
        units = self.units
        return Graph(
            first=units.first.astype(np.uint32),
            head=units.head.astype(np.uint32),
            edges=(units.edges[:, 0] << 32 | units.edges[:, 1]).astype(np.uint64),
            mass=self.integer_population << COUNT_BITS | 1,
            region=np.zeros((len(units), 0), np.int32),
            region_resistance=np.zeros(0),
            relative_weight=np.ones(len(units.head)),
        )

    def new_plan(self, districts: int | None = None) -> Plan:
        """Room for a plan as kernels take it, with every unit in district 0.

        Args:
            districts: How many districts it has, if not the problem's number.
        """
        return Plan(
            district=np.zeros(len(self.units), np.uint16),
            trial=np.zeros(len(self.units), np.uint16),
            mass=np.zeros(districts or self.districts, np.int64),
            cuts=np.zeros(1, np.int64),
            moves=np.zeros(1, np.int64),
            low=self.least << COUNT_BITS,
            high=self.most << COUNT_BITS | COUNT_MASK,
        )

    def encode(self, assignment: Any) -> tuple[np.ndarray, np.ndarray]:
        """Number a plan's districts from 0, in the order of their labels.

        Args:
            assignment: A Partition, a mapping from unit ID to district, or labels in node order.

        Returns:
            Each unit's number, and the label of each number.
        """
        labels, codes = np.unique(self.units.vector(assignment), return_inverse=True)
        if len(labels) > MOST_DISTRICTS:
            raise InputError(f"The plan has {len(labels):,} districts, over {MOST_DISTRICTS:,}.")
        return codes.astype(np.uint16), labels

    def given(self, name: str) -> np.ndarray:
        """Each unit's district, from 0, in a given plan.

        Args:
            name: One of `plans`, or a column of the units that holds a plan.
        """
        if name in self.plans:
            return self.encode(self.plans[name])[0]
        if name not in self.units.names:
            known = self.plans or self.units.names
            raise InputError(f"There is no plan named {name!r}. {suggestion(name, known)}")
        labels = self.units.labels(name)
        if (labels < 0).any():
            raise InputError(f"Plan {name!r} gives no district to {self.units.named(labels < 0)}.")
        return labels

    def votes(self, election: str) -> pd.DataFrame:
        """The votes of a declared `election`: a row for each unit, and a column for each party."""
        if election not in self._votes:
            raise InputError(
                f"A term reads the votes of {election!r}, which must be declared: list it in the "
                "ensemble's `reads_votes`, or in Python give it in `votes`."
            )
        return self.units.counts(self._votes[election], f"votes {election}")

    def deviations(self, assignment: Any) -> np.ndarray:
        """Each district's distance from its ideal population, as a signed share of that.

        Args:
            assignment: Any plan, as `faults` takes it. The result is in the order of its labels.
        """
        return deviations(np.bincount(self.encode(assignment)[0], self.population))

    def is_balanced(self, codes: np.ndarray) -> bool:
        """Whether every district is within its bounds.

        Args:
            codes: Each unit's district, from 0.
        """
        people = np.bincount(codes, self.integer_population, self.districts)
        return bool(self.least <= people.min() and people.max() <= self.most)

    def faults(self, assignment: Any) -> list[str]:
        """Why a plan is not allowed, in sentences; none if it is.

        Args:
            assignment: A Partition, a mapping from unit ID to district, or labels in node order.
        """
        codes, labels = self.encode(assignment)
        if len(labels) != self.districts:
            return [f"It has {len(labels)} districts, not {self.districts}."]
        faults = []
        if broken := self.units.broken(codes):
            faults.append(f"{broken} of its {self.districts} districts are not contiguous.")
        if not self.is_balanced(codes):
            faults.append(
                f"A district is {np.abs(self.deviations(codes)).max():.2%} from the ideal "
                f"population; the tolerance is {self.tolerance * 100:g}%."
            )
        return faults
