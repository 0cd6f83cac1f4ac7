"""Every exact sampler against enumeration, under each rule and each pair of rules."""

import random
from functools import cache
from itertools import combinations

import numpy as np
import pytest

import chainmander
from chainmander.sampling.kernels.walks import INNER, OUTER, PAIRS, SHORT, Mix
from chainmander.sampling.listing import list_plans
from chainmander.sampling.mixes import aim_for
from chainmander.sampling.proposals import Sampler
from tests.sampling import exact
from tests.sampling.exact import as_sets, as_vector
from tests.sampling.ruled import FREEZE, UNITS, Ruled

FITS, DIFFERS = 1e-4, 1e-9
STEPS = {"cycle_walk": 40, "merge_split": 40, "flip": 300}
RULES = {
    "zones": {"within": "side"},
    "frozen": {"freeze": FREEZE},
    "whole": {"keep_whole": "village"},
    "scattered": {"keep_whole": "exclaves"},
    "members": {"districts": {1: 2, 2: 2}, "tolerance": 0.33},
}
CHOICES = [
    "+".join(names)
    for count in (1, 2)
    for names in combinations(RULES, count)
    if names != ("whole", "scattered")
] + ["zones+frozen+whole+members"]
OTHERS = {
    "three sizes": {"districts": {1: 1, 2: 1, 3: 1}, "tolerance": 0.19},
    "stated zones": {
        "districts": {1: 3, 2: 1},
        "tolerance": 0.32,
        "within": "side",
        "zone_districts": {"west": {1: 1, 2: 1}},
    },
}


@cache
def case(names):
    rules = {"districts": 4, "tolerance": 0.35}
    for name in names.split("+"):
        rules |= (RULES | OTHERS)[name]
    return Ruled(**rules)


def ends(small, sampler, weights, draws=2500):
    """Where a call leads from draws of the target, which tests even a chain that is cut up."""
    rng, index = random.Random(1), {plan: number for number, plan in enumerate(small.plans)}
    vectors = [as_vector(plan).astype(np.uint16) for plan in small.plans]
    starts = rng.choices(range(len(weights)), weights, k=draws)
    reached = [index[as_sets(sampler._advance(vectors[s], sampler.steps, rng))] for s in starts]
    assert np.mean(np.not_equal(starts, reached)) > 0.2
    return np.bincount(reached, minlength=len(weights))


@pytest.mark.parametrize("names", [*CHOICES, *OTHERS])
def test_listing__has_just_the_valid_plans_at_their_weights(names):
    small = case(names)
    target = small.target(tree_weight=1)
    listing = list_plans(target)
    listed = dict(zip(map(as_sets, listing.plans), listing.probabilities(target), strict=True))
    assert len(listing) == len(small.plans) > 5
    assert [listed[plan] for plan in small.plans] == pytest.approx(small.taus / small.taus.sum())


@pytest.mark.parametrize("names", [*CHOICES, *OTHERS])
def test_cycle_walk__reaches_every_plan_as_often_as_it_should(names):
    small = case(names)
    target = small.target()
    counts = small.counts(target, chainmander.cycle_walk(target, 60), 2000)
    assert small.fit(counts, small.taus) > FITS


@pytest.mark.parametrize("names", CHOICES)
@pytest.mark.parametrize(("sampler", "tree_weight"), [("merge_split", 1), ("flip", 0)])
def test_other_samplers__keep_the_target(sampler, tree_weight, names):
    small = case(names)
    propose = getattr(chainmander, sampler)(small.target(), STEPS[sampler])
    weights = small.taus**tree_weight
    assert small.fit(ends(small, propose, weights), weights) > FITS


@pytest.mark.parametrize("names", ["members", "three sizes", "whole", "whole+members"])
@pytest.mark.parametrize("move", [OUTER, PAIRS, PAIRS | SHORT])
def test_each_cycle_move__keeps_the_target_alone(move, names):
    small, regions = case(names), {"town": 3.0}
    mix = Mix(np.array([move, INNER, move]), 0.0)
    propose = Sampler("cycle_walk", small.target(region_weights=regions), 200, 1, mix)
    weights = [small.tau(plan, regions) for plan in small.plans]
    counts = ends(small, propose, weights, 5000)
    assert small.fit(counts, weights) > FITS
    assert small.fit(counts, small.taus) < DIFFERS


@pytest.mark.parametrize("names", ["frozen+whole", "zones+members"])
def test_aimed_cycles__keep_the_target(names):
    """The effort is spread, so that districts vie for a try: one heavy unit hides such a bias."""
    small = case(names)
    target = small.target()
    aim = aim_for(target.problem, (1 + np.arange(UNITS)) ** 2)
    mix = Mix(np.array([PAIRS, INNER, PAIRS | SHORT, INNER, PAIRS]), 0.0, aim=aim)
    counts = ends(small, Sampler("cycle_walk", target, 100, 1, mix), small.taus, 8000)
    assert small.fit(counts, small.taus) > FITS


@pytest.mark.parametrize("names", ["frozen+whole", "zones+members", "frozen+scattered"])
@pytest.mark.parametrize("sampler", STEPS)
def test_terms__see_the_whole_map_at_any_tree_weight(sampler, names):
    small = case(names)
    rows = small.values()
    used = [name for name in rows[0] if name != "population"]
    values = {name: np.array([row[name] for row in rows], float) for name in used}
    weights = {name: 0.2 / max(values[name].std(), 0.01) for name in used}
    score = {name: {**exact.TERMS[name], "weight": weights[name]} for name in used}
    signs = {name: -1 if name in exact.HIGHER_IS_BETTER else 1 for name in used}
    penalty = sum(signs[name] * weights[name] * values[name] for name in used)
    density = np.exp(penalty.min() - penalty) * small.taus**0.5
    propose = getattr(chainmander, sampler)(small.target(score=score, tree_weight=0.5), 60)
    counts = ends(small, propose, density, 1500)
    assert small.fit(counts, density) > FITS
    assert small.fit(counts, small.taus**0.5) < DIFFERS


def test_population_term__goes_by_members():
    small = case("members")
    target = small.target(score={"population": {}})
    for plan in small.plans[::40]:
        misses = [small.people(part) / small.size(part) / small.ideal - 1 for part in plan]
        assert target.measure(as_vector(plan))["population"] == pytest.approx(
            np.hypot.reduce(misses)
        )


@pytest.mark.parametrize("names", [*CHOICES, *OTHERS])
def test_faults__are_found_in_just_the_plans_that_break_a_rule(names):
    small = case(names)
    problem, valid = small.target().problem, set(small.plans)
    count = sum(small.members.values())
    pool = [p for other in CHOICES for p in case(other).plans[::25] if len(p) == count]
    for plan in [*small.plans[::10], *pool]:
        assert bool(problem.faults(as_vector(plan))) == (plan not in valid)
