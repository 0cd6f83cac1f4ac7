"""Making a coverage of the units: polygons in metres that fit together, and their adjacency."""

from typing import Any

import geopandas as gpd

from chainmander.errors import InputError
from chainmander.prepare.geometry.borders import find_borders
from chainmander.prepare.geometry.polygon_repair import repair_polygons
from chainmander.prepare.geometry.projection import (
    geodesic_ruler,
    in_metres,
    looks_like_degrees,
    with_crs,
)
from chainmander.prepare.graph.edges import Adjacency

MAX_UNITS = 2_000_000


def coverage(
    shapes: gpd.GeoSeries, name: str, crs: str | None = None, gap_width: float | None = None
) -> tuple[gpd.GeoSeries, Adjacency, dict[str, Any]]:
    """Project and repair the units' polygons, and find which are neighbours.

    Args:
        shapes: The polygons as given, indexed by ID.
        name: What messages call their file.
        crs: Their coordinate system, if they state none or the wrong one.
        gap_width: Enclosed gaps narrower than this many metres are closed. None takes the default
            of `repair_polygons`.

    Returns:
        The repaired polygons in metres, their adjacency, and a record of the changes for the data
        check.

    Raises:
        InputError: There are no polygons or too many, their coordinate system does not fit them, or
            some cannot be repaired.
    """
    if not 0 < len(shapes) <= MAX_UNITS:
        raise InputError(f"{name} has {len(shapes):,} units; from 1 to {MAX_UNITS:,} can be used.")
    if (shapes.isna() | shapes.is_empty).all():
        raise InputError(f"{name} has no polygons.")
    stated = with_crs(shapes, crs, name)
    if stated.crs.is_projected and looks_like_degrees(stated):
        raise InputError(
            f"{name} is taken to be in {stated.crs.name}, but its coordinates look like longitude "
            "and latitude. `crs` says what they are, and does not choose a projection: "
            "`crs: EPSG:4326`."
        )
    flat = in_metres(stated)
    polygons, borders, record = repair_polygons(flat.to_numpy(), shapes.index, gap_width, name)
    if ruler := geodesic_ruler(flat.crs):
        borders = find_borders(polygons, ruler)
    return (
        gpd.GeoSeries(polygons, index=shapes.index, crs=flat.crs, name="geometry"),
        Adjacency(borders.edges, borders.shared, borders.outer, borders.on_boundary),
        {"source_crs": stated.crs.name, "crs": flat.crs.name, **record},
    )
