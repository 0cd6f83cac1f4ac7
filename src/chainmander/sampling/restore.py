"""Putting an ensemble from a results folder back in the store, so that no run draws it again.

The store lacks it if results were sent without the store, or if they come from release 0.2.0 or
earlier, whose keys held a digest of the sampler's code.
"""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from chainmander.digests import file_digest
from chainmander.errors import InputError
from chainmander.files.atomic import link
from chainmander.releases import LAST_UNSIGNED
from chainmander.sampling.dataset import Dataset, assignments_of
from chainmander.sampling.keys import ensemble_key
from chainmander.sampling.pilot_file import MIGRATED, save_pilot, stored_pilot
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.reuse import scores_hold
from chainmander.sampling.store import ChainStore

log = logging.getLogger(__name__)


def restore(folder: Path, store: Path, manifest: Path) -> None:
    """Give the store the pilot and the plans of the ensemble in `folder`."""
    recipe = Recipe.load(folder / "recipe.json")
    own = store / recipe.fitted["key"]
    if stored_pilot(own) is None:
        with suppress(InputError):  # the chains had not finished, or a file is damaged
            _restore_chains(Dataset(folder), recipe.fitted, store)
        save_pilot(recipe.fitted, own)
    if "piloted_by" not in recipe.fitted and not (own / MIGRATED).exists():
        try:
            _migrate(recipe, folder, store, manifest)
        except (InputError, OSError, ValueError) as error:
            log.warning("The plans in %s cannot be used again: %s", own, error)
        (own / MIGRATED).touch()


def _restore_chains(dataset: Dataset, fitted: dict[str, Any], store: Path) -> None:
    info = dataset.info
    if info["key"] != fitted["key"]:
        return
    columns = ["cut_edges", *(f"score_{name}" for name in fitted["weights"])]
    for number in range(info["chains"]):
        chain = ChainStore.of(fitted, number, store)
        chain.resume()
        for release in info.get("drawn_by", ()):
            chain.sign(release, first=0)
        last = None
        for table in dataset.tables(number):
            plans, rows = assignments_of(table, info["units"]), table.select(columns).to_pylist()
            for draw, plan, row in zip(table["draw"].to_pylist(), plans, rows, strict=True):
                if draw == chain.draws:
                    chain.append(last := plan, list(row.values()))
        if last is not None:
            chain.checkpoint(last, calls=None)


def _migrate(recipe: Recipe, folder: Path, store: Path, manifest: Path) -> None:
    """File the plans under the key of the target that the folder's own graph and recipe state."""
    written = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    _require_same_run(recipe, folder, manifest.parent, written.get("outputs", {}))
    old, key = store / recipe.fitted["key"], ensemble_key(recipe)
    if not scores_hold(recipe, old, list(recipe.stated.terms)):
        raise InputError("their scores have changed.")
    if stored_pilot(store / key):
        return
    release = written.get("versions", {}).get("chainmander", LAST_UNSIGNED)
    for chain in old.glob("chain*"):
        for part in chain.glob("ch*.parquet"):
            link(part, store / key / chain.name)
        (store / key / chain.name).mkdir(parents=True, exist_ok=True)
        (store / key / chain.name / f"from0-by-{release}").touch()
    save_pilot(recipe.fitted | {"key": key, "piloted_by": release}, store / key)


def _require_same_run(recipe: Recipe, folder: Path, results: Path, sums: dict[str, str]) -> None:
    """A run that stopped early may have left a new graph beside the old recipe."""

    def changed(path: Path) -> bool | None:
        name = path.relative_to(results).as_posix()
        return file_digest(path) != sums[name] if name in sums else None

    own, inputs = folder / "recipe.json", map(Path, [recipe.graph, *recipe.plans.values()])
    for path in inputs:
        if changed(own) is False:
            newer = changed(path)
        else:
            newer = path.stat().st_mtime > own.stat().st_mtime
        if newer:
            raise InputError(f"{path} was made again after them.")
