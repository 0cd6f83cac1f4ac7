"""The dual graph of a GeoDataFrame."""

import geopandas as gpd
import gerrychain
import networkx as nx
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Geod

from chainmander import InputError, dual_graph
from chainmander.io.formats import read_table
from chainmander.prepare.geometry.projection import in_metres
from tests.prepare.studies import box, frame, grid


def borders(graph):
    return {frozenset((a, b)): m for a, b, m in graph.get_nx_graph().edges(data="shared_perim")}


def assert_same_as_gerrychain(ours, flat):
    theirs = gerrychain.Graph.from_geodataframe(flat)
    assert borders(ours) == pytest.approx(borders(theirs), abs=1e-6)
    for node, data in theirs.get_nx_graph().nodes(data=True):
        mine = ours.node_data(node)
        assert mine["boundary_node"] == data["boundary_node"]
        assert mine["boundary_perim"] == pytest.approx(data.get("boundary_perim", 0), abs=1e-5)
        assert mine["area"] == pytest.approx(data["area"])


def voronoi(seed, count):
    rng = np.random.default_rng(seed)
    state = box(0, 0, 30, 20)
    points = shapely.multipoints(rng.uniform(state.bounds[:2], state.bounds[2:], (count, 2)))
    cells = shapely.get_parts(shapely.voronoi_polygons(points))
    return frame(cells), rng


@settings(max_examples=12)
@given(seed=st.integers(0, 10**6), count=st.integers(8, 60), merged=st.booleans())
def test_dual_graph__equals_gerrychain_on_irregular_polygons(seed, count, merged):
    cells, rng = voronoi(seed, count)
    if merged:  # which makes holes, and units in several parts
        cells = cells.dissolve(rng.integers(0, 5, count))
    assert_same_as_gerrychain(dual_graph(cells, gap_width=0), cells)


@pytest.mark.parametrize(
    ("file", "edges"),
    [
        ("north-carolina/North_Carolina_Simplified.shp", 7529),
        pytest.param("denver/DenverCo_blocks.zip", 23039, marks=pytest.mark.slow),
    ],
)
def test_dual_graph__equals_gerrychain_on_real_polygons(data, file, edges):
    raw = read_table(data / file).set_index("GEOID20")[["geometry"]]
    ours = dual_graph(raw, bridge=False)
    assert len(ours.edges) == edges
    assert_same_as_gerrychain(ours, raw.set_geometry(in_metres(raw.geometry)))


def test_dual_graph__carries_columns_and_geometry_in_the_order_of_the_rows():
    cells = grid().sample(frac=1, random_state=0)
    graph = dual_graph(cells, id="ID")
    assert list(graph.nodes) == list(graph.geometry.index) == cells["ID"].tolist()
    assert [graph.node_data(node)["R"] for node in graph.nodes] == cells["R"].tolist()
    assert borders(graph) == borders(dual_graph(grid(), id="ID"))
    assert graph.node_data("012")["R"] == 32
    assert graph.geometry["012"].equals(box(1, 2, 2, 3))


def test_dual_graph__leaves_the_frame_alone():
    cells = grid()
    cells.loc[5, "geometry"] = box(0.9, 1, 2, 2)
    before = cells.copy(deep=True)
    dual_graph(cells, id="ID")
    assert cells.equals(before)


def test_dual_graph__corners_are_not_borders():
    graph = dual_graph(grid(2), id="ID")
    assert len(graph.edges) == 4
    assert frozenset(("000", "011")) not in borders(graph)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:3417", "EPSG:32615"])
def test_dual_graph__measures_in_metres(crs):
    graph = dual_graph(grid().to_crs(crs), id="ID")
    assert list(borders(graph).values()) == pytest.approx([1000] * 24, rel=2e-3)
    assert graph.node_data("000")["area"] == pytest.approx(1e6, rel=3e-3)
    assert graph.geometry.crs.axis_info[0].unit_name == "metre"
    assert graph.geometry.to_crs(grid().crs).iloc[0].centroid.distance(box(0, 0, 1, 1).centroid) < 3


def test_dual_graph__measures_across_the_antimeridian():
    cells = [shapely.box(x, 52, x + 1, 53) for x in (172, 173, -171, -170, -135)]
    graph = dual_graph(gpd.GeoDataFrame(geometry=cells, crs=4326))
    for node, cell in enumerate(cells):
        true = Geod(ellps="WGS84").geometry_area_perimeter(cell)[0]
        assert graph.node_data(node)["area"] == pytest.approx(true, rel=2e-3)


def test_dual_graph__asks_for_a_missing_or_impossible_crs():
    with pytest.raises(InputError, match="states no coordinate system"):
        dual_graph(grid().set_crs(None, allow_override=True))
    with pytest.raises(InputError, match="longitude and latitude, but"):
        dual_graph(grid().set_crs(4326, allow_override=True))
    assert len(dual_graph(grid().set_crs(None, allow_override=True), crs="EPSG:32615").edges) == 24


@pytest.mark.parametrize("crs", ["EPSG:32615", "EPSG:4326"])
def test_dual_graph__finds_borders_that_share_no_vertex(crs):
    bricks = frame([box(0, 0, 2, 1), box(-0.5, 1, 0.5, 2), box(0.5, 1, 1.5, 2), box(1.5, 1, 3, 2)])
    found = borders(dual_graph(bricks.to_crs(crs)))
    expected = {(0, 1): 500, (0, 2): 1000, (0, 3): 500, (1, 2): 1000, (2, 3): 1000}
    assert found == pytest.approx({frozenset(k): v for k, v in expected.items()}, abs=1)


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), share=st.floats(0.05, 1))
def test_dual_graph__closes_slivers_gaps_and_overlaps(seed, share):
    rng, cells = np.random.default_rng(seed), grid(5)
    for at in np.flatnonzero(rng.random(25) < share):
        corners = shapely.get_coordinates(cells.geometry[at])[:-1]
        cells.loc[at, "geometry"] = shapely.Polygon(corners + rng.uniform(-0.1, 0.1, (4, 2)))
    graph = dual_graph(cells, id="ID")
    assert borders(graph) == pytest.approx(borders(dual_graph(grid(5), id="ID")), abs=1)
    assert shapely.coverage_is_valid(graph.geometry.to_numpy())


def test_dual_graph__closes_a_narrow_hole_and_keeps_a_lake():
    cells = grid(5)
    cells.loc[6, "geometry"] = box(1, 1, 1.995, 2)
    graph = dual_graph(cells.drop(18), id="ID")
    assert borders(graph)[frozenset(("011", "021"))] == pytest.approx(1000, abs=6)
    assert graph.geometry.area.sum() == pytest.approx(24e6)
    assert graph.node_data("032")["boundary_perim"] == pytest.approx(1000)


def test_dual_graph__repairs_invalid_polygons_and_lists_them():
    cells = grid(2)
    corners = shapely.get_coordinates(box(2, 0, 3, 1))
    cells.loc[4] = cells.loc[0]
    cells.loc[4, ["ID", "geometry"]] = ["bow", shapely.Polygon(corners[[0, 1, 3, 2]])]
    graph = dual_graph(cells.set_crs(grid().crs, allow_override=True), id="ID")
    assert graph.get_nx_graph().graph["repairs"]["invalid"] == [
        {"id": "bow", "reason": "Self-intersection"}
    ]
    assert graph.node_data("bow")["area"] == pytest.approx(0.5e6)
    assert borders(graph)[frozenset(("bow", "010"))] == pytest.approx(1000)


def test_dual_graph__cuts_a_hole_for_a_unit_drawn_on_top():
    graph = dual_graph(frame([box(0, 0, 3, 3), box(1, 1, 2, 2)]))
    assert borders(graph) == {frozenset((0, 1)): 4000}
    assert graph.node_data(0)["area"] == 8e6


@pytest.mark.parametrize(
    ("polygons", "message"),
    [
        ([box(0, 0, 1, 1), box(0, 0, 1, 1)], "wholly under others"),
        ([box(0, 0, 1, 1), None], "have no polygon: 1"),
        ([shapely.Point(5e5, 4e6)], "no polygon"),
        (list(grid().buffer(-100)), "most touch no other"),
    ],
)
def test_dual_graph__raises_on_unusable_polygons(polygons, message):
    with pytest.raises(InputError, match=message):
        dual_graph(frame(polygons))


def test_dual_graph__raises_on_repeated_ids():
    with pytest.raises(InputError, match="repeated ID: E, W"):
        dual_graph(grid(), id="HALF")


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), min_size=2, max_size=8, unique=True)
)
def test_dual_graph__bridges_are_a_minimum_spanning_tree(places):
    islands = [box(2 * x, 2 * y, 2 * x + 1, 2 * y + 1) for x, y in places]
    graph = dual_graph(frame(islands))
    everything = nx.complete_graph(len(islands))
    for a, b in everything.edges:
        everything[a][b]["weight"] = islands[a].distance(islands[b])
    assert nx.is_tree(graph.get_nx_graph())
    assert set(borders(graph).values()) == {0}
    assert sum(everything[a][b]["weight"] for a, b in graph.edges) == pytest.approx(
        nx.minimum_spanning_tree(everything).size("weight")
    )
