import numpy as np
import pandas as pd
import pytest

from chainmander.analysis.contest import Contest
from chainmander.analysis.diagnostics.diversity import distance
from chainmander.analysis.diagnostics.gate import enforce
from chainmander.analysis.given import score_plans
from chainmander.analysis.inference.draws import Draws
from chainmander.analysis.sensitivity import compare_ensembles, holds
from chainmander.analysis.statistics import STATISTICS
from chainmander.analysis.tables import read_table
from chainmander.config.analysis import Analysis
from chainmander.errors import InputError
from tests.analysis.ensembles import (
    DISTRICTS,
    UNITS,
    election,
    make_study,
    packed_plan,
    run,
    shuffled_plans,
)

CONTEST = election()
STUDY = make_study([CONTEST], {"packed": packed_plan(CONTEST)})
PLANS = shuffled_plans(1501)


def district_shares(plan):
    first, second = (np.bincount(plan, column) for column in CONTEST.counts.T)
    return first / (first + second)


def assert_withheld(folder, tables):
    assert tables["convergence"]["withheld"]
    tables = tables | {"voters": pd.read_parquet(folder / "voters.parquet")}
    for name in ("outliers", "swing-plans", "swing-test", "voters"):
        table = tables[name]
        estimates = table.filter(regex="at_most|at_least|overall|tail|extreme")
        assert estimates.size and estimates.isna().all(axis=None), name
        assert (table.filter(["direction", "favours"]) == "").all(axis=None), name
        assert (table.filter(["verdict"]) == "withheld").all(axis=None), name
    assert tables["outliers"]["ensemble_mean"].notna().any()


def test_analyse__agrees_with_a_plain_recount(tmp_path):
    (tmp_path / ".analysis-killed").mkdir()
    tables = run(tmp_path, STUDY, PLANS)
    shares = np.array([district_shares(plan) for plan in PLANS])
    won = (shares > 0.5).sum(axis=1)
    seats = pd.read_parquet(tmp_path / "seats.parquet").query("party == 'Red'")
    assert seats["seats"].tolist() == won.tolist()
    assert seats.groupby("chain")["draw"].max().tolist() == [375, 374, 374, 374]
    row = tables["outliers"].iloc[0]
    expected = [4, won.mean(), (won <= 4).mean(), (won >= 4).mean()]
    assert row[["value", "ensemble_mean", "at_most", "at_least"]].tolist() == pytest.approx(
        expected
    )
    ranked = tables["summary"].query("statistic == 'share'")
    quartiles = np.quantile(np.sort(shares), 0.25, axis=0, method="inverted_cdf")
    assert ranked["q25"].to_numpy() == pytest.approx(quartiles)
    bins = tables["histograms"].groupby(["statistic", "party"])["plans"].sum()
    assert set(bins.drop("declination")) == {len(PLANS)}
    swung = tables["swing"].set_index("swing")["mean"]
    assert swung[0.03] == pytest.approx((shares > 0.47).sum(axis=1).mean())
    assert tables["convergence"]["status"] == "passed"
    assert not list(tmp_path.glob(".*"))


def test_analyse__counts_every_plan_when_diagnostics_are_thinned(tmp_path, monkeypatch):
    full = run(tmp_path / "full", STUDY, PLANS)
    monkeypatch.setattr("chainmander.analysis.analyse.RANKED_VALUES", 0)
    monkeypatch.setattr("chainmander.analysis.analyse.RANKED_PLANS", 750)
    thin = run(tmp_path / "thin", STUDY, PLANS)
    assert set(thin["diagnostics"].dropna(subset="rank")["draws"]) == {752}
    for name, columns in {"outliers": ["plans_at_most"], "summary": ["mean", "min", "max"]}.items():
        pd.testing.assert_frame_equal(thin[name][columns], full[name][columns])


def test_voters__agree_with_a_plain_recount(tmp_path):
    run(tmp_path, STUDY, PLANS)
    sample = np.stack(pd.read_parquet(tmp_path / "sample.parquet")["assignment"])
    assert (sample == PLANS[np.arange(1000) * 1501 // 1000]).all()
    usual = np.array([district_shares(plan)[plan] for plan in sample])
    own = district_shares(packed_plan(CONTEST))[packed_plan(CONTEST)]
    voters = pd.read_parquet(tmp_path / "voters.parquet")
    assert voters["difference"].to_numpy() == pytest.approx(own - usual.mean(axis=0))
    assert voters["ensemble_sd"].to_numpy() == pytest.approx(usual.std(axis=0))
    assert voters["at_least"].to_numpy() == pytest.approx((usual >= own).mean(axis=0))


def test_analyse__counts_a_renumbered_plan_in_both_tails(tmp_path):
    study = make_study([CONTEST], {"same": (PLANS[7] + 2) % DISTRICTS})
    rows = run(tmp_path, study, PLANS)["outliers"].query("verdict != 'undefined'")
    assert (rows["plans_at_most"] + rows["plans_at_least"] > rows["plans"]).all()


def test_analyse__keeps_names_as_text(tmp_path):
    names = ["=1+1", "<b>x</b>", "NA", "007"]
    contest = election("@2016", ("+A", "null"))
    study = make_study([contest], dict(zip(names, PLANS, strict=False)))
    outliers = run(tmp_path, study, PLANS)["outliers"]
    assert outliers["plan"].unique().tolist() == names
    assert outliers["party"].unique().tolist() == ["+A", "null"]
    assert "\n'=1+1,'@2016,'+A," in (tmp_path / "outliers.csv").read_text()


@pytest.mark.parametrize(
    ("contests", "given", "districts", "scopes"),
    [
        ([], True, 5, []),
        ([CONTEST], False, 5, []),
        ([CONTEST], True, 1, ["election", "two parties"]),
        ([election(parties=("A", "B", "C"))], True, 5, ["election"]),
        ([Contest("black", CONTEST.counts)], True, 5, ["group"]),
    ],
)
def test_analyse__handles_odd_studies(tmp_path, contests, given, districts, scopes):
    plans = shuffled_plans(1500, districts=districts)
    study = make_study(contests, {"p": plans[0]} if given else {}, districts)
    tables = run(tmp_path, study, plans)
    assert tables["convergence"]["status"] == "passed"
    expected = {name for name, each in STATISTICS.items() if each.scope in scopes}
    assert set(tables["outliers"]["statistic"]) == expected
    assert tables["outliers"].query("verdict != 'undefined'")["at_most_high"].notna().all()
    score_plans(study, Analysis(), tmp_path / "alone.csv", tmp_path / "districts.csv")
    alone, placed = read_table(tmp_path / "alone.csv"), tables["outliers"]
    placed = placed[~placed["statistic"].str.endswith("_index")]
    assert alone["value"].tolist() == pytest.approx(placed["value"].tolist(), nan_ok=True)


def test_declination__counts_sweeps_as_the_most_extreme_plans(tmp_path):
    """The second party leads by enough to win every district of many plans."""
    contest = Contest("E", CONTEST.counts * [1, 1.25], CONTEST.parties)
    shares = np.array([[np.bincount(p, side) for side in contest.counts.T] for p in PLANS])
    shares = shares[:, 0] / shares.sum(axis=1)
    wins = (shares > 0.5).sum(axis=1)
    angles = np.full(len(PLANS), -np.inf)
    for plan in np.flatnonzero(wins):
        own, won = shares[plan], shares[plan] > 0.5
        rises = (1 - 2 * own[~won].mean()) / (~won).mean(), (2 * own[won].mean() - 1) / won.mean()
        angles[plan] = 2 / np.pi * (np.arctan(rises[0]) - np.arctan(rises[1]))
    sweeps, order = (wins == 0).sum(), np.argsort(angles)
    assert sweeps > 0.1 * len(PLANS)
    given = {"lowest": order[sweeps], "highest": order[-1], "sweep": order[0]}
    study = make_study([contest], {name: PLANS[plan] for name, plan in given.items()})
    tables = run(tmp_path, study, PLANS)
    rows = tables["outliers"].query("statistic == 'declination'")
    assert rows["verdict"].tolist() == ["typical", "outlier", "undefined"]
    assert rows["at_most"].iloc[0] == pytest.approx((sweeps + 1) / len(PLANS))
    assert rows["value"].tolist() == pytest.approx(
        [*angles[order[[sweeps, -1]]], np.nan], nan_ok=True
    )
    summary = tables["summary"].query("statistic == 'declination'").iloc[0]
    assert summary["off_scale_low"] == pytest.approx(sweeps / len(PLANS))
    assert np.isnan(summary["q05"])
    assert summary["q75"] == pytest.approx(np.quantile(angles, 0.75, method="inverted_cdf"))
    bars = tables["histograms"].query("statistic == 'declination'")
    assert bars["share"].sum() == pytest.approx(1 - sweeps / len(PLANS))
    stored = pd.read_parquet(tmp_path / "statistics.parquet")["declination"]
    assert stored.isna().tolist() == (wins == 0).tolist()


def test_tails__count_a_plan_with_no_value_against_every_finding():
    place = Draws(np.array([1, 2, 3, np.nan, np.inf, np.inf]), np.array([6])).place(1.0)
    assert (place["plans"], place["plans_at_most"], place["plans_at_least"]) == (6, 2, 6)


def test_gate__passes_a_constant_statistic(tmp_path):
    landslide = Contest("E", CONTEST.counts + np.array([500, 0]), CONTEST.parties)
    tables = run(tmp_path, make_study([landslide], {"p": PLANS[0]}), PLANS)
    assert (
        tables["diagnostics"].query("statistic == 'seats'")["status"].tolist() == ["constant"] * 2
    )
    assert tables["outliers"].iloc[0]["verdict"] == "typical"
    enforce({"e": tmp_path / "convergence.json"}, tmp_path / "passed")
    assert (tmp_path / "passed").read_text() == "e: passed\n"


def test_gate__fails_chains_frozen_on_one_plan(tmp_path):
    renumbered = ((PLANS[0] + np.arange(2000)[:, None]) % DISTRICTS).astype(np.uint16)
    tables = run(tmp_path, STUDY, renumbered)
    assert set(tables["diagnostics"]["status"]) == {"constant"}
    assert tables["diversity"]["distinct_plans"].tolist() == [1] * 5
    assert tables["convergence"]["problems"][0] == "Chains 0, 1, 2, 3 never changed plan."
    assert_withheld(tmp_path, tables)


@pytest.mark.parametrize(
    ("plans", "scores", "message"),
    [
        (PLANS[:9], {}, "too few.*Raise `plans` to 4000"),
        (np.repeat(PLANS[:200], 10, axis=0), {}, "effective sample size.*Raise `plans` from 2000"),
        (PLANS, {"score_x": np.arange(1501) // 376}, "R-hat.*score_x.*Raise `steps` from 10 to"),
    ],
)
def test_gate__withholds_and_says_what_to_change(tmp_path, plans, scores, message):
    assert_withheld(tmp_path, run(tmp_path, STUDY, plans, **scores))
    with pytest.raises(InputError, match=f"(?s)ensembles.e has not converged.*{message}"):
        enforce({"ensembles.e": tmp_path / "convergence.json"}, tmp_path / "passed")
    assert not (tmp_path / "passed").exists()


def test_gate__fails_on_the_tail_alone(tmp_path):
    """Every value is fresh, but the extreme ones come in spells."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=8000) + 20 * np.repeat(np.arange(200) % 20 == 3, 40)
    tables = run(tmp_path, make_study([], {}), shuffled_plans(8000), score_x=values)
    row = tables["diagnostics"].iloc[1]
    assert row["tail_ess"] < 400 < row["ess"]
    assert row["status"] == "failed"
    assert tables["convergence"]["status"] == "failed"


def test_gate__lets_an_exploratory_ensemble_by_without_verdicts(tmp_path):
    assert_withheld(tmp_path, run(tmp_path, STUDY, PLANS, exploratory=True))
    run(tmp_path, STUDY, PLANS[:40], exploratory=True)
    enforce({"e": tmp_path / "convergence.json"}, tmp_path / "passed")
    assert (tmp_path / "passed").read_text() == "e: exploratory\n"


def test_gate__judges_a_single_chain_by_its_halves(tmp_path):
    gate = run(tmp_path, STUDY, PLANS, chains=1, score_x=np.arange(1501.0))["convergence"]
    assert gate["worst_rhat"] > 2


def test_gate__watches_synthetic(tmp_path):
    """The first district never changes, which cut edges alone do not show."""
    plans = shuffled_plans(2000)
    for chain, rows in enumerate(np.split(plans, 4)):
        free = np.flatnonzero(PLANS[chain] != 0)
        rows[:] = PLANS[chain]
        rows[:, free] = np.random.default_rng(chain).permuted(rows[:, free], axis=1)
    study = make_study([], {})
    study.synthetic = [Contest("field 1", CONTEST.counts)]
    rows = run(tmp_path, study, plans)["diagnostics"].query("statistic == 'stand_in_share'")
    assert len(rows) == DISTRICTS and rows["gated"].all() and "failed" in set(rows["status"])


def test_distance__matches_districts_first():
    people = np.array([1, 1, 3, 5])
    assert distance(np.array([0, 0, 1, 1]), np.array([1, 1, 1, 0]), people) == pytest.approx(0.3)
    assert distance(PLANS[0], (PLANS[0] + 1) % DISTRICTS, np.ones(UNITS)) == 0


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        (["typical high", "typical low"], "yes"),
        (["outlier high", "outlier high", "withheld -"], "yes"),
        (["outlier high", "unusual high"], "partly"),
        (["outlier high", "outlier low"], "no"),
        (["unusual high", "typical high"], "no"),
        (["outlier high", "withheld -"], "unknown"),
    ],
)
def test_holds(findings, expected):
    table = pd.DataFrame([each.split() for each in findings], columns=["verdict", "direction"])
    assert holds(table) == expected


def test_compare_ensembles__sets_findings_side_by_side(tmp_path):
    for name, seed in (("a", 1), ("b", 2), ("c", 3)):
        run(tmp_path / name, STUDY, shuffled_plans(1500, seed), exploratory=name == "c")
    compare_ensembles({n: tmp_path / n / "outliers.csv" for n in "abc"}, tmp_path / "out.csv")
    rows = read_table(tmp_path / "out.csv").query("statistic == 'gerrymandering_index'")
    assert rows["ensemble"].tolist() == ["a", "b", "c"]
    assert rows["verdict"].tolist() == ["outlier", "outlier", "withheld"]
    assert set(rows["holds"]) == {"yes"}
