"""Verdicts on small towns with few valid plans, against an enumeration written apart.

Usage: python -m benchmarks.towns NEW_FOLDER [TOWNS]

Each town goes from its files to its verdicts through the functions that the pipeline's jobs call,
with default settings. It is run three ways: as it is; with listing turned off, which leaves the
pilot and the gate alone; and then again in that folder with listing on, as after an upgrade.
"""

import random
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pandas as pd

from benchmarks.true_towns import Plan, Town, random_town, true_tails, true_verdict
from chainmander.analysis.analyse import analyse
from chainmander.analysis.comparison import Reference
from chainmander.analysis.criteria import compare_criteria
from chainmander.analysis.inference.local_chain import run_local_chain
from chainmander.analysis.study_data import load_study
from chainmander.analysis.tables import read_table
from chainmander.config.project import StudySettings
from chainmander.errors import InputError
from chainmander.prepare.elections.votes import build_votes
from chainmander.prepare.graph.build import build_graph
from chainmander.prepare.plans.given_plan import build_plan
from chainmander.sampling import listing
from chainmander.sampling.adaptation.forecast import forecast
from chainmander.sampling.chains import run_chain
from chainmander.sampling.dataset import Dataset, collect
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store.reuse import run_pilot


class Outcome(NamedTuple):
    """What became of one town."""

    end: str  # answered, or stopped by the pilot or the gate
    verdicts: int = 0
    wrong: int = 0
    beyond_interval: int = 0  # of those, the ones that the stated sampling error does not cover
    error: float = 0  # the largest in any tail
    seconds: float = 0


@contextmanager
def without_listing() -> Iterator[None]:
    """Treat every map as too large to list."""
    with patch.object(listing, "MOST_UNITS", 0):
        yield


def write_town(
    town: Town, given: dict[str, Plan], folder: Path, **ensemble: object
) -> StudySettings:
    """Write a town's files, and return its study."""
    folder.mkdir(parents=True, exist_ok=True)
    ids = {unit: f"u{unit:02}" for unit in town.graph}
    table = pd.DataFrame(dict(town.graph.nodes(data=True))).T.assign(id=ids)
    for name, plan in given.items():
        table[name] = {u: n for n, part in enumerate(sorted(plan, key=min), 1) for u in part}
    table.to_csv(folder / "town.csv", index=False)
    edges = pd.DataFrame([(ids[u], ids[v]) for u, v in town.graph.edges], columns=["a", "b"])
    edges.to_csv(folder / "edges.csv", index=False)
    files = {"file": str(folder / "town.csv"), "edges": str(folder / "edges.csv")}
    return StudySettings.model_validate(
        {
            "districts": town.districts,
            "units": files | {"id": "id", "population": "pop"},
            "elections": {"E": {"Republican": "R", "Democratic": "D"}},
            "plans": {name: {"column": name} for name in given},
            "ensembles": {"e": town.ensemble | ensemble},
        }
    )


def run_study(study: StudySettings, seed: int, folder: Path) -> Path:
    """Run the jobs of the ensemble `e` as far as its tables, and return their folder."""
    build_graph(study, folder)
    build_votes(study, folder)
    for name, source in study.plans.items():
        build_plan(study, name, source, study.districts, folder)
    plans = {name: str(folder / "given" / f"{name}.csv") for name in study.plans}
    ensemble, out, store = study.ensembles["e"], folder / "e", folder / "store"
    files = str(folder / "graph.json"), str(folder / "units.parquet")
    stated = Recipe("town/e", seed, study.districts, ensemble.method.model_dump(), *files, {})
    run_pilot(stated, store, path := out / "recipe.json")
    draws = [ensemble.draws(chain) for chain in range(ensemble.chains)]
    around = study.analysis.local_plans
    forecast(Recipe.load(path), draws, around * len(plans), ensemble.exploratory, store)
    chains = [str(out / "chains" / str(chain)) for chain in range(ensemble.chains)]
    for chain, count in enumerate(draws):
        run_chain(Recipe.load(path), chain, count, store, chains[chain])
    collect(path, chains, out / "plans", out / "ensemble.json")
    local = {name: out / "local" / name for name in plans if around}
    for name, place in local.items():
        recipe = Recipe.load(path)
        run_local_chain(recipe, name, plans[name], around, recipe.stream("local", name), place)
    data = load_study(files[1], study.districts, plans, folder / "votes.parquet")
    analyse(data, Dataset(out), out, study.analysis, local, ensemble.exploratory, path)
    compare_criteria(
        Recipe.load(path).target, Reference(Dataset(out), out / "recipe.json"), plans, [], out
    )
    return out


def try_town(town: Town, seed: int, folder: Path, **ensemble: object) -> Outcome:
    """Judge one of the town's valid plans, chosen at random, and its least likely one."""
    rarest = town.plans[town.probabilities.index(min(town.probabilities))]
    given = {"any": random.Random(seed).choice(town.plans), "rarest": rarest}
    study, began = write_town(town, given, folder, **ensemble), time.process_time()
    try:
        with redirect_stderr(StringIO()):
            out = run_study(study, seed, folder)
    except InputError:
        return Outcome("stopped by the pilot", seconds=time.process_time() - began)
    seconds = time.process_time() - began
    table = read_table(out / "outliers.csv").query("party == 'Republican'").fillna({"rank": 0})
    rows = {(row.plan, row.statistic, row.rank): row for row in table.itertuples()}
    pairs = [
        (rows[name, *key], tails)
        for name, plan in given.items()
        for key, tails in true_tails(town, plan).items()
        if rows[name, *key].verdict != "withheld"
    ]
    if not pairs:
        return Outcome("stopped by the gate", seconds=seconds)
    wrong = [(row, tails) for row, tails in pairs if row.verdict != true_verdict(tails)]
    covered = sum(
        r.at_most_low <= t[0] <= r.at_most_high and r.at_least_low <= t[1] <= r.at_least_high
        for r, t in wrong
        if t
    )
    errors = [max(abs(r.at_most - t[0]), abs(r.at_least - t[1])) for r, t in pairs if t]
    return Outcome("answered", len(pairs), len(wrong), len(wrong) - covered, max(errors), seconds)


def main(folder: Path, towns: int) -> None:
    rows = []
    for seed in range(towns):
        town = random_town(seed)
        found = {"listing": try_town(town, seed, folder / f"{seed}-listed")}
        with without_listing():
            found["no listing"] = try_town(town, seed, folder / f"{seed}-walked")
        if found["no listing"].end != "stopped by the pilot":
            found["kept from before"] = try_town(town, seed, folder / f"{seed}-walked")
        rows += [
            {"town": seed, "plans": len(town.plans), "way": w, **o._asdict()}
            for w, o in found.items()
        ]
        pd.DataFrame(rows).to_csv(folder / "towns.csv", index=False)
    summary = (
        pd.DataFrame(rows)
        .groupby(["way", "end"])
        .agg(
            towns=("town", "size"),
            verdicts=("verdicts", "sum"),
            wrong=("wrong", "sum"),
            beyond_interval=("beyond_interval", "sum"),
            largest_error=("error", "max"),
            worst_seconds=("seconds", "max"),
        )
    )
    print(summary.to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 200)
