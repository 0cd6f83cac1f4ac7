"""Writing polygons as standard GeoJSON: WGS 84, right-hand winding, cut at the antimeridian."""

from io import BytesIO

import geopandas as gpd
import numpy as np
import pyogrio
import shapely

from chainmander.prepare.geometry.polygon_repair import made_valid
from chainmander.prepare.geometry.projection import eastward

PRECISION = 1e-7  # of a degree, about a centimetre: the digits that GDAL writes


def as_geojson(frame: gpd.GeoDataFrame) -> bytes:
    """Return `frame` as the bytes of a GeoJSON file (RFC 7946), with a feature for each row.

    Coordinates are rounded to about a centimetre, in a way that keeps the polygons valid.
    """
    frame = frame.to_crs("OGC:CRS84")
    west, _, east, _ = frame.total_bounds
    shapes = frame.geometry.to_numpy()
    shapes = _cut(shapes) if east - west > 180 else made_valid(shapes)[0]
    frame = frame.set_geometry(shapely.set_precision(shapes, PRECISION), crs=frame.crs)
    file = BytesIO()
    pyogrio.write_dataframe(
        frame, file, driver="GeoJSON", RFC7946="YES", WRAPDATELINE="NO", WRITE_NAME="NO"
    )
    return file.getvalue()


def _cut(shapes: np.ndarray) -> np.ndarray:
    """GDAL's own cut fails, or leaves stray lines, where a border runs along the antimeridian."""
    whole, world = made_valid(eastward(shapes))[0], shapely.box(-180, -90, 180, 90)
    sides = whole, shapely.transform(whole, lambda points: points - [360, 0])
    return shapely.union(*(made_valid(shapely.intersection(side, world))[0] for side in sides))
