"""The one test behind each plan's finding."""

from typing import get_args

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chainmander.analysis.contest import Contest
from chainmander.analysis.finding import Baseline, one_for_each_plan
from chainmander.analysis.inference.weighting import Weighting
from chainmander.analysis.statistics import STATISTICS
from chainmander.analysis.tallies import returns_of
from chainmander.config.analysis import Analysis
from chainmander.config.finding import FOR_TWO_PARTIES, FindingTest
from chainmander.errors import InputError
from tests.analysis.ensembles import DISTRICTS, election, make_study, packed_plan, shuffled_plans

TESTS = get_args(FindingTest.model_fields["test"].annotation)


def findings(contests, sampled, given, weighting=None, withheld=False, ess=np.nan, **settings):
    study = make_study(contests, dict(enumerate(given)))
    baseline = Baseline(
        study,
        Analysis(**settings),
        weighting or Weighting(np.full(4, len(sampled) // 4)),
        lambda contest: [returns_of(contest, half, DISTRICTS) for half in np.split(sampled, 2)],
    )
    return baseline.judge(study.plans, ess, withheld)


def elections(count, parties=("Red", "Blue")):
    return [election(f"E{n}", parties, seed=n + 1) for n in range(count)]


def seats_by_hand(contest, plans, side, swing):
    """The swing is taken from the other parties in proportion to their votes."""
    votes = np.einsum(
        "us,pud->spd", contest.counts, np.eye(DISTRICTS)[np.array(plans)], optimize=True
    )
    shares = votes / votes.sum(axis=0)
    own = shares[side] + swing
    rival = np.delete(shares, side, axis=0).max(axis=0) * (1 - own) / (1 - shares[side])
    return (own > rival).sum(axis=1)


@pytest.mark.parametrize("parties", [("Red", "Blue"), ("Red", "Blue", "Green")])
@pytest.mark.parametrize("exact", [False, True])
def test_p__is_what_the_definition_gives_by_hand(parties, exact):
    contests, sampled, given = elections(2, parties), shuffled_plans(800), shuffled_plans(12, 3)
    weights = np.random.default_rng(0).dirichlet(np.ones(800)) if exact else np.ones(800)
    plans, itself = np.vstack([sampled, given]), np.repeat([0, not exact], [800, 12])

    def least_tail(contest, side):
        rows = (seats_by_hand(contest, plans, side, swing / 200) for swing in range(-8, 9))
        return np.min([(row[:800] >= row[:, None]) @ weights + itself for row in rows], axis=0)

    sides = range(len(parties))
    score = np.min([least_tail(contests[0], s) * least_tail(contests[1], s) for s in sides], axis=0)
    rarer = (score[:800] <= score[800:, None] * (1 + 1e-9)) @ weights
    weighting = Weighting.of_list(weights) if exact else None
    table = findings(contests, sampled, given, weighting, swing="4%")
    assert table["p"].tolist() == pytest.approx(rarer if exact else (rarer + 1) / 801)
    for row in table.itertuples():
        won = np.mean([seats_by_hand(c, plans, parties.index(row.party), 0) for c in contests], 0)
        usual = np.average(won[:800], weights=weights)
        assert row.seats_gained == pytest.approx(won[800 + row.plan] - usual)


@pytest.mark.parametrize(("count", "test"), [(1, "swing"), (6, "swing"), (3, "declination")])
def test_false_alarms__are_as_rare_as_p_says(count, test):
    given = shuffled_plans(1000, seed=5)
    table = findings(elections(count), shuffled_plans(4000), given, finding={"test": test})
    for level in (0.01, 0.05, 0.1, 0.5):
        assert (table["p"] <= level).sum() <= stats.binom.isf(1e-3, 1000, level)
    assert (table["p"] <= 0.1).sum() > 50
    assert (table["verdict"] == "outlier").sum() <= 50
    assert table["p"].between(table["p_low"], table["p_high"]).all()


def test_false_alarms__stay_rare_when_a_chain_repeats_its_plans():
    sampled = shuffled_plans(500).repeat(8, axis=0)
    table = findings(elections(6), sampled, shuffled_plans(1000, seed=5))
    assert (table["verdict"] == "outlier").sum() <= 50


@pytest.mark.parametrize("test", TESTS)
def test_finding__ignores_the_order_of_parties_and_the_other_plans(test):
    (first, second), sampled = elections(2), shuffled_plans(2000)
    turned = [Contest(c.name, c.counts[:, ::-1], c.parties[::-1]) for c in (first, second)]
    given = [packed_plan(first), *shuffled_plans(5, seed=2)]
    table = findings([first, second], sampled, given, finding={"test": test})
    for contests in (turned, [first, turned[1]]):
        other = findings(contests, sampled, given[:3], finding={"test": test})
        assert other["p"].tolist() == pytest.approx(table["p"][:3].tolist())
        assert other["favours"].tolist() == table["favours"][:3].tolist()


def test_finding__names_the_party_that_gains_even_if_it_is_listed_second():
    contest = election()
    turned = Contest("E", contest.counts[:, ::-1], ("Blue", "Red"))
    sampled = shuffled_plans(4000)
    (row,) = findings([turned], sampled, [packed_plan(contest)]).itertuples()
    assert (row.verdict, row.favours, row.party, row.seats) == ("outlier", "Red", "Red", 4)
    assert row.seats_gained == pytest.approx(4 - seats_by_hand(contest, sampled, 0, 0).mean())
    there = seats_by_hand(contest, [packed_plan(contest), *sampled], 0, row.peak_swing)
    assert (row.peak_value, row.peak_ensemble_mean) == pytest.approx((there[0], there[1:].mean()))


def test_finding__of_safe_seats_for_both_goes_to_the_party_that_gains_as_cast():
    contest = election()
    lean = np.argsort(np.argsort(contest.counts[:, 0] / contest.counts.sum(axis=1)))
    safe = np.where(lean < 24, lean % 2, 2 + lean % 3).astype(np.uint16)
    (row,) = findings([contest], shuffled_plans(4000), [safe]).itertuples()
    assert (row.favours, row.also_favours, row.seats) == ("Red", "Blue", 3)


def test_party_p__is_the_named_partys_own_and_never_below_the_plans():
    table = findings(elections(1), shuffled_plans(4000), shuffled_plans(1000, seed=5))
    alone = table[(table["favours"] != "") & (table["also_favours"] == "")]
    assert (alone["party_p"] == alone["p"]).all()
    assert (table["party_p"] >= table["p"]).all()
    assert (table["party_p_high"] >= table["party_p"]).all()
    assert table.query("also_favours != '' and party_p > p")["party_p"].between(0, 0.05).any()


def test_finding__says_when_no_plan_could_be_an_outlier():
    sampled, given = shuffled_plans(2000), shuffled_plans(1, seed=9)
    landslide = Contest("E", np.tile([90.0, 10.0], (60, 1)), ("Red", "Blue"))
    few = Weighting.of_list(np.full(10, 0.1))
    cases = [
        findings([election()], sampled, given),
        findings([landslide], sampled, given),
        findings([election()], sampled[:10], sampled[:1], few),
        findings([election()], sampled, given, ess=50),
    ]
    assert [each["could_be_outlier"].item() for each in cases] == [True, False, False, False]


def test_findings__are_blank_where_withheld_and_say_whether_ensembles_agree():
    contest, sampled = election(), shuffled_plans(2000)
    given = [packed_plan(contest)]
    found = findings([contest], sampled, given)
    withheld = findings([contest], sampled, given, withheld=True)
    assert (withheld["verdict"].item(), withheld["favours"].item()) == ("withheld", "")
    assert withheld.filter(regex="^p$|^p_|party_p|gained|extreme|peak_v").isna().all(axis=None)
    others = {"unknown": withheld, "yes": found, "no": found.assign(favours="Blue")}
    for holds, other in others.items():
        table = one_for_each_plan({"a": other, "b": found}, "b")
        assert table[["ensemble", "holds"]].to_numpy().tolist() == [["b", holds]]
    empty = found.assign(verdict="typical", favours="", could_be_outlier=False)
    for every in ({"a": empty, "b": empty}, {"a": empty, "b": found}):
        assert one_for_each_plan(every, "b")["holds"].item() == "unknown"
    assert one_for_each_plan({"a": found, "b": empty, "c": found}, "b")["holds"].item() == "unknown"
    assert list(table)[:6] == ["plan", "ensemble", "verdict", "favours", "p", "seats_gained"]
    pd.testing.assert_index_equal(one_for_each_plan({}, None).columns, table.columns)


def test_settings__offer_every_signed_statistic():
    assert set(TESTS) - {"swing"} == {name for name, each in STATISTICS.items() if each.signed}
    assert set(FOR_TWO_PARTIES) == {n for n, s in STATISTICS.items() if s.scope == "two parties"}


def test_settings__pool_only_elections_between_the_same_parties():
    parties = {"a": "RD", "b": "RDG", "c": "DR"}
    assert FindingTest().pooled(parties) == ["a", "c"]
    faults = {
        "no election is named 'z'": {"elections": ["z"]},
        "the same parties": {"elections": ["a", "b"]},
        "needs two parties": {"elections": ["b"], "test": "declination"},
    }
    for fault, settings in faults.items():
        with pytest.raises(InputError, match=fault):
            FindingTest(**settings).pooled(parties)
