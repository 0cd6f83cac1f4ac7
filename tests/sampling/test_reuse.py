"""Stored plans outlive a release, until the user or a later release says otherwise."""

import json
import sys

import pytest

from chainmander import releases
from chainmander.config.sampling import EnsembleSettings
from chainmander.errors import InputError
from chainmander.sampling import chains
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store import reuse
from chainmander.sampling.store.chain_store import releases_in
from tests.sampling.test_chains import drawn, piloted, sample, small_parts  # noqa: F401

pytestmark = pytest.mark.usefixtures("small_parts")


@pytest.fixture
def older(tmp_path, monkeypatch, drawn):  # noqa: F811
    """The draws made since release 0.2.5 drew twenty plans."""
    with monkeypatch.context() as patch:
        for module in (chains, reuse):
            patch.setattr(module, "RELEASE", "0.2.5")
        sample(piloted(tmp_path), tmp_path, 20)
    drawn.clear()
    return drawn


def test_upgrade__draws_only_the_plans_that_are_added_and_says_who_drew(tmp_path, older):
    sample(piloted(tmp_path), tmp_path, 25)
    assert older == list(range(20, 25))
    assert releases_in(tmp_path / "store", draws=20) == ["0.2.5"]
    assert releases_in(tmp_path / "store") == ["0.2.5", releases.RELEASE]


@pytest.mark.parametrize(("release", "again"), [("0.2.5", 0), ("0.2.6", 20)])
def test_redraw_before__replaces_earlier_plans_once_and_keeps_them(tmp_path, older, release, again):
    for _ in range(2):
        recipe = Recipe.load(tmp_path / "recipe.json")
        reuse.run_pilot(recipe, tmp_path / "store", tmp_path / "recipe.json", release)
        sample(Recipe.load(tmp_path / "recipe.json"), tmp_path, 20)
    assert len(older) == again
    assert len(list(tmp_path.glob("store/*.replaced1/*/chain*"))) == bool(again)


def test_a_later_release_s_pilot__is_refused_and_kept(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(reuse, "RELEASE", "99.0")
        folder = tmp_path / "store" / piloted(tmp_path).fitted["key"]
    with pytest.raises(InputError, match=r"Install 99\.0 or later"):
        piloted(tmp_path)
    assert reuse.stored_pilot(folder)["piloted_by"] == "99.0"


def test_redraw_before__cannot_name_a_release_to_come():
    with pytest.raises(ValueError, match="upgrade to 99"):
        EnsembleSettings(tolerance=0.01, redraw_before="99")


@pytest.mark.parametrize(("sampler", "again"), [("flip", 0), ("cycle_walk", 20)])
def test_withdrawn_release__is_drawn_again(tmp_path, monkeypatch, older, sampler, again):
    monkeypatch.setitem(releases.WITHDRAWN, ("0.2.5", sampler), "it was biased")
    sample(piloted(tmp_path), tmp_path, 20)
    assert len(older) == again


def test_key__ignores_how_a_term_is_written_and_columns_that_are_not_read(tmp_path):
    key = piloted(tmp_path, score={"cut_edges": 0.5}).fitted["key"]
    recipe = piloted(tmp_path, score={"cut_edges": {"weight": 0.5, "limit": None}})
    graph = json.loads((tmp_path / "graph.json").read_text())
    graph["nodes"][0]["other"] = 1
    (tmp_path / "graph.json").write_text(json.dumps(graph))
    assert recipe.fitted["key"] == key == reuse.ensemble_key(Recipe.load(tmp_path / "recipe.json"))


def test_key__changes_with_a_column_that_a_term_reads(tmp_path):
    stated, keys = piloted(tmp_path), set()
    graph = json.loads((tmp_path / "graph.json").read_text())
    settings = stated.settings | {"score": {"splits": {"region": "county", "weight": 1}}}
    for size in (9, 10):
        for number, node in enumerate(graph["nodes"]):
            node["county"] = number // size
        (tmp_path / "graph.json").write_text(json.dumps(graph))
        keys.add(reuse.ensemble_key(Recipe("a", 1, 3, settings, stated.graph, "", {})))
    assert len(keys) == 2


@pytest.mark.parametrize("source", ['open("n.txt").read()', 'os.environ["OWN_FACTOR"]'])
def test_python_term__is_drawn_again_when_its_data_changes(tmp_path, monkeypatch, drawn, source):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "scaled", raising=False)
    body = f"return int({source}) * len(plan['cut_edges'])"
    (tmp_path / "scaled.py").write_text(f"import os\ndef score(plan): {body}")
    for factor, total in (("1", 5), ("1", 5), ("2", 10)):
        (tmp_path / "n.txt").write_text(factor)
        monkeypatch.setenv("OWN_FACTOR", factor)
        sample(piloted(tmp_path, score={"mine": {"function": "scaled:score"}}), tmp_path, 5)
        assert len(drawn) == total
    assert bool(list(tmp_path.glob("store/*.replaced1")))


def test_python_sampler__is_drawn_again_when_its_data_changes(tmp_path, monkeypatch, drawn):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "own_sampler", raising=False)
    (tmp_path / "own_sampler.py").write_text(
        "from gerrychain.proposals import propose_random_flip\n"
        "def step(plan, *, rng):\n"
        "    with open('frozen.txt'): return propose_random_flip(plan, rng=rng)\n"
    )
    for frozen, total in (("a", 5), ("a", 5), ("b", 10)):
        (tmp_path / "frozen.txt").write_text(frozen)
        recipe = piloted(tmp_path, sampler="own_sampler:step")
        sample(recipe, tmp_path, 5)
        assert (len(drawn), list(recipe.fitted["data_files"])) == (total, ["frozen.txt"])
