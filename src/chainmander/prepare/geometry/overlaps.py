"""Matching two sets of polygons: their overlaps, and which contains or is nearest to which."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chainmander.prepare.geometry.polygon_repair import made_valid

NEGLIGIBLE = 1e-9  # of a polygon's area: an overlap that is only rounding


def on_plane(shapes: gpd.GeoSeries, units: gpd.GeoSeries) -> tuple[np.ndarray, np.ndarray]:
    """Bring other polygons into the units' projection, and make them valid.

    Args:
        shapes: The polygons, with their coordinate system.
        units: The units' polygons.

    Returns:
        An array of valid polygons, and the positions of those that needed repair.
    """
    return made_valid(shapes.to_crs(units.crs).to_numpy())


def overlaps(small: np.ndarray, large: np.ndarray) -> pd.DataFrame:
    """Find the pairs of polygons that have some area in common.

    Args:
        small: Polygons, such as blocks. An overlap counts if it is more than `NEGLIGIBLE` of one.
        large: Other polygons on the same plane. It is quickest if these are the larger.

    Returns:
        A sorted table of the pairs: the positions `small` and `large`, and the common `area`.
    """
    outer, inner = shapely.STRtree(small).query(large, predicate="intersects")
    shapely.prepare(large)
    within = shapely.contains_properly(large[outer], small[inner])
    shapely.destroy_prepared(large)
    whole = shapely.area(small)[inner]
    area = whole.copy()
    area[~within] = shapely.area(shapely.intersection(small[inner[~within]], large[outer[~within]]))
    pairs = pd.DataFrame({"small": inner, "large": outer, "area": area})
    return pairs[area > NEGLIGIBLE * whole].sort_values(["small", "large"], ignore_index=True)


def plurality(
    count: int, owners: np.ndarray, choices: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each owner, such as a unit, find the choice, such as a district, with the most weight.

    Args:
        count: How many owners there are.
        owners: The owner of each entry, from 0.
        choices: The choice of each entry, as a whole number.
        weights: The weight of each entry. Those of the same owner and choice are added.

    Returns:
        Each owner's choice, or -1 if it has no entry. Ties go to the lowest choice.
    """
    table = pd.DataFrame({"owner": owners, "choice": choices, "weight": weights})
    table = table.groupby(["owner", "choice"], as_index=False).sum()
    most = table.groupby("owner")["weight"].transform("max")
    best = table[table["weight"] >= most * (1 - NEGLIGIBLE)].drop_duplicates("owner")
    found = np.full(count, -1)
    found[best["owner"]] = best["choice"]
    return found


def containing(small: np.ndarray, large: np.ndarray) -> np.ndarray:
    """Return, for each polygon in `small`, the position in `large` that holds most of it, or -1."""
    pairs = overlaps(small, large)
    return plurality(len(small), *(pairs[column].to_numpy() for column in pairs))


def nearest(shapes: np.ndarray, targets: np.ndarray, reach: float | None = None) -> np.ndarray:
    """Find each shape's nearest target.

    Args:
        shapes: The shapes.
        targets: Other shapes on the same plane.
        reach: The greatest distance to look, or None for any.

    Returns:
        Each shape's position in `targets`, or -1 if none is within reach. Ties go to the first.
    """
    shape, target = shapely.STRtree(targets).query_nearest(shapes, max_distance=reach)
    return plurality(len(shapes), shape, target, np.ones(len(shape)))
