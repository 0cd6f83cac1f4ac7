"""Searches and refinements in a study: their settings, files, pages and jobs."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from chainmander import InputError
from chainmander.config.project import load_config
from chainmander.config.search_files import check_not_circular, is_optimised, search_of
from chainmander.config.searches import SearchSettings
from chainmander.plots.searches import trade_off_figure
from chainmander.prepare.plans.given_plan import build_plan
from chainmander.report.refinement import write_refinement_report
from chainmander.report.scorecard import write_scorecard
from chainmander.report.search import write_search_report
from chainmander.sampling.recipe import Recipe
from chainmander.search.blocks.files import write_refinement
from chainmander.search.files import read_search, write_restart, write_search
from chainmander.study import Study
from tests.prepare.studies import Built, save
from tests.prepare.test_census import census
from tests.search import towns
from tests.workflow import runs

PLAN = "results/studies/s/searches/best/plan-1.csv"
SEARCH = {
    "tolerance": "15%",
    "optimise": "cut_edges",
    "plans": 2,
    "restarts": 1,
    "steps": 400,
    "score": {"<b>": {"term": "opportunity", "group": "black", "limit": 1}},
}
STUDY = {
    "districts": 4,
    "units": {
        "file": "units.parquet",
        "id": "precinct",
        "population": "pop",
        "groups": {"black": {"count": "black", "total": "black_total"}},
    },
    "blocks": {"file": "blocks.parquet", "id": "block", "population": "pop"},
    "searches": {"best": SEARCH},
    "refinements": {"final": {"search": "best"}},
}


def files():
    blocks = towns.blocks()
    return {
        "units.parquet": towns.precincts(blocks).reset_index(),
        "blocks.parquet": blocks.reset_index(),
    }


def recipe(built, method):
    paths = (str(built.folder / name) for name in ("graph.json", "units.parquet"))
    return Recipe("s/x", 1, built.study.districts, method.model_dump(), *paths, {})


def searched(built, search):
    folder, own = built.folder / "searches/best", recipe(built, search.method)
    write_restart(own, search, 0, "restart.json")
    write_search(own, search, ["restart.json"], folder)
    return folder


def test_jobs__write_plans_that_are_read_as_given_ones_and_their_pages():
    built = Built(files(), **STUDY)
    study, final = built.study, built.study.refinements["final"]
    folder = searched(built, search := study.searches["best"])
    write_search_report(folder, study)
    page = (folder / "report.html").read_text()
    assert page.count("<figure>") == 3
    assert "<b>" not in page
    assert "At least 1: the number of districts that are at least 50% black" in page
    assert all((folder / link).exists() for link in re.findall(r'href="(\w[^":]*)"', page))
    found = read_search(folder)
    assert trade_off_figure(found).figure.axes[0].lines[0].get_xydata().tolist() == (
        found.trade_off[["cut_edges", "<b>"]].to_numpy().tolist()
    )

    own, out = recipe(built, final.method(search)), built.folder / "refinements/final"
    write_refinement_report(
        write_refinement(own, study, final, folder / "plan-1.csv", out), final, out
    )
    assert "<strong>1 person</strong>" in (out / "report.html").read_text()
    table = towns.blocks().join(pd.read_csv(out / "blocks.csv", index_col="block"))
    sums = table.groupby("district")[["pop", "black"]].sum()
    assert sums["pop"].max() - sums["pop"].min() == 1
    majority = (2 * sums["black"] >= sums["pop"]).sum()
    assert pd.read_csv(out / "terms.csv", index_col="term")["after"]["<b>"] == majority

    for name, file in {"p": folder / "plan-1.csv", "b": out / "blocks.csv"}.items():
        plan = load_config({"studies": {"s": STUDY | {"plans": {name: {"file": str(file)}}}}})
        build_plan(study, name, plan.studies["s"].plans[name], 4, built.folder)
    assert built.plan("p").to_dict() == found.plans[0].to_dict()
    assert built.check("plans/b")["method"] == "block file"


def test_scorecard__gives_a_block_plan_s_balance_as_drawn_beside_that_when_rounded():
    blocks = towns.blocks()
    drawn = pd.Series(np.arange(256) // 3 * 3 * 4 // 256 + 1, blocks.index, name="district")
    Path("sent").mkdir()
    drawn.to_csv("sent/blocks.csv")
    blocks[["geometry"]].join(drawn).dissolve("district").to_file("sent/outlines.gpkg")
    drawn.groupby(blocks["precinct"]).max().to_csv("sent/precincts.csv")
    settings = STUDY | {"searches": {}, "refinements": {}, "plans": {"sent": {"folder": "sent"}}}
    built = Built(files(), **settings)
    write_scorecard(study := Study(built.folder, built.study))
    table, people = study.scorecard(), blocks["pop"].groupby(drawn).sum()
    expected = [(people / people.mean() - 1).abs().max(), people.max() - people.min()]
    *on_blocks, on_units = table[["deviation_as_drawn", "people_range_as_drawn"]].to_numpy()
    assert np.allclose(on_blocks, [expected] * 2) and np.isnan(on_units).all()
    assert table["population_deviation"][0] != pytest.approx(expected[0])
    assert "Range as drawn, in people" in (built.folder / "scorecard.html").read_text()


def test_search__says_how_many_plans_there_are_if_too_few():
    built = Built(districts=1)
    search = SearchSettings(tolerance=0, optimise="cut_edges", steps=100)
    with pytest.raises(InputError, match="Write `plans: 1`"):
        searched(built, search)
    assert not (built.folder / "searches").exists()


def test_refinement__counts_groups_on_the_census_s_blocks():
    limit = {"opportunity": {"group": "hispanic", "share": 0.1, "limit": 2}}
    final = {"plan": "p", "score": limit, "population_range": 0}
    plan = pd.DataFrame(
        [(f"4400{1 + x // 2 * 2}0000{x}{y}", 1 + (y > 0)) for x in range(4) for y in range(4)]
    )
    built = Built(
        {"p.csv": plan},
        census=census(2020, "vtd", blocks=True),
        plans={"p": {"file": "p.csv"}},
        refinements={"final": final},
    )
    settings, given = built.study.refinements["final"], built.folder / "given/p.csv"
    result = write_refinement(
        recipe(built, settings.method(None)), built.study, settings, given, Path()
    )
    assert result.districts[["before", "population"]].to_numpy().tolist() == [
        [480, 960],
        [1440, 960],
    ]
    assert result.terms[["measured_on", "after"]].to_numpy().tolist() == [["blocks", 2]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"searches": {"best": SEARCH | {"against": "cut_edges"}}}, "another term"),
        ({"searches": {"best": SEARCH | {"optimize": "x"}}}, "Did you mean 'optimise'"),
        ({"searches": {"best": SEARCH, "Best": SEARCH}}, "letter case"),
        ({"ensembles": {"searches": {"tolerance": 0.01}}}, "rename the ensemble"),
        ({"blocks": None}, "needs block polygons"),
        ({"districts": {1: 2, 2: 1}}, "one member each"),
        ({"refinements": {"f": {}}}, "name either"),
        ({"refinements": {"f": {"search": "bets"}}}, "Did you mean 'best'"),
        ({"refinements": {"f": {"plan": "old"}}}, "no plan is named 'old'"),
        ({"refinements": {"f": {"search": "best", "rank": 3}}}, "of only 2"),
    ],
)
def test_config__refuses(change, message):
    with pytest.raises(InputError, match=message):
        load_config({"studies": {"s": STUDY | change}})


def test_refinement__adds_its_own_limits_to_its_search_s():
    final = {"final": {"search": "best", "score": {"<b>": {"limit": 2}}, "keep_whole": "ward"}}
    study = load_config({"studies": {"s": STUDY | {"refinements": final}}}).studies["s"]
    method = study.refinements["final"].method(study.searches["best"])
    assert method.score == {"cut_edges": {}, "<b>": SEARCH["score"]["<b>"] | {"limit": 2}}
    assert method.keep_whole == ["ward"]


def test_search_of__knows_a_search_s_plans_however_they_are_spelled():
    config = load_config({"studies": {"s": STUDY}})
    for path in (PLAN, f"./{PLAN}", str(Path(PLAN).absolute())):
        assert search_of(path, config, "results") == ("s", "best")
    assert search_of(f"old/{PLAN}", config, "results") is None
    with pytest.raises(InputError, match="`plans: 2`"):
        search_of(PLAN.replace("-1", "-3"), config, "results")
    with pytest.raises(InputError, match="Did you mean 'best'"):
        search_of(PLAN.replace("best", "bets"), config, "results")
    with pytest.raises(InputError, match="until that search has ended"):
        check_not_circular({("s", "best"): [("s", "best")]})


@pytest.mark.parametrize("file", ["searches/best/trade-off/plan-1.csv", "refinements/f/blocks.csv"])
def test_search_of__refuses_results_that_no_rule_waits_for(file):
    path, config = f"results/studies/s/{file}", load_config({"studies": {"s": STUDY}})
    assert is_optimised(path, "results") and not is_optimised(f"old/{path}", "results")
    with pytest.raises(InputError, match="copy it out of results"):
        search_of(path, config, "results")


def run(*arguments, fails=False, **change):
    for name, content in files().items():
        save(content, Path(name))
    study = STUDY | {"plans": {"found": {"file": f"./{PLAN}"}}} | change
    Path("c.yaml").write_text(yaml.safe_dump({"studies": {"s": study}}))
    return runs.run(Path.cwd(), "--configfile", "c.yaml", *arguments, fails=fails)


def test_workflow__makes_a_search_s_plan_before_it_reads_it_as_a_given_one():
    jobs = re.findall(r"^(?:local)?rule (\w+):", run("--dry-run"), re.MULTILINE)
    order = ["search_restart", "search_1", "given_plan", "manifest"]
    assert [job for job in jobs if job in order] == order
    assert jobs.index("refine") < jobs.index("manifest")


@pytest.mark.slow
def test_workflow__runs_verifies_and_then_has_nothing_to_do():
    run(ensembles={"e": {"tolerance": "15%", "plans": 100, "chains": 1, "exploratory": True}})
    assert runs.verify(Path.cwd())[0] == 0
    assert Path("results/studies/s/given/found.csv").read_bytes() == Path(PLAN).read_bytes()
    assert Path("results/studies/s/refinements/final/blocks.csv").exists()
    same = {"e": {"tolerance": "15%", "plans": 100, "chains": 1, "exploratory": True}}
    assert "Nothing to be done" in run(ensembles=same)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ensembles": {"e": {"file": PLAN}}}, "cannot be an ensemble"),
        ({"ensembles": {"e": {"file": PLAN.replace("plan", "trade-off/plan")}}}, "be an ensemble"),
        ({"searches": {"best": SEARCH | {"within": "found"}}}, "until that search has ended"),
        (
            {"searches": {"best": SEARCH | {"optimise": "splits"}}},
            "Error in studies.s.searches.best",
        ),
    ],
)
def test_workflow__refuses_before_any_job(change, message):
    assert message in run("--dry-run", fails=True, **change)
