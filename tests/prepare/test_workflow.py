"""The geography rules under Snakemake, with a loopback server for the Census Bureau's."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.conftest import ROOT
from tests.io.server import serving
from tests.prepare import bureau
from tests.prepare.studies import Built


def snakemake(studies, *arguments):
    Path("config.yaml").write_text(yaml.safe_dump({"studies": studies}, sort_keys=False))
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", *arguments]
    environment = {key: value for key, value in os.environ.items() if key != "CHAINMANDER_MIRROR"}
    done = subprocess.run(
        [*command, "--cores", "2", "--configfile", "config.yaml"],
        env=environment | {"no_proxy": "127.0.0.1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def census_study(year):
    vtds = bureau.units(year, "vtd")
    column = vtds["VTD"].str[-2].astype(int)
    vtds[["GEOID"]].assign(R=10 + 10 * column, D=26, PLAN=column).to_csv(f"{year}.csv", index=False)
    return {"census": {"year": year}, "tables": [{"file": f"{year}.csv", "id": "GEOID"}]}


def first_study(server):
    return census_study(2010) | {
        "districts": 4,
        "census": {"state": "RI", "year": 2010, "level": "vtd", "server": server},
        "elections": {"E": {"Republican": "R", "Democratic": "D"}},
        "plans": {"columns": {"column": "PLAN"}},
    }


def test_rules__download_and_build_once_whatever_elections_and_plans_are_added():
    page = "results/studies/s/data-check.html"
    with serving(bureau.site(2010)) as (server, asked):
        study = first_study(server)
        snakemake({"s": study}, page)
    assert len(asked) == len(Path("resources/checksums.txt").read_text().splitlines()) == 2
    assert "960 people in 16 units" in Path(page).read_text(encoding="utf-8")

    study["elections"]["F"] = {"average": ["E"]}
    study["plans"]["again"] = {"file": "2010.csv", "column": "PLAN"}
    planned = snakemake({"s": study}, page, "--dry-run")
    jobs = [planned.count(f"rule {rule}:") for rule in ("download", "graph", "votes", "given_plan")]
    assert jobs == [0, 0, 1, 1]


@pytest.mark.slow
def test_census__runs_from_config_to_outliers_in_both_vintages():
    with serving(bureau.site(2010) | bureau.site(2020)) as (server, asked):
        sampling = {
            "ensembles": {"neutral": {"tolerance": 0.01, "plans": 2000, "chains": 2}},
            "analysis": {"local_plans": 0},
        }
        studies = {
            "old": first_study(server) | sampling,
            "new": census_study(2020) | {"extends": "old"},
        }
        outliers = [f"results/studies/{name}/neutral/outliers.csv" for name in studies]
        snakemake(studies, *outliers)
    assert len(asked) == 4
    for path in outliers:
        seats = pd.read_csv(path).query("statistic == 'seats' and party == 'Republican'")
        assert seats["value"].tolist() == [2]
        assert 0 < seats["ensemble_mean"].item() <= 2


def test_outputs__are_the_same_under_any_hash_seed():
    settings = {"elections": {"E": {"R": "R", "D": "D"}}, "plans": {"p": {"column": "HALF"}}}
    script = f"from tests.prepare.studies import Built; Built(folder='other', **{settings})"
    environment = os.environ | {"PYTHONHASHSEED": "12345", "PYTHONPATH": str(ROOT), "LC_ALL": "C"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    ours = Built(**settings).folder
    for path in (path for path in ours.rglob("*") if path.is_file()):
        assert path.read_bytes() == ("other" / path.relative_to(ours)).read_bytes()
