"""The repair, and the tests that need no mixing."""

import itertools
import random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import chainmander
from benchmarks.towns import run_study
from chainmander.analysis.inference.local_chain import chain_through
from chainmander.analysis.inference.local_tests import p_values
from chainmander.analysis.inference.plan_repair import repair
from chainmander.analysis.tables import read_table
from tests.analysis.towns import scattered


def grid_target(rows, columns, people, districts, tolerance, **options):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(rows, columns))
    nx.set_node_attributes(
        graph, dict(enumerate(np.broadcast_to(people, len(graph)).tolist())), "p"
    )
    return graph, chainmander.Target(graph, "p", districts, tolerance, **options)


def valid_plans(graph, target):
    """Every valid plan, under every numbering, found without the library."""
    plans = np.array(list(itertools.product(range(target.problem.districts), repeat=len(graph))))
    sizes = np.stack(
        [(plans == d) @ target.problem.population for d in range(target.problem.districts)], axis=1
    )
    even = (np.abs(sizes / sizes[0].mean() - 1) <= target.problem.tolerance + 1e-12).all(axis=1)
    return np.array([plan for plan in plans[even] if is_contiguous(graph, plan)])


def is_contiguous(graph, plan):
    return all(nx.is_connected(graph.subgraph(np.flatnonzero(plan == d))) for d in set(plan))


def repaired(target, plan):
    return repair(target.problem, plan, lambda found: not target.faults(found), seed=1)


def test_repair__usually_finds_the_true_minimum():
    """It is a search, and proves nothing: docs/statistics.md gives the rate over more cases."""
    rng = np.random.default_rng(0)
    graph, target = grid_target(3, 4, rng.integers(0, 30, 12), 2, 0.08)
    valid = valid_plans(graph, target)
    least = []
    for _ in range(15):
        plan = valid[rng.integers(len(valid))].copy()
        plan[rng.choice(12, 2, replace=False)] ^= 1
        found = repaired(target, plan)
        assert (valid == found).all(axis=1).any()
        moved = (np.vstack([found, valid]) != plan) @ target.problem.population
        least.append(moved[0] == moved.min())
    assert sum(least) >= 13


def test_repair__links_a_large_piece_rather_than_giving_it_away():
    _, target = grid_target(5, 8, 10, 2, 0.06)
    plan = np.array(
        [list(map(int, row)) for row in ["00010000"] * 2 + ["00011100", *["11111111"] * 2]]
    )
    plan[3, 0] = 0
    assert (repaired(target, plan.ravel()) != plan.ravel()).sum() == 1


@settings(max_examples=10)
@given(st.lists(st.integers(0, 3), min_size=32, max_size=32))
def test_repair__makes_any_plan_valid(labels):
    graph, target = grid_target(6, 6, np.arange(36) % 5, 4, 0.1)
    found = repaired(target, np.array([0, 1, 2, 3, *labels]))
    sizes = np.bincount(found, target.problem.population)
    assert len(sizes) == 4 and np.abs(sizes / sizes.mean() - 1).max() <= 0.1
    assert is_contiguous(graph, found)


def test_repair__gives_up_on_a_limit_that_no_plan_meets():
    _, target = grid_target(4, 4, 1, 2, 0, score={"cut_edges": {"limit": 3}})
    assert repaired(target, np.arange(16) // 8) is None


def test_p_values__match_a_case_worked_by_hand():
    row = p_values(np.array([5.0, 9, 1, 5, 2, 3, np.nan, 4]), np.array([0, -1, -2, 1, 2, 3, 4, 5]))
    assert (row["p_at_least"], row["p_at_most"]) == (4 / 8, 7 / 8)
    assert row["epsilon_at_least"] == 3 / 6
    steep = p_values(-np.arange(200.0), np.arange(200))
    assert steep["sqrt_2_epsilon_at_least"] == pytest.approx(0.1)


def test_p_values__count_sweeps_on_their_own_side_and_give_a_repair_no_bound():
    values, steps = np.array([0.1, -np.inf, -np.inf, 0.5]), np.arange(4)
    row = p_values(values, steps, guaranteed=False)
    assert (row["p_at_most"], row["p_at_least"]) == (3 / 4, 2 / 4)
    assert "sqrt_2_epsilon_at_most" not in row
    assert "p_at_most" not in p_values(values[[1, 0, 2, 3]], steps)


def test_besag_clifford__is_exact_for_a_chain_that_has_not_mixed():
    """Twenty flips reach few of the plans. The uniform law is flip's target."""
    graph, target = grid_target(3, 4, 1, 2, 0.35)
    valid, rng = valid_plans(graph, target), random.Random(1)
    weights, proposal = np.random.default_rng(2).normal(size=12), chainmander.flip(target, steps=1)
    rows = []
    for _ in range(1000):
        steps, plans = zip(
            *chain_through(target, proposal, rng.choice(valid), 20, rng), strict=True
        )
        assert sorted(steps) == list(range(min(steps), min(steps) + 20))
        noise = 1e-6 * np.array([rng.random() for _ in steps])  # breaks ties, so p is uniform
        rows.append(p_values(np.array(plans) @ weights + noise, np.array(steps)))
    ranks = np.rint([20 * row["p_at_least"] for row in rows]).astype(int)
    assert stats.chisquare(np.bincount(ranks, minlength=21)[1:]).pvalue > 0.001
    assert np.mean([row["sqrt_2_epsilon_at_least"] <= 0.5 for row in rows]) <= 0.5


def pieces_of_old_districts(plan):
    return len(
        {(plan.graph.node_data(n)["CD"], plan.assignment[n]) for n in plan.graph.node_indices}
    )


@pytest.mark.parametrize(
    ("term", "shaped"),
    [
        ({"term": "python", "function": f"{__name__}:pieces_of_old_districts", "weight": 1}, True),
        ({"term": "cut_edges", "weight": 1}, False),
    ],
)
def test_guarantee__is_not_given_for_a_plan_that_user_code_can_read(tmp_path, term, shaped):
    study = scattered(local_plans=10, plans=8, score={"own": term})
    study = study.model_copy(update={"units": study.units.model_copy(update={"columns": ["CD"]})})
    (row,) = read_table(run_study(study, 1, tmp_path) / "local-plans.csv").itertuples()
    assert (row.status, row.shaped_the_rules, row.guaranteed) == ("valid", shaped, not shaped)
