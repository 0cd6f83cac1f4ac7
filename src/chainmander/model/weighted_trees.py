"""The spanning trees that a target counts in tau, and the weights of their edges."""

import math
from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np

from chainmander.errors import InputError
from chainmander.model.hierarchical_trees import log_hierarchical_trees
from chainmander.model.kernels.arrays import Graph
from chainmander.model.meter import Meter
from chainmander.model.problem import Problem
from chainmander.model.score import Summand
from chainmander.model.terms._spanning_trees import log_trees

MOST_CONTRAST = 10_000  # between edge weights: Wilson's algorithm slows in proportion


class WeightedTrees:
    """The spanning trees of a `problem`'s districts, each as heavy as the product of its edges.

    Args:
        problem: The plans that are allowed.
        region_weights: For each region attribute, the weight of an edge inside a region.
        hierarchy: The region attribute in which the trees are hierarchical and linked, if any.
        exempt_oversize: The region attributes whose `oversize` regions are left out of both.

    Attributes:
        contrast: The heaviest edge weight that there can be, over the lightest. Here and in
            `edge_weights` and `arrays`, the hierarchy's region is left out.
        link_weight: The weight of the hierarchy's region.
        exempt: Those of `exempt_oversize` that have a weight or a hierarchy to be left out of.
    """

    def __init__(
        self,
        problem: Problem,
        region_weights: Mapping[str, float],
        hierarchy: str | None = None,
        exempt_oversize: Collection[str] = (),
    ) -> None:
        self._problem, self._hierarchy = problem, hierarchy
        self._oversize = {name: oversize(problem, name) for name in exempt_oversize}
        self.exempt = [
            name for name in self._oversize if name == hierarchy or region_weights.get(name, 1) != 1
        ]
        self._weights = {name: w for name, w in region_weights.items() if name != hierarchy}
        every = region_weights.values()
        positive = min(every, default=1) > 0
        self.contrast = math.prod(max(w, 1 / w) for w in self._weights.values() if positive)
        if not positive or max(0, self.contrast, *every) > MOST_CONTRAST:
            raise InputError(
                f"region_weights must be positive, and multiply to at most {MOST_CONTRAST:,}, or "
                "drawing a tree takes too long. Weights from 10 to 100 keep most regions whole."
            )
        self.link_weight = region_weights.get(hierarchy, 1.0) if hierarchy else 1.0
        self._regions = self._regions_of(list(self._weights))
        self._linked = self._regions_of([hierarchy] if hierarchy else [])

    def _regions_of(self, names: list[str]) -> np.ndarray:
        """Each unit's region, shaped (unit, kind). With none, or an exempt one, it is alone."""
        units = self._problem.units
        region = np.zeros((len(units), len(names)), np.int32)
        for kind, name in enumerate(names):
            labels = units.labels(name)
            alone = (labels < 0) | self._oversize.get(name, False)
            region[:, kind] = np.where(alone, -1 - np.arange(len(units)), labels)
        return region

    def spare_weight(self, regions: int) -> float:
        """The most edge weight that is practical for each of `regions` more region columns."""
        return max(1, MOST_CONTRAST / 10 / self.contrast) ** (1 / max(regions, 1))

    @cached_property
    def edge_weights(self) -> np.ndarray:
        """The weight of each directed edge between nodes."""
        units = self._problem.units
        weights = np.ones(len(units.head))
        for region, weight in zip(self._regions.T, self._weights.values(), strict=True):
            weights[region[units.tail] == region[units.head]] *= weight
        return self._problem.nodes.edge_weights(weights)

    @cached_property
    def arrays(self) -> Graph:
        """The graph of the problem's nodes as kernels take it, with the `edge_weights`."""
        weights = np.array(list(self._weights.values()), float)
        return self._problem.nodes.arrays(self.edge_weights, self._regions, weights)

    @cached_property
    def linking_arrays(self) -> Graph:
        """The same graph, with the weight of the hierarchy's region alone."""
        weights = {str(self._hierarchy): self.link_weight}
        return WeightedTrees(self._problem, weights, exempt_oversize=self.exempt).arrays

    def log_count(self, codes: np.ndarray) -> float:
        """The logarithm of tau for an allowed plan, whose `codes` are each unit's district."""
        if not self._hierarchy:
            return self._meter.read(codes).values[0]
        nodes = self._problem.nodes
        weights, district = self.edge_weights[nodes.tail < nodes.head], nodes.contract(codes)[0]
        region = self._linked[nodes.first_unit, 0]
        return log_hierarchical_trees(nodes.edges, weights, district, region, self.link_weight)

    @cached_property
    def _meter(self) -> Meter:
        trees = Summand(log_trees(self._problem, self.edge_weights))
        return Meter(self._problem.arrays, self._problem.districts, [trees])


def region_people(problem: Problem, name: str) -> np.ndarray:
    """The people of each unit's region of the kind `name`, as kernels count them, or 0 if none."""
    labels = problem.units.labels(name)
    return np.bincount(labels + 1, problem.integer_population)[labels + 1] * (labels >= 0)


def oversize(problem: Problem, name: str) -> np.ndarray:
    """Whether each unit's region of the kind `name` has more people than any district may."""
    return region_people(problem, name) > problem.people_bounds.table.max()
