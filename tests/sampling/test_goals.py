import random

import numpy as np
import pytest

import chainmander
from chainmander import InputError, Target
from chainmander.sampling.adaptation import newton, pilot, thinning
from chainmander.sampling.adaptation.goals import Goals
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.samplers import sampler_kind
from tests.sampling import exact


def mean_under(small, target, name, weight_of):
    """The term's exact mean under a fitted target, by enumeration."""
    term = target.terms[name]
    tau = [exact.tau(small.nx, plan, target.region_weights) for plan in small.plans]
    density = np.exp(-term.sign * term.weight * small.values(name)) * np.array(tau) ** weight_of
    mean = np.average(small.values(name), weights=density)
    return mean, np.average((small.values(name) - mean) ** 2, weights=density) ** 0.5


@pytest.mark.parametrize(
    ("name", "sampler", "goal"),
    [
        ("cut_edges", "flip", 7.5),
        ("polsby_popper", "cycle_walk", 0.6),
        ("split", "cycle_walk", 1.3),
    ],
)
@pytest.mark.parametrize("seed", range(1, 7))
def test_a_goal__is_met_and_not_by_far(name, sampler, goal, seed):
    small = exact.case()
    target = small.target(score={name: {**exact.TERMS[name], "goal": goal}})
    fitted = chainmander.meet_goals(target, sampler, rng=seed)
    mean, spread = mean_under(small, fitted, name, sampler != "flip")
    assert 0 < fitted.terms[name].sign * (goal - mean) < 0.6 * spread
    assert bool(fitted.region_weights) == (name == "split")


@pytest.mark.parametrize("sampler", ["flip", "cycle_walk"])
def test_a_compactness_goal__is_met_under_the_articles_target(sampler):
    stated = Target(exact.grid(12), "pop", 4, 0.1, {"cut_edges": {"goal": 36}}, tree_weight=0)
    target = chainmander.meet_goals(stated, sampler, rng=1)
    propose = getattr(chainmander, sampler)(target, 10_000 if sampler == "flip" else 100)
    plans = exact.walk(propose, target.random_plan(1), 300)
    assert 32 < np.mean([len(plan["cut_edges"]) for plan in plans]) <= 36


def test_two_goals__are_met_together():
    score = {"polsby_popper": {"goal": 0.45}, "splits": {"region": "ward", "goal": 5}}
    target = chainmander.meet_goals(Target(exact.state(120, 1)[1], "pop", 5, 0.1, score), rng=1)
    plans = exact.walk(chainmander.cycle_walk(target, 300), target.random_plan(1), 400)
    values = [target.measure(plan) for plan in plans]
    assert np.mean([row["polsby_popper"] for row in values]) >= 0.45
    assert np.mean([row["splits"] for row in values]) <= 5


@pytest.mark.parametrize(("fitter", "walker"), [("cycle_walk", "flip"), ("flip", "cycle_walk")])
def test_a_goal__holds_under_another_sampler_than_it_was_fitted_with(fitter, walker):
    small = exact.case()
    target = chainmander.meet_goals(small.target(score={"cut_edges": {"goal": 7.2}}), fitter, rng=1)
    weights = np.exp(-target.terms["cut_edges"].weight * small.values("cut_edges"))
    sampler = getattr(chainmander, walker)(target, 1500 if walker == "flip" else 50)
    counts = small.counts(target, sampler, 2000)
    assert exact.fit(counts, weights * small.tau ** (fitter != "flip")) > 0.001


def test_flip__does_not_drop_region_weights_unasked():
    with pytest.raises(InputError, match="tree_weight=1"):
        chainmander.flip(exact.case().target(region_weights={"county": 5}))


def test_a_goal_already_met__needs_no_weight():
    target = chainmander.meet_goals(exact.case().target(score={"cut_edges": {"goal": 99}}), rng=1)
    assert target.terms["cut_edges"].weight == 0


def test_a_goal_out_of_reach__is_named():
    target = Target(exact.grid(4), "pop", 4, 0, {"cut_edges": {"goal": 6}})
    with pytest.raises(InputError, match=r"cut_edges averages 8.* against a goal of 6"):
        chainmander.meet_goals(target, rng=1)


def test_a_goal__must_be_met_before_sampling():
    with pytest.raises(InputError, match="meet_goals"):
        chainmander.flip(exact.case().target(score={"cut_edges": {"goal": 8}}))


def test_goals_that_plans_only_equal__are_sent_to_a_limit():
    """No plan of this grid has fewer than 8 cut edges, and none comes near the other goal."""
    score = {"cut_edges": {"goal": 8}, "incumbents": {"homes": [0, 0], "goal": 0}}
    with pytest.raises(InputError, match=r"only equal the goal for cut_edges,.*`limit`") as error:
        chainmander.meet_goals(Target(exact.grid(4), "pop", 4, 0, score), rng=1)
    assert "goal for incumbents" not in str(error.value)


def limited(limit, **settings):
    score = {"splits": {"region": "ward", "limit": limit}}
    return Target(exact.state(120, 1)[1], "pop", 5, 0.1, score, **settings)


def test_a_tight_limit_on_splits__gets_a_weight_under_which_chains_move():
    stated = limited(4)
    target = chainmander.meet_goals(stated, rng=1)
    assert target.terms == stated.terms
    free = target.changed(score={"splits": {"region": "ward"}})
    plans = exact.walk(chainmander.cycle_walk(free, 200), free.random_plan(1), 500)
    assert 0.1 < np.mean([free.measure(plan)["splits"] <= 4 for plan in plans]) < 0.5
    walks = [chainmander.cycle_walk(each, 50_000) for each in (stated, target)]
    for walk in walks:
        assert not stated.faults(walk(stated.random_plan(1), rng=1))
    assert walks[1].moves > 2 * walks[0].moves


@pytest.mark.parametrize(
    ("stated", "sampler"),
    [
        (lambda: limited(18), "cycle_walk"),
        (lambda: limited(4, region_weights={"ward": 1}), "cycle_walk"),
        (lambda: limited(4, tree_weight=1), "flip"),
    ],
    ids=["loose", "stated weight", "flip"],
)
def test_any_other_limit__leaves_the_target_alone(stated, sampler):
    target = stated()
    assert chainmander.meet_goals(target, sampler, rng=1).region_weights == target.region_weights


def test_goals_that_cannot_both_be_met__are_refused(monkeypatch):
    """No plan keeps more than three quarters of both a level and an upright division."""
    monkeypatch.setattr(newton, "LONGEST", 2)
    monkeypatch.setattr(newton, "ROUNDS", 25)
    plans = {"level": np.arange(64) // 32, "upright": np.arange(64) % 8 // 4}
    score = {name: {"term": "core_retention", "plan": name, "goal": 0.78} for name in plans}
    with pytest.raises(InputError, match="found no weights"):
        chainmander.meet_goals(Target(exact.grid(8), "pop", 2, 0.05, score, plans=plans), rng=1)


def test_a_loose_limit__does_not_hide_a_tight_one_on_the_same_region():
    stated, pieces = limited(4), {"term": "splits", "region": "ward", "form": "pieces", "limit": 99}
    target = chainmander.meet_goals(stated.changed(score=stated.terms | {"pieces": pieces}), rng=1)
    assert target.region_weights == chainmander.meet_goals(stated, rng=1).region_weights
    assert target.tree_weight == 1


@pytest.mark.parametrize("seed", range(1, 13))
def test_the_pilot__sets_rough_weights_finely_though_the_term_is_skewed(seed):
    small = exact.case()
    stated = small.target(score={"cut_edges": {"goal": 7.5}})
    chains = PilotChains(stated, sampler_kind("cycle_walk"), random.Random(seed))
    target, _ = pilot._meet_and_measure(Goals(stated, chains), chains)
    mean, spread = mean_under(small, target, "cut_edges", 1)
    assert 0 < 7.5 - mean < 0.6 * spread


def test_a_correction__is_one_short_step_from_enough_samples():
    """A weight w moves a standard normal's mean by -w."""
    seen = np.random.default_rng(1).normal(size=(1, 4, 2000))

    def corrected(aim, seen=seen):
        return newton.last_step(newton.Aims(["x"], np.array([aim]), 0, None), np.ones(1), seen)

    assert corrected(-0.3).met
    assert corrected(-0.3).weights == pytest.approx([1.3], abs=0.03)
    assert not corrected(-0.8).met
    assert not corrected(-0.3, np.sort(seen)).met


def test_a_correction__is_refused_for_goals_that_conflict():
    aims = newton.Aims(["one", "other"], np.array([-0.3, -0.3]), 0, None)
    seen = np.random.default_rng(1).normal(size=(4, 150))
    assert not newton.last_step(aims, np.ones(2), np.array([seen, -seen])).met
    assert newton.last_step(aims, np.ones(2), np.array([seen, seen[::-1]])).met


def test_a_term_that_seldom_varies__is_not_taken_for_constant_after_short_rounds():
    """One draw in fifty is worse than the goal, whatever the weight."""
    target = exact.case().target(score={"cut_edges": {}})
    chains = PilotChains(target, sampler_kind("cycle_walk"), random.Random(1))
    chains.run = lambda target, steps, draws, _: np.tile(np.arange(draws) % 50 == 49, (1, 4, 1)) * 1
    aims = newton.Aims(["cut_edges"], np.zeros(1), 0.3, lambda weights: target)
    assert not newton.solve(aims, np.zeros(1), chains).met


def test_weights_that_are_far_off__are_mended_before_the_long_run(monkeypatch):
    """Nothing counts as mixed, so each measurement would go on to its full length."""
    monkeypatch.setattr(thinning, "ENOUGH", np.inf)
    monkeypatch.setattr(thinning, "DOUBLINGS", 2)
    stated = exact.case().target(score={"cut_edges": {"goal": 7.5}})
    chains = PilotChains(stated, sampler_kind("cycle_walk"), random.Random(1))
    goals, lengths = Goals(stated, chains), []
    monkeypatch.setattr(goals, "correct", lambda values: None)

    def measured(target, chains):
        for doubling, mixing in enumerate(thinning.measure_mixing(target, chains)):
            lengths.append(doubling)
            yield mixing

    monkeypatch.setattr(pilot, "measure_mixing", measured)
    pilot._meet_and_measure(goals, chains)
    assert lengths == [0, 0, 1, 2]
