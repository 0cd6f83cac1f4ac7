"""A GerryChain graph as arrays, in the graph's node order."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any

import gerrychain
import networkx as nx
import numpy as np
import pandas as pd
from gerrychain.graph import FrozenGraph
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from chainmander.errors import InputError, some, suggestion

MOST_UNITS = 5_000_000


class Units:
    """The units of a dual graph, their columns, and the darts (directed edges) between them."""

    def __init__(self, graph: Any) -> None:
        if isinstance(graph, nx.Graph):
            graph = gerrychain.Graph.from_networkx(graph)
        self.geometry = getattr(graph, "geometry", None)
        if not isinstance(graph, FrozenGraph):
            graph = FrozenGraph(graph.convert_from_nx_to_rx())
        self.graph = graph
        self._rx = graph.graph.get_rx_graph()
        self._rows = self._rx.nodes()
        if not 0 < len(self) <= MOST_UNITS:
            raise InputError(f"The graph has {len(self):,} units; 1 to {MOST_UNITS:,} are allowed.")
        self.ids = node_ids(graph)

        listed = np.sort(np.array(self._rx.edge_list(), dtype=np.int64).reshape(-1, 2), axis=1)
        keys, rows = np.unique(listed[:, 0] * len(self) + listed[:, 1], return_index=True)
        self._edge_rows = rows[keys // len(self) != keys % len(self)]  # without loops and repeats
        self.edges = listed[self._edge_rows]
        darts = np.concatenate([self.edges, self.edges[:, ::-1]])
        order = np.lexsort((darts[:, 1], darts[:, 0]))
        self.tail, self.head = darts[order, 0], darts[order, 1]
        self.first = np.searchsorted(self.tail, np.arange(len(self) + 1))
        self._edge_of = order % max(len(self.edges), 1)
        self._require_connected()

    def _require_connected(self) -> None:
        """The kernels rely on every unit and district having a neighbour."""
        pieces = self.pieces(np.zeros(len(self)))
        if pieces.max() > 0:
            raise InputError(
                f"The graph is in {pieces.max() + 1} pieces. Add edges that join these units "
                f"to the rest: {self.named(pieces != np.bincount(pieces).argmax())}."
            )

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def names(self) -> list[str]:
        """The names of the units' columns."""
        return sorted({str(name) for row in self._rows for name in row} - {"__networkx_node__"})

    def named(self, where: np.ndarray) -> str:
        """The IDs of a few of the units selected by `where`, for a message."""
        return some(self.ids[index] for index in np.arange(len(self))[where])

    def column(self, name: str) -> pd.Series:
        """A column as it is, with gaps where a unit lacks it."""
        if not any(name in row for row in self._rows):
            raise InputError(f"The units have no column {name!r}. {suggestion(name, self.names)}")
        return pd.Series([row.get(name) for row in self._rows], dtype=object)

    def numbers(self, name: str, default: float | None = None) -> np.ndarray:
        """A column of amounts. Only a `default` excuses a unit from having one."""
        if default is not None and name not in self.names:
            return np.full(len(self), default)
        values = pd.to_numeric(self.column(name), errors="coerce").astype(float)
        values = values if default is None else values.fillna(default)
        bad = ~(np.isfinite(values) & (values >= 0)).to_numpy()
        if bad.any():
            raise InputError(
                f"Column {name!r} is blank, negative or not a number for {self.named(bad)}. "
                "Give every unit a number."
            )
        return values.to_numpy()

    def labels(self, name: str) -> np.ndarray:
        """A column of names as codes from 0, with -1 where a unit has none."""
        column = self.column(name)
        return pd.factorize(column.mask(column == ""))[0]

    def dart_numbers(self, name: str) -> np.ndarray:
        """An attribute of the edges, for each dart."""
        rows = self._rx.edges()
        values = np.array([rows[row].get(name) for row in self._edge_rows], dtype=float)
        if not np.isfinite(values).all():
            raise InputError(
                f"{(~np.isfinite(values)).sum():,} of the graph's {len(values):,} edges have no "
                f"{name!r}. Build the graph from polygons, or leave out the terms that need it."
            )
        return values[self._edge_of]

    def outlines(self) -> np.ndarray:
        """The units' polygons."""
        if self.geometry is None:
            raise InputError("The graph has no polygons. Build it from a polygon file.")
        if self.geometry.crs is not None and self.geometry.crs.is_geographic:
            raise InputError("The polygons are in degrees. Build the graph with dual_graph.")
        return self.geometry.loc[self.ids].to_numpy()

    def pieces(self, district: np.ndarray) -> np.ndarray:
        """For each unit, the number of the connected piece of its district that it lies in."""
        u, v = self.edges[district[self.edges[:, 0]] == district[self.edges[:, 1]]].T
        joined = sparse.coo_array((np.ones(len(u)), (u, v)), shape=(len(self), len(self)))
        return connected_components(joined, directed=False)[1]

    def broken(self, district: np.ndarray) -> int:
        """How many districts are not contiguous."""
        one_of_each = np.unique(self.pieces(district), return_index=True)[1]
        return int((np.bincount(district[one_of_each]) > 1).sum())

    def vector(self, assignment: Any) -> np.ndarray:
        """A plan's labels in node order, from a Partition, a mapping by ID, or a sequence."""
        if isinstance(assignment, gerrychain.Partition):
            if assignment.graph is not self.graph and node_ids(assignment.graph) != self.ids:
                raise InputError("The partition's graph is not the target's: its nodes differ.")
            return assignment.assignment_vector
        if isinstance(assignment, Mapping | pd.Series):
            if missing := [unit for unit in self.ids if unit not in assignment]:
                raise InputError(f"The plan gives no district to {some(missing)}.")
            assignment = [assignment[unit] for unit in self.ids]
        if len(assignment) != len(self):
            raise InputError(f"The plan has {len(assignment):,} units, the graph {len(self):,}.")
        return np.asarray(assignment)


def node_ids(graph: FrozenGraph) -> list[Hashable]:
    """The IDs that the nodes had before GerryChain numbered them."""
    return graph.graph.original_nx_node_ids_for_list(list(range(len(graph))))
