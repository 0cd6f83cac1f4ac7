"""Taking units that are in several parts to pieces, and finding which parts border which."""

from typing import NamedTuple

import numpy as np
import shapely

from chainmander.prepare.geometry.borders import find_borders


class Parts(NamedTuple):
    """The single polygons that n units consist of.

    The first n are each unit's largest, so a unit in one part has the same position as that part.
    """

    shapes: np.ndarray  # (part,)
    unit: np.ndarray  # (part,) the position of each one's unit

    @property
    def divided(self) -> np.ndarray:
        """Whether each unit is in several parts."""
        return np.bincount(self.unit) > 1


def split_units(polygons: np.ndarray) -> Parts:
    """Return the parts of the units' `polygons`."""
    divided = np.flatnonzero(shapely.get_num_geometries(polygons) > 1)
    shapes, owner = shapely.get_parts(polygons[divided], return_index=True)
    order = np.lexsort((-shapely.area(shapes).round(3), owner))
    shapes, unit = shapes[order], divided[owner[order]]
    largest = np.diff(unit, prepend=-1) > 0
    first = polygons.copy()
    first[divided] = shapes[largest]
    return Parts(
        np.concatenate([first, shapes[~largest]]),
        np.concatenate([np.arange(len(polygons)), unit[~largest]]),
    )


def part_borders(parts: Parts, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find which parts share a border. Only divided units and their neighbours are looked at.

    Args:
        parts: The parts of units whose common borders have exactly the same vertices.
        edges: The pairs of units that share a border, shaped (edge, 2).

    Returns:
        The pairs of parts that share a border, shaped (border, 2). And for each part, whether it
        is of a divided unit and has a stretch of border with nobody: a shore.
    """
    divided = parts.divided
    on_shore = np.zeros(len(parts.unit), dtype=bool)
    if not divided.any():
        return edges, on_shore
    doubtful = divided[edges].any(axis=1)
    near = np.flatnonzero(divided[parts.unit] | np.isin(parts.unit, edges[doubtful]))
    found = find_borders(parts.shapes[near])
    pairs = near[found.edges]
    on_shore[near] = divided[parts.unit[near]] & (found.outer > 0)
    pairs = pairs[divided[parts.unit[pairs]].any(axis=1)]
    return np.concatenate([edges[~doubtful], pairs]), on_shore


def corner_contacts(shapes: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Find the polygons that touch at points and nowhere else.

    Args:
        shapes: Polygons that do not overlap.
        chosen: The positions of those to look around.

    Returns:
        Pairs of positions, the first of them among `chosen`, shaped (contact, 2).
    """
    at, other = shapely.STRtree(shapes).query(shapes[chosen], predicate="intersects")
    pairs = np.column_stack([chosen[at], other])
    return pairs[shapely.relate_pattern(*shapes[pairs.T], "F***0****")]
