"""Keep outputs that are no longer current in results/superseded, where nothing is deleted."""

import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from chainmander.digests import digest
from chainmander.io.atomic import link, new_folder
from chainmander.pipeline.provenance.checksums import checksums, files_in
from chainmander.pipeline.provenance.records import (
    GATE,
    GATE_RECORD,
    MANIFEST_RECORD,
    RECORDS,
    Record,
)
from chainmander.releases import RELEASE

SUPERSEDED = "superseded"


def move_aside(paths: Iterable[Path], results: Path) -> Path | None:
    """Move `paths` in `results` to a new, dated folder. Return it, or None if none exists."""
    if not (paths := [path for path in paths if path.exists()]):
        return None
    (results / SUPERSEDED).mkdir(exist_ok=True)
    folder = new_folder(results / SUPERSEDED, f"{datetime.now():%Y-%m-%d-%H%M}-")
    shutil.copymode(results, folder)
    for path in paths:
        if path.exists():  # it may have gone with its folder
            (target := folder / path.relative_to(results)).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)
        with suppress(OSError):  # at the first folder that is not empty
            for parent in path.parents:
                parent.rmdir()
    return folder


def keep_edits(files: list[str], results: Path) -> Path | None:
    """Copy edited `files` to a folder in `results`. Return it, or None if none exists."""
    if not (edited := checksums(files)):
        return None
    folder = results / SUPERSEDED / f"edited-{digest(edited)[:8]}"
    for file in map(Path, edited):
        target = folder / file.relative_to(results if file.is_relative_to(results) else "")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, target)
    return folder


def keep_earlier_release(manifest: Path) -> Path | None:
    """Link all that another release made into one folder, before this release makes it again.

    Releases up to 0.2.0 left no records. One is written for them, so that their outputs are known
    to be ours and are moved aside when no config makes them.

    Args:
        manifest: The path of results/manifest.json.

    Returns:
        The folder, or None if there is nothing new to keep.
    """
    results = manifest.parent
    try:
        written = json.loads(manifest.read_bytes())
        release, outputs = written["versions"]["chainmander"], list(written["outputs"])
    except FileNotFoundError, ValueError, LookupError, TypeError:
        return None
    folder = results / SUPERSEDED / f"release-{Path(release).name}-{digest(written)[:8]}"
    if release == RELEASE or (folder / manifest.name).exists():
        return None
    ours = [results / name for name in outputs if ".." not in Path(name).parts]
    ours = [path for path in ours if path.is_relative_to(results)]
    if not (results / RECORDS).exists():
        # Their manifests listed whatever lay in a study's folder, the user's files too.
        written_by_us = _ever_written(results) or ours
        Record({}, [], sorted(path.as_posix() for path in written_by_us)).save(
            results / RECORDS / "earlier-release.json"
        )
    ours += [results / name for name in (GATE, GATE_RECORD, MANIFEST_RECORD)]
    for file in [*(file for path in ours for file in files_in(path)), manifest]:
        link(file, folder / file.parent.relative_to(results))
    return folder


def _ever_written(results: Path) -> list[Path]:
    """Those releases listed each output that any of their configs had made."""
    with suppress(FileNotFoundError, ValueError):
        names = json.loads((listing := results / ".checksums.json").read_bytes())
        paths = [Path(name) for name in names if ".." not in Path(name).parts]
        ours = [path for path in paths if path.is_relative_to(results)]
        return [listing, *(path for path in ours if path.name != "manifest.json")]
    return []
