"""The pilot on several threads, and the chains that go on from it."""

import json
from dataclasses import replace
from unittest.mock import Mock, patch

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from chainmander.sampling.adaptation import pilot, thinning
from chainmander.sampling.adaptation.changes import changed, to_cycle_walk
from chainmander.sampling.adaptation.goals import Goals
from chainmander.sampling.adaptation.pilot import fit
from chainmander.sampling.chains import run_chain
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store.reuse import run_pilot
from tests.sampling import exact

LIMIT = {"splits": {"region": "county", "limit": 5}}
GOAL = {"splits": {"region": "county", "goal": 6}}


def stated(folder, north=None, **settings):
    """A grid with counties of 3 by 3 units. If `north` is a name, two thirds are that county."""
    graph = exact.grid(18)
    for unit, row in graph.nodes.items():
        row.update(population=10 + unit % 3, county=f"{unit // 54}-{unit % 18 // 3}")
        row.update({"county": north} if north and unit < 216 else {}, group=10 * (unit % 18 < 8))
    (folder / "graph.json").write_text(json.dumps(nx.adjacency_data(graph)))
    return Recipe(
        "grid/e", 1, 4, {"tolerance": 0.05} | settings, str(folder / "graph.json"), "", {}
    )


def piloted(folder, north=None, **settings):
    run_pilot(stated(folder, north, **settings), folder / "store", folder / "recipe.json")
    return Recipe.load(folder / "recipe.json")


@pytest.mark.parametrize("score", [LIMIT, GOAL])
def test_threads__change_no_finding(tmp_path, score):
    recipe = stated(tmp_path, score=score)
    assert fit(recipe, threads=4) == fit(replace(recipe))


def test_the_first_chains__go_on_from_the_pilot_s_and_later_ones_burn_in(tmp_path):
    recipe = piloted(tmp_path, steps=1)

    def drawn(chain, draws, store="store"):
        run_chain(
            recipe, chain, draws, tmp_path / store, out := tmp_path / f"{store}{chain}{draws}"
        )
        return np.stack(pd.read_parquet(out)["assignment"])

    ends = [recipe.pilot_end(chain) for chain in range(4)]
    assert len({exact.as_sets(end) for end in ends}) == 4
    assert all((drawn(chain, 1)[0] == ends[chain]).mean() > 0.6 for chain in range(4))
    assert (drawn(0, 9) == drawn(0, 9, "unbroken")).all()
    assert recipe.pilot_end(4) is None
    assert not recipe.target.faults(drawn(4, 1)[0])


@pytest.mark.parametrize("settings", [{"burn_in": 50}, {"score": {"cut_edges": {"limit": 70}}}])
def test_chains__start_afresh_under_a_stated_burn_in_or_a_hard_limit(tmp_path, settings):
    assert piloted(tmp_path, **settings).pilot_end(0) is None


def test_spread_starts__are_kept_under_a_stated_burn_in_which_chains_then_take(tmp_path):
    """New random starts might all lie in one place, and so hide a failure from the gate."""
    limit = {"opportunity": {"group": "group", "total": "population", "limit": 1}}
    likeness = {}
    for burn_in in (0, 300):
        recipe = piloted(tmp_path, score=limit, steps=1, burn_in=burn_in)
        for chain in range(4):
            run_chain(recipe, chain, 1, tmp_path / "store", out := tmp_path / f"{burn_in}-{chain}")
            first = pd.read_parquet(out)["assignment"][0]
            likeness[burn_in, chain] = (first == recipe.pilot_end(chain)).mean()
    near, far = (np.mean([likeness[n, chain] for chain in range(4)]) for n in (0, 300))
    assert near > 0.8 > far


def test_final_weights__rest_on_the_whole_of_the_pilot_s_run(tmp_path, monkeypatch):
    monkeypatch.setattr(thinning, "ENOUGH", np.inf)
    monkeypatch.setattr(thinning, "DOUBLINGS", 2)
    lengths, corrected, correct = [], [], Goals.correct

    def measured(target, chains):
        for mixing in thinning.measure_mixing(target, chains):
            lengths.append(mixing.values)
            yield mixing

    def spy(goals, values):
        corrected.append((values, correct(goals, values)))
        return corrected[-1][1]

    monkeypatch.setattr(pilot, "measure_mixing", measured)
    monkeypatch.setattr(Goals, "correct", spy)
    fitted = fit(stated(tmp_path, score=GOAL))
    values, target = corrected[-1]
    assert values is lengths[-1] is not corrected[0][0]
    assert fitted["region_weights"] == target.region_weights


def test_weights_that_only_the_whole_run_shows_to_be_off__are_sought_again():
    lengths = [thinning.Mixing({"mixed": mixed}, {"mixed": mixed}) for mixed in (False, True)]
    goals = Mock(correct=lambda values: None if values["mixed"] else "early")
    goals.meet.side_effect = ["rough", "sought again"]
    with patch.object(pilot, "measure_mixing", return_value=iter(lengths)):
        assert pilot._meet_and_measure(goals, Mock()) == ("sought again", {"mixed": True})


@pytest.mark.parametrize("sampler", ["merge_split", "flip"])
def test_advice_to_change_the_sampler__keeps_the_target_under_a_limit(tmp_path, sampler):
    short = {"steps": 10, "burn_in": 10}
    before = piloted(tmp_path, score=LIMIT, sampler=sampler, tree_weight=1, **short)
    assert before.fitted.get("weighted_for_limits") == (["county"] if sampler != "flip" else None)
    after = piloted(tmp_path, **changed(before.settings, to_cycle_walk(before.fitted)) | short)
    assert after.method.sampler == "cycle_walk"
    assert np.array_equal(after.target.trees.edge_weights, before.target.trees.edge_weights)
