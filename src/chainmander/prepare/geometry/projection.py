"""Checking coordinate systems, and projecting shapes so that lengths and areas are true metres."""

from collections.abc import Callable

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS, Proj, Transformer
from pyproj.crs import ProjectedCRS
from pyproj.crs.coordinate_operation import LambertAzimuthalEqualAreaConversion, UTMConversion
from pyproj.exceptions import CRSError

from chainmander.errors import InputError
from chainmander.prepare.geometry.polygon_repair import made_valid

OWN_DISTORTION = 0.02  # the national Albers projections pass; Web Mercator in the US does not
UTM_DISTORTION = 0.005
OPEN_SEA_DEGREES = 3  # there is no land this near to longitude 0, latitude 0
LATTICE = 256  # steps across the shapes, at which a projection's scale is checked
BATCH = 50_000  # shapes whose coordinates are in memory at a time


def parse_crs(stated: object) -> CRS:
    """Return the coordinate system `stated` by its code, or in any other form that PROJ reads.

    Raises:
        InputError: It is no coordinate system.
    """
    try:
        return CRS.from_user_input(stated)
    except CRSError:
        raise InputError(
            f"{stated!r} is not a coordinate system. Try one like EPSG:4326."
        ) from None


def with_crs(shapes: gpd.GeoSeries, crs: str | None, name: str) -> gpd.GeoSeries:
    """Give shapes a coordinate system that fits their coordinates. No coordinate changes.

    Args:
        shapes: The shapes.
        crs: The system that the config states, which overrules their own, or None.
        name: What messages call their file.

    Returns:
        The shapes, with their coordinate system.

    Raises:
        InputError: They have none, or their coordinates cannot be in it.
    """
    own = shapes.crs
    shapes = shapes.set_crs(parse_crs(crs), allow_override=True) if crs else shapes
    degrees = in_degrees_range(shapes)
    if shapes.crs is None or not (shapes.crs.is_geographic or shapes.crs.is_projected):
        guess = " Its coordinates look like longitude and latitude: `crs: EPSG:4326`."
        raise InputError(
            f"{name} states no coordinate system, so lengths cannot be measured. "
            f"Give its `crs`.{guess if degrees else ''}"
        )
    if shapes.crs.is_geographic and not degrees:
        east, north = shapes.total_bounds[2:]
        raise InputError(
            f"{name} is taken to be in longitude and latitude, but its coordinates reach "
            f"({east:,.0f}, {north:,.0f}). Give its true `crs`."
        )
    if degrees and shapes.crs.is_projected and own is not None and own.is_geographic:
        raise InputError(
            f"{name} is in longitude and latitude, not in {crs}. `crs` says what a file's "
            "coordinates are, and does not choose a projection. Remove it."
        )
    return shapes


def in_degrees_range(shapes: gpd.GeoSeries) -> bool:
    """Return whether the coordinates of `shapes` are small enough to be longitude and latitude."""
    west, south, east, north = shapes.total_bounds
    return bool(max(abs(west), abs(east)) <= 360 and max(abs(south), abs(north)) <= 90)


def looks_like_degrees(shapes: gpd.GeoSeries) -> bool:
    """Return whether the coordinates of `shapes` are those of a real place, in degrees.

    Made-up maps, which start near (0, 0), are not.
    """
    west, south, east, north = shapes.total_bounds
    return in_degrees_range(shapes) and bool(max(west, south, -east, -north) > OPEN_SEA_DEGREES)


def is_true_to_scale(shapes: gpd.GeoSeries) -> bool:
    """Return whether `shapes` are in a projection that distorts their lengths by under 2%."""
    crs = horizontal(shapes.crs)
    return crs.is_projected and _distortion(crs, *_extent(shapes, crs)) < OWN_DISTORTION


def in_metres(shapes: gpd.GeoSeries) -> gpd.GeoSeries:
    """Return `shapes` in metres: in their own projection if it is true to scale, else in another.

    That is the UTM zone of their middle or, if they are too wide for it, an equal-area projection.
    """
    crs = horizontal(shapes.crs)
    if is_true_to_scale(shapes):
        return _rescaled(shapes, crs)
    longitude, latitude = _extent(shapes, crs)
    mean = np.degrees(np.angle(np.exp(1j * np.radians(longitude)).mean()))
    beside = _wrapped(longitude - mean)  # unbroken across the antimeridian
    east = round(float(_wrapped(mean + (beside.min() + beside.max()) / 2)), 2)
    north = round(float(latitude.min() + latitude.max()) / 2, 2)
    zone, hemisphere = int((east + 180) // 6) % 60 + 1, "N" if north >= 0 else "S"
    datum = crs.geodetic_crs
    assert datum is not None
    plane = ProjectedCRS(
        UTMConversion(str(zone), hemisphere),
        f"{datum.name} / UTM zone {zone}{hemisphere}",
        None,
        datum,
    )
    if not _distortion(plane, longitude, latitude) < UTM_DISTORTION:
        centred = LambertAzimuthalEqualAreaConversion(north, east)
        plane = ProjectedCRS(centred, f"{datum.name} / equal-area at {north}, {east}", None, datum)
    return (_rejoined(shapes) if crs.is_geographic else shapes).to_crs(CRS(plane.to_wkt()))


def geodesic_ruler(crs: CRS) -> Callable[[np.ndarray, np.ndarray], np.ndarray] | None:
    """Return a function that measures on the ellipsoid, if the plane `crs` needs one; else None.

    The function takes two (n, 2) arrays of points on the plane, and returns the metres between
    them.

    The equal-area projection keeps areas by bending lengths: enough, in Alaska, to move a
    Polsby-Popper ratio by 1%.
    """
    crs = horizontal(crs)
    if projection_method(crs) != "Lambert Azimuthal Equal Area":
        return None
    degrees, ellipsoid = _to_degrees(crs), crs.get_geod()
    assert ellipsoid is not None
    return lambda start, end: np.asarray(ellipsoid.inv(*degrees(*start.T), *degrees(*end.T))[2])


def horizontal(crs: CRS) -> CRS:
    """Return `crs` without its heights, or its shift to another datum."""
    return (crs.source_crs if crs.is_bound and crs.source_crs else crs).to_2d()


def projection_method(crs: CRS) -> str:
    """Return the kind of projection that `crs` is, such as "Transverse Mercator", or "" if none."""
    operation = horizontal(crs).coordinate_operation
    return operation.method_name if operation else ""


def eastward(shapes: np.ndarray) -> np.ndarray:
    """Return `shapes`, in degrees, with longitudes from 0 to 360: unbroken at the antimeridian."""
    return shapely.transform(shapes, lambda x, y: (x % 360, y), interleaved=False)


def _rejoined(shapes: gpd.GeoSeries) -> gpd.GeoSeries:
    """Mend shapes that were cut at the antimeridian, as GeoJSON's are. A cut is no border."""
    west, _, east, _ = shapely.bounds(shapes.to_numpy()).T
    if not (cut := (west == -180) & (east == 180)).any():
        return shapes
    whole = eastward(shapes.to_numpy())
    whole[cut] = made_valid(whole[cut])[0]
    return gpd.GeoSeries(whole, index=shapes.index, crs=shapes.crs)


def _to_degrees(crs: CRS) -> Callable[..., tuple[np.ndarray, np.ndarray]]:
    return Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True).transform


def _wrapped(longitude: np.ndarray) -> np.ndarray:
    return (longitude + 180) % 360 - 180


def _extent(shapes: gpd.GeoSeries, crs: CRS) -> tuple[np.ndarray, np.ndarray]:
    """The longitude and latitude of every vertex, thinned by rounding to a lattice.

    Bounding boxes would not do: one that spans the antimeridian hides where its shape ends.
    """
    corner, opposite = shapes.total_bounds.reshape(2, 2)
    step = np.where(opposite > corner, opposite - corner, 1) / LATTICE
    seen = np.zeros((LATTICE + 1, LATTICE + 1), dtype=bool)
    for start in range(0, len(shapes), BATCH):
        points = shapely.get_coordinates(shapes.iloc[start : start + BATCH].to_numpy())
        seen[*np.rint((points - corner) / step).astype(int).T] = True
    return _to_degrees(crs)(*(corner + np.argwhere(seen) * step).T)


def _distortion(crs: CRS, longitude: np.ndarray, latitude: np.ndarray) -> float:
    factors = Proj(crs).get_factors(longitude, latitude)
    return float(np.abs(np.array([factors.tissot_semimajor, factors.tissot_semiminor]) - 1).max())


def _rescaled(shapes: gpd.GeoSeries, crs: CRS) -> gpd.GeoSeries:
    metres = crs.axis_info[0].unit_conversion_factor
    if metres == 1:
        return shapes
    definition = {key: value for key, value in crs.to_json_dict().items() if key != "id"}
    definition["name"] += ", in metres"
    for axis in definition["coordinate_system"]["axis"]:
        axis["unit"] = "metre"
    scaled = shapely.transform(shapes.to_numpy(), lambda points: points * metres)
    return gpd.GeoSeries(scaled, index=shapes.index, crs=CRS.from_json_dict(definition))
