"""The connected pieces of a plan's districts, compiled since each plan of a sample needs them."""

import numpy as np

from chainmander.jit import entry, inlined


def district_pieces(district: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Group the nodes of a graph that lie in one district and are connected within it.

    Args:
        district: Each node's district.
        edges: Pairs of nodes, shaped (edge, 2).

    Returns:
        Each node's piece. They are numbered from 0, in the order of their first nodes.
    """
    piece = np.arange(len(district))
    district, edges = (np.require(each, np.int64, ["C", "W"]) for each in (district, edges))
    _join(district, edges, piece)
    return piece


@entry
def _join(district: np.ndarray, edges: np.ndarray, parent: np.ndarray) -> None:
    """Union-find, in which no node's parent comes after it. `parent` ends as each one's piece."""
    for edge in range(len(edges)):
        u, v = edges[edge, 0], edges[edge, 1]
        if district[u] == district[v]:
            u, v = _root(parent, u), _root(parent, v)
            parent[u] = parent[v] = u if u < v else v
    pieces = 0
    for node in range(len(parent)):
        if parent[node] == node:
            parent[node] = pieces
            pieces += 1
        else:
            parent[node] = parent[parent[node]]


@inlined
def _root(parent: np.ndarray, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node
