import json
import multiprocessing
import random
import time
from dataclasses import replace
from itertools import count

import networkx as nx
import pandas as pd
import pytest

from chainmander.config.sampling import Method
from chainmander.errors import InputError
from chainmander.sampling import chains
from chainmander.sampling.chains import run_chain
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store import chain_store
from chainmander.sampling.store.chain_store import ChainStore
from chainmander.sampling.store.reuse import run_pilot


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(chain_store, "LARGEST_PART", 16)


def piloted(folder, people=10, seed=1, name="grid/a", **settings):
    grid = nx.relabel_nodes(nx.grid_2d_graph(6, 6), "{0[0]}{0[1]}".format)
    nx.set_node_attributes(grid, {node: 10 + int(node) % 3 for node in grid}, "population")
    grid.nodes["00"]["population"] = people
    (folder / "graph.json").write_text(json.dumps(nx.adjacency_data(grid)))
    method = Method(**{"tolerance": 0.15, "steps": 20, "burn_in": 70} | settings)
    stated = Recipe(name, seed, 3, method.model_dump(), str(folder / "graph.json"), "", {})
    run_pilot(stated, folder / "store", folder / "recipe.json")
    return Recipe.load(folder / "recipe.json")


def sample(recipe, folder, draws, chain=0, fresh=count()):  # noqa: B008
    output = folder / f"out{next(fresh)}"
    run_chain(recipe, chain, draws, folder / "store", output)
    return {path.name: path.read_bytes() for path in output.glob("*.parquet")}


@pytest.fixture
def drawn(monkeypatch):
    """The number of each draw that is sampled."""
    numbers, append = [], ChainStore.append

    def counting(self, plan, values):
        numbers.append(self.draws)
        append(self, plan, values)

    monkeypatch.setattr(ChainStore, "append", counting)
    return numbers


def lopsided(partition):
    return max(map(len, partition.parts.values()))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"sampler": "flip", "score": {"cut_edges": 0.5}},
        {"sampler": "merge_split", "tree_weight": 0.5},
        {"sampler": "gerrychain.proposals:propose_random_flip", "steps": 3, "burn_in": 5},
        {"score": {"python": {"function": "tests.sampling.test_chains:lopsided", "weight": 0.3}}},
    ],
)
def test_run_chain__gives_the_same_bytes_when_stopped_after_every_call(
    tmp_path, monkeypatch, drawn, settings
):
    fitted = piloted(tmp_path, **settings)
    # Two calls to a draw, so stops fall in the burn-in, between draws and at the ends of parts.
    fitted.__dict__["sampler_kind"] = replace(
        fitted.sampler_kind, longest_call=(fitted.fitted["steps"] + 1) // 2
    )
    expected = sample(fitted, tmp_path / "calm", 35)
    drawn.clear()
    checkpoint, seen = ChainStore.checkpoint, set()

    def stop(self, plan, calls):
        checkpoint(self, plan, calls)
        if calls not in seen:
            seen.add(calls)
            raise KeyboardInterrupt

    monkeypatch.setattr(chains, "CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(ChainStore, "checkpoint", stop)
    for _ in range(200):
        try:
            assert sample(fitted, tmp_path, 35) == expected
            break
        except KeyboardInterrupt:
            continue
    assert len(seen) > 70
    assert drawn == list(range(35))


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_run_chain__loses_and_duplicates_nothing_in_twenty_kills(tmp_path, monkeypatch):
    fitted, rng = piloted(tmp_path), random.Random(1)
    monkeypatch.setattr(chains, "CHECKPOINT_SECONDS", 0.002)
    parts = 0
    for _ in range(20):
        child = multiprocessing.get_context("fork").Process(
            target=sample, args=(fitted, tmp_path, 10**6)
        )
        child.start()
        while child.is_alive() and len(list(tmp_path.glob("store/*/*/chain*"))) <= parts:
            time.sleep(0.005)
        time.sleep(rng.uniform(0, 0.01))
        child.kill()
        child.join()
        assert child.exitcode == -9
        parts = len(list(tmp_path.glob("store/*/*/chain*")))
    draws = 16 * parts + 5
    assert sample(fitted, tmp_path, draws) == sample(fitted, tmp_path / "calm", draws)


def test_run_chain__keeps_the_work_when_plans_go_up_or_down(tmp_path, drawn):
    fitted = piloted(tmp_path)
    results = {draws: sample(fitted, tmp_path, draws) for draws in (21, 32, 50, 7, 49)}
    assert drawn == list(range(50))
    for draws, files in results.items():
        assert files == sample(fitted, tmp_path / f"fresh{draws}", draws)


@pytest.mark.parametrize(
    "change",
    [{"seed": 2}, {"people": 11}, {"name": "grid/b"}, {"tolerance": 0.16}, {"steps": 21}],
)
def test_run_chain__never_resumes_from_other_settings_or_data(tmp_path, drawn, change):
    sample(piloted(tmp_path), tmp_path, 20)
    sample(piloted(tmp_path, **change), tmp_path, 20)
    sample(piloted(tmp_path), tmp_path, 20)
    assert drawn == 2 * list(range(20))


def test_run_chain__refuses_data_that_changed_after_the_pilot(tmp_path):
    recipe = piloted(tmp_path)
    piloted(tmp_path, people=11)
    with pytest.raises(InputError, match="changed after its pilot"):
        sample(recipe, tmp_path, 20)


def test_run_chain__keeps_an_edited_recipe_out_of_the_true_chain(tmp_path):
    fitted = piloted(tmp_path)
    sample(replace(fitted, fitted=fitted.fitted | {"steps": 1}), tmp_path, 20)
    assert sample(fitted, tmp_path, 30) == sample(fitted, tmp_path / "calm", 30)


def test_run_chain__gives_each_chain_its_own_start_and_stream(tmp_path):
    fitted = piloted(tmp_path, steps=1, burn_in=0)
    for chain in range(4):
        run_chain(fitted, chain, 1, tmp_path / "store", tmp_path / "plans")
    assert len({tuple(plan) for plan in pd.read_parquet(tmp_path / "plans")["assignment"]}) == 4
