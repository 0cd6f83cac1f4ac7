"""The analysis of a really sampled ensemble of Iowa, checked with GerryChain and Shapely."""

import json
import shutil
from pathlib import Path

import geopandas as gpd
import gerrychain
import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from gerrychain.constraints import contiguous
from gerrychain.updaters import Tally

from chainmander.analysis.analyse import analyse
from chainmander.analysis.comparison import Reference
from chainmander.analysis.criteria import compare_criteria
from chainmander.analysis.inference.local_chain import run_local_chain
from chainmander.analysis.study_data import load_study
from chainmander.analysis.tables import read_table
from chainmander.cli import main
from chainmander.config.project import StudySettings
from chainmander.config.sampling import Method
from chainmander.prepare.elections.votes import build_votes
from chainmander.prepare.graph.build import build_graph
from chainmander.prepare.plans.given_plan import build_plan
from chainmander.sampling.chains import run_chain
from chainmander.sampling.dataset import Dataset, collect
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store.reuse import run_pilot

ROOT = Path(__file__).parents[2]


def make_recipe(folder, name, **settings):
    method = Method(tolerance=0.01, steps=400, burn_in=4000, **settings).model_dump()
    files = str(folder / "graph.json"), str(folder / "units.parquet")
    run_pilot(
        Recipe(name, 1, 4, method, *files, {}), folder / "store", folder / name / "recipe.json"
    )
    return Recipe.load(folder / name / "recipe.json")


@pytest.fixture(scope="module")
def iowa(tmp_path_factory):
    """The ensemble's folder. `island` is the enacted plan with one county cut off."""
    folder = tmp_path_factory.mktemp("iowa")
    config = (
        (ROOT / "config" / "config.yaml").read_text().replace("resources/", f"{ROOT}/resources/")
    )
    study = StudySettings.model_validate(yaml.safe_load(config)["studies"]["iowa"])
    build_graph(study, folder)
    build_votes(study, folder)
    build_plan(study, "enacted", study.plans["enacted"], 4, folder)
    plans = {"enacted": folder / "given" / "enacted.csv", "island": folder / "given" / "island.csv"}
    island = read_table(plans["enacted"]).set_index("id")["district"]
    island["19119"] = island["19111"]  # Lyon, in the north-west; Lee, in the south-east
    island.to_csv(plans["island"])
    recipe, out = make_recipe(folder, "e", score={"isoperimetric": 0}), folder / "e"
    chains = [str(out / "chains" / str(chain)) for chain in range(2)]
    for chain, path in enumerate(chains):
        run_chain(recipe, chain, 1500, folder / "store", path)
    collect(out / "recipe.json", chains, out / "plans", out / "ensemble.json")
    local = {name: out / "local" / name for name in plans}
    for name, path in plans.items():
        run_local_chain(recipe, name, path, 200, 1, local[name])
    data = load_study(folder / "units.parquet", 4, plans, folder / "votes.parquet")
    analyse(data, Dataset(out), out, study.analysis, local)
    compare_criteria(recipe.target, Reference(Dataset(out), out / "recipe.json"), plans, [], out)
    return out


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)])


def test_saved_plans__are_valid_partitions_with_gerrychains_seats(iowa):
    graph = gerrychain.Graph.from_json(str(iowa.parent / "graph.json"))
    ids = [node["id"] for node in json.loads((iowa.parent / "graph.json").read_text())["nodes"]]
    votes = pd.read_csv(ROOT / "resources" / "iowa" / "votes.csv", dtype={"GEOID": str})
    for row in votes.to_dict("records"):
        graph.node_data(row["GEOID"]).update(row)
    columns = {"Republican": "PRES12R", "Democratic": "PRES12D"}
    updaters = {"people": Tally("population", "people"), "E": gerrychain.Election("E", columns)}
    seats = pd.read_parquet(iowa / "seats.parquet").set_index(
        ["election", "party", "chain", "draw"]
    )
    gaps = pd.read_parquet(iowa / "statistics.parquet").set_index(["election", "chain", "draw"])
    for plan in pd.read_parquet(iowa / "plans").iloc[::20].itertuples():
        assignment = dict(zip(ids, plan.assignment.tolist(), strict=True))
        partition = gerrychain.Partition(graph, assignment, updaters)
        people = np.array(list(partition["people"].values()))
        assert len(people) == 4 and np.abs(people / people.mean() - 1).max() <= 0.01
        assert contiguous(partition)
        assert plan.cut_edges == len(partition["cut_edges"])
        for party in columns:
            assert seats["seats"]["PRES12", party, plan.chain, plan.draw] == partition["E"].seats(
                party
            )
        gap = gaps["efficiency_gap"]["PRES12", plan.chain, plan.draw]
        assert gap == pytest.approx(partition["E"].efficiency_gap())


def test_enacted_plan__is_typical(iowa):
    row = read_table(iowa / "outliers.csv").iloc[0]
    assert (row["plan"], row["statistic"], row["value"]) == ("enacted", "seats", 1)
    assert row["verdict"] == "typical"
    assert row["ensemble_mean"] == pytest.approx(1.01, abs=0.015)


def test_local_tests__repair_an_invalid_plan_under_its_own_name(iowa):
    plans = read_table(iowa / "local-plans.csv").set_index("plan")
    assert plans["tested"].tolist() == ["enacted", "island (repaired)"]
    assert plans["people_moved"].tolist() == [0, 11_581]  # Lyon County in the 2010 census
    assert "not contiguous" in plans.loc["island", "note"]
    tests = read_table(iowa / "local-tests.csv").query("statistic == 'mean_median'")
    assert tests["value"].iloc[:2].tolist() == tests["value"].iloc[2:].tolist()
    assert tests["p_at_most"].between(1 / 200, 1).all()
    assert tests["guaranteed"].tolist() == [True, True, False, False]
    assert tests["sqrt_2_epsilon_at_most"].notna().tolist() == [True, True, False, False]


def test_local_tests__are_not_run_for_a_sampler_that_is_not_reversible(iowa, tmp_path):
    recipe = make_recipe(iowa.parent, "approximate", sampler="recom")
    run_local_chain(recipe, "enacted", iowa.parent / "given" / "enacted.csv", 10, 1, tmp_path)
    status = json.loads((tmp_path / "status.json").read_text())
    assert status["status"] == "not run" and "reversible" in status["note"]


def test_criteria__agree_with_shapely_and_the_published_populations(iowa):
    table = read_table(iowa / "criteria.csv").set_index(["plan", "criterion"])
    districts = read_table(iowa.parent / "given" / "enacted.csv")["district"]
    shapes = gpd.read_parquet(iowa.parent / "units.parquet").dissolve(districts.to_numpy())
    ratios = shapes.length**2 / shapes.area
    enacted = table["value"]["enacted"]
    assert enacted["polsby_popper"] == pytest.approx((4 * np.pi / ratios).mean())
    assert enacted["score_isoperimetric"] == pytest.approx(ratios.sum())
    assert enacted["population_range"] == pytest.approx(76 / 761_588.75)
    assert (table["note"] == "").all()
    assert table["value"][:, "districts_in_pieces"].tolist() == [0, 1]
    assert table["max"]["enacted", "population_deviation"] <= 0.01
    assert table["plans"]["enacted"][["polsby_popper", "cut_edges"]].tolist() == [1000, 3000]


def test_export__writes_the_stored_plan(iowa, tmp_path):
    stored = pd.read_parquet(iowa / "plans").query("chain == 1 and draw == 1400")["assignment"]
    for name in ("plan.csv", "plan.geojson"):
        assert export(iowa, tmp_path / name, "--chain", 1, "--draw", 1400).exit_code == 0
    table = pd.read_csv(tmp_path / "plan.csv", dtype={"id": str})
    assert table["district"].tolist() == (stored.item() + 1).tolist()
    units = gpd.read_parquet(iowa.parent / "units.parquet")
    shapes = gpd.read_file(tmp_path / "plan.geojson")
    assert set(json.loads((tmp_path / "plan.geojson").read_bytes())) == {"type", "features"}
    assert shapes.crs.is_geographic and shapes.is_valid.all()
    inside = (
        gpd.GeoDataFrame(geometry=units.representative_point()).to_crs(shapes.crs).sjoin(shapes)
    )
    assert inside.sort_index()["district"].tolist() == table["district"].tolist()
    assert shapes["population"].sum() == 3_046_355


@pytest.mark.parametrize("rows", [range(1, 99), [*range(1, 99), 0]], ids=["fewer", "as many"])
def test_export__refuses_units_that_changed_after_sampling(iowa, tmp_path, rows):
    shutil.copytree(iowa, tmp_path / "e")
    units = pd.read_parquet(iowa.parent / "units.parquet").iloc[rows]
    units.to_parquet(tmp_path / "units.parquet", index=False)
    result = export(tmp_path / "e", tmp_path / "plan.csv")
    assert result.exit_code == 1 and "drawn on other units" in result.output
    assert not (tmp_path / "plan.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["e", "plan.kml"], "End it in .csv, .geojson"),
        (["e", "plan.csv", "--draw", "1500"], "no draw 1500"),
        (["e", "plan.csv", "--chain", "2"], "in chain 2"),
        (["e", "graph.json"], "add --force"),
        ([".", "plan.csv"], "not the folder of a finished ensemble"),
    ],
)
def test_export__says_what_is_wrong(iowa, monkeypatch, arguments, message):
    monkeypatch.chdir(iowa.parent)
    result = export(*arguments)
    assert result.exit_code == 1 and message in result.output
    assert not list(iowa.parent.glob("plan.*"))
