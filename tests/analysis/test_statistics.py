import gerrychain
import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from chainmander.analysis.contest import Contest
from chainmander.analysis.inference.swing import swings, swung_seats
from chainmander.analysis.statistics import STATISTICS
from chainmander.analysis.tallies import Tallier, returns_of
from chainmander.config.analysis import Analysis
from chainmander.errors import InputError

SETTINGS = Analysis()
two_party_votes = arrays(
    np.int64, st.tuples(st.integers(1, 7), st.just(2)), elements=st.integers(1, 9)
)


def score(votes, parties="AB", ensemble=None):
    """The statistics of the plan in which each row of `votes` is a district."""

    def measure(plans):
        plans = np.array(plans, float)
        returns = contest.returns(np.rint(plans * contest.scale))
        return contest.measure([returns], len(plans), SETTINGS)

    contest = Contest("E", np.array(votes, float), tuple(parties))
    means = contest.means(measure(ensemble)) if ensemble is not None else {}
    return {
        (key.statistic, key.rank or key.party)
        if STATISTICS[key.statistic].each
        else key.statistic: values[0]
        for key, values in contest.series(measure([votes]), means)
    }


@pytest.mark.parametrize("parties", ["AB", "ABC"])
@pytest.mark.parametrize("districts", [2, 5, 12])
def test_statistics__equal_gerrychains(parties, districts):
    rng = np.random.default_rng(districts)
    counts = rng.uniform(0, 1000, (40, len(parties)))
    graph = nx.path_graph(40)
    for party, column in zip(parties, counts.T, strict=True):
        nx.set_node_attributes(graph, dict(enumerate(column)), party)
    updaters = {"E": gerrychain.Election("E", {party: party for party in parties})}
    plans = rng.permuted(np.tile(np.arange(40) % districts, (10, 1)), axis=1)
    contest = Contest("E", counts, tuple(parties))
    measures = contest.measure([returns_of(contest, plans, districts)], 10, SETTINGS)
    compared = set()
    for row, plan in enumerate(plans):
        assignment = dict(enumerate(plan.tolist()))
        theirs = gerrychain.Partition(gerrychain.Graph.from_networkx(graph), assignment, updaters)[
            "E"
        ]
        for key, values in contest.series(measures, {}):
            if key.statistic == "seats":
                expected = theirs.seats(key.party)
            elif key.statistic == "share":
                expected = sorted(theirs.percents("A"))[key.rank - 1]
            elif hasattr(theirs, key.statistic):
                expected = getattr(theirs, key.statistic)()
            else:
                continue
            assert values[row] == pytest.approx(expected, abs=1e-11), key
            compared.add(key.statistic)
    assert compared >= {"seats", "share", "mean_median", "partisan_bias", "partisan_gini"}
    assert ("efficiency_gap" in compared) == (len(parties) == 2)


def test_statistics__match_a_case_worked_by_hand():
    plan = [[55, 45], [60, 40], [65, 35], [20, 80]]
    others = [[[40, 60], [45, 55], [55, 45], [60, 40]], [[30, 70], [45, 55], [45, 55], [80, 20]]]
    values = score(plan, ensemble=others)
    assert values["seats", "A"] == 3
    assert values["competitive_districts"] == 1
    # A wastes 5 + 10 + 15 + 20 votes, and B 45 + 40 + 35 + 30.
    assert values["efficiency_gap"] == pytest.approx(100 / 400)
    # The one loss is 0.3 deep and 1/8 wide; the wins are 0.1 high and 3/8 wide.
    angle = np.arctan(0.3 / (1 / 8)) - np.arctan(0.1 / (3 / 8))
    assert values["declination"] == pytest.approx(angle / (np.pi / 2))
    # The rank means are 0.35, 0.45, 0.5 and 0.7.
    assert values["gerrymandering_index"] == pytest.approx((0.15**2 + 2 * 0.1**2 + 0.05**2) ** 0.5)
    interpolated = [3 + 5 / 35, 2 + 5 / 10, 1 + 30 / 35]
    expected = interpolated[0] - np.mean(interpolated[1:])
    assert values["representativeness_index"] == pytest.approx(expected)


def test_statistics__give_a_tie_to_nobody():
    values = score([[50, 50], [70, 30], [30, 70]])
    assert values["seats", "A"] == values["seats", "B"] == 1
    assert values["efficiency_gap"] == values["partisan_bias"] == 0


def test_seats__see_a_tie_in_fractional_votes():
    contest = Contest("E", np.array([[0.1, 0.3], [0.2, 0.0]]), ("A", "B"))
    assert not returns_of(contest, np.zeros((1, 2), int), 1).won.any()


def test_seats__go_by_plurality():
    values = score([[40, 35, 25], [30, 34, 36], [45, 45, 10], [0, 0, 0]], "ABC")
    assert [values["seats", party] for party in "ABC"] == [1, 0, 1]
    assert "efficiency_gap" not in values


def test_declination__puts_a_sweep_off_the_scale_on_the_winners_side():
    plans = [[[6, 4], [7, 3]], [[5, 5], [3, 7]], [[5, 5], [0, 0]]]
    values = [score(plan)["declination"] for plan in plans]
    assert values == pytest.approx([np.inf, -np.inf, np.nan], nan_ok=True)


@given(arrays(np.int64, st.tuples(st.integers(1, 4), st.just(2)), elements=st.integers(0, 2)))
def test_statistics__all_have_a_value_but_for_the_declination(votes):
    """Ties, sweeps and empty districts included. An election with no votes is refused."""
    assume(votes.any())
    values = score(votes, ensemble=[votes]) | score(votes, parties="")
    assert {name for name, value in values.items() if not np.isfinite(value)} <= {"declination"}


def test_minority_statistics__count_a_share_at_the_threshold():
    values = score([[50, 50], [49, 51], [0, 0], [9, 1]], parties="")
    assert values["opportunity_districts"] == 2
    assert [values["minority_share", rank] for rank in (1, 2, 3, 4)] == [0, 0.49, 0.5, 0.9]


@given(two_party_votes)
def test_signed_statistics__change_sign_with_the_parties(votes):
    even = np.full((1, *votes.shape), 5)
    ours, theirs = score(votes, ensemble=even), score(votes[:, ::-1], ensemble=even)
    assert ours["seats", "A"] == theirs["seats", "B"]
    for name, statistic in STATISTICS.items():
        if name in ours:
            expected = -theirs[name] if statistic.signed else theirs[name]
            assert ours[name] == pytest.approx(expected, abs=1e-12, nan_ok=True), name


@given(two_party_votes)
def test_statistics__ignore_how_districts_are_numbered(votes):
    assert score(votes) == pytest.approx(score(np.roll(votes, 1, axis=0)), abs=1e-12, nan_ok=True)


@given(arrays(np.int64, st.tuples(st.just(6), st.integers(2, 4)), elements=st.integers(1, 20)))
def test_swung_seats__equal_a_recount_in_whole_numbers(votes):
    contest = Contest("E", votes.astype(float), tuple("ABCD"[: votes.shape[1]]))
    seats = swung_seats(returns_of(contest, np.arange(6)[None], 6), SETTINGS)[:, 0]
    total, rest = votes.sum(axis=1), votes[:, 1:].sum(axis=1)
    for step, found in zip(np.rint(swings(SETTINGS) * 200), seats, strict=True):
        first = 200 * votes[:, 0] + step * total
        assert found == (first * rest > (200 * total - first) * votes[:, 1:].max(axis=1)).sum()


@given(arrays(np.uint16, (3, 9), elements=st.integers(0, 3)))
def test_tallier__equals_bincount(plans):
    columns = np.arange(18).reshape(9, 2) ** 2
    expected = [[np.bincount(plan, column, 4) for column in columns.T] for plan in plans]
    assert (Tallier(columns, 4)(plans) == np.swapaxes(expected, 1, 2)).all()


@pytest.mark.parametrize("plans", [np.zeros((1, 8), int), np.full((1, 9), 4)])
def test_tallier__raises_on_plans_of_another_study(plans):
    with pytest.raises(InputError, match="9 units into 4 districts"):
        Tallier(np.ones((9, 1), np.int64), 4)(plans)
