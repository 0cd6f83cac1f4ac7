"""Finding which polygons share a border (rook adjacency), by matching their line segments."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely


class Borders(NamedTuple):
    """The shared and outer borders of n polygons: m edges, and s segments that are not shared."""

    edges: np.ndarray  # (m, 2) positions, the smaller first, sorted
    shared: np.ndarray  # (m,) length of each edge's border
    outer: np.ndarray  # (n,) length of each polygon's border with nobody
    on_boundary: np.ndarray  # (n,) whether it touches such a border, even at a point
    lone_segments: np.ndarray  # (s, 2, 2) ends of the segments that found no partner
    lone_owners: np.ndarray  # (s,) whose they are


def find_borders(
    polygons: np.ndarray, ruler: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
) -> Borders:
    """Pair each segment with the same segment of a polygon on its other side.

    Args:
        polygons: Polygons whose common borders have exactly the same vertices.
        ruler: Gives segments' lengths from two (n, 2) arrays of their ends. Without it they are
            measured on the plane.

    Returns:
        Which polygons are neighbours, and the lengths of their borders.
    """
    count = len(polygons)
    points, owner, starts = _vertices(shapely.orient_polygons(polygons))
    vertex, distinct = pd.factorize((points + 0.0).view(np.complex128).ravel())  # -0.0 is 0.0
    starts = starts[vertex[starts] != vertex[starts + 1]]
    tail, head = vertex[starts], vertex[starts + 1]
    # Rings run one way round, so the two sides of a border run in opposite directions.
    keys = (np.minimum(tail, head) * len(distinct) + np.maximum(tail, head)) * 2 + (tail > head)
    order = np.argsort(keys, kind="stable")
    keys, starts = keys[order], starts[order]
    first = np.flatnonzero((keys[:-1] % 2 == 0) & (keys[1:] == keys[:-1] + 1))
    lone = np.delete(starts, np.concatenate([first, first + 1]))

    def lengths(at: np.ndarray) -> np.ndarray:
        if ruler:
            return ruler(points[at], points[at + 1])
        step = points[at + 1] - points[at]
        return np.sqrt(step[:, 0] ** 2 + step[:, 1] ** 2)

    left, right = owner[starts[first]], owner[starts[first + 1]]
    apart = left != right
    pair, pairs = pd.factorize(
        (np.minimum(left, right) * count + np.maximum(left, right))[apart], sort=True
    )
    exposed = np.zeros(len(distinct), dtype=bool)
    exposed[vertex[lone]] = True
    return Borders(
        edges=np.column_stack(np.divmod(pairs, count)),
        shared=np.bincount(pair, lengths(starts[first][apart]), len(pairs)).astype(float),
        outer=np.bincount(owner[lone], lengths(lone), count).astype(float),
        on_boundary=np.bincount(owner[exposed[vertex]], minlength=count) > 0,
        lone_segments=np.stack([points[lone], points[lone + 1]], axis=1),
        lone_owners=owner[lone],
    )


def _vertices(polygons: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every ring's points, the polygon that each is from, and the points that start a segment."""
    points, owner = shapely.get_coordinates(polygons, return_index=True)
    sizes = shapely.get_num_coordinates(polygons)
    ends = np.cumsum(sizes)
    # Most polygons are one ring; only the others are taken apart.
    simple = shapely.get_type_id(polygons) == shapely.GeometryType.POLYGON
    simple &= shapely.get_num_interior_rings(polygons) == 0
    rings = shapely.get_rings(shapely.get_parts(polygons[~simple]))
    inside = np.flatnonzero(~simple[owner])
    starts = np.ones(len(points), dtype=bool)
    starts[ends[sizes > 0] - 1] = False
    starts[inside[np.cumsum(shapely.get_num_coordinates(rings)) - 1]] = False
    return points, owner, np.flatnonzero(starts)
