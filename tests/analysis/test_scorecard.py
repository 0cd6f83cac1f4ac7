"""The scorecard's numbers, against polygons and tables worked on by hand, and its page."""

import re

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from chainmander import open_study
from chainmander.analysis.scorecard_terms import stated_terms
from chainmander.config.project import StudySettings
from chainmander.ensemble.scorecard import Entry, Scorecard, study_entries
from chainmander.errors import InputError
from chainmander.report.scorecard import _finding, write_scorecard
from tests.report.studies import QUICK, TWO_PARTIES, run_study, write_grid

HOMES = ["u00", "u01", "u63"]
HOSTILE = "<script>{x}.csv"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("scorecard")
    write_grid(root)
    grid = pd.read_csv(root / "grid.csv")
    (folder := root / "submissions").mkdir()
    grid[["id", "columns"]].to_csv(folder / HOSTILE, index=False)
    grid[["id", "uneven"]].to_csv(folder / "uneven.csv", index=False)
    grid[["id", "rows"]][:30].to_csv(folder / "<b>short.csv", index=False)
    results = run_study(
        root,
        "grid",
        figures=False,
        units={
            "regions": {"county": "county"},
            "groups": {"black": {"count": "minority", "total": "people"}},
        },
        elections={"e": TWO_PARTIES},
        plans={"packed": {"column": "columns"}, "=public": {"folder": str(folder), "title": "All"}},
        scorecard={"incumbents": {"homes": HOMES}},
        ensembles={"neutral": QUICK},
    )
    write_scorecard(open_study(results))
    return open_study(results)


def by_hand(units, votes, district, old):
    shapes = units.dissolve(district).geometry
    circles = np.pi * shapely.minimum_bounding_radius(shapes.to_numpy()) ** 2
    people, totals = units["population"].groupby(district).sum(), votes.groupby(district).sum()
    share = totals["Republican"] / totals.sum(axis=1)
    overlaps = pd.crosstab(district, old, units["population"], aggfunc="sum")
    homes = district[HOMES].value_counts()
    ratios = {
        "polsby_popper": 4 * np.pi * shapes.area / shapes.length**2,
        "schwartzberg": 2 * np.pi * np.sqrt(shapes.area / np.pi) / shapes.length,
        "reock": shapes.area / circles,
        "convex_hull": shapes.area / shapes.convex_hull.area,
    }
    return {
        **{name: each.mean() for name, each in ratios.items()},
        **{f"{name}_worst": each.min() for name, each in ratios.items()},
        "population_deviation": (people / people.mean() - 1).abs().max(),
        "population_range": (people.max() - people.min()) / people.mean(),
        "districts_in_pieces": (shapes.count_geometries() > 1).sum(),
        "districts_in_pieces_on_ground": (shapes.count_geometries() > 1).sum(),
        "splits_county": (district.groupby(units["county"]).nunique() > 1).sum(),
        "pieces_county": district.groupby(units["county"]).nunique().sum(),
        "score_incumbents": homes[homes > 1].sum(),
        "core_retention:packed": overlaps.max(axis=1).sum() / people.sum(),
        "opportunity_districts:black": (2 * units["black"].groupby(district).sum() >= people).sum(),
        "seats:e:Republican": (share > 0.5).sum(),
        "seats:e:Democratic": (share < 0.5).sum(),
        "mean_median:e": share.median() - share.mean(),
    }


def test_measures__agree_with_dissolved_polygons_and_pandas(study):
    rng, units = np.random.default_rng(19), gpd.GeoDataFrame(study.units)
    plans = [study.ensembles["neutral"].plan(0, draw) for draw in (0, 500)]
    plans += [pd.Series(rng.permutation(np.arange(64) % 4), units.index)]
    plans += [pd.Series(np.sort(rng.integers(0, 4, 64)), units.index) for _ in range(3)]
    with np.errstate(all="raise"):
        table = study.scorecard({str(at): plan for at, plan in enumerate(plans)})
    for (_, row), plan in zip(table.iterrows(), plans, strict=True):
        expected = by_hand(units, study.votes["e"], plan, study.plans["packed"])
        assert row[list(expected)].to_dict() == pytest.approx(expected, abs=1e-6)


def test_folder_plan__gets_the_row_and_finding_that_it_would_if_named(study):
    table = study.scorecard().set_index("plan")
    named, submitted = table.loc["packed"], table.loc[f"=public/{HOSTILE}"]
    differing = ["source", "read_as"]
    pd.testing.assert_series_equal(
        named.drop(differing), submitted.drop(differing), check_names=False
    )
    found = study.table("findings").iloc[0]
    assert (submitted["verdict"], submitted["p"]) == (found["verdict"], found["p"])
    assert table.loc["=public/uneven.csv", "breaks"].endswith("the tolerance is 7%.")
    assert named["breaks"] == ""
    faulty = table.loc["=public/<b>short.csv"]
    assert "no district to 3,400 people" in faulty["fault"]
    assert faulty["verdict"] == "" and np.isnan(faulty["cut_edges"])


def test_search_plan__gets_no_finding(study):
    (first, *_) = study_entries(study)
    entries = [Entry("best/plan-1", "search", first.plan), first]
    searched, named = Scorecard(study, entries, study.main).table.to_dict("records")
    assert searched["cut_edges"] == named["cut_edges"] == 24
    assert named["verdict"] and not searched["verdict"] and np.isnan(searched["p"])


def test_withheld_ensemble__gives_no_tail(study):
    again = open_study(study.path)
    again.main.convergence["withheld"] = True
    table = again.scorecard(study.settings.folders["=public"].folder).query("fault == ''")
    assert table["verdict"].tolist() == ["withheld"] * 2
    assert table[["p", "p_high", "plans_as_extreme"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, "in favour of the Republicans"),
        ({"seats_gained": -0.2}, "if the vote shifts, though not in seats as the votes were cast"),
        ({"seats_gained": 0.1, "also_favours": "Green"}, "shares of the vote, and Green at others"),
    ],
)
def test_page__qualifies_whom_a_plan_favours_as_the_report_does(study, monkeypatch, change, words):
    found = {"verdict": "outlier", "favours": "Republican", "also_favours": "", "seats_gained": 1}
    findings = study.main.table("findings").assign(**found | change, peak_swing=0.02)
    table = study.main.table
    monkeypatch.setattr(study.main, "table", lambda n: findings if n == "findings" else table(n))
    (row,) = Scorecard(study, [next(study_entries(study))], study.main).table.itertuples()
    assert _finding(study.main, row)[1].detail.endswith(words)


def test_names__stay_text(study):
    page = (study.path / "scorecard.html").read_text("utf-8")
    assert not re.search("<script|<b>", page)
    assert "&lt;script&gt;{x}.csv" in page and "&lt;b&gt;short.csv" in page
    assert "Perimeters depend on how finely outlines are drawn" in page
    assert "1 plan does not obey the rules" in page
    assert not re.search(r"(?m)(^|,)\"?=", (study.path / "scorecard.csv").read_text("utf-8"))
    report = (study.path / "report.html").read_text("utf-8")
    assert 'href="scorecard.html"' in report and "uneven" not in report


def test_no_ensemble_polygons_or_votes__is_scored_with_the_report(tmp_path):
    folder = run_study(
        tmp_path, "bare", figures=False, polygons=False, plans={"rows": {"column": "rows"}}
    )
    (row,) = open_study(folder).scorecard().to_dict("records")
    assert (row["cut_edges"], row["population_range"], row["ensemble"]) == (24, 0, "")
    assert np.isnan([row["polsby_popper"], row["convex_hull"]]).all()
    assert "Not measured: Reock, Convex hull" in (folder / "scorecard.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"cut_edges": {"limit": 3}}, "only measures"),
        ({"core_retention": {"plan": "public"}}, "No plan is named 'public'"),
        ({"own": {"function": "math:sqrt"}}, "built-in"),
    ],
)
def test_stated_terms__refuse_mistakes(terms, message):
    units = {"file": "units.csv", "population": "people"}
    block = {"districts": 2, "units": units, "plans": {"public": {"folder": "x"}}}
    with pytest.raises(InputError, match=message):
        stated_terms(StudySettings.model_validate(block | {"scorecard": terms}))
