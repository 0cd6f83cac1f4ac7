"""Statistics of plans whose districts elect different numbers of members."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainmander.analysis.contest import Contest, Key
from chainmander.analysis.given import score_plans
from chainmander.analysis.inference.swing import swung_seats
from chainmander.analysis.seating import Seating
from chainmander.analysis.study_data import load_study
from chainmander.analysis.tables import read_table
from chainmander.analysis.tallies import returns_of
from chainmander.config.analysis import Analysis
from tests.analysis.ensembles import UNITS, run

DISTRICTS = {1: 3, 2: 2, 3: 1}
IDS = [f"{unit:03}" for unit in range(UNITS)]


def one_plan(contest):
    """The statistics and swung seats of the plan in which each unit is a district."""
    count = len(contest.counts)
    returns = returns_of(contest, np.arange(count)[None], count)
    measures = contest.measure([returns], 1, Analysis(), swung_seats)
    means = {measure: 0 * mean for measure, mean in contest.means(measures).items()}
    values = {key: series[0] for key, series in contest.series(measures, means)}
    return values, measures[swung_seats][:, 0].tolist()


@given(
    st.lists(st.tuples(*[st.integers(1, 4)] * 4), min_size=1, max_size=6),
    st.sampled_from(["AB", "ABC"]),
)
def test_statistics__are_those_of_each_district_cut_into_equal_seats(rows, parties):
    members, votes = np.array(rows)[:, 0], np.array(rows, float)[:, 1 : 1 + len(parties)]
    seating = Seating(100 * members + np.arange(len(rows)), sorted(members.tolist()))
    ours, swung = one_plan(Contest("E", votes * members[:, None], tuple(parties), seating))
    expected, swung_alone = one_plan(Contest("E", votes.repeat(members, axis=0), tuple(parties)))
    once = Key("E", "A", statistic="competitive_districts")
    expected[once] = one_plan(Contest("E", votes, tuple(parties)))[0][once]
    assert ours == pytest.approx(expected, abs=1e-12, nan_ok=True)
    assert swung == swung_alone


@pytest.fixture(scope="module")
def chamber(tmp_path_factory):
    """Units of 100 people, and plans in which a district has six units for each member."""
    folder, rng = tmp_path_factory.mktemp("chamber"), np.random.default_rng(4)
    units = pd.DataFrame(rng.integers(5, 60, (UNITS, 3)), IDS, ["R", "D", "g"])
    units = units.assign(id=IDS, population=100, g_total=65)
    units.to_parquet(folder / "units.parquet")
    votes = units.melt("id", ["R", "D"], "party", "votes").assign(election="E")
    votes.to_parquet(folder / "votes.parquet")
    pd.DataFrame({"a": range(UNITS - 1), "b": range(1, UNITS)}).to_parquet(folder / "edges.parquet")
    sizes = 6 * np.array([1, 1, 1, 2, 2, 3])
    plans = np.array([rng.permutation(rng.permutation(6).repeat(sizes)) for _ in range(800)])
    pd.DataFrame({"id": IDS, "district": plans[0]}).to_csv(folder / "p.csv", index=False)
    by_hand = pd.concat([units] * len(plans)).groupby(
        [np.arange(len(plans)).repeat(UNITS), plans.ravel()]
    )[["R", "D", "g", "g_total", "population"]]
    by_hand = by_hand.sum().eval("members = population // 600\nshare = R / (R + D)")
    return folder, plans.astype(np.uint16), by_hand


def test_tables__equal_a_count_in_pandas(chamber):
    folder, plans, districts = chamber
    files = {"p": folder / "p.csv"}, folder / "votes.parquet"
    study = load_study(folder / "units.parquet", DISTRICTS, *files, ["g"])
    tables = run(folder / "e", study, plans)

    def total(values):
        return values.groupby(level=0).sum()

    seats = pd.read_parquet(folder / "e/seats.parquet").query("party == 'R'")["seats"]
    assert seats.tolist() == total(districts.eval("members * (R > D)")).tolist()
    assert seats.max() > 6
    others = pd.read_parquet(folder / "e/statistics.parquet")
    close = districts.eval("10 * abs(R - D) <= R + D")
    assert others["competitive_districts"].tolist() == total(close).tolist()
    waste = districts.eval("D - R + (R + D) / 2 * (1 * (R > D) - 1 * (D > R))")
    gap = total(waste) / total(districts.eval("R + D"))
    assert others["efficiency_gap"].to_numpy() == pytest.approx(gap.to_numpy())

    summary = tables["summary"].set_index("statistic")
    ranked = np.sort(districts["share"].repeat(districts["members"]).to_numpy().reshape(-1, 10))
    assert summary.loc["share", "mean"].to_numpy() == pytest.approx(ranked.mean(axis=0))
    assert len(summary.loc["minority_share"]) == 6
    opportunity = total(districts.eval("2 * g >= g_total")).mean()
    assert summary.loc["opportunity_districts", "mean"] == pytest.approx(opportunity)
    swung = total(districts.eval("members * (100 * R > 45 * (R + D))"))
    (row,) = tables["swing-plans"].query("abs(swing - 0.05) < 1e-9").itertuples()
    expected = swung[0], swung.mean(), (swung >= swung[0]).mean()
    assert (row.seats, row.ensemble_mean, row.at_least) == pytest.approx(expected)

    own = districts.loc[0]
    voters = pd.read_parquet(folder / "e/voters.parquet")
    assert voters["share"].to_numpy() == pytest.approx(own["share"][plans[0]].to_numpy())
    score_plans(study, Analysis(), folder / "values.csv", folder / "districts.csv")
    rows = read_table(folder / "districts.csv").query("party == 'R'")
    assert rows["members"].tolist() == own["members"][rows["district"].astype(int)].tolist()
    assert rows["share"].to_numpy() == pytest.approx(ranked[0, rows["rank"] - 1])


def test_synthetic_shares__are_ranked_by_seat_in_a_study_with_nothing_to_compare(chamber):
    folder, plans, _ = chamber
    study = load_study(folder / "units.parquet", DISTRICTS, {}, edges=folder / "edges.parquet")
    ranks = run(folder / "bare", study, plans)["diagnostics"].groupby("group")["rank"].max()
    assert ranks.dropna().tolist() == [10, 10, 10]
    study = load_study(folder / "units.parquet", DISTRICTS, {}, folder / "votes.parquet")
    assert run(folder / "unplanned", study, plans)["summary"]["rank"].max() == 10
