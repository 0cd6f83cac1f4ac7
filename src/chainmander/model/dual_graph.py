"""The dual graph (units, and which are neighbours) as arrays, in the graph's node order."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any

import geopandas as gpd
import gerrychain
import networkx as nx
import numpy as np
import pandas as pd
from gerrychain.graph import FrozenGraph
from pyproj import CRS

from chainmander.errors import InputError, some, suggestion
from chainmander.model.numbering import canonical_numbering
from chainmander.prepare.geometry.measures import (
    Measures,
    amounts,
    in_true_metres,
    outer_lengths,
    read_crs,
    true_outlines,
)
from chainmander.prepare.geometry.node_polygons import node_polygons, without_stale_crs
from chainmander.prepare.graph.edges import Adjacency, pieces

MOST_UNITS = 5_000_000
_FROM_POLYGONS = (
    "Start from the polygons: name their file as `units.file`, or in Python pass them to "
    "`chainmander.dual_graph`. Or use the term `cut_edges`, which needs no lengths."
)

type _Conversion = Callable[[pd.Series], np.ndarray]


class DualGraph:
    """The units of a connected graph, their columns, and the edges between them.

    Units are numbered from 0 in node order. Each edge also appears as two directed edges, one from
    each end, which are sorted by the unit that they leave.

    Args:
        graph: A GerryChain or NetworkX graph. Loops and repeated edges are ignored.

    Attributes:
        graph: The graph, frozen as a GerryChain Partition holds it.
        ids: Each unit's ID.
        edges: The two ends of each edge, the lower first, shaped (edge, 2).
        tail, head: The unit that each directed edge leaves, and the one that it enters.
        first: Unit u's directed edges are `first[u]` to `first[u + 1] - 1`.

    Raises:
        InputError: The graph is empty, too large, or in several pieces.
    """

    def __init__(self, graph: Any) -> None:
        if isinstance(graph, nx.Graph):
            graph = gerrychain.Graph.from_networkx(graph)
        self._geometry = getattr(graph, "geometry", None)
        # A graph's own attributes last only until GerryChain converts it, as a Partition does.
        self._notes = graph.get_nx_graph().graph if graph.is_nx_graph() else {}
        if not isinstance(graph, FrozenGraph):
            graph = FrozenGraph(graph.convert_from_nx_to_rx())
        self.graph = graph
        self.read: dict[str, np.ndarray] = {}
        """What has been read so far: columns by name, and "(sizes)" and "(outlines)"."""
        self._conversions: dict[tuple[str, _Conversion], np.ndarray] = {}
        self._rx = graph.graph.get_rx_graph()
        self._rows = self._rx.nodes()
        if not 0 < len(self) <= MOST_UNITS:
            raise InputError(f"The graph has {len(self):,} units; 1 to {MOST_UNITS:,} are allowed.")
        self.ids = node_ids(graph)

        listed = np.sort(np.array(self._rx.edge_list(), dtype=np.int64).reshape(-1, 2), axis=1)
        keys, rows = np.unique(listed[:, 0] * len(self) + listed[:, 1], return_index=True)
        self._edge_rows = rows[keys // len(self) != keys % len(self)]  # without loops and repeats
        self.edges = listed[self._edge_rows]
        directed = np.concatenate([self.edges, self.edges[:, ::-1]])
        order = np.lexsort((directed[:, 1], directed[:, 0]))
        self.tail, self.head = directed[order, 0], directed[order, 1]
        self.first = np.searchsorted(self.tail, np.arange(len(self) + 1))
        self._edge_of = order % max(len(self.edges), 1)
        self._require_connected()

    def _require_connected(self) -> None:
        """The kernels rely on every unit and district having a neighbour."""
        piece = self.pieces(np.zeros(len(self)))
        if piece.max() > 0:
            raise InputError(
                f"The graph is in {piece.max() + 1} pieces. Add edges that join these units "
                f"to the rest: {self.named(piece != np.bincount(piece).argmax())}."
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
        """The column `name` as it is, with None where a unit lacks it."""
        if not any(name in row for row in self._rows):
            raise InputError(f"The units have no column {name!r}. {suggestion(name, self.names)}")
        return pd.Series([row.get(name) for row in self._rows], dtype=object)

    def _converted(self, name: str, convert: _Conversion) -> np.ndarray:
        """Each column is converted once, since a pilot or an anneal makes hundreds of targets."""
        if (name, convert) not in self._conversions:
            self._conversions[name, convert] = convert(self.column(name))
        return self._conversions[name, convert]

    def numbers(self, name: str) -> np.ndarray:
        """The column `name` as floats. Raises InputError unless every unit has 0 or more."""
        values = self._converted(name, _as_floats)
        if (bad := ~(np.isfinite(values) & (values >= 0))).any():
            raise InputError(
                f"Column {name!r} is blank, negative or not a number for {self.named(bad)}. "
                "Give every unit a number."
            )
        self.read[name] = values
        return values

    def counts(self, table: Any, name: str) -> pd.DataFrame:
        """A `table` of numbers by unit ID, in node order. It is noted in `read` under `name`."""
        table = pd.DataFrame(table).reindex(self.ids).apply(pd.to_numeric, errors="coerce")
        if (bad := ~(np.isfinite(table) & (table >= 0)).all(axis=1).to_numpy()).any():
            raise InputError(f"The {name} are missing or negative for {self.named(bad)}.")
        self.read |= {f"({name} {key})": table[key].to_numpy(float) for key in table}
        return table.astype(float)

    def labels(self, name: str) -> np.ndarray:
        """The column `name` as codes from 0, one for each label, with -1 where a unit has none."""
        codes = self._converted(name, _as_codes)
        self.read.setdefault(name, codes)
        return codes.copy()

    @cached_property
    def polygons(self) -> gpd.GeoSeries | None:
        """The polygons as the graph has them: in its `geometry`, or else in its nodes'."""
        if self._geometry is not None and pd.Index(self.ids).isin(self._geometry.index).all():
            own = self._geometry.loc[self.ids]
            return own if own.crs else own.set_crs(self._stated_crs)
        cells = pd.Series([row.get("geometry") for row in self._rows], self.ids, dtype=object)
        found = node_polygons(cells, self._stated_crs)
        return None if found is None else without_stale_crs(found)

    @property
    def _stated_crs(self) -> CRS | None:
        return read_crs(self._notes.get("crs"))

    @cached_property
    def measures(self) -> Measures:
        """The areas and border lengths in true metres, as far as they can be known."""
        area, outer = (
            pd.Series([row.get(name) for row in self._rows]) for name in ("area", "boundary_perim")
        )
        rows = self._rx.edges()
        shared = amounts(pd.Series([rows[row].get("shared_perim") for row in self._edge_rows]))
        lengths = Adjacency(
            self.edges, shared, outer_lengths(outer) if outer.count() else None, None
        )
        given = Measures(amounts(area), lengths, self._notes.get("unmeasured"))
        if given.doubt or self._notes.get("length_unit") == "metre":
            return given
        return in_true_metres(given, self._stated_crs, self.polygons)

    def sizes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The measures that compactness needs, or InputError if they cannot be known.

        Returns:
            Each unit's area, each unit's length of outer border, and the length of the border that
            each directed edge crosses.
        """
        area, lengths = self.measures.area, self.measures.adjacency
        if fault := self.measures.fault:
            raise InputError(f"Compactness cannot be measured. {fault} {_FROM_POLYGONS}")
        assert area is not None and lengths.outer is not None and lengths.shared is not None
        self.read["(sizes)"] = np.concatenate([area, lengths.outer, lengths.shared])
        return area, lengths.outer, lengths.shared[self._edge_of]

    def outlines(self) -> np.ndarray:
        """The units' polygons, on a plane that is true to scale."""
        if self.polygons is None:
            raise InputError(f"The graph has no polygons. {_FROM_POLYGONS}")
        outlines = true_outlines(self.polygons)
        hulls = outlines.convex_hull
        self.read["(outlines)"] = np.concatenate([outlines.area, hulls.area, hulls.length])
        return outlines.to_numpy()

    def pieces(self, district: np.ndarray) -> np.ndarray:
        """Each unit's connected piece, from 0, when `district` gives each unit's district."""
        return pieces(len(self), self.edges[np.equal(*district[self.edges.T])])

    def in_pieces(self, district: np.ndarray) -> np.ndarray:
        """Whether each district is not contiguous, when `district` gives each unit's, from 0."""
        one_of_each = np.unique(self.pieces(district), return_index=True)[1]
        return np.bincount(district[one_of_each]) > 1

    def broken(self, district: np.ndarray) -> int:
        """How many districts are not contiguous, when `district` gives each unit's, from 0."""
        return int(self.in_pieces(district).sum())

    def vector(self, assignment: Any) -> np.ndarray:
        """A plan's labels in node order, shaped (unit,).

        Args:
            assignment: A Partition, a mapping from unit ID to district, or labels in node order.
        """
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


def _as_floats(column: pd.Series) -> np.ndarray:
    return pd.to_numeric(column, errors="coerce").astype(float).to_numpy()


def _as_codes(column: pd.Series) -> np.ndarray:
    return canonical_numbering(column.mask(column == ""))


def node_ids(graph: FrozenGraph) -> list[Hashable]:
    """The IDs that the nodes of `graph` had before GerryChain numbered them."""
    return graph.graph.original_nx_node_ids_for_list(list(range(len(graph))))
