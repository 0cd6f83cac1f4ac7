"""Making polygons valid, and making them fit together without slivers, gaps or overlaps."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from chainmander.errors import InputError, some
from chainmander.prepare.geometry.borders import Borders, find_borders

WIDEST_DEFAULT_GAP = 10.0
ROUNDING_METRES = 1e-6
LOCAL_ATTEMPTS = 4
_POLYGONAL = (shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON)


def made_valid(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `shapes` as valid polygons, and the positions of those that were invalid.

    A shape that is missing or has no area becomes an empty polygon.
    """
    shapes = np.where(shapely.is_missing(shapes), shapely.Polygon(), shapes)
    broken = np.flatnonzero(~shapely.is_valid(shapes))
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    for position in np.flatnonzero(~np.isin(shapely.get_type_id(shapes), _POLYGONAL)):
        parts = shapely.get_parts(shapes[position])
        areas = parts[shapely.get_dimensions(parts) == 2]
        shapes[position] = shapely.union_all(areas) if len(areas) else shapely.Polygon()
    return shapes, broken


def repair_polygons(
    shapes: np.ndarray, ids: pd.Index, gap_width: float | None, name: str
) -> tuple[np.ndarray, Borders, dict[str, Any]]:
    """Make the units' polygons valid, and make neighbours share their borders exactly.

    Args:
        shapes: The polygons, in metres.
        ids: Their IDs.
        gap_width: Enclosed gaps narrower than this many metres are closed. None means 1% of the
            median unit's width, and at most 10.
        name: What messages call their file.

    Returns:
        The repaired polygons, their borders, and a record of the changes for the data check.

    Raises:
        InputError: A unit has no polygon, or lies wholly under others.
    """
    valid, broken = made_valid(shapes)
    if len(empty := ids[shapely.is_empty(valid)]):
        raise InputError(
            f"{len(empty):,} units of {name} have no polygon: {some(empty)}. "
            "Give them one, or list them in `units.drop`."
        )
    areas = shapely.area(valid)
    if gap_width is None:
        gap_width = min(WIDEST_DEFAULT_GAP, float(np.sqrt(np.median(areas))) / 100)
    fitted, borders = _fitted(valid, gap_width)
    if len(buried := ids[shapely.is_empty(fitted)]):
        raise InputError(
            f"{len(buried):,} units of {name} lie wholly under others: {some(buried)}. "
            "Correct them, or list them in `units.drop`."
        )
    change = shapely.area(fitted) - areas
    changed = np.flatnonzero(np.abs(change) > 1e-9 * areas)
    changed = changed[np.argsort(-np.abs(change / areas)[changed], kind="stable")]
    record = {
        "gap_width": round(gap_width, 3),
        "invalid": [
            {"id": ids[at], "reason": shapely.is_valid_reason(shapes[at]).split("[")[0]}
            for at in broken
        ],
        "refitted": [
            {
                "id": ids[at],
                "area": round(float(areas[at]), 2),
                "change": round(float(change[at]), 2),
            }
            for at in changed
        ],
        "multipart": ids[shapely.get_num_geometries(fitted) > 1].tolist(),
    }
    return fitted, borders, record


def _fitted(polygons: np.ndarray, gap_width: float) -> tuple[np.ndarray, Borders]:
    """Clean only where borders fail to match, and more widely only if that leaves new faults."""
    fitted, borders = polygons, find_borders(polygons)
    treated = np.zeros(len(polygons), dtype=bool)
    for attempt in range(LOCAL_ATTEMPTS + 1):
        suspects = _suspects(fitted, borders, max(gap_width, ROUNDING_METRES))
        if treated[suspects].all():
            break
        treated[suspects] = True
        treated |= attempt == LOCAL_ATTEMPTS
        cleaned = _cleaned(polygons[treated], gap_width)
        if (
            fitted is polygons
            and shapely.equals_exact(cleaned, polygons[treated], normalize=True).all()
        ):
            break
        fitted = polygons.copy()
        fitted[treated] = cleaned
        borders = find_borders(fitted)
    return fitted, borders


@np.errstate(invalid="ignore")  # GEOS leaves the flag set after harmless divisions
def _cleaned(polygons: np.ndarray, gap_width: float) -> np.ndarray:
    snap = max(gap_width / 10, ROUNDING_METRES)
    return shapely.coverage_clean(
        polygons,
        gap_width=gap_width,
        snapping_distance=0 if shapely.coverage_is_valid(polygons, snap) else snap,
        merge_strategy="min_area",  # so that a polygon drawn on top of another survives
    )


def _suspects(polygons: np.ndarray, borders: Borders, reach: float) -> np.ndarray:
    """Polygons with an unmatched segment that enters another polygon, or passes within `reach`."""
    start, end = borders.lone_segments[:, 0], borders.lone_segments[:, 1]
    low, high = np.minimum(start, end) - reach, np.maximum(start, end) + reach
    segment, other = shapely.STRtree(polygons).query(shapely.box(*low.T, *high.T))
    foreign = borders.lone_owners[segment] != other
    segment, other = segment[foreign], other[foreign]
    start, end, others = start[segment], end[segment], polygons[other]
    # Neighbours meet at the ends of an outer segment, and that is no fault.
    trim = (end - start) / 100
    shapely.prepare(others)
    near = shapely.intersects(others, shapely.linestrings(np.stack([start + trim, end - trim], 1)))
    within = np.minimum(reach, np.hypot(*(end - start).T) / 3)
    near |= shapely.dwithin(others, shapely.points((start + end) / 2), within)
    shapely.destroy_prepared(others)
    return np.union1d(borders.lone_owners[segment[near]], other[near])
