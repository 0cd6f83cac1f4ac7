"""Pilots that do not mix, the estimate of time, and advice that is followed to the letter."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
import yaml

from benchmarks.towns import run_study, without_listing, write_town
from chainmander.config.sampling import EnsembleSettings
from chainmander.errors import InputError
from chainmander.sampling.adaptation import forecast, remedies, thinning
from chainmander.sampling.adaptation.changes import in_words, to_cycle_walk
from chainmander.sampling.chains import run_chain
from chainmander.sampling.listing import list_plans
from chainmander.sampling.recipe import Recipe
from tests.analysis.towns import even_grid, judged, scattered
from tests.sampling.test_chains import piloted


@pytest.fixture(autouse=True)
def short_pilots(monkeypatch):
    monkeypatch.setattr(thinning, "DOUBLINGS", 1)
    monkeypatch.setattr(remedies, "TRIAL", 8000)
    monkeypatch.setattr(forecast, "TIMED_SECONDS", 0.02)


def followed(settings, sentence):
    """The settings after a user has done what a sentence says."""
    result = yaml.safe_load(json.dumps(settings))
    orders = re.search(r"(Set|Remove) `.*`", sentence)[0]
    for order in re.findall("`(.*?)`", orders):
        path, _, value = order.partition(": ")
        *parents, key = path.split(".")
        block = result
        for name in parents:
            block = block.setdefault(name, {})
        block.update({key: yaml.safe_load(value)}) if value else block.pop(key)
    return result


def advice_in(error):
    return [line[4:] for line in str(error.value).splitlines() if line.startswith("  - ")]


def test_an_unmixed_pilot__starts_no_chain_and_its_advice_works(tmp_path):
    with without_listing():
        with pytest.raises(InputError, match=r"size of .* is \d, and 100 is needed") as error:
            run_study(scattered(), 1, tmp_path)
        assert not list(tmp_path.rglob("chain*"))
        cure, preview = advice_in(error)
        assert cure.startswith("The tolerance of 2%.") and cure.endswith("another target.")
        gate, _ = judged(scattered(**followed({"plans": 6000}, cure)), 1, tmp_path)
        assert gate["converged"]
        gate, _ = judged(scattered(**followed({}, preview)), 1, tmp_path)
        assert gate["status"] == "exploratory"


@pytest.fixture
def frozen(tmp_path):
    """A recipe whose heavy weight holds each chain in the nearest compact plan."""
    score = {"cut_edges": {"weight": 12.0}, "population": {"limit": 1}}
    with without_listing():  # which spares each trial a search that cannot finish
        yield piloted(tmp_path, steps=None, burn_in=None, score=score)


def test_an_unmixed_pilot__names_what_blocks_it_and_nothing_else(tmp_path, frozen):
    with pytest.raises(InputError) as error:
        forecast.forecast(frozen, [100], 0, False, tmp_path / "store")
    cures = advice_in(error)[:-1]
    assert any(cure.startswith("The weight of 12 on `cut_edges`.") for cure in cures)
    assert not any("population" in cure for cure in cures)
    for cure in cures:
        assert piloted(tmp_path, **followed(frozen.settings, cure)).fitted["pilot"]["mixed"]


def test_an_unmixed_pilot__stops_no_run_that_the_user_chose_or_that_is_done(
    tmp_path, frozen, capsys
):
    store = tmp_path / "store"
    forecast.forecast(frozen, [100], 0, True, store)
    own_steps = replace(frozen, settings=frozen.settings | {"steps": 10})
    forecast.forecast(own_steps, [100], 0, False, store)
    assert capsys.readouterr().err.count("unlikely to converge") == 2
    run_chain(frozen, 0, 3, store, tmp_path / "plans")
    forecast.forecast(frozen, [3], 0, False, store)
    with pytest.raises(InputError, match="has not mixed"):
        forecast.forecast(frozen, [3, 3], 0, False, store)


@pytest.mark.parametrize(
    ("score", "burn_in"), [({"cut_edges": 0.25}, None), ({"cut_edges": 0.25}, 70), ({}, None)]
)
def test_advice_to_go_on__keeps_the_effort_that_its_steps_were_measured_with(
    tmp_path, monkeypatch, score, burn_in
):
    monkeypatch.setattr(thinning, "ENOUGH", np.inf)
    monkeypatch.setattr(thinning, "DRAWS", 40)
    monkeypatch.setattr(remedies, "remedies", lambda recipe: [])
    with without_listing():
        before = piloted(tmp_path, steps=None, burn_in=burn_in, score=score)
        with pytest.raises(InputError, match="came near") as error:
            forecast.forecast(before, [100], 0, False, tmp_path / "store")
        settings = {"burn_in": None} | followed(before.settings, advice_in(error)[0])
        after = piloted(tmp_path, **settings)
    forecast.forecast(after, [100], 0, False, tmp_path / "store")
    assert ("effort" in before.fitted) == bool(score)
    assert all(after.fitted.get(key) == before.fitted.get(key) for key in ("steps", "effort"))


def test_an_earlier_releases_pilot__is_sent_to_the_list(tmp_path):
    with without_listing(), pytest.raises(InputError):
        run_study(scattered(), 1, tmp_path)
    recipe = Recipe.load(tmp_path / "e" / "recipe.json")
    del recipe.fitted["listed"], recipe.fitted["pilot"]["slowest"]
    del recipe.fitted["pilot"]["least_ess"]
    with pytest.raises(InputError, match="Set `redraw_before"):
        forecast.forecast(recipe, [100], 0, False, tmp_path / "store")


def test_forecast__adds_up_every_step_and_names_the_terms(tmp_path, monkeypatch, capsys):
    recipe = piloted(tmp_path, steps=30, burn_in=600, score={"cut_edges": 0.25})
    assert 0 < forecast._seconds_per_step(recipe) < 0.01
    monkeypatch.setattr(forecast, "_seconds_per_step", lambda recipe: 1.0)
    forecast.forecast(recipe, [100, 220], 360, False, tmp_path / "store")
    said = capsys.readouterr().err
    assert "about 4 hours of CPU time, and its longest chain 2 hours" in said
    assert "`cut_edges` (weight 0.25)" in said


def test_advice_to_change_sampler__keeps_the_target(tmp_path):
    town = replace(even_grid(4)[0], districts=2, ensemble={})
    given = {"halves": [range(8), range(8, 16)]}
    stated = {"sampler": "flip", "tolerance": "30%", "steps": 9}
    stated |= {"burn_in": 9, "plans": 8, "score": {"cut_edges": {"goal": 6.5}}}
    with without_listing():
        gate, _ = judged(write_town(town, given, tmp_path, **stated), 1, tmp_path)
    before = Recipe.load(tmp_path / "e" / "recipe.json")
    assert before.fitted["weights"]["cut_edges"] > 0
    (sentence,) = [each for each in gate["advice"] if "cycle_walk" in each]
    method = EnsembleSettings(**followed(stated, sentence)).method
    assert (method.sampler, method.steps, method.burn_in) == ("cycle_walk", None, None)
    run_study(write_town(town, {}, tmp_path, **followed(stated, sentence)), 1, tmp_path)
    after = Recipe.load(tmp_path / "e" / "recipe.json")
    expected = list_plans(before.target).probabilities(before.target)
    assert np.array_equal(after.listing.probabilities(after.target), expected)


def test_advice_to_change_sampler__keeps_region_weights_and_spares_huge_districts():
    term = {"name": "splits", "goal": 13.0, "weight": 0.0, "limit": None}
    info = {"sampler": "merge_split", "tree_weight": 1, "terms": [term], "most_units": 9000}
    info |= {"region_weights": {"county": 38.5}, "steps": 5, "burn_in": 50}
    info |= {"pilot": {"steps": 5, "burn_in": 50}}
    assert in_words(to_cycle_walk(info)) == (
        "Set `sampler: cycle_walk`, `tree_weight: 1`, `region_weights.county: 38.5`, and remove "
        "`score.splits`"
    )
    assert to_cycle_walk(info | {"sampler": "flip", "tree_weight": 0}) is None
