"""Goals on maps whose plans are all listed."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq

from chainmander import InputError, Target
from chainmander.prepare.graph.build import build_graph
from chainmander.prepare.plans.given_plan import build_plan
from chainmander.sampling.adaptation.exact_goals import fit_exact_weights
from chainmander.sampling.adaptation.pilot import fit
from chainmander.sampling.listing import list_plans
from chainmander.sampling.recipe import Recipe
from tests.analysis.towns import scattered
from tests.sampling import exact
from tests.sampling.test_forecast import followed


def fitted(target):
    return fit_exact_weights(target, list_plans(target))


def means(small, weights, tree_weight):
    """Each term's mean, from plans and values that other libraries worked out."""
    signs = {name: -1 if name in exact.HIGHER_IS_BETTER else 1 for name in weights}
    score = sum(signs[name] * weight * small.values(name) for name, weight in weights.items())
    density = np.exp(score.min() - score) * small.tau**tree_weight
    return {name: np.average(small.values(name), weights=density) for name in weights}


@pytest.mark.parametrize("tree_weight", [0, 1])
@pytest.mark.parametrize(
    ("name", "goal"), [("cut_edges", 7.2), ("polsby_popper", 0.6), ("split", 1.3)]
)
def test_a_goal__gets_the_weight_that_just_meets_it(name, goal, tree_weight):
    small = exact.case()
    score = {name: {**exact.TERMS[name], "goal": goal}}
    term = fitted(small.target(score=score, tree_weight=tree_weight)).terms[name]
    least = brentq(lambda w: means(small, {name: w}, tree_weight)[name] - goal, 0, 1000)
    assert term.goal is None
    assert least < term.weight < 1.01 * least


def test_goals__are_met_together_and_one_met_anyway_gets_no_weight():
    small, goals = exact.case(), {"population": 0.3, "cut_edges": 7.6, "isoperimetric": 80}
    score = {name: {"goal": goal} for name, goal in goals.items()}
    target = fitted(small.target(score=score, tree_weight=0))
    weights = {name: term.weight for name, term in target.terms.items()}
    reached = means(small, weights, 0)
    assert all(reached[name] <= goal for name, goal in goals.items())
    assert [reached["population"], reached["cut_edges"]] == pytest.approx([0.3, 7.6], rel=1e-3)
    assert weights["isoperimetric"] == 0


def test_a_goal_that_every_plan_just_meets__gets_no_weight():
    target = Target(exact.grid(4), "pop", 4, 0, {"population": {"goal": 0}}, tree_weight=1)
    assert fitted(target).terms["population"].weight == 0


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """Pilots the town of five valid plans, with `adopted` as a given plan."""
    folder, study = tmp_path_factory.mktemp("town"), scattered()
    build_graph(study, folder)
    build_plan(study, "adopted", study.plans["adopted"], 5, folder)
    files = str(folder / "graph.json"), "", {"adopted": str(folder / "given" / "adopted.csv")}

    def piloted(settings, seed=1):
        recipe = Recipe("town/e", seed, 5, {"tolerance": 0.02} | settings, *files)
        return replace(recipe, fitted=fit(recipe))

    return piloted


def meets_goals(recipe):
    reached = recipe.listing.probabilities(recipe.target) @ recipe.listing.scalars()
    rows = zip(reached[1:], recipe.stated.terms.values(), strict=True)
    return all(term.sign * mean <= term.sign * term.goal for mean, term in rows)


@pytest.mark.parametrize("sampler", ["cycle_walk", "flip"])
def test_the_pilot__meets_a_goal_with_the_same_weight_at_any_seed(town, sampler):
    settings = {"sampler": sampler, "score": {"population": {"goal": {"plan": "adopted"}}}}
    second, third = town(settings, seed=2), town(settings, seed=3)
    assert second.fitted == third.fitted
    assert second.fitted["weights"]["population"] > 0
    assert meets_goals(second)


@pytest.mark.parametrize("sampler", ["cycle_walk", "flip"])
def test_a_goal_that_only_the_best_plan_meets__is_sent_to_a_limit(town, sampler):
    term = {"plan": "adopted", "goal": {"plan": "adopted"}}
    settings = {"sampler": sampler, "score": {"core_retention": term}}
    with pytest.raises(InputError, match=r"`limit` in place of `goal`.* keep 1 of") as error:
        town(settings)
    assert not re.search("chain|Flips", str(error.value))
    assert meets_goals(town(followed(settings, str(error.value))))
    term["limit"] = term.pop("goal")
    assert town(settings).fitted["listed"] == 1


@pytest.mark.parametrize(
    "score",
    [
        {"population": {"goal": 0.001}},
        {"population": {"goal": 0.014}, "core_retention": {"plan": "adopted", "goal": 0.99}},
    ],
)
def test_goals_out_of_reach__get_looser_ones_that_are_met(town, score):
    with pytest.raises(InputError, match="Over all 5 valid plans, `population` has") as error:
        town({"score": score})
    assert "limit" not in str(error.value)
    assert meets_goals(town(followed({"score": score}, str(error.value))))
