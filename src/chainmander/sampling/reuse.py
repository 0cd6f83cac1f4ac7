"""Using the store's pilot and plans again, whichever release drew them, unless they are wrong."""

import logging
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from packaging.version import Version

from chainmander.errors import InputError
from chainmander.files.atomic import write_json
from chainmander.releases import RELEASE, withdrawals
from chainmander.sampling.dataset import assignments_of, open_part
from chainmander.sampling.keys import ensemble_key
from chainmander.sampling.pilot import describe, fit
from chainmander.sampling.pilot_file import save_pilot, stored_pilot
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store import releases_in
from chainmander.sampling.terms.python import Python

log = logging.getLogger(__name__)

RESCORED_FILES, RESCORED_PLANS = 4, 16  # and plans from each


def run_pilot(
    recipe: Recipe, store: str | Path, output: str | Path, redraw_before: str | None = None
) -> None:
    """Write the finished recipe, running the pilot unless the store has its result.

    Stored plans are set aside if a release before `redraw_before` drew them, or they are wrong.
    """
    try:
        folder = Path(store, key := ensemble_key(recipe))
        fitted = stored_pilot(folder)
        if reasons := _objections(recipe, folder, fitted, redraw_before):
            aside = next(p for n in count(1) if not (p := Path(f"{folder}.replaced{n}")).exists())
            log.warning("Moving the stored plans to %s, as %s.", aside, "; ".join(reasons))
            folder.rename(aside)
            fitted = None
        fitted = fitted or {"key": key, "piloted_by": RELEASE, **fit(recipe)}
    except InputError as error:
        raise InputError(f"Ensemble {recipe.name}: {error}") from None
    save_pilot(fitted, folder)
    write_json(asdict(replace(recipe, fitted=fitted | describe(recipe, fitted))), output)


def recipe_holds(path: Path, store: Path) -> bool:
    """Whether the user's own terms still give a recipe's stored plans their stored values."""
    try:
        recipe = Recipe.load(path)
        return python_terms_hold(recipe, store / recipe.fitted["key"])
    except Exception:  # whatever the user's code raises, the pilot's job will report it
        return False


def _objections(
    recipe: Recipe, folder: Path, fitted: dict[str, Any] | None, redraw_before: str | None
) -> list[str]:
    releases = releases_in(folder) + ([fitted["piloted_by"]] if fitted else [])
    found = withdrawals(sorted(set(releases)), recipe.method.sampler)
    if redraw_before and any(Version(r) < Version(redraw_before) for r in releases):
        found.append(f"the config asks to redraw those from before release {redraw_before}")
    if not python_terms_hold(recipe, folder):
        found.append("a Python term now gives them other values")
    return found


def python_terms_hold(recipe: Recipe, folder: Path) -> bool:
    """Whether the user's own terms give some plans below a folder the values stored with them."""
    names = [name for name, term in recipe.stated.terms.items() if isinstance(term, Python)]
    return not names or scores_hold(recipe, folder, names)


def scores_hold(recipe: Recipe, folder: Path, terms: list[str]) -> bool:
    """Whether some plans below a folder still have their cut edges, and these terms' values."""
    target, paths = recipe.stated, sorted(folder.rglob("ch*.parquet"))
    for path in paths[:: max(1, len(paths) // RESCORED_FILES)]:
        if (part := open_part(path)) is None:
            continue
        table = part.read(use_threads=False)
        rows = len(table) - path.name.startswith("checkpoint")  # whose last row is no draw
        chosen = table.take(np.arange(0, rows, max(1, rows // RESCORED_PLANS)))
        plans = assignments_of(chosen, len(target.units))
        for plan, stored in zip(plans, chosen.drop_columns("assignment").to_pylist(), strict=True):
            values = target.measure(plan)
            now = [values[name] for name in ("cut_edges", *terms)]
            then = [stored["cut_edges"], *(stored[f"score_{name}"] for name in terms)]
            if not np.allclose(now, then, rtol=1e-7, atol=0):
                return False
    return True
