"""Building a GerryChain graph from a GeoDataFrame of polygons."""

import logging

import geopandas as gpd
import gerrychain
import networkx as nx
import numpy as np
import pandas as pd
import shapely

from chainmander.config.sources import Id
from chainmander.errors import InputError, some
from chainmander.prepare.geometry.coverage import coverage
from chainmander.prepare.graph.edges import bridges
from chainmander.prepare.joins.ids import build_ids, require_unique

log = logging.getLogger(__name__)


def dual_graph(
    frame: gpd.GeoDataFrame,
    id: Id | None = None,
    *,
    crs: str | None = None,
    gap_width: float | None = None,
    bridge: bool = True,
) -> gerrychain.Graph:
    """The rook adjacency graph of a frame's polygons, repaired, and measured in metres.

    Two units are neighbours if they share a stretch of border, and not only a point.

    Args:
        frame: A row for each unit, with its polygon.
        id: The column of IDs, which become text, or several to string together. The default is the
            frame's index.
        crs: The coordinate system, if the frame states none or the wrong one.
        gap_width: Enclosed gaps narrower than this many metres are closed. The default is 1% of the
            median unit's width, and at most 10.
        bridge: Whether to join islands to their nearest unit.

    Returns:
        A graph whose nodes are the IDs, in the rows' order. They carry the frame's columns, `area`,
        `boundary_node` and `boundary_perim`; edges carry `shared_perim`. The graph's attributes
        `repairs` and `bridges` say what was changed, and `geometry` holds the polygons.

    Raises:
        InputError: IDs are blank or repeated, or the polygons cannot be measured.
    """
    name = "the frame"
    if not isinstance(frame, gpd.GeoDataFrame) or frame.active_geometry_name is None:
        raise InputError(
            "dual_graph takes a GeoDataFrame of polygons, as geopandas.read_file gives."
        )
    if id is not None and id != frame.index.name:
        ids = pd.Index(build_ids(frame, id, name))
    else:
        ids = frame.index if id is None else frame.index.astype("str")
    require_unique(pd.Series(ids.map(str), dtype="str"), name)
    order = ids.argsort()  # ties in repairs and bridges go by ID, whatever the order of the rows
    as_given = np.argsort(order)
    frame, ids = frame.iloc[order], ids[order]
    polygons, adjacency, repairs = coverage(frame.geometry.set_axis(ids), name, crs, gap_width)
    crossings = np.empty((0, 2), dtype=int)
    if bridge:
        crossings = bridges(polygons.to_numpy(), adjacency, crossings)
        adjacency = adjacency.adding(crossings)
    assert adjacency.shared is not None
    columns = {
        column: values for column, values in frame.items() if column != frame.active_geometry_name
    }
    columns |= {
        "geometry": polygons.to_numpy(),
        "area": shapely.area(polygons.to_numpy()),
        "boundary_node": adjacency.on_boundary,
        "boundary_perim": adjacency.outer,
    }
    rows = zip(*(values.tolist() for values in columns.values()), strict=True)
    labels = ids.to_numpy(dtype=object)
    graph = nx.Graph(
        crs=polygons.crs.to_json(), repairs=repairs, bridges=labels[crossings].tolist()
    )
    graph.add_nodes_from(labels[as_given])
    for label, row in zip(labels, rows, strict=True):
        graph.nodes[label].update(zip(columns, row, strict=True))
    graph.add_weighted_edges_from(
        zip(*labels[adjacency.edges].T, adjacency.shared.tolist(), strict=True), "shared_perim"
    )
    graph.geometry = polygons.iloc[as_given]
    if changed := sorted({str(u["id"]) for u in repairs["invalid"] + repairs["refitted"]}):
        log.warning("Repaired the polygons of %s.", some(changed))
    if len(crossings):
        log.warning("Bridged %s.", some(f"{a} to {b}" for a, b in labels[crossings]))
    return gerrychain.Graph.from_networkx(graph)
