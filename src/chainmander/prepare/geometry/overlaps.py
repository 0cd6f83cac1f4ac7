"""Where two sets of polygons overlap."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chainmander.prepare.geometry.polygon_repair import made_valid

NEGLIGIBLE = 1e-9  # of a polygon's area: an overlap that is only rounding


def on_plane(shapes: gpd.GeoSeries, units: gpd.GeoSeries) -> tuple[np.ndarray, np.ndarray]:
    """The shapes as valid polygons in the units' projection, and those that needed repair."""
    return made_valid(shapes.to_crs(units.crs).to_numpy())


def overlaps(small: np.ndarray, large: np.ndarray) -> pd.DataFrame:
    """The positions `small` and `large`, and the common `area`, of each pair that overlaps."""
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
    """For each of `count` owners, the choice with the most weight, or -1. Ties go to the first."""
    table = pd.DataFrame({"owner": owners, "choice": choices, "weight": weights})
    table = table.groupby(["owner", "choice"], as_index=False).sum()
    most = table.groupby("owner")["weight"].transform("max")
    best = table[table["weight"] >= most * (1 - NEGLIGIBLE)].drop_duplicates("owner")
    found = np.full(count, -1)
    found[best["owner"]] = best["choice"]
    return found


def containing(small: np.ndarray, large: np.ndarray) -> np.ndarray:
    """For each small polygon, the large one that holds most of it, or -1."""
    pairs = overlaps(small, large)
    return plurality(len(small), *(pairs[column].to_numpy() for column in pairs))


def nearest(shapes: np.ndarray, targets: np.ndarray, reach: float | None = None) -> np.ndarray:
    """For each shape, the first of the nearest targets within `reach`, or -1."""
    shape, target = shapely.STRtree(targets).query_nearest(shapes, max_distance=reach)
    return plurality(len(shapes), shape, target, np.ones(len(shape)))
