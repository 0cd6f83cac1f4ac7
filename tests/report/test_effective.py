"""Effective districts in a finished study: its tables, its page and `Ensemble.compare`."""

import numpy as np
import pandas as pd
import pytest

from chainmander import open_study
from chainmander.config.effective import EffectiveDistricts
from chainmander.report.effective import in_words
from tests.report.studies import QUICK, TWO_PARTIES, run_study
from tests.report.test_study import section, source

PERFORMING = {"group": "g", "share": "30%", "preferred": {"E": "Democratic"}, "wins": 1}
DEFINITIONS = {"<b>wins</b>": PERFORMING, "majority": {"group": "g", "share": "50%"}}


def test_definitions__each_get_what_other_statistics_get(tmp_path):
    folder = run_study(
        tmp_path,
        "s",
        polygons=False,
        units={"groups": {"g": {"count": "minority", "total": "people"}}},
        elections={"E": TWO_PARTIES},
        plans={"given": {"column": "quarters"}},
        ensembles={"a": QUICK, "b": QUICK | {"plans": 40}},
        analysis={"effective": DEFINITIONS, "swing": 0},
    )
    study, name = open_study(folder), "effective_<b>wins</b>"
    ensemble, grid = study.ensembles["a"], pd.read_csv(tmp_path / "grid.csv")

    def count(plan):
        districts = grid[["minority", "people", "D", "R"]].groupby(plan).sum()
        return districts.eval("10 * minority >= 3 * people and D > R").sum()

    saved = pd.read_parquet(folder / "a/effective.parquet").query("statistic == @name")["districts"]
    plans = np.concatenate(list(ensemble.batches()))
    assert saved[::40].tolist() == [count(plan) for plan in plans[::40]]
    (row,) = ensemble.compare("given", "<b>wins</b>").itertuples()
    assert (row.statistic, row.group, row.value) == (name, "g", count(grid["quarters"]))
    assert (row.at_most, row.at_least) == pytest.approx([(saved <= 1).mean(), (saved >= 1).mean()])
    for table in ("summary", "histograms", "diagnostics", "outliers", "local-tests"):
        assert {name, "effective_majority"} <= set(ensemble.table(table)["statistic"]), table
    assert study.table("sensitivity", statistic=name)["value"].tolist() == [1, 1]
    assert study.table("plan-statistics", statistic=name)["value"].tolist() == [1]
    assert study.table("plan-effective", statistic=name, effective=True)["district"].item() == "0"
    page = section(folder, "minorities")
    assert 'majority The group "g" is at least 50% of the voting-age population.' in page
    assert "its preferred candidate wins: the Democrats in E." in page
    assert "Definition Districts <b>wins</b> 0 majority none" in page
    assert "Effective districts <b>wins</b>" in section(folder, "sensitivity")
    assert "<b>wins" not in source(folder)


def test_definition__says_how_many_elections_must_be_won():
    preferred = {"A": "Red", "B": "Blue", "C": "Red"}
    sentence = in_words(EffectiveDistricts(group="g", share=0.4, preferred=preferred, wins=0.5))
    assert sentence.endswith("win at least 2 of 3 elections: Red in A and C; Blue in B.")
