"""Reading edges that the user supplies, in a GerryChain graph JSON or an edge list."""

import numpy as np
import pandas as pd

from chainmander.config.files import Source, file_name, local_path
from chainmander.errors import InputError, some
from chainmander.io.columns import as_text
from chainmander.io.formats import NODE_ID, read_cells
from chainmander.prepare.geometry.measures import (
    Measures,
    amounts,
    in_true_metres,
    outer_lengths,
    read_crs,
)
from chainmander.prepare.geometry.node_polygons import node_polygons, without_stale_crs
from chainmander.prepare.graph.edges import Adjacency
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.joins.counts import read_counts
from chainmander.prepare.joins.ids import match_ids

OUTSIDE = "out_of_state"  # the neighbour that Dave's Redistricting gives to units on the border


def graph_measures(
    graph: dict, table: pd.DataFrame, kept: np.ndarray, crs: str | None, name: str
) -> Measures:
    """Read the edges, border lengths and areas of a GerryChain graph.

    Args:
        graph: The parsed JSON.
        table: The graph's nodes or some of them, indexed by ID.
        kept: Whether each row of `table` is in use.
        crs: A coordinate system that overrules the graph's own, if any.
        name: What messages call the file.

    Returns:
        The measures of the kept nodes, in metres. Any that cannot be trusted are left out.

    Raises:
        InputError: The graph has no adjacency lists, or has edges to IDs that are not nodes.
    """
    adjacency, nodes = _graph_adjacency(graph, table, name).among(kept), table[kept]
    stated = read_crs(crs or dict(graph.get("graph") or {}).get("crs"))
    polygons = node_polygons(nodes["geometry"], stated) if "geometry" in nodes else None
    if polygons is not None and not crs:
        polygons = without_stale_crs(polygons)
    area = amounts(nodes["area"]) if "area" in nodes else None
    return in_true_metres(Measures(area, adjacency), stated, polygons)


def _graph_adjacency(graph: dict, table: pd.DataFrame, name: str) -> Adjacency:
    """The edges among the nodes in `table`, which is the graph's nodes or some of them."""
    if len(graph.get("adjacency", ())) != len(graph["nodes"]):
        raise InputError(f"{name} is not in GerryChain's format: each node needs an `adjacency`.")
    listed = pd.DataFrame(
        [
            (node[NODE_ID], edge.get(NODE_ID), edge.get("shared_perim"))
            for node, edges in zip(graph["nodes"], graph["adjacency"], strict=True)
            for edge in edges
        ],
        columns=["a", "b", "length"],
    )
    everyone = pd.Index(as_text(pd.Series([node[NODE_ID] for node in graph["nodes"]])))
    ends = np.column_stack([match_ids(as_text(listed[end]), everyone) for end in "ab"])
    _refuse_unknown_ids(listed[["a", "b"]].to_numpy(), ends, name)
    # The table's nodes come first, so that the others can be cut away.
    position = pd.Index(as_text(table[NODE_ID])).get_indexer(everyone)
    position[position < 0] = np.arange(len(table), len(everyone))
    lengths = listed["length"].to_numpy(float)
    shared = outer = on_boundary = None
    if not np.isnan(lengths).all():
        shared = np.nan_to_num(lengths)  # a bridge that was added by hand has no length
        others = 0, len(everyone) - len(table)
        own = outer_lengths(table["boundary_perim"]) if "boundary_perim" in table else None
        if own is not None:
            outer = np.pad(own, others)
            on_boundary = outer > 0
            if "boundary_node" in table:
                on_boundary |= np.pad(table["boundary_node"].eq(True), others)
    whole = _distinct(position[ends], shared, outer, on_boundary)
    return whole.among(np.arange(len(everyone)) < len(table))


def listed_adjacency(source: Source, units: StudyUnits, decimal: str | None) -> Adjacency:
    """Read an edge list: two columns of IDs, and perhaps `shared_perim`.

    Args:
        source: The file, which needs no header unless it has lengths.
        units: The study's units.
        decimal: The lengths' decimal mark, or None to detect it.

    Returns:
        Each edge between two units in use, once, by their positions.

    Raises:
        InputError: The file lacks two columns of unit IDs, or names an ID that is no unit's.
    """
    name, cells, known = file_name(source), read_cells(local_path(source)), units.known
    found = np.column_stack([match_ids(cells[column], known) for column in cells])
    columns = np.sort(np.argsort(-(found >= 0).sum(axis=0), kind="stable")[:2])
    if len(columns) < 2 or not (found[:, columns] >= 0).any(axis=0).all():
        raise InputError(f"{name} needs two columns of unit IDs, such as {some(known[:3])}.")
    first = int(np.argmax((found[:, columns] >= 0).any(axis=1)))
    body, ends = cells.iloc[first:], found[first:, columns]
    outside = body.iloc[:, columns].apply(lambda ids: ids.str.lower() == OUTSIDE).any(axis=1)
    body, ends = body[~outside], ends[~outside]
    _refuse_unknown_ids(body.iloc[:, columns].to_numpy(), ends, name)
    shared = None
    for column, above in cells.iloc[:first].items():
        if above.str.fullmatch(r"(?i)shared[ _]?perim").any() and (body[column] != "").any():
            ids, what = body.iloc[:, columns[0]], f"shared_perim in {name}"
            shared = np.nan_to_num(read_counts(body[column], ids, what, decimal))
    return _distinct(ends, shared, None, None).among(np.arange(len(known)) < len(units.ids))


def _refuse_unknown_ids(ids: np.ndarray, positions: np.ndarray, name: str) -> None:
    if (positions < 0).any():
        unknown_ids = sorted({str(id_) or "(blank)" for id_ in ids[positions < 0]})
        raise InputError(f"{name} has edges to IDs that are not units: {some(unknown_ids)}.")


def _distinct(
    ends: np.ndarray,
    shared: np.ndarray | None,
    outer: np.ndarray | None,
    on_boundary: np.ndarray | None,
) -> Adjacency:
    """Each edge once, whichever way round and however often it was listed."""
    ends = np.sort(ends.astype(np.int64), axis=1)
    table = pd.DataFrame(
        {"a": ends[:, 0], "b": ends[:, 1], "length": 0 if shared is None else shared}
    )
    table = table[table["a"] != table["b"]].groupby(["a", "b"], as_index=False).max()
    lengths = None if shared is None else table["length"].to_numpy()
    return Adjacency(table[["a", "b"]].to_numpy(), lengths, outer, on_boundary)
