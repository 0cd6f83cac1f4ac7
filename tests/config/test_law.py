"""The examples of docs/law.md are those of config/law.yaml, and their rules can be met."""

import re
from dataclasses import replace

import pandas as pd
import pytest
import yaml

from chainmander.config.project import load_config
from chainmander.prepare.elections.votes import build_votes
from chainmander.prepare.graph.build import build_graph
from chainmander.prepare.plans.given_plan import build_plan
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store.keys import ensemble_key
from tests.conftest import ROOT
from tests.workflow.runs import chainmander, run

CONFIG = (ROOT / "config/law.yaml").read_text(encoding="utf-8")
STUDIES = load_config(yaml.safe_load(CONFIG)).studies


def test_page__quotes_the_config():
    page = (ROOT / "docs/law.md").read_text(encoding="utf-8")
    lines = {re.sub(r" &(units|elections)$", "", line.strip()) for line in CONFIG.splitlines()}
    quoted = "".join(re.findall(r"```yaml\n(.*?)```", page, re.S)).splitlines()
    assert len(quoted) > 30
    assert {line.strip() for line in quoted} <= lines


@pytest.fixture
def recipes(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)

    def prepared(name):
        study = STUDIES[name]
        build_graph(study, tmp_path)
        build_votes(study, tmp_path)
        for label, plan in study.plans.items():
            build_plan(study, label, plan, study.district_count, tmp_path)
        for label, ensemble in study.ensembles.items():
            named = set(ensemble.names_in_rules) & set(study.plans)
            plans = {plan: str(tmp_path / "given" / f"{plan}.csv") for plan in named}
            files = str(tmp_path / "graph.json"), str(tmp_path / "units.parquet"), plans
            yield label, Recipe(label, 1, study.districts, ensemble.method.model_dump(), *files)

    return lambda name: dict(prepared(name))


@pytest.mark.parametrize("name", STUDIES)
def test_every_example__has_plans(recipes, name):
    for recipe in recipes(name).values():
        assert not recipe.stated.faults(recipe.stated.random_plan(1))


def test_key__follows_the_declared_votes_and_no_others(recipes, tmp_path):
    recipe, path = recipes("voters")["rights"], tmp_path / "votes.parquet"
    score = {"competitiveness": {"election": "governor", "weight": 1}}
    recipe = replace(recipe, settings=recipe.settings | {"score": score, "reads_votes": "governor"})
    keys, votes = [ensemble_key(recipe)], pd.read_parquet(path)
    for election in ("senator", "governor"):
        votes.loc[(votes["election"] == election).idxmax(), "votes"] += 1
        votes.to_parquet(path)
        keys.append(ensemble_key(replace(recipe)))
    assert keys[0] == keys[1] != keys[2]


def test_key__follows_which_districts_the_frozen_labels_name(recipes):
    recipe = recipes("senate")["remedy"]
    key, plan = ensemble_key(recipe), pd.read_csv(recipe.plans["enacted"])
    plan.replace({"district": {8: 11, 11: 8}}).to_csv(recipe.plans["enacted"], index=False)
    assert ensemble_key(replace(recipe)) != key


def test_pilots__wait_for_the_plans_and_votes_that_their_rules_name(tmp_path):
    chainmander(tmp_path, "init", ".")
    planned = run(tmp_path, "--configfile", "config/law.yaml", "--dry-run")
    jobs = re.findall(r"rule pilot:\n +input: (.*)\n +output: results/studies/(.*)/recipe", planned)
    files = r"given/\w+|votes(?=\.parquet)"
    assert {job: re.findall(files, inputs) for inputs, job in jobs} == {
        "senate/clusters": [],
        "senate/remedy": ["given/enacted"],
        "senate/towns": [],
        "senate/from-house": ["given/house"],
        "house/nested": ["given/senate"],
        "council/members": [],
        "voters/rights": ["votes"],
    }
