"""A search as the pipeline runs it: a file for each restart, and then the plans and tables."""

import json
import random
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from chainmander.config.searches import SearchSettings
from chainmander.errors import InputError
from chainmander.io.atomic import write_json
from chainmander.io.spreadsheet import read_spreadsheet, write_spreadsheet
from chainmander.prose import plural
from chainmander.sampling.recipe import Recipe, pack, unpack
from chainmander.search.objective import Objective
from chainmander.search.optimisation import Found, Outcome, conclude, run_restart

FORMAT_VERSION = 1
TRADE_OFF = "trade-off"


def _objective(recipe: Recipe, settings: SearchSettings) -> Objective:
    return Objective(recipe.stated, settings.optimise, settings.second_term)


def write_restart(recipe: Recipe, settings: SearchSettings, number: int, path: str | Path) -> None:
    """Run one restart, and save its best plans.

    Args:
        recipe: The study's files, and the search's name, rules and score.
        settings: The search's settings.
        number: Which restart it is, from 0. That and the seed decide its random stream.
        path: The JSON file to write.
    """
    rng = random.Random(recipe.stream("restart", number))
    plans, failure = run_restart(_objective(recipe, settings), settings, rng)
    write_json({"plans": [pack(plan.codes) for plan in plans], "failure": failure}, Path(path))


def write_search(
    recipe: Recipe, settings: SearchSettings, restarts: Sequence[str | Path], folder: str | Path
) -> None:
    """Finish a search, and write its plans, its tables and search.json.

    Args:
        recipe: The study's files, and the search's name, rules and score.
        settings: The search's settings.
        restarts: The files that `write_restart` wrote.
        folder: The search's folder.

    Raises:
        InputError: Fewer plans were found than the settings ask for.
    """
    objective, folder = _objective(recipe, settings), Path(folder)
    outcomes = [
        Outcome([objective.candidate(unpack(plan)) for plan in own["plans"]], own["failure"])
        for own in (json.loads(Path(path).read_bytes()) for path in restarts)
    ]
    found = conclude(objective, settings, outcomes, random.Random(recipe.stream(TRADE_OFF)))
    if len(found.plans) < settings.plans:
        raise InputError(
            f"The search {recipe.name} is to write {settings.plans} plans, but found only "
            f"{plural(len(found.plans), 'valid plan')}. Write `plans: {len(found.plans)}` and "
            f"`restarts: {len(restarts)}`, or loosen its rules."
        )
    _write_plans(found.plans, folder)
    _write_plans(found.trade_off_plans, folder / TRADE_OFF)
    write_spreadsheet(found.table, folder / "plans.csv")
    write_spreadsheet(found.trade_off, folder / f"{TRADE_OFF}.csv")
    about = {"criteria": found.criteria, "restarts": found.restarts, "steps": found.steps}
    terms = {
        name: {"measures": term.describe(), "better": term.better}
        | term.model_dump(include={"weight", "limit"})
        for name, term in objective.target.terms.items()
    }
    write_json({"format_version": FORMAT_VERSION, **about, "terms": terms}, folder / "search.json")


def _write_plans(plans: Sequence[pd.Series], folder: Path) -> None:
    for rank, plan in enumerate(plans, start=1):
        write_spreadsheet(plan.reset_index(), folder / f"plan-{rank}.csv")


def read_plan(path: str | Path) -> pd.Series:
    """The districts, as text by unit ID, in the plan file that the pipeline wrote at `path`."""
    return read_spreadsheet(path, text=["id", "district"]).set_index("id")["district"]


def read_search(folder: str | Path) -> Found:
    """The results of the search whose `folder` the pipeline wrote, as `optimise` returns them."""
    folder = Path(folder)
    about = json.loads((folder / "search.json").read_bytes())
    table, edge = (read_spreadsheet(folder / f"{name}.csv") for name in ("plans", TRADE_OFF))
    return Found(
        plans=[read_plan(folder / f"plan-{rank}.csv") for rank in table["plan"]],
        table=table,
        trade_off_plans=[read_plan(folder / TRADE_OFF / f"plan-{n}.csv") for n in edge["plan"]],
        trade_off=edge,
        **{key: about[key] for key in ("criteria", "restarts", "steps")},
    )
