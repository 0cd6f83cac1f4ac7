"""Check a results folder against its manifest."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyarrow import ArrowException

from chainmander.config.shares import as_fraction
from chainmander.digests import file_digest
from chainmander.errors import InputError, some
from chainmander.provenance.checksums import files_in
from chainmander.provenance.manifest import FORMAT_VERSION, MANIFEST
from chainmander.provenance.plans import Rules, check_plans

_UNLISTED = (MANIFEST, "converged.txt", "store")


@dataclass
class Findings:
    """What was checked, what is wrong, and what could not be checked."""

    outputs: int = 0
    inputs: int = 0
    plans: int = 0
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _read(folder: Path) -> tuple[Path, dict[str, Any]]:
    places = [place for place in (folder, folder / "results") if (place / MANIFEST).is_file()]
    if not places:
        raise InputError(
            f"There is no {MANIFEST} in {folder} or {folder / 'results'}. "
            "A run writes it when its last result is made."
        )
    try:
        manifest = json.loads((places[0] / MANIFEST).read_bytes())
        newer = manifest["format_version"] > FORMAT_VERSION
        whole = all(isinstance(manifest.get(key), dict) for key in ("config", "inputs", "outputs"))
    except (ValueError, LookupError, TypeError):
        newer = whole = False
    if newer:
        raise InputError(f"{places[0]} was written by a newer chainmander. Upgrade to verify it.")
    if not whole:
        raise InputError(f"{places[0] / MANIFEST} is cut short, altered or not a manifest.")
    return places[0], manifest


def _check_outputs(results: Path, checksums: dict[str, str], found: Findings) -> None:
    for name, checksum in checksums.items():
        found.outputs += 1
        if not (results / name).is_file():
            found.faults.append(f"{results / name} is missing")
        elif file_digest(results / name) != checksum:
            found.faults.append(f"{results / name} differs from the manifest")
    tops = [top for top in sorted(results.glob("[!.]*")) if top.name not in _UNLISTED]
    names = [file.relative_to(results).as_posix() for top in tops for file in files_in(top)]
    if others := [name for name in names if name not in checksums]:
        found.notes.append(f"Not in the manifest, so not checked: {some(others, 4)}")


def _check_inputs(results: Path, checksums: dict[str, str], found: Findings) -> None:
    """Inputs are named from the working folder, which may be some way above the results."""
    absent = []
    for name, checksum in checksums.items():
        places = [folder / name for folder in results.absolute().parents]
        path = next((place for place in places if place.is_file()), None)
        if path is None:
            absent.append(name)
        elif file_digest(path) != checksum:
            found.faults.append(f"The input {path} differs from the one the results were made from")
    found.inputs = len(checksums) - len(absent)
    if absent:
        found.notes.append(f"Inputs that are not here, so not checked: {some(absent, 4)}")


def _check_ensembles(folder: Path, study: dict[str, Any], found: Findings) -> None:
    for name, ensemble in study["ensembles"].items():
        plans = folder / name / "plans"
        try:
            tolerance = as_fraction(ensemble["tolerance"])
            rules = Rules.read(folder / "graph.json", study["districts"], tolerance)
            found.faults += check_plans(plans, rules, ensemble["plans"], ensemble["chains"])
            found.plans += ensemble["plans"]
        except (OSError, ValueError, LookupError, TypeError, ArrowException) as error:
            found.faults.append(f"{plans} cannot be checked against its graph: {error}")


def verify(folder: str | Path) -> Findings:
    """Check every file in the manifest, and every stored plan against the config's rules."""
    (results, manifest), found = _read(Path(folder)), Findings()
    _check_outputs(results, manifest["outputs"], found)
    _check_inputs(results, manifest["inputs"], found)
    for name, study in manifest["config"].get("studies", {}).items():
        _check_ensembles(results / "studies" / name, study, found)
    return found
