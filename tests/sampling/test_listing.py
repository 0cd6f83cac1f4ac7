import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest

from chainmander import InputError, Target
from chainmander.sampling import listing
from chainmander.sampling.listing import IndependentDraws, list_plans
from tests.sampling import exact


@pytest.mark.parametrize(
    "arguments",
    [(9, 0, 3, 0.45), (11, 1, 2, 0.1), (12, 2, 4, 0.3), (12, 3, 5, 0.6), (6, 4, 5, 0.99)],
)
def test_list_plans__finds_each_valid_plan_once(arguments):
    """Each state has a unit with no people, which may join any district beside it."""
    small = exact.case(*arguments)
    found = [exact.as_sets(plan) for plan in list_plans(small.target()).plans]
    assert Counter(found) == Counter(small.plans)


@pytest.mark.parametrize(("tree_weight", "shares"), [(0, [1, 14, 24, 78]), (1, [256, 224, 96, 78])])
def test_probabilities__are_the_published_ones_for_a_grid(tree_weight, shares):
    target = Target(exact.grid(4), "pop", 4, 0, tree_weight=tree_weight)
    found = list_plans(target)
    by_cuts = np.bincount(found.scalars()["cut_edges"], found.probabilities(target))
    assert by_cuts[[8, 10, 11, 12]] == pytest.approx(np.array(shares) / sum(shares))
    assert len(list_plans(Target(exact.grid(5), "pop", 5, 0))) == 4006


def test_probabilities__follow_weights_limits_regions_and_python_terms():
    small, regions = exact.case(), {"county": 7}
    score = {
        "polsby_popper": 3,
        "cut_edges": {"limit": 9},
        "largest": lambda plan: max(map(len, plan.parts.values())),
    }
    target = small.target(score=score, tree_weight=0.5, region_weights=regions)
    columns = small.plans, small.values("polsby_popper"), small.values("cut_edges")
    weights = {
        plan: exact.tau(small.nx, plan, regions) ** 0.5 * math.exp(3 * ratio - max(map(len, plan)))
        for plan, ratio, cuts in zip(*columns, strict=True)
        if cuts <= 9
    }
    found = list_plans(target)
    assert 1 < len(weights) == len(found) < len(small.plans)
    expected = np.array([weights[exact.as_sets(plan)] for plan in found.plans])
    assert found.probabilities(target) == pytest.approx(expected / expected.sum())
    assert list(found.scalars()) == ["cut_edges", *(f"score_{name}" for name in score)]


def test_independent_draws__draws_from_the_target():
    small = exact.case()
    target = small.target(tree_weight=1)
    counts = small.counts(target, IndependentDraws(target, list_plans(target)), 5000)
    assert exact.fit(counts, small.tau) > 0.001


@pytest.mark.parametrize(
    ("budget", "value"),
    [("MOST_UNITS", 15), ("MOST_CANDIDATES", 20), ("MOST_PLANS", 116), ("MOST_STEPS", 1000)],
)
def test_list_plans__gives_no_part_of_a_list(monkeypatch, budget, value):
    monkeypatch.setattr(listing, budget, value)
    assert list_plans(Target(exact.grid(4), "pop", 4, 0)) is None


def test_list_plans__is_whole_or_absent_at_every_budget(monkeypatch):
    target, sizes = Target(exact.grid(4), "pop", 4, 0), set()
    monkeypatch.setattr(listing, "MOST_PLANS", 117)
    monkeypatch.setattr(listing, "MOST_CANDIDATES", 200)
    for steps in range(0, 100_000, 500):
        monkeypatch.setattr(listing, "MOST_STEPS", steps)
        plans = listing.balanced_plans(target.problem)
        sizes.add(None if plans is None else len(plans))
    assert sizes == {None, 117}


def test_list_plans__says_why_there_is_no_plan():
    star = nx.star_graph(5)
    nx.set_node_attributes(star, 1, "pop")
    with pytest.raises(InputError, match="No valid plan exists: every way"):
        list_plans(Target(star, "pop", 2, 0))
    with pytest.raises(InputError, match=r"all 117 .* limit 7, and its best value is 8"):
        list_plans(Target(exact.grid(4), "pop", 4, 0, {"cut_edges": {"limit": 7}}))
