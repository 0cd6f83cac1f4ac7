"""Building a study's units and graph from its files."""

import json
import zipfile
from pathlib import Path

import gerrychain
import pandas as pd
import pytest

from chainmander import InputError, dual_graph
from tests.prepare.studies import Built, box, frame, grid

ELECTIONS = {"E": {"Republican": "R", "Democratic": "D"}}


def with_extra(**units):
    extra = frame(units.values(), ID=list(units), POP=0, R=0, D=0, HALF="")
    return pd.concat([grid(), extra], ignore_index=True)


def test_build_graph__opens_in_gerrychain_and_holds_no_votes():
    cells = grid().assign(
        B=10, V=80, TOWN=["a", None] * 8, LIVES=[1, 0] * 8, SEAT=[True, False] * 8
    )
    units = {
        "regions": {"half": "HALF", "town": ["HALF", "TOWN"]},
        "groups": {"black": {"count": "B", "total": "V"}},
        "columns": ["LIVES", "SEAT", "TOWN"],
    }
    Built({"units.parquet": cells}, units=units, elections=ELECTIONS)
    graph = gerrychain.Graph.from_json("out/graph.json").get_nx_graph()
    assert graph.graph == {"format_version": 1, "regions": ["half", "town"], "groups": ["black"]}
    assert graph.nodes["001"] == {
        "population": 100, "area": 1e6, "boundary_node": True, "boundary_perim": 1000,
        "half": "W", "town": None, "black": 10, "black_total": 80,
        "LIVES": 0, "SEAT": False, "TOWN": None,
    }  # fmt: skip
    assert graph.nodes["000"]["town"] == "Wa"
    assert graph["000"]["001"] == {"shared_perim": 1000}


def test_build_graph__is_unchanged_by_elections_plans_and_their_tables():
    votes = grid()[["ID", "R", "D", "POP"]].assign(POP=7).rename(columns={"R": "R2", "D": "D2"})
    more = Built(
        {"votes.csv": votes},
        tables=[{"file": "votes.csv", "id": "ID"}],
        elections={"E": {"R": "R2", "D": "D2"}},
        plans={"p": {"column": "HALF"}},
    )
    assert more.contents()[:2] == Built(folder="bare").contents()[:2]


def test_build__gives_the_same_bytes_for_any_order_of_rows():
    cells = with_extra(isle=box(6, 0, 7, 4))
    cells.loc[5, "geometry"] = box(0.99, 1, 2.003, 2)
    precincts = frame([box(0, 0, 2.5, 4), box(2.2, 0, 4, 2), box(2.2, 2, 4, 4)], X=[70, 9, 33], Y=5)
    settings = {
        "overlays": [{"file": "o.parquet"}],
        "elections": {"E": {"X": "X", "Y": "Y"}},
        "plans": {"p": {"column": "HALF"}},
    }
    first = Built({"units.parquet": cells, "o.parquet": precincts}, "a", **settings)
    files = {"units.parquet": cells.sample(frac=1, random_state=1), "o.parquet": precincts[::-1]}
    assert Built(files, "b", **settings).contents() == first.contents()


@pytest.mark.parametrize("name", ["u.shp", "u.gpkg", "u.geojson", "u.fgb"])
def test_build_graph__reads_each_polygon_format(name):
    assert Built({name: grid()}, units={"file": name}).edges == Built(folder="b").edges


def test_build_graph__reads_a_shapefile_zipped_on_a_mac():
    grid().to_file("u.shp")
    with zipfile.ZipFile("u.zip", "w") as archive:
        for part in Path().glob("u.[sdpc]*"):
            archive.write(part, f"My maps/{part.name.upper()}")
            archive.writestr(f"__MACOSX/My maps/._{part.name}", b"\0\5\x16\7")
    assert len(Built(units={"file": "u.zip"}).edges) == 24


def test_build_graph__bridges_islands_unless_the_config_joins_them():
    files = {"units.parquet": with_extra(isle=box(6, 0.2, 7, 0.8))}
    built = Built(files)
    assert built.check("graph")["bridges"] == [{"ids": ["030", "isle"], "metres": 2000}]
    assert built.edges["030", "isle"] == 0
    ferry = Built(files, units={"add_edges": [["isle", "033"]]})
    assert ferry.check("graph")["bridges"] == []
    assert [edge for edge in ferry.edges if "isle" in edge] == [("033", "isle")]


def test_build_graph__keeps_perimeters_whole_when_an_edge_is_removed():
    built = Built(units={"remove_edges": [["011", "012"]]})
    assert ("011", "012") not in built.edges
    assert built.units.loc["011", ["boundary_node", "boundary_perim"]].tolist() == [True, 1000]


def test_build_graph__never_bridges_a_removed_edge():
    files = {"units.parquet": with_extra(cape=box(4, 0.1, 5, 0.9))}
    built = Built(files, units={"remove_edges": [["030", "cape"]]})
    assert [edge for edge in built.edges if "cape" in edge] == [("031", "cape")]


def test_build_graph__drops_water_only_where_nobody_lives():
    cells = with_extra(**{"1ZZZZZZ": box(4, 0, 5, 2), "2ZZZ": box(4, 2, 5, 4)})
    cells.loc[17, "POP"] = 3
    built = Built(
        {"units.parquet": cells}, units={"drop_water": True, "drop": ["000"]}, elections=ELECTIONS
    )
    assert built.check("graph")["dropped"] == ["000", "1ZZZZZZ"]
    assert built.check("graph")["dropped_people"] == 100
    assert built.units.loc["030", "boundary_perim"] == 2000
    sums = built.check("votes")["joins"][0]["columns"]["R"]
    assert sums["in"] - sums["out"] == 20


@pytest.mark.parametrize(
    ("units", "message"),
    [
        ({"population": "POPP"}, "column 'POPP'.*Did you mean 'POP'"),
        ({"id": "IDS"}, "no column 'IDS'. Did you mean 'ID'"),
        ({"id": None}, "`units.id` must name"),
        ({"id": "HALF"}, "holding 1,600 people, have a repeated ID: E, W"),
        ({"population": "HALF"}, r"not a number for 000 \(W\)"),
        ({"add_edges": [["000", "x"]]}, "`units.add_edges` names x"),
        ({"remove_edges": [["000", "011"]]}, "share no border: 000 and 011"),
        ({"groups": {"g": {"count": "POP", "total": "R"}}}, "may be swapped"),
        ({"where": {"HALF": "S"}}, "No row of units.parquet has 'S' in HALF"),
        ({"file": "absent.shp"}, "There is no file absent.shp"),
    ],
)
def test_build_graph__names_the_mistake_and_writes_nothing(units, message):
    with pytest.raises(InputError, match=message):
        Built(units=units)
    assert not Path("out").exists()


def test_build_graph__reads_gerrychain_json():
    gerrychain.Graph.from_geodataframe(grid()[::-1].reset_index(drop=True)).to_json("g.json")
    built, drawn = Built(units={"file": "g.json"}), Built(folder="b")
    assert built.edges == drawn.edges
    pd.testing.assert_frame_equal(built.units, drawn.units.drop(columns="geometry"))
    west = Built(units={"file": "g.json", "where": {"HALF": "W"}})
    assert len(west.edges) == 10
    assert west.units.loc["011", "boundary_perim"] == 1000


@pytest.mark.filterwarnings("ignore:Geometry is in a geographic CRS")
def test_build_graph__converts_a_graph_in_feet_and_distrusts_one_in_degrees():
    gerrychain.Graph.from_geodataframe(grid().to_crs(3417)).to_json("feet.json")
    assert Built(units={"file": "feet.json"}).edges["000", "001"] == pytest.approx(1000, abs=1)
    gerrychain.Graph.from_geodataframe(grid().to_crs(4326)).to_json("degrees.json")
    built = Built(units={"file": "degrees.json"})
    assert built.edges["000", "001"] is None
    assert list(built.units) == ["population"]


def test_build_graph__takes_node_ids_from_a_saved_dual_graph():
    dual_graph(grid(), id="ID").to_json("g.json")
    assert Built(units={"file": "g.json", "id": None}).edges == Built(folder="b").edges
    broken = json.loads(Path("g.json").read_text())
    broken["adjacency"][0].append({"id": "nobody"})
    with pytest.raises(InputError, match="not units: nobody"):
        Built({"g.json": json.dumps(broken)}, units={"file": "g.json"})


@pytest.mark.parametrize(
    "edges", ["a,b\nb,c\n", "from,to\nb,a\na,b\nc,b\nc,OUT_OF_STATE\n", "a b\nc b\n", "a\tb\nb\tc"]
)
def test_build_graph__reads_an_edge_list(edges):
    files = {"u.csv": "ID,POP\nc,3\nb,2\na,1\n", "e.txt": edges}
    built = Built(files, units={"file": "u.csv", "edges": "e.txt"})
    assert built.edges == {("a", "b"): None, ("b", "c"): None}
    assert built.units["population"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("edges", "message"),
    [("a,b\n", "2 pieces.* 3 people, in c"), ("x,a\na,b\nb,c\n", "not units: x")],
)
def test_build_graph__raises_on_a_faulty_edge_list(edges, message):
    files = {"u.csv": "ID,POP\nc,3\nb,2\na,1\n", "e.csv": edges}
    with pytest.raises(InputError, match=message):
        Built(files, units={"file": "u.csv", "edges": "e.csv"})


def test_build__works_for_one_district_of_one_unit():
    built = Built({"units.parquet": grid(1)}, districts=1, plans={"p": {"column": "HALF"}})
    assert built.edges == {}
    assert built.plan().to_dict() == {"000": "W"}


@pytest.mark.parametrize(
    "text",
    [
        "a,b,shared_perim\nx,y,12.5\n",
        "a,b,Shared Perim\n,,metres\nx,y,12.5\n",
        "a;b;shared_perim\nx;y;12,5\n",
    ],
)
def test_edge_list__keeps_its_lengths_however_it_was_saved(text):
    files = {"u.csv": "ID,POP\nx,1\ny,1\n", "e.csv": text}
    assert Built(files, units={"file": "u.csv", "edges": "e.csv"}).edges == {("x", "y"): 12.5}
