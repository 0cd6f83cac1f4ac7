"""Write results/manifest.json: the config, checksums of inputs and outputs, and versions.

It only gathers the jobs' own records, and is not written unless they all still hold.
"""

import json
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from chainmander.digests import digest, file_digest
from chainmander.errors import InputError, some
from chainmander.io.atomic import write_json
from chainmander.pipeline.provenance.checksums import Checksums, checksums, differences
from chainmander.pipeline.provenance.records import Record, all_records
from chainmander.pipeline.provenance.software import software, versions
from chainmander.pipeline.provenance.superseded import move_aside

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


def config_digest(path: str | Path) -> str:
    """A digest of what the config file at `path` says, whatever its comments and layout."""
    return digest(json.dumps(yaml.safe_load(Path(path).read_bytes()), default=str))


def write_manifest(
    config: dict[str, Any],
    config_files: Checksums,
    made: Iterable[str],
    planned: Mapping[str, Any],
    path: str | Path,
) -> None:
    """Describe a run's results and all behind them, and move other configs' results aside.

    Args:
        config: The checked settings.
        config_files: Each config file's `config_digest`, by its path.
        made: The paths of the results.
        planned: The settings that the run meant each job to have, by the file of its record.
        path: Where the manifest goes, at the top of the results folder.

    Raises:
        InputError: If a job has no finished record, or something changed during the run.
    """
    manifest, results = Path(path), Path(path).parent
    records = all_records(results)
    # Two rules may have written one path, as when a drawn ensemble's name goes to an imported one.
    planned_last = sorted(records, key=lambda file: file.as_posix() in planned)
    current = _behind(made, {file: records[file] for file in planned_last})
    written = {name: sha for r in current.values() for name, sha in (r.outputs or {}).items()}
    _require_current(current, written, planned)
    sources = {
        name: sha
        for record in current.values()
        for name, sha in record.inputs.items()
        if name not in written
    }
    _retire({file: r for file, r in records.items() if file not in current}, current, manifest)
    outputs = checksums(written) | {file.as_posix(): file_digest(file) for file in current}
    content = {
        "format_version": FORMAT_VERSION,
        "config": config,
        "config_files": config_files,
        "depth": len(results.parts),
        "versions": versions(),
        "inputs": dict(sorted(sources.items())),
        "outputs": {
            Path(name).relative_to(results).as_posix(): outputs[name]
            for name in sorted(outputs)
            if not _is_temporary(name)
        },
    }
    write_json(content, manifest)


def _is_temporary(name: str) -> bool:
    """Whether a file is one chain's, which Snakemake removes once the chains are joined."""
    return Path(name).parent.parent.name == "chains" and Path(name).parent.name.isdigit()


def _behind(made: Iterable[str], records: Mapping[Path, Record]) -> dict[Path, Record]:
    """The records of the jobs that wrote these paths, and of the jobs that those read from."""
    writers = {path: file for file, r in records.items() if r.settings for path in r.writes}
    found: dict[Path, Record] = {}
    queue = [Path(path).as_posix() for path in made]
    if unrecorded := [path for path in queue if path not in writers]:
        raise InputError(f"No job has recorded how {some(unrecorded)} was made. Run again.")
    for path in queue:
        if (file := writers.get(path)) and file not in found:
            found[file] = records[file]
            queue += records[file].reads
    return found


def _require_current(
    records: Mapping[Path, Record], written: Checksums, planned: Mapping[str, Any]
) -> None:
    """Refuse results that rest on a file, a setting or code which changed during the run."""
    changed = set()
    for file, record in records.items():
        if record.outputs is None:
            raise InputError(f"The job that writes {some(record.writes)} did not end. Run again.")
        # A job that was queued on a cluster reads the config again when it starts.
        if planned.get(file.as_posix(), record.settings) != record.settings:
            changed.add("the config")
        if record.settings["software"] != software():
            changed.add("chainmander or a package")
        files = record.inputs | record.outputs
        now = checksums(files) | {n: written.get(n, "") for n in files if _is_temporary(n)}
        changed.update(differences(files, now))
    if changed:
        raise InputError(
            f"These changed during the run, so some results are out of date: "
            f"{some(sorted(changed))}. Run again."
        )


def _retire(old: Mapping[Path, Record], current: Mapping[Path, Record], manifest: Path) -> None:
    """Move aside what we once wrote and no longer do. Files that no job wrote stay put."""
    in_use = {Path(path) for r in current.values() for path in (*r.reads, *r.writes)}
    going = []
    for file, record in old.items():
        paths = [
            path for path in map(Path, record.writes) if in_use.isdisjoint([path, *path.parents])
        ]
        if (
            manifest.as_posix() in record.reads
        ):  # the gate, which decides afresh after each manifest
            for path in (*paths, file):
                path.unlink(missing_ok=True)
        elif manifest not in paths:
            going += [*paths, file]
    inside = [path for path in going if ".." not in path.parts and manifest.parent in path.parents]
    if folder := move_aside(inside, manifest.parent):
        log.warning("Results that this config does not make were moved to %s.", folder)
