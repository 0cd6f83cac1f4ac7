"""The graph that samplers divide: what is left to draw, with each part kept whole as one node."""

import numpy as np

from chainmander.model.dual_graph import DualGraph
from chainmander.model.kernels.arrays import Graph, new_graph
from chainmander.model.map_rules import NONE, MapRules, first_of_each
from chainmander.model.zones import Zone
from chainmander.prepare.graph.edges import pieces


class NodeGraph:
    """The units that can still change district, as nodes. With no rules it is the dual graph.

    A fixed district is a frozen one, or a zone that has only one. Its units are in no node. No edge
    joins two zones, so no move can cross a border or split a part, and none is wasted in trying.
    Nodes, edges and free districts are numbered zone by zone, and fixed districts come last.

    Args:
        rules: The zones, frozen districts and parts.
        zones: Each zone's districts.
        population: Each unit's people, in whole numbers.

    Attributes:
        zones: The zones that have several districts.
        districts: How many districts those have together.
        node: Each unit's node or, if it is in the fixed district f, -1 - f.
        first_unit: One unit of each node.
        zone: Each node's position in `zones`.
        people: Each node's population.
        edges, tail, head, first: The edges, as in `DualGraph`.
        starts: Where each zone's districts, edges and nodes begin, shaped (zone + 1, 3).
        merges: Whether any node has several units, so that an edge may stand for several.
    """

    def __init__(self, rules: MapRules, zones: list[Zone], population: np.ndarray) -> None:
        self.is_dual_graph = not rules
        # The last entry is for frozen units, whose zone is NONE.
        drawn = np.array([*(len(zone.members) > 1 or not rules for zone in zones), False])
        self.zones = [zone for zone, is_drawn in zip(zones, drawn, strict=False) if is_drawn]
        self._free = free = drawn[rules.zone]
        zone = (np.cumsum(drawn) - 1)[rules.zone]
        fixed = np.where(rules.zone == NONE, rules.frozen, len(rules.frozen_labels) + rules.zone)
        self.node = np.empty(len(free), np.int64)
        self.node[~free] = -1 - np.unique(fixed[~free], return_inverse=True)[1]
        self.node[free] = np.unique((zone * len(free) + rules.part)[free], return_inverse=True)[1]
        self.first_unit = first_of_each(self.node)
        self.zone, self.merges = zone[self.first_unit], len(self) < free.sum()
        self.people = np.bincount(self.node[free], population[free], len(self)).astype(np.int64)
        self._join(rules.units, zone)
        districts = np.cumsum([0, *(len(zone.members) for zone in self.zones)])
        nodes = np.searchsorted(self.zone, np.arange(len(self.zones) + 1))
        self.districts = int(districts[-1])
        self.starts = np.column_stack([districts, self.first[nodes] // 2, nodes])

    def __len__(self) -> int:
        return len(self.first_unit)

    def _join(self, units: DualGraph, zone: np.ndarray) -> None:
        tail, head, count = self.node[units.tail], self.node[units.head], max(len(self), 1)
        self._kept = (tail >= 0) & (head >= 0) & (tail != head)
        self._kept &= zone[units.tail] == zone[units.head]
        keys, self._edge_of = np.unique((tail * count + head)[self._kept], return_inverse=True)
        self.tail, self.head = np.divmod(keys, count)
        self.first = np.searchsorted(self.tail, np.arange(len(self) + 1))
        self.edges = np.column_stack([self.tail, self.head])[self.tail < self.head]

    def edge_weights(self, of_units: np.ndarray) -> np.ndarray:
        """Each directed edge's weight: the sum, over those that it stands for, of `of_units`."""
        return np.bincount(self._edge_of, of_units[self._kept], len(self.head))

    def arrays(self, weights: np.ndarray, regions: np.ndarray, region_weights: np.ndarray) -> Graph:
        """The graph as kernels take it.

        Args:
            weights: The weight of each directed edge, from `edge_weights`.
            regions: Each unit's region of each weighted kind, shaped (unit, kind).
            region_weights: The weight of an edge inside a region of each kind.
        """
        heaviest = np.zeros(len(self))
        np.maximum.at(heaviest, self.tail, weights)
        graph = new_graph(self.first, self.head, self.edges, self.people)
        graph = graph._replace(relative_weight=weights / heaviest[self.tail])
        if self.merges:
            return graph._replace(edge_resistance=1 / weights)
        return graph._replace(region=regions[self.first_unit], region_resistance=1 / region_weights)

    def zone_arrays(self, graph: Graph, zone: int) -> Graph:
        """The part of `graph`, from `arrays`, that is the zone numbered `zone` in `zones`."""
        (_, edge, node), (_, last_edge, last_node) = self.starts[zone : zone + 2].tolist()
        nodes, directed = slice(node, last_node), slice(2 * edge, 2 * last_edge)
        first, ends = self.first[node : last_node + 1] - 2 * edge, self.edges[edge:last_edge] - node
        return new_graph(first, self.head[directed] - node, ends, self.people[nodes])._replace(
            region=graph.region[nodes],
            region_resistance=graph.region_resistance,
            edge_resistance=graph.edge_resistance[directed],
            relative_weight=graph.relative_weight[directed],
        )

    def pieces(self, district: np.ndarray) -> np.ndarray:
        """Each node's connected piece, from 0, when `district` gives each node's district."""
        return pieces(len(self), self.edges[np.equal(*district[self.edges.T])])

    def contract(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Turn a plan that obeys the rules into one of the nodes.

        Args:
            codes: Each unit's district, from 0.

        Returns:
            Each node's district, and for `expand` the plan's own number for each district.
        """
        if self.is_dual_graph:
            return codes, None
        place = np.empty(codes.max() + 1, np.int64)
        place[codes[self.first_unit]] = self.zone
        place[codes[~self._free]] = len(self.zones) - 1 - self.node[~self._free]
        numbers = np.argsort(place, kind="stable").astype(np.uint16)
        return np.argsort(numbers)[codes[self.first_unit]], numbers

    def expand(self, district: np.ndarray, numbers: np.ndarray | None = None) -> np.ndarray:
        """Each unit's district, in a new array.

        Args:
            district: Each node's district, along the last axis.
            numbers: What to call each district, if not as this graph numbers them.
        """
        if self.is_dual_graph:
            return district.astype(np.uint16)
        codes = np.empty((*district.shape[:-1], len(self.node)), np.uint16)
        codes[..., ~self._free] = self.districts - 1 - self.node[~self._free]
        codes[..., self._free] = district[..., self.node[self._free]]
        return codes if numbers is None else numbers[codes]
