"""Matched districts, against a search over every pairing and sums made in pandas."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.towns import run_study, write_town
from benchmarks.true_towns import random_town
from chainmander.analysis.by_district import by_district_table, match_districts
from chainmander.analysis.comparison import Reference
from chainmander.analysis.contest import Contest
from chainmander.analysis.matching import best_match, shared_people
from chainmander.analysis.study_data import GivenPlan, load_study
from chainmander.sampling.dataset import Dataset
from tests.analysis.ensembles import UNITS, election, make_study, run, shuffled_plans

LABELS = np.array(["10", "A", "2"])


def searched(first, second, people, allowed=lambda pairing: True):
    """The best of all pairings, and the people that it keeps together in each district."""
    shared = np.zeros((max(first) + 1,) * 2)
    for a, b, count in zip(first, second, people, strict=True):
        shared[a, b] += count
    kept = {p: shared[range(len(p)), p] for p in permutations(range(len(shared))) if allowed(p)}
    return max(kept.items(), key=lambda item: item[1].sum())


@given(st.integers(0, 10**6), st.sampled_from([(1, 1, 1, 1, 1), (1, 1, 2, 2, 3)]))
def test_match__is_the_best_among_districts_of_the_same_members(seed, members):
    first, second = shuffled_plans(2, seed)
    people = np.random.default_rng(seed).uniform(1, 100, UNITS)
    ours, theirs = (
        np.array(members)[pd.Series(people).groupby(plan).sum().rank().astype(int) - 1]
        for plan in (first, second)
    )
    best, _ = searched(first, second, people, lambda p: (theirs[list(p)] == ours).all())
    assert tuple(best_match(shared_people(first, second, people), members)) == best


def test_a_frozen_district__matches_itself_even_if_its_rank_changes():
    people = np.array([30, 10, 14, 12, 34])
    given, sampled = np.array([0, 1, 1, 2, 2]), np.array([2, 0, 1, 1, 1])
    lopsided = np.array([2, 0, 0, 0, 1])
    assert best_match(shared_people(given, sampled, people), (1, 2, 3))[0] == 2
    assert best_match(shared_people(given, lopsided, people), (1, 2, 3))[0] == 2


def test_ties__do_not_go_by_the_districts_numbers():
    study = make_study([election()], {"p": np.arange(UNITS, dtype=np.uint16) % 2}, 2)
    halves = (np.arange(UNITS) // 30).astype(np.uint16)
    found = match_districts(study, (1, 1), study.plans["p"], [np.array([halves, 1 - halves])])
    assert (found.counts[0][0] == found.counts[0][1]).all()


def analysed(folder, plans, exploratory=False, **weights):
    people = np.random.default_rng(2).integers(10**5, 10**6, UNITS)
    group = Contest("g", np.column_stack([people * np.linspace(0, 1, UNITS), people]))
    study = make_study([election(parties=("Red", "Blue", "Green")), group], {}, 3)
    study.population = people
    study.plans = {"p": GivenPlan(LABELS, shuffled_plans(1, 9, 3)[0])}
    run(folder, study, plans, 2, exploratory, **weights)
    return study, by_district_table(study, (1, 1, 1), Reference(Dataset(folder)), folder)


@pytest.mark.parametrize("weighted", [False, True])
def test_table__agrees_with_sums_over_the_searched_matches(tmp_path, weighted):
    plans = shuffled_plans(1000, districts=3)
    weights = np.where(np.arange(1000) % 10 == 0, 0.0, 1.0) if weighted else np.ones(1000)
    weights[1::10] += weighted  # so the sample has these twice, and those before them never
    study, table = analysed(tmp_path, plans, **({"weight": weights} if weighted else {}))
    own, (votes, group) = study.plans["p"].assignment, (each.counts for each in study.contests)
    found = [searched(own, plan, study.population) for plan in plans]
    assert table["district"].unique().tolist() == ["2", "10", "A"]
    for district, label in enumerate(LABELS):
        inside = np.array([plan == p[district] for plan, (p, _) in zip(plans, found, strict=True)])
        sums, mine = inside @ votes, (own == district) @ votes
        shares, share = sums[:, 1] / sums.sum(axis=1), mine[1] / mine.sum()
        held = [kept[district] / study.population[own == district].sum() for _, kept in found]
        expected = {
            "value": share,
            "won": mine.argmax() == 1,
            "ensemble_mean": np.average(shares, weights=weights),
            "q05": float(np.quantile(shares, 0.05, method="inverted_cdf", weights=weights)),
            "at_most": np.average(shares <= share, weights=weights),
            "ensemble_won": np.average(sums.argmax(axis=1) == 1, weights=weights),
            "overlap_mean": np.average(held, weights=weights),
            "plans": 1000,
        }
        rows = table[table["district"] == label].set_index("party")
        assert rows.loc["Blue", list(expected)].to_dict() == pytest.approx(expected)
        minority = inside @ group[:, 0] / (inside @ group.sum(axis=1))
        assert rows.loc["", "ensemble_mean"] == pytest.approx(np.average(minority, weights=weights))
        assert rows.loc["", ["won", "ensemble_won"]].isna().all()


def test_table__withholds_tails_and_marks_a_district_that_never_changes(tmp_path):
    plans = np.tile(shuffled_plans(1, 9, 3), (40, 1))
    free = plans[0] > 0
    plans[:, free] = np.random.default_rng(0).permuted(plans[:, free], axis=1)
    _, table = analysed(tmp_path, (plans + 1) % 3, exploratory=True)
    assert set(table["verdict"]) == {"withheld"}
    assert table.filter(regex="at_most|at_least").isna().all(axis=None)
    assert table.groupby("district")["unchanged"].max().to_dict() == {"10": 1, "2": 0, "A": 0}
    frozen = table[table["district"] == "10"]
    assert frozen["min"].tolist() == frozen["max"].tolist() == frozen["value"].tolist()


def test_table__is_exact_over_a_list(tmp_path):
    town = next(town for seed in range(99) if len((town := random_town(seed)).plans) > 20)
    units = sorted(town.graph)
    out = run_study(write_town(town, {"p": town.plans[3]}, tmp_path, plans=8), 1, tmp_path)
    files = {"p": tmp_path / "given" / "p.csv"}
    study = load_study(
        tmp_path / "units.parquet", town.districts, files, tmp_path / "votes.parquet"
    )
    reference = Reference(Dataset(out), out / "recipe.json")
    table = by_district_table(study, (1,) * town.districts, reference, out)
    own = study.plans["p"].assignment
    every = [
        [next(n for n, part in enumerate(plan) if unit in part) for unit in units]
        for plan in town.plans
    ]
    kept = [searched(own, plan, study.population)[1].sum() for plan in every]
    rows = table[table["party"] == "Republican"].set_index("district").loc[study.plans["p"].labels]
    found = rows["overlap_mean"] @ np.bincount(own, study.population)
    assert found == pytest.approx(np.dot(town.probabilities, kept))
    assert set(table["plans"]) == {len(town.plans)} and np.isinf(table["ess"]).all()
