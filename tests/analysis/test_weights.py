"""Plans that another tool drew: weights, copies and the gate."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chainmander.analysis.analyse import analyse
from chainmander.analysis.comparison import place_values
from chainmander.analysis.diagnostics.gate import enforce
from chainmander.analysis.inference import tails
from chainmander.analysis.inference.weighting import Weighting
from chainmander.analysis.tables import read_table
from chainmander.config.analysis import Analysis
from tests.analysis.ensembles import election, make_study, shuffled_plans, store

CONTEST, PLANS = election(), shuffled_plans(3000)
STUDY = make_study([CONTEST], {"given": shuffled_plans(1, seed=5)[0]})
GAPS = np.array([np.ptp(np.bincount(plan, CONTEST.counts[:, 0])) for plan in PLANS])


def run(folder, plans, **columns):
    dataset = store(folder, plans, **columns)
    dataset.info["imported"] = {}
    analyse(STUDY, dataset, folder, Analysis(), {})
    tables = {path.stem: read_table(path) for path in folder.glob("*.csv")}
    return tables | {"gate": json.loads((folder / "convergence.json").read_bytes())}


def test_weights__give_the_tables_of_plans_repeated_so_often(tmp_path):
    copies = np.where(np.median(GAPS) < GAPS, 3, 1)
    weighted = run(tmp_path / "a", PLANS, weight=copies / 7)
    repeated = run(tmp_path / "b", PLANS.repeat(copies, axis=0))
    unweighted = run(tmp_path / "c", PLANS)
    for name, columns in {
        "outliers": ["value", "ensemble_mean", "at_most", "at_least"],
        "summary": ["mean", "min", "q05", "q50", "q95"],
        "histograms": ["low", "share"],
        "swing": ["mean", "q25", "q75"],
        "swing-plans": ["at_most", "at_least"],
        "swing-test": ["overall"],
    }.items():
        slack = 2e-3 if name == "swing-test" else 1e-6  # the given plan joins a smaller sample
        found, wanted = (tables[name][columns] for tables in (weighted, repeated))
        np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=slack, err_msg=name)
    assert not np.allclose(*(each["outliers"]["at_most"] for each in (weighted, unweighted)), 0.02)
    sample = pd.read_parquet(tmp_path / "a" / "sample.parquet")
    heavy = copies[750 * sample["chain"] + sample["draw"]] == 3
    assert heavy.mean() == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize("shift", [0.8, -0.8])
def test_intervals__of_an_importance_sample_cover_the_truth(shift):
    """Draws from a shifted normal are weighted back to the standard one, whose tail is known."""
    rng, truth, places = np.random.default_rng(1), 0.05, []
    for values in rng.normal(shift, 1, (300, 2000)):
        index = pd.DataFrame({"chain": np.arange(2000) // 500, "weight": np.exp(-shift * values)})
        place = Weighting.of_sample(index).draws(values).place(stats.norm.isf(truth))
        places.append(place | {"converged": True})
    table = tails.judge(pd.DataFrame(places), np.nan, withheld=False)
    assert table["at_least"].mean() == pytest.approx(truth, rel=0.05)
    assert ((table["at_least_low"] <= truth) & (truth <= table["at_least_high"])).mean() >= 0.9


def one_chain(values, weights):
    order = np.random.default_rng(0).permutation(len(values))
    index = pd.DataFrame({"chain": 0, "weight": np.array(weights, float)[order]})
    return Weighting.of_sample(index, order).draws(np.array(values, float)[order])


@pytest.mark.parametrize("scale", [1, 1e-170, 1e170])
def test_tail__that_rests_on_one_heavy_plan_is_no_outlier(scale):
    values, weights = np.repeat([[0, 1, 2], [1, 25, 0.001]], [2000, 1, 2999], axis=1)
    place = one_chain(values, weights * scale).place(1, check_tail=False)
    (row,) = tails.judge(pd.DataFrame([place]), np.nan, withheld=False).itertuples()
    assert row.at_least == pytest.approx(28 / 2028, rel=1e-3)
    assert row.ess < 150 and row.verdict == "unusual"


def test_rhat__sees_runs_that_only_their_weights_set_apart():
    values, chain = np.random.default_rng(0).normal(size=8000), np.arange(8000) // 4000
    for tilt, status in ((0.5, "ok"), (chain - 0.5, "failed")):
        index = pd.DataFrame({"chain": chain, "weight": np.exp(tilt * values)})
        assert Weighting.of_sample(index).draws(values).mixing.status == status


def test_mixing__covers_the_whole_of_a_longer_chain():
    values, lengths = np.random.default_rng(0).normal(size=22_000), np.array([1000, 21_000])
    good = Weighting(lengths).draws(values).mixing
    assert good.status == "ok" and good.ess == pytest.approx(22_000, rel=0.15)
    values[2000:] = values[2000:] / 10 - 1
    assert Weighting(lengths).draws(values).mixing.status == "failed"
    overlapping = Weighting(np.array([1000, 1100])).draws(
        np.random.default_rng(1).normal(size=2100)
    )
    assert overlapping.mixing.ess == pytest.approx(2100, rel=0.15)


def test_own_statistic__is_judged_alike_at_any_scale():
    values = pd.DataFrame({"x": np.random.default_rng(0).normal(size=4000)}).assign(zero=0.0)
    own, weighting = pd.DataFrame({"x": [6.0], "zero": 0.0}), Weighting(np.full(4, 1000))
    table = place_values(own * 1e-12, values * 1e-12, weighting, 4000, withheld=False)
    assert table["verdict"].tolist() == ["outlier", "typical"]
    assert table["value"].tolist() == pytest.approx([6e-12, 0], rel=1e-9, abs=0)


@pytest.mark.parametrize("particles", [100, 500])
def test_copies__count_only_beyond_those_that_a_narrow_target_makes(particles):
    """Four runs each draw `particles` plans from 300 unequal ones, and repeat them ten times."""
    rng, likely = np.random.default_rng(0), 1 / np.arange(1, 301)
    index, sizes = pd.DataFrame({"chain": np.arange(4).repeat(10 * particles)}), []
    for _ in range(50):
        plans = np.tile(rng.choice(300, (4, particles), p=likely / likely.sum()), 10)
        sizes.append(Weighting.of_sample(index, plans.ravel()).most_effective)
    assert 1 / np.mean(1 / np.array(sizes)) == pytest.approx(4 * particles, rel=0.1)


def test_copies__widen_intervals_and_at_worst_fail_the_checks_but_not_the_run(tmp_path, capsys):
    rng = np.random.default_rng(0)
    tables = run(tmp_path / "more", PLANS[rng.integers(250, size=3000)], chains=1)
    assert tables["gate"]["status"] == "passed" and tables["gate"]["least_ess"] > 2000
    assert tables["outliers"]["ess"].between(200, 250).all()
    tables = run(tmp_path, PLANS[rng.integers(120, size=3000)], chains=1)
    assert "copies" in tables["gate"]["problems"][0] and not tables["gate"]["advice"]
    assert set(tables["outliers"]["verdict"]) == {"withheld"}
    enforce({"theirs": tmp_path / "convergence.json"}, tmp_path / "converged.txt")
    assert "theirs, which another tool drew, gets no verdicts" in capsys.readouterr().err
