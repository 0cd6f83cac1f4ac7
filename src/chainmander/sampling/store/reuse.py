"""Using the store's pilot and plans again, whichever release drew them, unless they are wrong."""

import json
import logging
import random
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from packaging.version import Version

from chainmander.digests import file_digest
from chainmander.errors import InputError, some
from chainmander.io.atomic import write_json
from chainmander.model.terms.python import Python
from chainmander.releases import RELEASE, withdrawals
from chainmander.sampling.adaptation.description import describe
from chainmander.sampling.adaptation.pilot import fit
from chainmander.sampling.dataset import assignments_of, open_part
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store.chain_store import releases_in
from chainmander.sampling.store.keys import ensemble_key, import_paths, unmeasured
from chainmander.sampling.store.pilot_file import save_pilot, stored_pilot
from chainmander.sampling.store.user_data import changed_files, files_read_by

log = logging.getLogger(__name__)

RESCORED_FILES, RESCORED_PLANS = 4, 16  # and plans from each
ROUNDING, REMEASURED = 1e-7, 1e-3  # how far a score may move, as a share of itself


def run_pilot(
    recipe: Recipe,
    store: str | Path,
    output: str | Path,
    redraw_before: str | None = None,
    threads: int = 1,
) -> list[str]:
    """Write the finished recipe, running the pilot unless the store has its result.

    Stored plans that are known to be wrong are set aside.

    Args:
        recipe: The ensemble, with nothing fitted yet.
        store: The store's folder.
        output: Where to write recipe.json.
        redraw_before: A release. Plans that an earlier one drew are set aside too.
        threads: How many cores the pilot may use.

    Returns:
        The data files that the user's own code reads.
    """
    try:
        key = ensemble_key(recipe)
        folder = _folder_for(recipe, Path(store, key))
        fitted = stored_pilot(folder)
        _refuse_later_release(fitted)
        if reasons := _objections(recipe, folder, fitted, redraw_before):
            aside = next(p for n in count(1) if not (p := Path(f"{folder}.replaced{n}")).exists())
            _tell(
                f"{recipe.name} is drawn again, as {'; '.join(reasons)}. Its plans are in {aside}."
            )
            folder.rename(aside)
            return run_pilot(recipe, store, output, redraw_before, threads)
        _warn_of_new_target(recipe, folder, Path(output).with_name("ensemble.json"))
        fitted = fitted or {"key": key, "piloted_by": RELEASE, **fit(recipe, threads=threads)}
        fitted = _with_data_files(recipe, fitted)
    except InputError as error:
        raise InputError(f"Ensemble {recipe.name}: {error}") from None
    save_pilot(fitted, folder)
    write_json(asdict(replace(recipe, fitted=fitted | describe(recipe, fitted))), output)
    return list(fitted.get("data_files", ()))


def _refuse_later_release(fitted: dict[str, Any] | None) -> None:
    """Its pilot may have chosen a target that this release would misread."""
    if fitted and Version(release := fitted.get("piloted_by", RELEASE)) > Version(RELEASE):
        raise InputError(
            f"release {release} piloted it, and this is {RELEASE}. Install {release} or later, or "
            "run in a new folder to draw it anew."
        )


def _tell(message: str) -> None:
    log.warning(message)
    print(message, file=sys.stderr)


def _warn_of_new_target(recipe: Recipe, folder: Path, finished: Path) -> None:
    with suppress(FileNotFoundError, ValueError, KeyError):
        if (old := json.loads(finished.read_bytes())["key"]) != folder.name:
            _tell(
                f"The settings, seed or data of {recipe.name} have changed, so it gets other "
                f"plans. Those it had stay in {folder.with_name(old)}."
            )


def _folder_for(recipe: Recipe, own: Path) -> Path:
    """The key's own folder, or an earlier release's whose lengths and areas differ only slightly.

    A release may improve a projection, and that must not redraw an ensemble.
    """
    if stored_pilot(own) is None:
        for folder in sorted(own.parent.glob(f"{unmeasured(own.name)}-????????")):
            earlier = (stored_pilot(folder) or {}).get("piloted_by", RELEASE) != RELEASE
            if earlier and scores_hold(recipe, folder, list(recipe.stated.terms), REMEASURED):
                return folder
    return own


def _with_data_files(recipe: Recipe, fitted: dict[str, Any]) -> dict[str, Any]:
    """The pilot's result, with the checksum of each file that the user's code is known to read."""
    if not (paths := import_paths(recipe)):
        return fitted
    plan = recipe.stated.partition(replace(recipe, fitted=fitted).start(0))
    recipe.stated.measure(plan)
    if recipe.method.sampler in paths:
        recipe.sampler_kind.build(recipe.stated.changed(score={}), 1, 1)(plan, rng=random.Random(0))
    files = sorted({*fitted.get("data_files", ()), *files_read_by(paths)})
    return fitted | {"data_files": {name: file_digest(name) for name in files}}


def recipe_holds(path: Path) -> bool:
    """Whether the Python terms of the recipe at `path` still give its plans the same values."""
    try:
        recipe = Recipe.load(path)
        return _python_terms_hold(recipe, path.with_name("plans"), recipe.fitted["key"])
    except Exception:  # whatever the user's code raises, the pilot's job will report it
        return False


def _objections(
    recipe: Recipe, folder: Path, fitted: dict[str, Any] | None, redraw_before: str | None
) -> list[str]:
    releases = releases_in(folder) + ([fitted["piloted_by"]] if fitted else [])
    found = withdrawals(sorted(set(releases)), recipe.method.sampler)
    if redraw_before and any(Version(r) < Version(redraw_before) for r in releases):
        found.append(f"the config asks to redraw plans from before release {redraw_before}")
    if changed := changed_files(fitted or {}):
        found.append(f"{some(changed)} has changed")
    elif not _python_terms_hold(recipe, folder, folder.name):
        found.append("a Python term now gives its plans other values")
    return found


def _python_terms_hold(recipe: Recipe, folder: Path, key: str) -> bool:
    names = [name for name, term in recipe.stated.terms.items() if isinstance(term, Python)]
    slack = ROUNDING if not names or key == ensemble_key(recipe) else REMEASURED
    return not names or scores_hold(recipe, folder, names, slack)


def scores_hold(recipe: Recipe, folder: Path, terms: list[str], slack: float = ROUNDING) -> bool:
    """Whether a few stored plans, measured again, still have their stored values.

    Args:
        recipe: The ensemble whose target measures them.
        folder: A folder that has the plans in or below it.
        terms: The names of the terms to compare, besides the cut edges.
        slack: How far a value may differ, as a share of itself.
    """
    target, paths = recipe.stated, sorted(folder.rglob("ch*.parquet"))
    for path in paths[:: max(1, len(paths) // RESCORED_FILES)]:
        if (part := open_part(path)) is None:
            continue
        table = part.read(use_threads=False)
        rows = len(table) - path.name.startswith("checkpoint")  # whose last row is no draw
        chosen = table.take(np.arange(0, rows, max(1, rows // RESCORED_PLANS)))
        plans = assignments_of(chosen, len(target.problem.units))
        for plan, stored in zip(plans, chosen.drop_columns("assignment").to_pylist(), strict=True):
            values = target.measure(plan)
            now = [values[name] for name in ("cut_edges", *terms)]
            then = [stored["cut_edges"], *(stored[f"score_{name}"] for name in terms)]
            if not np.allclose(now, then, rtol=slack, atol=0):
                return False
    return True
