"""Studies whose plans are all listed, against an enumeration that shares no code with them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from benchmarks import true_towns
from benchmarks.towns import run_study, try_town, write_town
from benchmarks.true_towns import Town, random_town
from chainmander.analysis.tables import read_table
from chainmander.sampling import initial_plans as starts
from tests.analysis.towns import FOUR_SEATS, judged, scattered


@pytest.mark.parametrize(
    ("seed", "settings"),
    [
        (1, {}),
        (2, {"plans": 4}),
        (3, {"sampler": "flip", "tree_weight": 1, "steps": 5, "burn_in": 5}),
    ],
)
def test_scattered_plans__get_the_exact_answer_under_any_seed(tmp_path, seed, settings):
    gate, seats = judged(scattered(**settings), seed, tmp_path)
    assert (gate["status"], gate["listed"]) == ("passed", 5)
    assert (seats["value"], seats["plans_at_least"], seats["verdict"]) == (4, 3, "typical")
    tail = seats[["at_least", "at_least_low", "at_least_high"]].tolist()
    assert tail == pytest.approx([FOUR_SEATS] * 3, abs=1e-11)


def test_stored_plans__are_draws_from_the_list_and_need_no_random_start(tmp_path, monkeypatch):
    monkeypatch.setattr(starts, "balanced_plan", None)
    out = run_study(scattered(plans=4000), 1, tmp_path)
    seats = pd.read_parquet(out / "seats.parquet").query("party == 'Republican'")["seats"]
    assert len(seats) == 4000
    assert (seats == 4).mean() == pytest.approx(FOUR_SEATS, abs=0.025)


@pytest.mark.parametrize("seed", range(8))
def test_random_towns__get_the_true_verdicts(tmp_path, seed):
    outcome = try_town(random_town(seed), seed, tmp_path, plans=8)
    assert (outcome.end, outcome.wrong) == ("answered", 0)
    assert outcome.verdicts >= 14 and outcome.error < 1e-10


def test_one_valid_plan__is_an_answer(tmp_path):
    graph = nx.path_graph(6)
    for unit in graph:
        graph.nodes[unit].update(pop=1000, R=300 + 80 * unit, D=700 - 80 * unit)
    only = frozenset({frozenset({0, 1, 2}), frozenset({3, 4, 5})})
    outcome = try_town(Town(graph, 2, {"tolerance": 0.1}, [only], [1.0]), 1, tmp_path, plans=8)
    assert outcome[:5] == ("answered", 12, 0, 0, 0)


def test_a_goal__is_met_on_a_list(tmp_path):
    """With no weight the mean is 18.46, and the least that any plan has is 18."""
    out = run_study(scattered(score={"cut_edges": {"goal": 18.25}}, plans=8), 1, tmp_path)
    assert 18 < read_table(out / "summary.csv").iloc[0]["mean"] <= 18.25


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    """A town with dozens of plans, one of them, and the folder of its tables."""
    town = next(town for seed in range(99) if len((town := random_town(seed)).plans) > 20)
    folder, plan = tmp_path_factory.mktemp("listed"), town.plans[3]
    return town, plan, run_study(write_town(town, {"p": plan}, folder, plans=8), 1, folder)


def shares_by_unit(town, plan):
    sums = {
        part: [sum(town.graph.nodes[u][c] for u in part) for c in ("R", "pop")] for part in plan
    }
    shares = {unit: r / people for part, (r, people) in sums.items() for unit in part}
    return np.array([shares[unit] for unit in sorted(shares)])


def test_summary_and_histograms__are_exact(listed):
    town, _, out = listed
    values = [true_towns.statistics(town.graph, plan)["mean_median", 0] for plan in town.plans]
    row = read_table(out / "summary.csv").query("statistic == 'mean_median'").iloc[0]
    mean = np.average(values, weights=town.probabilities)
    spread = np.cov(values, aweights=town.probabilities, ddof=0) ** 0.5
    inner = np.quantile(
        values, [0.05, 0.5, 0.75], weights=town.probabilities, method="inverted_cdf"
    )
    assert row[["mean", "sd", "q05", "q50", "q75"]].tolist() == pytest.approx(
        [mean, spread, *inner]
    )
    seats = [true_towns.statistics(town.graph, plan)["seats", 0] for plan in town.plans]
    bars = read_table(out / "histograms.csv").query(
        "statistic == 'seats' and party == 'Republican'"
    )
    expected = np.bincount(seats, town.probabilities)
    assert bars["share"].tolist() == pytest.approx(expected[expected > 0])


def test_voters_and_criteria__are_exact(listed):
    town, plan, out = listed
    every, own = np.array([shares_by_unit(town, p) for p in town.plans]), shares_by_unit(town, plan)
    voters = pd.read_parquet(out / "voters.parquet")
    assert voters["ensemble_mean"].to_numpy() == pytest.approx(town.probabilities @ every)
    assert voters["at_most"].to_numpy() == pytest.approx(town.probabilities @ (every <= own))

    def gap(plan):
        return np.ptp([sum(town.graph.nodes[unit]["pop"] for unit in part) for part in plan])

    row = read_table(out / "criteria.csv").query("criterion == 'population_range'").iloc[0]
    as_even = np.array([gap(each) <= gap(plan) for each in town.plans])
    assert row["at_most"] == pytest.approx(town.probabilities @ as_even)


def test_swing_test__is_exact(listed):
    town, plan, out = listed
    shares = [
        [
            value
            for (name, _), value in true_towns.statistics(town.graph, p).items()
            if name == "share"
        ]
        for p in town.plans
    ]
    seats = (np.array(shares)[..., None] + np.arange(-20, 21) * 0.005 > 0.5).sum(axis=1)
    weights = np.array(town.probabilities)
    least = np.array([min(*weights @ (seats <= row), *weights @ (seats >= row)) for row in seats])
    own = least[town.plans.index(plan)]
    row = read_table(out / "swing-test.csv").iloc[0]
    overall = weights @ (least <= own + 1e-12)
    assert 0 < overall < 1
    found = row[["tail", "overall", "overall_low", "overall_high"]].tolist()
    assert found == pytest.approx([own, overall, overall, overall])
