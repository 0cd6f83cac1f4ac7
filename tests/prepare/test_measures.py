"""Compactness from graphs that GerryChain measured in degrees, feet or Web Mercator."""

import json
from functools import cache
from pathlib import Path

import geopandas as gpd
import gerrychain
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely

from chainmander import InputError, Target, dual_graph
from tests.conftest import ROOT
from tests.prepare.studies import Built, frame, grid
from tests.prepare.test_projection import on_the_ellipsoid

pytestmark = pytest.mark.filterwarnings(
    "ignore:Geometry is in a geographic CRS", "ignore:.*(has no CRS|'crs' was not provided)"
)
DEGREES, MERCATOR, FEET, ALBERS, UTM = 4269, 3857, 3417, 5070, 26915


@cache
def iowa():
    counties = gpd.read_file(ROOT / "resources/iowa/counties.shp.zip").sort_values("GEOID")
    plan = pd.read_csv(ROOT / "resources/iowa/plan-2011.csv", dtype=str).to_numpy()
    counties["CD"] = counties["GEOID"].map(dict(plan))
    counties["M2"] = on_the_ellipsoid(counties.geometry)[:, 0]
    return counties.reset_index(drop=True)


@cache
def truth(term="polsby_popper"):
    """The enacted plan's mean ratio, by pyproj and Shapely."""
    districts = iowa().dissolve("CD").geometry
    area, perimeter = on_the_ellipsoid(districts).T
    if term == "reock":
        area, radius = districts.to_crs(UTM).area, districts.to_crs(UTM).minimum_bounding_radius()
        return pytest.approx((area / (np.pi * radius**2)).mean(), abs=2e-4)
    return pytest.approx((4 * np.pi * area / perimeter**2).mean(), abs=2e-4)


def from_file(crs, stated=True, **options):
    counties = iowa().to_crs(crs)
    (counties if stated else counties.set_crs(None, allow_override=True)).to_file("u.shp")
    return gerrychain.Graph.from_file("u.shp", **options)


def measure(graph, term="polsby_popper", people="POP10"):
    return Target(graph, people, 4, 0.01, {term: 0}).measure(iowa()["CD"].to_numpy())[term]


def study(graph, polygons=False, **units):
    """The graph.json of a study whose units are this graph."""
    graph.to_json("g.json", include_geometries_as_geojson=polygons)
    Built(units={"file": "g.json", "id": "GEOID", "population": "POP10", **units})
    return gerrychain.Graph.from_json("out/graph.json")


def assert_measured(graph):
    assert measure(graph, people="population") == truth()
    areas = [area for _, area in graph.get_nx_graph().nodes(data="area")]
    assert areas == pytest.approx(iowa()["M2"].tolist(), rel=2e-3)


def assert_unmeasured(graph, reason):
    """Compactness is refused with its reason, and everything else goes on."""
    assert measure(graph, "cut_edges", "population") == 47
    with pytest.raises(InputError, match=f"cannot be measured.*{reason}.*`units.file`"):
        measure(graph, people="population")
    assert reason in json.loads(Path("out/checks/graph.json").read_text())["unmeasured"]


def test_iowa__has_the_known_ratio():
    assert truth() == 0.3962


@pytest.mark.parametrize("crs", [DEGREES, MERCATOR, FEET, UTM])
@pytest.mark.parametrize("term", ["polsby_popper", "reock"])
def test_target__measures_a_graphs_polygons_and_leaves_it_alone(crs, term):
    graph = from_file(crs)
    area = graph.node_data(0)["area"]
    graph.to_json("g.json", include_geometries_as_geojson=True)
    copy, saved = graph.get_nx_graph().copy(), gerrychain.Graph.from_json("g.json")
    converted = gerrychain.Partition(graph, "CD").graph
    for form in (graph, graph.get_nx_graph(), copy, saved, converted):
        assert measure(form, term) == truth(term)
    assert graph.node_data(0)["area"] == area


@pytest.mark.parametrize("crs", [DEGREES, MERCATOR])
@pytest.mark.parametrize("term", ["polsby_popper", "isoperimetric", "reock"])
def test_target__asks_for_the_crs_of_polygons_that_need_projecting(crs, term):
    graph = from_file(crs, stated=False)
    with pytest.raises(InputError, match="states no coordinate system"):
        measure(graph, term)
    assert measure(graph, "cut_edges") == 47
    assert measure(dual_graph(gpd.read_file("u.shp"), crs=f"EPSG:{crs}")) == truth()


@pytest.mark.parametrize(
    ("crs", "stated", "reason"),
    [
        (DEGREES, True, "are in degrees"),
        (DEGREES, False, "seem to be in degrees"),
        (MERCATOR, True, "not true to scale"),
    ],
)
def test_a_distorted_graph_without_polygons__gives_no_compactness(crs, stated, reason):
    graph = from_file(crs, stated)
    for units in ({}, {"area": "M2"}):
        assert_unmeasured(study(graph, **units), reason)
    assert list(pd.read_parquet("out/edges.parquet")) == ["a", "b"]
    with pytest.raises(InputError, match=reason):
        measure(gerrychain.Graph.from_json("g.json"))


def test_degrees__are_not_redeemed_by_naming_a_projection():
    graph = from_file(DEGREES, stated=False)
    assert_unmeasured(study(graph, crs=f"EPSG:{UTM}"), "degrees")
    assert_unmeasured(study(graph, polygons=True, crs=f"EPSG:{UTM}"), "longitude and latitude")


@pytest.mark.parametrize("crs", [DEGREES, MERCATOR, FEET])
def test_study__measures_a_graphs_polygons(crs):
    assert_measured(study(from_file(crs), polygons=True))
    assert_measured(study(from_file(crs, stated=False), polygons=True, crs=f"EPSG:{crs}"))


def test_study__keeps_a_graphs_own_edges_when_it_measures_the_polygons():
    graph = from_file(DEGREES, adjacency="queen")
    edges = graph.get_nx_graph()
    edges.remove_edge(*max(edges.edges, key=lambda edge: edges.edges[edge]["shared_perim"]))
    edges.add_edge(0, 98)
    ours, ids = study(graph, polygons=True).get_nx_graph(), iowa()["GEOID"]
    assert nx.utils.edges_equal(ours.edges, [(ids[a], ids[b]) for a, b in edges.edges])
    inner = ours.degree(weight="shared_perim")
    perimeters = [inner[unit] + outer for unit, outer in ours.nodes(data="boundary_perim")]
    assert perimeters == pytest.approx(on_the_ellipsoid(iowa().geometry)[:, 1], rel=1e-3)


@pytest.mark.parametrize(
    ("crs", "polygons"), [(DEGREES, 0), (DEGREES, 1), (MERCATOR, 1), (ALBERS, 1)]
)
def test_study__sees_that_gerrychain_reprojected_a_graph_and_kept_its_old_crs(crs, polygons):
    assert_measured(study(from_file(crs, reproject=True), polygons))


@pytest.mark.parametrize("crs", [FEET, MERCATOR])
def test_study__does_not_set_square_metres_beside_other_lengths(crs):
    assert_unmeasured(study(from_file(crs, stated=False), area="M2"), "units.crs")


def test_study__tells_feet_from_metres_by_the_areas_alone():
    graph = from_file(FEET, stated=False)
    for node in graph.nodes:
        del graph.node_data(node)["area"]
    assert_unmeasured(study(graph), "units.area")
    assert_unmeasured(study(graph, area="M2"), "units.crs")
    assert_measured(study(graph, area="M2", crs=f"EPSG:{FEET}"))


@pytest.mark.parametrize("factor", [1e-6, 1 / 0.3048**2])
def test_a_files_own_area_column__is_not_taken_for_gerrychains(factor):
    counties = iowa().to_crs(UTM).assign(area=iowa()["M2"] * factor)
    graph = gerrychain.Graph.from_geodataframe(counties)
    assert measure(graph) == truth()
    assert_unmeasured(study(graph), "different units")
    assert_measured(study(graph, area="M2"))


def test_study__needs_the_outer_borders_lengths():
    graph = from_file(UTM)
    for node in graph.nodes:
        graph.node_data(node).pop("boundary_perim", None)
    assert_unmeasured(study(graph), "boundary_perim")


def test_study__refuses_an_area_that_is_not_its_polygons():
    with pytest.raises(InputError, match=r"not the polygons' area in square metres. Remove it"):
        Built({"units.parquet": grid().assign(KM2=1)}, units={"area": "KM2"})


def test_target__measures_part_of_a_graph_with_its_new_outer_border():
    west = gerrychain.Graph.from_geodataframe(grid()).get_nx_graph().subgraph(range(8)).copy()
    target = Target(west, "POP", 2, 0, {"isoperimetric": 0})
    assert target.measure([0] * 4 + [1] * 4)["isoperimetric"] == pytest.approx(2 * 10**2 / 4)


def test_made_up_maps__are_not_taken_for_degrees():
    lattice = nx.grid_2d_graph(2, 2)
    nx.set_node_attributes(lattice, {n: {"p": 1, "area": 1, "boundary_perim": 2} for n in lattice})
    nx.set_edge_attributes(lattice, 1, "shared_perim")
    cells = [shapely.box(x / 2, y / 2, (x + 1) / 2, (y + 1) / 2) for x, y in np.ndindex(2, 2)]
    tiny = frame(cells, ID=list("abcd"), p=1)
    Built({"units.parquet": tiny}, units={"population": "p"})
    for graph, people in [
        (lattice, "p"),
        (gerrychain.Graph.from_geodataframe(tiny.set_crs(None, allow_override=True)), "p"),
        (gerrychain.Graph.from_json("out/graph.json"), "population"),
    ]:
        target = Target(graph, people, 2, 0, {"isoperimetric": 0})
        assert target.measure([0, 0, 1, 1])["isoperimetric"] == pytest.approx(2 * 6**2 / 2)


def test_edge_list__loses_lengths_that_are_in_degrees():
    files = {"u.csv": "ID,POP\nx,1\ny,1\n", "e.csv": "a,b,shared_perim\nx,y,0.0125\n"}
    built = Built(files, units={"file": "u.csv", "edges": "e.csv"})
    assert built.edges == {("x", "y"): None}
    assert "degrees" in built.check("graph")["unmeasured"]


@pytest.mark.parametrize("state", [32, 35, 49])
def test_published_tract_graphs__are_seen_to_be_in_degrees(data, state):
    file = str(data / f"tract-graphs/tract{state}.json")
    units = {"file": file, "id": "GEOID10", "population": "TOTPOP"}
    for area in (None, ["ALAND10", "AWATER10"]):
        assert "degrees" in Built(units=units | {"area": area}).check("graph")["unmeasured"]
