"""A working folder that release 0.2.0 made. Never make the fixture again."""

import json
import shutil
import tarfile

import pandas as pd
import pytest

from chainmander.ensemble.export import export_ensemble
from chainmander.releases import RELEASE
from chainmander.sampling.dataset import Dataset
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store.pilot_file import unstored_ensembles
from chainmander.sampling.store.restore import restore
from chainmander.sampling.store.reuse import run_pilot
from tests.conftest import ROOT
from tests.sampling.test_chains import sample
from tests.workflow.runs import NEUTRAL, chainmander, checksums, configure, run, verify

STUDY = "results/studies/iowa"


@pytest.fixture
def old(tmp_path, monkeypatch):
    with tarfile.open(ROOT / "tests/fixtures/release-0.2.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_release_0_2_0__verifies_takes_an_election_and_exports_with_the_same_plans(old):
    assert verify(old)[0] == 0
    chainmander(old, "export", NEUTRAL, "before.csv", "--chain=1", "--draw=2099")
    plans, report = checksums(old / NEUTRAL / "plans"), (old / STUDY / "report.html").read_bytes()
    (old / STUDY / "notes.txt").write_text("mine")
    config = (old / "config/config.yaml").read_text()
    (old / "config/config.yaml").write_text(config[: config.index("      compact:")])
    years = ("PRES16", "PRES12")
    configure(old, elections={year: {"R": f"{year}R", "D": f"{year}D"} for year in years})
    run(old)

    assert checksums(old / NEUTRAL / "plans") == plans
    assert all("has 2,100 of 2,100" in log.read_text() for log in old.glob("logs/chain/*/*/*"))
    assert "effective size" not in (old / "logs/pilot/iowa/neutral.log").read_text()
    assert Dataset(old / NEUTRAL).info["drawn_by"] == ["0.2.0"]
    assert set(years) <= set(pd.read_csv(old / NEUTRAL / "outliers.csv")["election"])
    chainmander(old, "export", NEUTRAL, "after.csv", "--chain=1", "--draw=2099")
    assert (old / "after.csv").read_bytes() == (old / "before.csv").read_bytes()
    assert verify(old)[0] == 0

    assert not {"compact", "sensitivity.csv"} & {path.name for path in (old / STUDY).iterdir()}
    assert (old / STUDY / "notes.txt").read_text() == "mine"
    (kept,) = old.glob("results/superseded/release-0.2.0-*")
    assert (kept / "studies/iowa/report.html").read_bytes() == report
    assert verify(kept)[0] == 0


def test_release_0_2_0__exports_a_whole_ensemble(old):
    export_ensemble(NEUTRAL, "all.parquet")
    written, dataset = pd.read_parquet("all.parquet"), Dataset(NEUTRAL)
    assert len(written) == dataset.info["plans"]
    (plan,) = written.query("chain == 1 and draw == 2099")["assignment"]
    assert (plan == dataset.plan(1, 2099)).all()


def refiled(old, name):
    """The ensemble's recipe after an upgrade."""
    results = old.relative_to(old) / "results"
    for folder in unstored_ensembles(results):
        restore(folder, results / "store", results / "manifest.json")
    assert not list(unstored_ensembles(results))
    run_pilot(Recipe.load(f"{STUDY}/{name}/recipe.json"), results / "store", "new.json")
    return Recipe.load("new.json")


@pytest.mark.parametrize("sent_without_store", [False, True])
@pytest.mark.parametrize(
    ("name", "key", "draws"),
    [
        ("neutral", "f87014b1520996620fc9281e", 2100),
        ("compact", "c3af9845f7ee7469760901e1-9e1418d3", 100),
    ],
)
def test_release_0_2_0__is_refiled_under_a_key_that_never_changes(
    old, name, key, draws, sent_without_store
):
    if sent_without_store:
        shutil.rmtree("results/store")
    recipe = refiled(old, name)
    assert (recipe.fitted["key"], recipe.fitted["piloted_by"]) == (key, "0.2.0")
    first = {path.name: path.read_bytes() for path in old.glob(f"{STUDY}/{name}/plans/chain000*")}
    assert sample(recipe, old / "results", draws) == first
    assert not list(old.glob("results/store/*/*/from*-by-0.3*"))


def test_release_0_2_0__is_not_refiled_under_a_graph_that_was_built_after_it(old):
    graph = json.loads((old / STUDY / "graph.json").read_bytes())
    graph["nodes"][0]["population"] += 1
    (old / STUDY / "graph.json").write_text(json.dumps(graph))
    assert refiled(old, "compact").fitted["piloted_by"] != "0.2.0"


@pytest.mark.parametrize(("change", "piloted_by"), [(1e-5, "0.2.0"), (0.05, RELEASE)])
def test_release_0_2_0__keeps_its_plans_if_areas_are_measured_a_little_otherwise(
    old, change, piloted_by
):
    refiled(old, "compact")
    graph = json.loads((old / STUDY / "graph.json").read_bytes())
    for node in graph["nodes"]:
        node["area"] *= 1 - change
    (old / STUDY / "graph.json").write_text(json.dumps(graph))
    assert refiled(old, "compact").fitted["piloted_by"] == piloted_by


def test_store__gets_back_a_file_that_the_results_still_have(old):
    recipe = refiled(old, "neutral")
    for path in old.glob("results/store/*/chain001*/chain*"):
        path.unlink()
    refiled(old, "neutral")
    key = Recipe.load(f"{NEUTRAL}/recipe.json").fitted["key"]
    assert key != recipe.fitted["key"]
    assert len(list(old.glob(f"results/store/{key}/chain001*/chain*"))) == 1


def test_verify__fails_a_manifest_that_names_another_seed_than_the_plans_have(old):
    manifest = json.loads((old / "results/manifest.json").read_bytes())
    manifest["config"]["seed"] = 2
    (old / "results/manifest.json").write_text(json.dumps(manifest))
    code, output = verify(old)
    assert (code, "drawn with seed 1, but the config has 2" in output) == (1, True)
