"""Adjacency that somebody else worked out: a GerryChain graph JSON, or an edge list."""

import numpy as np
import pandas as pd
from pyproj import CRS

from chainmander.config.files import Source, local_path
from chainmander.errors import InputError, some
from chainmander.files.columns import as_text
from chainmander.files.tables import NODE_ID, read_cells
from chainmander.geography.counts import read_counts
from chainmander.geography.edges import Adjacency
from chainmander.geography.ids import match_ids
from chainmander.geography.sheets import file_name

OUTSIDE = "out_of_state"  # the neighbour that Dave's Redistricting gives to units on the border


def metres_per_unit(graph: dict) -> float | None:
    """The graph's unit of length: metres unless it states otherwise, and None for degrees."""
    if not (stated := dict(graph.get("graph") or {}).get("crs")):
        return 1.0
    crs = CRS.from_user_input(stated)
    return None if crs.is_geographic else crs.axis_info[0].unit_conversion_factor


def graph_adjacency(graph: dict, table: pd.DataFrame, name: str) -> Adjacency:
    """The edges among the nodes in `table`, which is the graph's nodes or some of them."""
    if len(graph.get("adjacency", ())) != len(graph["nodes"]):
        raise InputError(f"{name} is not in GerryChain's format: each node needs an `adjacency`.")
    links = pd.DataFrame(
        [
            (node[NODE_ID], edge.get(NODE_ID), edge.get("shared_perim"))
            for node, edges in zip(graph["nodes"], graph["adjacency"], strict=True)
            for edge in edges
        ],
        columns=["a", "b", "length"],
    )
    everyone = pd.Index(as_text(pd.Series([node[NODE_ID] for node in graph["nodes"]])))
    ends = np.column_stack([match_ids(as_text(links[end]), everyone) for end in "ab"])
    _refuse_strangers(links[["a", "b"]].to_numpy(), ends, name)
    # The table's nodes come first, so that the others can be cut away.
    position = pd.Index(as_text(table[NODE_ID])).get_indexer(everyone)
    position[position < 0] = np.arange(len(table), len(everyone))
    scale, lengths = metres_per_unit(graph), links["length"].to_numpy(float)
    shared = outer = on_boundary = None
    if scale and not np.isnan(lengths).all():
        # A bridge that was added by hand has no length.
        shared, outer = np.nan_to_num(lengths) * scale, np.zeros(len(everyone))
        if "boundary_perim" in table:
            outer[: len(table)] = table["boundary_perim"].fillna(0).clip(lower=0) * scale
        on_boundary = outer > 0
        if "boundary_node" in table:
            on_boundary[: len(table)] |= table["boundary_node"].eq(True).to_numpy()
        else:
            outer = on_boundary = None
    whole = _distinct(position[ends], shared, outer, on_boundary)
    return whole.among(np.arange(len(everyone)) < len(table))


def listed_adjacency(source: Source, known: pd.Index, decimal: str | None) -> Adjacency:
    """The edges in a table of pairs of IDs, with or without a header."""
    name, cells = file_name(source), read_cells(local_path(source))
    found = np.column_stack([match_ids(cells[column], known) for column in cells])
    columns = np.sort(np.argsort(-(found >= 0).sum(axis=0), kind="stable")[:2])
    if len(columns) < 2 or not (found[:, columns] >= 0).any(axis=0).all():
        raise InputError(f"{name} needs two columns of unit IDs, such as {some(known[:3])}.")
    first = int(np.argmax((found[:, columns] >= 0).any(axis=1)))
    body, ends = cells.iloc[first:], found[first:, columns]
    outside = body.iloc[:, columns].apply(lambda ids: ids.str.lower() == OUTSIDE).any(axis=1)
    body, ends = body[~outside], ends[~outside]
    _refuse_strangers(body.iloc[:, columns].to_numpy(), ends, name)
    shared = None
    for column, above in cells.iloc[:first].items():
        if above.str.fullmatch(r"(?i)shared[ _]?perim").any() and (body[column] != "").any():
            ids, what = body.iloc[:, columns[0]], f"shared_perim in {name}"
            shared = np.nan_to_num(read_counts(body[column], ids, what, decimal))
    return _distinct(ends, shared, None, None)


def _refuse_strangers(ids: np.ndarray, positions: np.ndarray, name: str) -> None:
    if (positions < 0).any():
        strangers = sorted({str(id_) or "(blank)" for id_ in ids[positions < 0]})
        raise InputError(f"{name} has edges to IDs that are not units: {some(strangers)}.")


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
