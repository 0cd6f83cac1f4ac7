"""Districts in pieces on the ground, on drawn maps and against Shapely's dissolve."""

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from chainmander.analysis.plan_pieces import COUNTED, PieceFinder, plan_pieces
from chainmander.analysis.results import StudyFiles
from chainmander.analysis.study_data import GivenPlan
from chainmander.prepare.geometry.coverage import coverage
from chainmander.prepare.graph.ground import PARTS_FILE, GroundGraph, read_ground
from tests.prepare.studies import Built, box, frame

WATER = "."


def drawn(picture):
    """A polygon for each letter of a picture, whose squares are a kilometre wide."""
    cells = {}
    for y, line in enumerate(picture.split()):
        for x, letter in enumerate(line):
            cells.setdefault(letter, []).append(box(x, -y, x + 1, 1 - y))
    return {unit: shapely.union_all(own) for unit, own in sorted(cells.items()) if unit != WATER}


def outlying(shapes, west, **units):
    """The pieces, when the units in `west` are one district and the rest are the other."""
    plan = ["W" if unit in west else "E" for unit in shapes]
    table = frame(shapes.values(), ID=list(shapes), POP=np.arange(len(shapes), 0, -1), PLAN=plan)
    built = Built({"units.parquet": table}, units=units, plans={"p": {"column": "PLAN"}})
    study = StudyFiles(built.folder, built.study)
    found = plan_pieces(study)
    broken = read_ground(built.folder).broken(study.data.plans["p"].assignment)
    assert broken == found.loc[found["kind"].isin(COUNTED), "district"].nunique()
    return found


@pytest.mark.parametrize(
    ("picture", "west", "units", "expected"),
    [
        pytest.param("aabbb aabab aabbb", "a", {}, "W a detached", id="enclosed part"),
        pytest.param("aabbbc aababc aabbbc", "ab", {}, "", id="enclosed by its own district"),
        pytest.param("aabbb aabbb bbabb bbbbb", "a", {}, "W a corner", id="corner"),
        pytest.param("aabbb aabbb bbabb bbbab bbbbb", "a", {}, "W a corner " * 2, id="corners"),
        pytest.param("aabb.a aabb..", "a", {}, "W a island", id="islet of a unit"),
        pytest.param("aabb.c aabb..", "ac", {}, "W c island", id="bridged to another district"),
        pytest.param("aaa.a aaa.b bbb.. bbb..", "a", {}, "E b island W a island", id="shared"),
        pytest.param(
            "aaaa.bbb aaaa.bab bbbb.bbb bbbb.... bbbb....",
            "a",
            {},
            "E b island W a detached",
            id="enclosed on an island",
        ),
        pytest.param("aabba.a aabba..", "a", {}, "W a detached W a island", id="along a shore"),
        pytest.param("aa.cd bb.cd bb...", "ac", {}, "E d detached W c island", id="bridge"),
        pytest.param(
            "aa.cd bb.cd bb...",
            "ac",
            {"add_edges": [["a", "c"], ["b", "d"]]},
            "E d island W c island",
            id="ferries",
        ),
        pytest.param(
            "ac bb", "ac", {"remove_edges": [["a", "c"]]}, "W c detached", id="removed border"
        ),
    ],
)
def test_pieces__are_told_apart(picture, west, units, expected):
    found = outlying(drawn(picture), west, **units)
    assert found[["district", "id", "kind"]].to_numpy().ravel().tolist() == expected.split()


@pytest.mark.parametrize(("metres", "kind"), [(0.5, "sliver"), (3, "detached")])
def test_a_sliver__is_listed_and_not_counted(metres, kind):
    shapes, strip = drawn("aabbb aabbb aabbb"), box(3, -1, 3 + metres / 1000, 0)
    shapes = {"a": shapes["a"].union(strip), "b": shapes["b"].difference(strip)}
    (row,) = outlying(shapes, "a").itertuples()
    assert (row.kind, row.area, row.whole_unit) == (kind, pytest.approx(1000 * metres), False)
    place = frame([strip]).centroid.to_crs(4326)[0]
    assert (row.longitude, row.latitude) == pytest.approx((place.x, place.y), abs=1e-5)


def test_a_closed_gap__is_a_border():
    shapes = drawn("aac bbb")
    shapes["c"] = shapes["c"].difference(box(2, 0, 2.0005, 1))
    assert outlying(shapes, "ac").empty


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_pieces__are_those_of_a_dissolve(seed):
    rng = np.random.default_rng(seed)
    letters = rng.choice(list("abcdefghijklmnopqrst"), (6, 6))
    shapes = drawn(" ".join(map("".join, letters)))
    units = frame(shapes.values(), id=list(shapes), population=1)
    polygons, adjacency, _ = coverage(units.geometry, "the map")
    ground = GroundGraph.of(polygons.to_numpy(), adjacency, adjacency, 10)
    plan = GivenPlan.of(pd.Series(rng.permutation(len(units)) % 3), 3, "The plan")
    outlines = units.dissolve(plan.labels[plan.assignment]).geometry
    counts = outlines.count_geometries()
    found = PieceFinder(ground, units).table(plan).groupby("district")["piece"].max()
    assert found.to_dict() == counts[counts > 1].to_dict()
    assert ground.broken(plan.assignment) == (counts > 1).sum()


def test_pieces__are_not_measured_without_polygons_or_in_older_results():
    table = pd.DataFrame({"ID": ["a", "b"], "POP": 1, "PLAN": [1, 2]})
    built = Built(
        {"units.csv": table, "edges.csv": "a,b\na,b\n"},
        units={"file": "units.csv", "edges": "edges.csv"},
        plans={"p": {"column": "PLAN"}},
    )
    found = plan_pieces(StudyFiles(built.folder, built.study))
    assert found[["plan", "kind"]].to_numpy().tolist() == [["p", "not measured"]]
    assert "polygons" in read_ground(built.folder)
    (built.folder / PARTS_FILE).unlink()
    assert "earlier release" in read_ground(built.folder)
