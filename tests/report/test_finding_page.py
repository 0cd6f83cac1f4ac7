"""The finding on the page: titles, packed and cracked districts, effect sizes and empty tests."""

import re
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from chainmander import open_study
from chainmander.analysis import packing
from chainmander.errors import InputError
from chainmander.io.spreadsheet import read_spreadsheet
from chainmander.plots.catalogue import chart
from chainmander.report import (
    conditions,
    corroboration,
    diagnostics,
    finding,
    methods,
    summary,
    where,
    wording,
)
from tests.report.studies import QUICK, run_study, write_grid
from tests.report.test_study import opening, section, source, words

NAMES = "gerry_|vote_|grp_|ens_"  # which only links may hold
GOAL = {"splits": {"region": "county", "goal": {"plan": "gerry_a", "plus": 1}}}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The Democrats, listed first, are packed into the west of `gerry_a` and cracked elsewhere."""
    root = tmp_path_factory.mktemp("finding")
    write_grid(root)
    grid, (x, y) = pd.read_csv(root / "grid.csv"), np.indices((8, 8)).reshape(2, -1)
    grid["D"] = np.select([x < 2, x < 4], [85, 52], 40) + (3 * x + 5 * y) % 2
    grid["R"], grid["few"] = 100 - grid["D"], 5
    strips = np.minimum(((y * 6 + np.where(y % 2, 7 - x, x - 2)) // 16), 2)
    grid["packed"] = np.where(x < 2, 12, np.array([3, 7, 20])[strips])
    grid.to_csv(root / "grid.csv", index=False)
    groups = {"grp_a": {"title": "Few", "count": "few", "total": "people"}}
    with pytest.MonkeyPatch.context() as stubs:  # figures take most of a report's time
        stubs.setattr("chainmander.report.study.chart", lambda *_, **__: None)
        stubs.setattr("chainmander.report.study.publish", lambda *_: Mock(link=""))
        folder = run_study(
            root,
            "s",
            polygons=False,
            title="The <Grid>",
            units={"groups": groups, "regions": {"county": "county"}},
            elections={"vote_a": {"title": "2020", "Democratic": "D", "Republican": "R"}},
            plans={
                "gerry_a": {"title": "Act 1", "column": "packed"},
                "gerry_b": {"title": "Act 2", "column": "quarters"},
            },
            ensembles={
                "ens_a": QUICK | {"title": "Plain"},
                "ens_b": QUICK | {"title": "Counties", "plans": 100, "score": GOAL},
            },
        )
    return open_study(folder)


def test_page__uses_titles_and_tables_keep_names(study):
    text = words(source(study.path))
    assert "Districting report: The <Grid>" in text
    diagnosis = section(study.path, "convergence")  # which names what to change in the config
    assert not re.search(NAMES, text.replace(diagnosis, ""))
    assert study.table("findings")["plan"].tolist() == ["gerry_a", "gerry_b"]
    seats = chart(study, "seats")
    assert seats.title == "Seats with the votes of 2020"
    assert seats.figure.legends[0].texts[0].get_text() == "Act 1: 1"


def test_districts__are_set_beside_their_rank_and_called_packed_or_cracked(study):
    assert opening(study.path).startswith('The plan "Act 1" is an outlier that favours the Repub')
    ensemble, votes = study.main, study.votes["vote_a"]
    sampled = np.sort(ensemble.tally(votes["Democratic"]) / ensemble.tally(votes.sum(axis=1)))
    own = votes.groupby(study.plans["gerry_a"]).sum()
    shares = own["Democratic"] / own.sum(axis=1)
    table = study.table("district-findings", plan="gerry_a").set_index("district")
    assert table.index.tolist() == ["3", "7", "12", "20"]
    for row in table.itertuples():
        assert row.share == pytest.approx(shares[row.Index])
        assert row.share == pytest.approx(np.sort(shares)[row.rank - 1])
        ends = np.quantile(sampled[:, row.rank - 1], [0.05, 0.95], method="inverted_cdf")
        assert [row.q05, row.q95] == pytest.approx(ends)
    assert table.query("pattern == 'packed'").index.tolist() == ["12"]
    assert len(cracked := table.query("pattern == 'cracked'"))
    assert (cracked["share"] < np.minimum(cracked["q05"], 0.5)).all()
    assert "Democratic voters are packed in district 12, and cracked" in section(
        study.path, "shares"
    )


def test_districts__show_the_second_partys_shares_if_the_finding_is_against_it(hostile):
    study = open_study(hostile)
    election = study.elections[0]
    table = study.table("district-findings", plan="<b>x</b>", election=election)
    votes = study.votes[election]
    sampled = np.sort(study.main.tally(votes["Democratic"]) / study.main.tally(votes.sum(axis=1)))
    assert set(table["party"]) == {"Democratic"}
    assert table.sort_values("rank")["share"].is_monotonic_increasing
    medians = np.median(sampled, axis=0)[table["rank"] - 1]
    assert table["q50"].tolist() == pytest.approx(medians, abs=0.01)
    assert set(table.query("rank == 4")["pattern"]) == {"cracked"}
    assert set(study.table("district-findings", plan="=1+1")["pattern"]) == {""}
    assert set(study.table("district-findings", election="three")["pattern"]) == {""}


def test_verdicts__give_the_size_of_each_gap_and_no_comfort_from_an_empty_test(study):
    (row,) = study.main.rows("outliers", plan="gerry_a", statistic="mean_median")
    gap = 100 * abs(row.value - row.ensemble_mean)
    assert f"favours Republican by {gap:.1f} points" in section(study.path, "measures")
    assert '0 for "Few", as in every sampled plan, so that test shows nothing' in words(
        source(study.path)
    )
    assert "not an outlier" not in section(study.path, "minorities").split("Each district")[0]


def test_rules__say_where_a_goal_came_from_and_how_it_is_met(study):
    counties = study.ensembles["ens_b"]
    assert 'as in the plan "Act 1", plus 1' in section(study.path, "sensitivity")
    assert "county lines" not in conditions.in_a_sentence(study, counties)
    counties.info["terms"][0]["weight"], counties.info["region_weights"] = 0, {"county": 9.5}
    assert methods.terms(study, counties).rows[0][1][:2] == ("9.5", "on edges inside a region")
    assert "other criteria on 1,000 of the 2,000 plans" in section(study.path, "criteria")


def test_least_settled__has_the_least_effective_size(study, monkeypatch):
    monkeypatch.setattr(diagnostics, "WORST", 2)
    gated = study.main.table("diagnostics", gated=True)
    cells = {cell for row in diagnostics.least_settled(study.main).rows for cell in row}
    assert {
        f"{gated[['ess', 'tail_ess']].min(axis=None):,.0f}",
        f"{gated['rhat'].max():.3f}",
    } <= cells


def test_downloads__hold_what_the_table_shows(study):
    table = read_spreadsheet(next(study.path.glob("report.tables/01-*.csv")))
    assert table["Plan"].tolist() == ["Act 1", "Act 2"]
    assert table["Finding"][0] == "outlier (favours the Republicans)"


def test_rank_axis__cannot_be_taken_for_district_numbers(study):
    labels = chart(study, "shares").figure.axes[0].get_xticklabels()
    assert {"1st", "2nd", "3rd", "4th"} <= {label.get_text() for label in labels}


def test_python__gives_the_pipelines_findings_for_any_plans(study):
    plans = {name: study.plans[name] for name in study.compared} | {"drawn": study.main.plan(1, 7)}
    table = study.main.finding(plans)
    pd.testing.assert_frame_equal(table[:2], study.main.table("findings"), check_dtype=False)
    assert table["plan"][2] == "drawn"


def test_python__refuses_a_finding_without_an_election(study, monkeypatch):
    monkeypatch.setattr(study, "settings", study.settings.model_copy(update={"elections": {}}))
    with pytest.raises(InputError, match="needs an election"):
        study.main.finding("gerry_a")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            {"test": "efficiency_gap", "peak_swing": 0, "peak_value": 0.2},
            "20.0% for its efficiency gap",
        ),
        (
            {"test": "declination", "peak_swing": 0, "peak_value": np.nan},
            "a sweep for its declination",
        ),
        (
            {"seats_gained": -0.3, "peak_swing": 0.03},
            "shows instead if their vote rose",
        ),
        (
            {"seats_gained": -1.2, "peak_swing": 0.08},
            "the Republicans if the vote shifts, though not in seats as the votes were cast",
        ),
        ({"also_favours": "Green", "seats_gained": 0.1}, "It is also unusually good for Green"),
        (
            {"also_favours": "Green", "peak_swing": 0.02, "party_p_high": 0.07},
            "favours the Republicans at some shares of the vote, and Green at others.",
        ),
        ({"also_favours": "Green", "party_p": 0.04}, "to the Republicans alone it is 4%."),
    ],
)
def test_opening__words_each_kind_of_finding(study, monkeypatch, change, said):
    also = {"also_swing": 0, "also_value": 2, "also_ensemble_mean": 1}
    row = finding.of(study.main, "gerry_a")._replace(**change | also)
    monkeypatch.setattr(finding, "of", lambda *_: row)
    assert said in summary.headline(study)


def test_opening__keeps_the_tests_rarity_apart_from_that_of_the_seats(study):
    votes = study.votes["vote_a"]
    lead = votes["Republican"] - votes["Democratic"]
    own = (lead.groupby(study.plans["gerry_a"]).sum() > 0).sum()
    as_many = ((study.main.tally(lead) > 0).sum(axis=1) >= own).sum()
    text = opening(study.path)
    assert "The finding rests on a single test, fixed in advance, of seats as the vote" in text
    assert f"votes were cast: {wording.frequency(as_many, 2000)} plans give" in text
    assert re.search(
        r'"Act 2" [^.]*\. It gives the \w+ \d seats?, against \d\.\d; in the test', text
    )


def test_opening__does_not_call_a_test_standard_if_the_config_set_its_reach(study, monkeypatch):
    analysis = study.settings.analysis.model_copy(update={"swing": 0.03})
    monkeypatch.setattr(study, "settings", study.settings.model_copy(update={"analysis": analysis}))
    assert "fixed in advance" not in summary.headline(study)
    assert "fair only if it was chosen first" in finding.explanation(study)


def test_opening__gives_another_ensembles_finding_where_the_first_has_none(study, monkeypatch):
    row = finding.of(study.main, "gerry_a")
    empty = row._replace(verdict="typical", favours="", could_be_outlier=False)
    monkeypatch.setattr(finding, "of", lambda each, _: empty if each is study.main else row)
    assert "finds it an outlier in favour of the Republicans" in finding.agreement(study, "gerry_a")


@pytest.mark.parametrize(
    ("change", "ending"),
    [
        ({"seats_gained": -0.2}, "if the vote shifts, though not in seats as the votes were cast."),
        ({"seats_gained": 0.1, "also_favours": "Green"}, "of the vote, and Green at others."),
    ],
)
def test_opening__qualifies_another_ensembles_finding(study, monkeypatch, change, ending):
    row = finding.of(study.main, "gerry_a")._replace(also_favours="", peak_swing=0.02)
    other = row._replace(**change)
    monkeypatch.setattr(finding, "of", lambda each, _: row if each is study.main else other)
    assert finding.agreement(study, "gerry_a").endswith(ending)


@pytest.mark.parametrize(("gained", "differs"), [(2, True), (0.1, False)])
def test_measures__differ_from_a_finding_only_for_a_party_that_it_does_not_name(
    study, monkeypatch, gained, differs
):
    row = finding.of(study.main, "gerry_a")
    found = row._replace(favours="Green", also_favours=row.favours, seats_gained=gained)
    monkeypatch.setattr(finding, "of", lambda *_: found._replace(party_p_high=0))
    said = corroboration._on_measures(study, study.main, "gerry_a")
    assert ("Unlike the finding" in said) == differs


def test_opening__warns_with_figures_where_the_plan_keeps_to_other_rules(study, monkeypatch):
    low, high = ({"verdict": "outlier", "direction": side} for side in ("low", "high"))
    changes = {
        "splits_county": low | {"value": 11, "q05": 44, "q95": 55},
        "population_deviation": high | {"value": 0.081},
        "districts_in_pieces": high | {"value": 1},
    }
    rows = [r._replace(**changes.get(r.criterion, {})) for r in study.main.rows("criteria")]
    monkeypatch.setitem(study.main._rows, "criteria", rows)
    text = summary.headline(study)
    assert "county splits (11, against 44 to 55), and has a district 8.10% from the ideal" in text
    assert "the comparison may be unfair" in text
    *_, (_, _, point) = corroboration.points(study)
    assert "contiguity (" not in point
    assert "1 district in pieces. That can come from fitting a plan to these units" in point


def test_shifts__show_the_findings_own_point_and_no_second_p_value(study):
    row, text = finding.of(study.main, "gerry_a"), section(study.path, "swing")
    assert f"Act 1 Republican {row.peak_vote_share:.1%}" in text
    assert f"; Democratic {1 - row.peak_vote_share:.1%} {row.peak_value:.0f} " in text
    assert "as extreme" not in text


def test_districts__keep_to_one_party_in_every_table(hostile):
    text = section(hostile, "shares")
    assert "Democratic share in" in text and "Republican share in" not in text
    assert "outlier" not in text


@pytest.mark.parametrize(
    ("beyond", "share", "match", "said"),
    [
        ("low", 0.42, 0.5, "cracked"),
        ("low", 0.444, 0.447, "not cracked: usually out of reach here"),
        ("low", 0.47, 0.46, "not cracked: no lower than usual here"),
        ("low", 0.51, 0.56, "not cracked: still won"),
        ("high", 0.75, 0.64, "packed"),
        ("high", 0.75, 0.75, "not packed: no higher than usual here"),  # as when it is frozen
        ("high", 0.41, 0.3, "not packed: not won"),
    ],
)
def test_districts__get_no_label_that_their_place_contradicts(beyond, share, match, said):
    row = SimpleNamespace(verdict="outlier", direction=beyond, share=share, won=share > 0.5)
    row.match_q50, row.pattern = match, packing._pattern(beyond, row, match, 0.45)
    assert said in where._standing(row, labelled=True)[:2]
