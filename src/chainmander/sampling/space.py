"""The plans that are allowed: contiguous districts of nearly equal population."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from chainmander.config.shares import as_fraction
from chainmander.errors import InputError, suggestion
from chainmander.sampling.kernels.arrays import COUNT_BITS, COUNT_MASK, Graph, Plan
from chainmander.sampling.units import Units

MOST_DISTRICTS = 10_000
MOST_CONTRAST = 10_000  # between edge weights: Wilson's algorithm slows in proportion
MOST_PEOPLE = 2**37  # leaves room in a mass for twice the total


class Space:
    """A graph, a number of districts and a tolerance, in the form that the kernels take."""

    def __init__(
        self,
        units: Units,
        population: str,
        districts: int,
        tolerance: float | str,
        region_weights: Mapping[str, float] | None = None,
        plans: Mapping[str, Any] | None = None,
    ) -> None:
        self.units, self.edges = units, units.edges
        most = min(len(self.units), MOST_DISTRICTS)
        if districts != int(districts) or not 1 <= districts <= most:
            raise InputError(f"districts is {districts}; this graph allows 1 to {most:,}.")
        self.districts, self.tolerance = int(districts), as_fraction(tolerance)
        if isinstance(self.tolerance, str) or not 0 <= self.tolerance < 1:
            raise InputError(
                f'tolerance is {tolerance!r}, but is a share below 1: 0.01 means 1%, as does "1%".'
            )
        self.population_column = population
        self.region_weights = dict(region_weights or {})
        self.plans = dict(plans or {})
        if min(self.region_weights.values(), default=1) <= 0 or self.contrast > MOST_CONTRAST:
            raise InputError(
                f"region_weights must be positive, and multiply to at most {MOST_CONTRAST:,}, or "
                "drawing a tree takes too long. Weights from 10 to 100 keep most regions whole."
            )

        people = self.units.numbers(population)
        if not 0 < people.sum() <= MOST_PEOPLE:
            raise InputError(f"Column {population!r} sums to {people.sum():,.0f} people.")
        whole = bool((people == people.round()).all())
        self.population = people.astype(np.int64) if whole else people
        # Prorated populations are fractional: count them in the finest steps that fit in a mass.
        scale = 1 if whole else 2 ** int(math.log2(MOST_PEOPLE / people.sum()))
        self.heads = (people * scale).round().astype(np.int64)
        ideal = Fraction(int(self.heads.sum()), self.districts)
        slack = Fraction(str(self.tolerance))
        self.least, self.most = math.ceil(ideal * (1 - slack)), math.floor(ideal * (1 + slack))
        self.bounds = (self.least, self.most) if whole else (self.least / scale, self.most / scale)
        self.arrays = self._arrays()

    @property
    def contrast(self) -> float:
        """The heaviest edge weight that there can be, over the lightest."""
        return math.prod(max(weight, 1 / weight) for weight in self.region_weights.values())

    @property
    def most_units(self) -> int:
        """The most units that a district could hold, by their populations alone."""
        return int(np.searchsorted(np.cumsum(np.sort(self.heads)), self.most, side="right"))

    def spare_weight(self, regions: int) -> float:
        """The most weight that it is practical to give each of so many more regions."""
        return max(1, MOST_CONTRAST / 10 / self.contrast) ** (1 / max(regions, 1))

    def _arrays(self) -> Graph:
        units = self.units
        region = np.zeros((len(units), len(self.region_weights)), np.int32)
        self.dart_weights = np.ones(len(units.head))
        for kind, (name, weight) in enumerate(self.region_weights.items()):
            labels = units.labels(name)
            region[:, kind] = np.where(labels < 0, -1 - np.arange(len(units)), labels)
            self.dart_weights[region[units.tail, kind] == region[units.head, kind]] *= weight
        heaviest = np.zeros(len(units))
        np.maximum.at(heaviest, units.tail, self.dart_weights)
        return Graph(
            first=units.first.astype(np.uint32),
            head=units.head.astype(np.uint32),
            edges=(units.edges[:, 0] << 32 | units.edges[:, 1]).astype(np.uint64),
            mass=self.heads << COUNT_BITS | 1,
            region=region,
            region_resistance=1 / np.array(list(self.region_weights.values()), float),
            relative_weight=self.dart_weights / heaviest[units.tail],
        )

    def new_plan(self, districts: int | None = None) -> Plan:
        """Room for a plan, with every unit in district 0."""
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
        """A plan as each unit's index into its sorted labels, and those labels."""
        labels, codes = np.unique(self.units.vector(assignment), return_inverse=True)
        if len(labels) > MOST_DISTRICTS:
            raise InputError(f"The plan has {len(labels):,} districts, over {MOST_DISTRICTS:,}.")
        return codes.astype(np.uint16), labels

    def given(self, name: str) -> np.ndarray:
        """The districts, from 0, of one of `plans` or of a plan that is a column of the units."""
        if name in self.plans:
            return self.encode(self.plans[name])[0]
        if name not in self.units.names:
            known = self.plans or self.units.names
            raise InputError(f"There is no plan named {name!r}. {suggestion(name, known)}")
        labels = self.units.labels(name)
        if (labels < 0).any():
            raise InputError(f"Plan {name!r} gives no district to {self.units.named(labels < 0)}.")
        return labels

    def faults(self, assignment: Any) -> list[str]:
        """Why a plan is not allowed, in sentences; none if it is."""
        codes, labels = self.encode(assignment)
        if len(labels) != self.districts:
            return [f"It has {len(labels)} districts, not {self.districts}."]
        faults = []
        if broken := self.units.broken(codes):
            faults.append(f"{broken} of its {self.districts} districts are not contiguous.")
        heads = np.bincount(codes, self.heads)
        if heads.min() < self.least or heads.max() > self.most:
            worst = np.abs(heads / heads.mean() - 1).max()
            faults.append(
                f"A district is {worst:.2%} from the ideal population; "
                f"the tolerance is {self.tolerance * 100:g}%."
            )
        return faults
