"""Areas and perimeters on the chosen plane, against pyproj's on the ellipsoid."""

import geopandas as gpd
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Geod

from chainmander import InputError, dual_graph
from chainmander.io.formats import read_table
from tests.prepare.studies import Built, grid

ALASKA = "alaska/Geojson_AK.v06.zip"


def on_the_ellipsoid(shapes):
    """Each shape's area and perimeter, holes included."""
    measure = Geod(ellps="WGS84").polygon_area_perimeter
    oriented = shapes.to_crs(4326).orient_polygons()
    rings = [shapely.get_rings(shapely.get_parts(shape)) for shape in oriented]
    return np.array([np.sum([measure(*ring.xy) for ring in each], axis=0) for each in rings])


def measured(frame):
    graph = dual_graph(frame).get_nx_graph()
    inner = graph.degree(weight="shared_perim")
    return np.array([(n["area"], n["boundary_perim"] + inner[at]) for at, n in graph.nodes.items()])


def in_degrees(*shapes):
    return gpd.GeoDataFrame(geometry=shapely.segmentize(shapes, 0.05), crs=4326)


def wrapped(frame):
    """With longitudes from -180 to 180, so that a ring may jump from one to the other."""
    return frame.set_geometry(frame.geometry.transform(lambda p: (p + 180) % 360 - 180))


@pytest.mark.parametrize("crs", [4326, 3857, 3338, 32602])
def test_a_unit_on_both_sides_of_the_antimeridian__does_not_hide_the_far_end(crs):
    islands = [shapely.box(x, 52, x + 1, 53) for x in (172, 178.5, -179.5, -170)]
    cells = in_degrees(
        shapely.MultiPolygon(islands),
        *(shapely.box(x, y, x + 1, y + 1) for x, y in [(-157, 70), (-131, 55), (-150, 61)]),
    )
    assert measured(cells.to_crs(crs)) == pytest.approx(on_the_ellipsoid(cells), rel=1e-4)


@settings(max_examples=25)
@given(st.floats(-180, 180), st.floats(-70, 60), st.floats(0.1, 20), st.floats(0.1, 5))
def test_units__have_their_true_size_anywhere(west, south, width, height):
    xs, ys = west + width * np.arange(4), south + height * np.arange(4)
    boxes = [shapely.box(xs[i], ys[j], xs[i + 1], ys[j + 1]) for i, j in np.ndindex(3, 3)]
    cells = wrapped(in_degrees(*boxes))
    area, perimeter = (measured(cells) / on_the_ellipsoid(in_degrees(*boxes))).T
    assert perimeter == pytest.approx(1, abs=0.005)
    assert area == pytest.approx(1, abs=0.01)
    assert area / perimeter**2 == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("width", [0.5, 4, 25])
def test_a_unit_cut_at_the_antimeridian__has_no_border_along_the_cut(width):
    halves = [shapely.box(180 - width, 51, 180, 52), shapely.box(-180, 51, -179.3, 52)]
    neighbour = shapely.box(-179.3, 51, -179, 52)
    whole = in_degrees(shapely.box(180 - width, 51, 180.7, 52), neighbour)
    cut = in_degrees(shapely.MultiPolygon(halves), neighbour)
    assert measured(cut) == pytest.approx(on_the_ellipsoid(whole), rel=2e-3)


def test_degrees_with_no_crs__are_not_taken_for_a_projection_that_the_user_names():
    bare = grid().to_crs(4326).set_crs(None, allow_override=True)
    with pytest.raises(InputError, match=r"look like longitude and latitude.*EPSG:4326"):
        dual_graph(bare, crs="EPSG:32615")
    assert dual_graph(bare, crs="EPSG:4326").node_data(0)["area"] == pytest.approx(1e6)


@pytest.mark.parametrize(
    ("file", "error"),
    [
        (ALASKA, 2e-4),
        ("iowa/IA_counties.zip", 2e-3),
        *(
            pytest.param(file, 0.01, marks=pytest.mark.slow)
            for file in (
                "louisiana/Geojson_LA.v06.zip",
                "michigan/Geojson_MI.v06.zip",
                "mississippi/Geojson_MS.v06.zip",
                "new-jersey/NJ_cd_final_vtd_20.rds",
                "north-carolina/North_Carolina_Simplified.shp",
                "south-carolina/Geojson_SC.v06.zip",
                "wisconsin/WI_cd_final_vtd_20.rds",
            )
        ),
    ],
)
def test_real_states__have_their_true_size(data, file, error):
    frame = read_table(data / file)[["geometry"]]
    repaired = dual_graph(frame).geometry
    area, perimeter = (measured(frame) / on_the_ellipsoid(repaired)).T
    assert area == pytest.approx(1, abs=error)
    assert perimeter == pytest.approx(1, abs=error / 2)
    assert area / perimeter**2 == pytest.approx(1, abs=2e-4)


def test_alaska__takes_overlays_and_outlines_across_the_antimeridian(data):
    people = "datasets.T_20_CENS.Total"
    precincts = read_table(data / ALASKA)[["id", people, "geometry"]].set_index("id").sort_index()
    precincts["D"] = precincts.index.str[:5]  # the boroughs
    overlay = precincts.rename(columns={people: "X"}).assign(Y=1).reset_index(drop=True)
    built = Built(
        {
            "o.parquet": overlay.to_crs(3338),
            "p.geojson": precincts[["D", "geometry"]].dissolve("D", as_index=False),
        },
        districts=precincts["D"].nunique(),
        units={"file": str(data / ALASKA), "id": "id", "population": people},
        overlays=[{"file": "o.parquet"}],
        elections={"E": {"X": "X", "Y": "Y", "as_cast": True}},
        plans={"p": {"file": "p.geojson", "column": "D"}},
    )
    assert built.units["population"].sum() == 733_391
    assert built.votes()["X"].tolist() == pytest.approx(precincts[people].tolist(), abs=0.5)
    assert built.plan().astype(int).tolist() == precincts["D"].astype(int).tolist()
