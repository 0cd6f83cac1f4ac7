"""Exported outlines, read as plain JSON and held to RFC 7946."""

import json

import geopandas as gpd
import numpy as np
import pytest
import shapely
from hypothesis import example, given
from hypothesis import strategies as st

from chainmander import dual_graph
from chainmander.io.formats import read_table
from chainmander.prepare.geometry.geojson import as_geojson


def exported(units, districts):
    """The districts on the plane, and as written, once the file is seen to follow the standard."""
    outlines = gpd.GeoDataFrame({"district": districts}, geometry=dual_graph(units).geometry)
    outlines = outlines.dissolve("district", as_index=False)
    written = json.loads(as_geojson(outlines))
    assert set(written) == {"type", "features"}
    features = written["features"]
    assert [f["properties"]["district"] for f in features] == outlines["district"].tolist()
    shapes = gpd.GeoSeries([shapely.geometry.shape(f["geometry"]) for f in features], crs=4326)
    assert set(shapes.geom_type) <= {"Polygon", "MultiPolygon"} and shapes.is_valid.all()
    for part in shapely.get_parts(shapes):
        west, _, east, _ = part.bounds
        assert -180 <= west < east <= min(180, west + 90)
        assert part.exterior.is_ccw and not any(hole.is_ccw for hole in part.interiors)
    return outlines, shapes


def squares(west, side, crs=4326):
    cells = [shapely.box(west + x, 51 + y, west + x + 1, 52 + y) for x, y in np.ndindex(side, side)]
    return gpd.GeoDataFrame(geometry=shapely.segmentize(cells, 0.1), crs=crs)


def test_a_district_and_its_hole__are_cut_at_the_antimeridian():
    _, (ring, middle) = exported(squares(178.5, 3), [1, 1, 1, 1, 2, 1, 1, 1, 1])
    inner = shapely.box(179.5, 52, 180, 53) | shapely.box(-180, 52, -179.5, 53)
    outer = shapely.box(178.5, 51, 180, 54) | shapely.box(-180, 51, -178.5, 54)
    assert (middle ^ inner).area < 1e-6 and (ring ^ (outer - inner)).area < 1e-6


@given(
    st.sampled_from([176, 177.7, 178, 179, 180, -2, -94]),
    st.sampled_from([4326, 4269]),
    st.lists(st.integers(1, 3), min_size=16, max_size=16),
)
@example(-94, 4326, [1] * 5 + [2] + [1] * 10)
def test_any_plan__keeps_its_districts_areas(west, crs, districts):
    _, shapes = exported(squares(west, 4, crs), districts)
    square_degrees = np.unique(districts, return_counts=True)[1]
    assert shapely.area(shapes.to_numpy()) == pytest.approx(square_degrees, rel=1e-5)


def test_alaska__has_the_aleutians_on_both_sides(data):
    units = read_table(data / "alaska/Geojson_AK.v06.zip")[["id", "geometry"]]
    outlines, shapes = exported(units, units["id"].str[:5].astype(int))
    assert shapes.total_bounds == pytest.approx(units.total_bounds, abs=1e-6)
    assert shapes.to_crs(outlines.crs).area.tolist() == pytest.approx(list(outlines.area), rel=1e-5)
