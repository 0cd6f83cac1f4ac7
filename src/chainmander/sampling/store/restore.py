"""Putting an ensemble from a results folder back in the store, so that no run draws it again.

The store lacks it if results were sent without the store, or if they come from release 0.2.0 or
earlier, whose keys held a digest of the sampler's code.
"""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from chainmander.config.user_code import local_sources
from chainmander.digests import file_digest
from chainmander.errors import InputError, some
from chainmander.io.atomic import link
from chainmander.releases import LAST_UNSIGNED
from chainmander.sampling.dataset import Dataset, assignments_of
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store.chain_store import ChainStore, releases_in
from chainmander.sampling.store.keys import ensemble_key, import_paths
from chainmander.sampling.store.pilot_file import MIGRATED, lacks_plans, save_pilot, stored_pilot
from chainmander.sampling.store.reuse import scores_hold

log = logging.getLogger(__name__)

COPYING_SECONDS = 2  # less than Snakemake takes to start and make a graph again


def restore(folder: Path, store: Path, manifest: Path) -> None:
    """Give the store the pilot and the plans of a finished ensemble.

    Args:
        folder: The ensemble's folder in the results.
        store: The store's folder.
        manifest: The path of the results' manifest, which need not exist.

    Raises:
        InputError: An earlier release's plans cannot be checked just now.
    """
    recipe = Recipe.load(folder / "recipe.json")
    own = store / recipe.fitted["key"]
    if lacks_plans(folder, own):
        with suppress(InputError):  # the chains had not finished, or a file is damaged
            _restore_chains(Dataset(folder), recipe.fitted, store)
        save_pilot(stored_pilot(own) or recipe.fitted, own)
    if "piloted_by" not in recipe.fitted and not (own / MIGRATED).exists():
        try:
            _migrate(recipe, folder, store, manifest)
        except Exception as error:  # the user's own code may raise anything
            raise InputError(
                f"The plans in {folder} cannot be checked, so that they can be kept: {error!r}. "
                f"Put that right and run again or, to draw new ones, delete {folder}/recipe.json."
            ) from None
        (own / MIGRATED).touch()


def _restore_chains(dataset: Dataset, fitted: dict[str, Any], store: Path) -> None:
    info = dataset.info
    if info["key"] != fitted["key"]:
        return
    columns = ["cut_edges", *(f"score_{name}" for name in fitted["weights"])]
    for number in range(info["chains"]):
        chain = ChainStore.of(fitted, number, store)
        chain.resume()
        for release in [] if releases_in(chain.folder) else info.get("drawn_by", ()):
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
    old = store / recipe.fitted["key"]
    if changed := _changed_since(recipe, folder, manifest.parent, written):
        log.warning(
            "The plans in %s are not used again: %s changed after them.", old, some(changed)
        )
        return
    key = ensemble_key(recipe)
    if not scores_hold(recipe, old, list(recipe.stated.terms)):
        log.warning("The plans in %s are not used again: their scores have changed.", old)
        return
    if stored_pilot(store / key):
        return
    release = written.get("versions", {}).get("chainmander", LAST_UNSIGNED)
    for chain in old.glob("chain*"):
        for part in chain.glob("ch*.parquet"):
            link(part, store / key / chain.name)
        (store / key / chain.name).mkdir(parents=True, exist_ok=True)
        (store / key / chain.name / f"from0-by-{release}").touch()
    save_pilot(recipe.fitted | {"key": key, "piloted_by": release}, store / key)


def _changed_since(
    recipe: Recipe, folder: Path, results: Path, manifest: dict[str, Any]
) -> list[str]:
    """The recipe's files that are not those it was made from, as after a run that stopped early."""
    sums = {(results / name).as_posix(): sha for name, sha in manifest.get("outputs", {}).items()}
    own, made = (folder / "recipe.json").as_posix(), [recipe.graph, *recipe.plans.values()]
    if sums.get(own) == file_digest(own):
        sums |= manifest["inputs"]
        listed = [name for name in made + local_sources(import_paths(recipe)) if name in sums]
        return [name for name in listed if file_digest(name) != sums[name]]
    # With no manifest to go by, dates must do. A copy gives all its files nearly the same one.
    last = max(path.stat().st_mtime for path in folder.rglob("*") if path.is_file())
    return [name for name in made if Path(name).stat().st_mtime > last + COPYING_SECONDS]
