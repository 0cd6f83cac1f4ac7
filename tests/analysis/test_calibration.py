"""Plans drawn from the target must not be flagged more often than the p-values say."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chainmander.analysis.inference import tails
from chainmander.analysis.inference.draws import Draws
from chainmander.analysis.inference.swing import SwingTables, extremity, swung_seats
from chainmander.analysis.inference.weighting import Weighting
from chainmander.analysis.tallies import returns_of
from chainmander.config.analysis import Analysis
from tests.analysis.ensembles import (
    DISTRICTS,
    autoregressive,
    election,
    make_study,
    packed_plan,
    run,
    shuffled_plans,
)

TRIALS = 300


def assert_valid(p_values):
    """P(p <= a) is at most a, give or take the chance in this many trials."""
    for level in (0.01, 0.05, 0.1, 0.25, 0.5):
        assert (np.asarray(p_values) <= level).sum() <= stats.binom.isf(1e-4, len(p_values), level)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    contest = election()
    given = {f"drawn {n}": plan for n, plan in enumerate(shuffled_plans(TRIALS, seed=5))}
    study = make_study([contest], given | {"packed": packed_plan(contest)})
    return run(tmp_path_factory.mktemp("calibration"), study, shuffled_plans(4000))


def drawn(table):
    return table[(table["plan"] != "packed") & (table["verdict"] != "undefined")]


def test_tails__are_valid_for_every_statistic(tables):
    groups = drawn(tables["outliers"]).groupby(["statistic", "party", "rank"], dropna=False)
    assert len(groups) == 15
    for _, rows in groups:
        assert_valid(rows["at_most"])
        assert_valid(rows["at_least"])
    assert_valid(drawn(tables["swing-test"])["overall"])


@pytest.mark.parametrize("name", ["mean_median", "gerrymandering_index", "declination"])
def test_tails__are_uniform_for_continuous_statistics(tables, name):
    rows = drawn(tables["outliers"]).query("statistic == @name")
    assert stats.kstest(rows["at_least"], "uniform").pvalue > 0.001


def test_swing_test__allows_for_the_search(tables):
    """The smallest tail over all swings is not a p-value, which is why `overall` exists."""
    rows = drawn(tables["swing-test"])
    assert (rows["tail"] <= 0.1).mean() > 0.3
    assert (rows["verdict"] == "typical").mean() > 0.85


def test_verdicts__flag_a_packed_plan(tables):
    rows = tables["outliers"].query("plan == 'packed' and party == 'Red'").set_index("statistic")
    assert rows.loc["seats", "value"] == 4
    for name in ("mean_median", "declination"):
        assert tuple(rows.loc[name, ["verdict", "favours"]]) == ("outlier", "Red")
    index = rows.loc["gerrymandering_index"]
    assert (index["verdict"], index["plans_at_least"]) == ("outlier", 0)
    assert index["at_least_high"] == pytest.approx(1 - 0.025 ** (1 / index["ess"]))
    swing = tables["swing-test"].set_index("plan").loc["packed"]
    assert swing["verdict"] == "outlier"


def test_verdicts__never_flag_a_plan_for_being_near_the_mean(tables):
    rows = tables["outliers"].query("statistic == 'gerrymandering_index' and at_most < 0.05")
    assert set(rows["verdict"]) == {"typical"}


@pytest.mark.parametrize(("correlation", "truth"), [(0, 0.3), (0.8, 0.3), (0.8, 0.03), (0.8, 5e-4)])
def test_intervals__cover_at_their_rate(correlation, truth):
    series = autoregressive(np.random.default_rng(3), (TRIALS, 4, 1500), correlation)
    places = [Draws(x.ravel(), np.full(4, 1500)).place(stats.norm.isf(truth)) for x in series]
    table = tails.judge(pd.DataFrame(places).assign(converged=True), np.nan, withheld=False)
    covered = (table["at_least_low"] <= truth) & (truth <= table["at_least_high"])
    assert covered.sum() >= stats.binom.ppf(0.01, TRIALS, 0.95)
    if truth == 0.3:  # and they are not needlessly wide
        width = (table["at_least_high"] - table["at_least_low"]).mean()
        assert width < 1.4 * 2 * 1.96 * table["at_least"].std()


def test_swing_interval__covers_at_its_rate():
    contest, settings, size = election(), Analysis(), 1000
    plans = shuffled_plans(100 * size)
    seats = swung_seats(returns_of(contest, plans, DISTRICTS), settings)
    counts = np.stack([np.bincount(row, minlength=DISTRICTS + 1) for row in seats])
    fewest = extremity(counts, seats, seats[:, 0])[0]
    own = np.argsort(fewest)[len(plans) // 30]
    truth = (fewest <= fewest[own]).mean()
    sweeps = SwingTables(settings, Weighting(np.full(4, size // 4)), DISTRICTS)
    for block in np.split(seats, 100, axis=1):
        sweeps.add(contest, block, {"plan": seats[:, own]})
    table = sweeps.tables(size, withheld=False)["swing-test"]
    assert ((table["overall_low"] <= truth) & (truth <= table["overall_high"])).sum() >= 90


def test_interval__equals_scipys_for_independent_plans():
    for count in (0, 1, 37, 500):
        expected = stats.binomtest(count, 500).proportion_ci()
        assert np.array(tails.interval(count / 500, 500)) == pytest.approx(expected, abs=1e-9)
