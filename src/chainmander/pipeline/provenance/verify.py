"""Check a results folder against its manifest."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml
from pyarrow import ArrowException

from chainmander.config.files import local_path
from chainmander.config.plan_folders import is_folder, readable
from chainmander.config.shares import as_fraction
from chainmander.digests import file_digest
from chainmander.errors import InputError, some
from chainmander.pipeline.provenance.checksums import files_in
from chainmander.pipeline.provenance.manifest import FORMAT_VERSION, MANIFEST, config_digest
from chainmander.pipeline.provenance.map_checks import FAULTS
from chainmander.pipeline.provenance.plan_checks import Rules, check_imported_plans, check_plans
from chainmander.pipeline.provenance.records import (
    GATE,
    GATE_RECORD,
    MANIFEST_RECORD,
    RECORDS,
    Record,
)
from chainmander.pipeline.provenance.stated_rules import limit_faults, rule_faults, zone_members
from chainmander.pipeline.provenance.superseded import SUPERSEDED
from chainmander.releases import LAST_UNSIGNED, withdrawals

_UNLISTED = (MANIFEST, GATE, "store", SUPERSEDED)


@dataclass
class Findings:
    """What was checked, what is wrong, and what could not be checked."""

    outputs: int = 0
    inputs: int = 0
    plans: int = 0  # that chainmander drew
    imported: int = 0  # plans that another tool drew
    rules: set[str] = field(default_factory=set)  # such as "within", of any drawn ensemble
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
    except ValueError, LookupError, TypeError:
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
    others = [name for name in names if name not in checksums]
    later = [name for name in others if name.startswith(f"{RECORDS}/")]
    if unfinished := sorted(set(later) - {GATE_RECORD, MANIFEST_RECORD}):
        found.faults.append(f"Jobs have run since the manifest was written: {some(unfinished, 4)}")
    if others := [name for name in others if name not in later]:
        found.notes.append(f"Not in the manifest, so not checked: {some(others, 4)}")


def _check_sources(
    folders: Sequence[Path],
    checksums: dict[str, str],
    digest: Callable[[Path], str],
    found: Findings,
) -> list[str]:
    """Check files named from the first of `folders` that has them, and give the absent ones."""
    absent = []
    for name, checksum in checksums.items():
        places = [folder / name for folder in folders]
        path = next((place for place in places if place.is_file()), None)
        if path is None:
            absent.append(name)
        elif digest(path) != checksum:
            found.faults.append(f"The input {path} differs from the one the results were made from")
    return absent


def _config_digest(path: Path) -> str:
    try:
        return config_digest(path)
    except yaml.YAMLError, TypeError, ValueError:
        return ""


def _check_inputs(results: Path, manifest: dict[str, Any], found: Findings) -> None:
    # Release 0.2.0 did not say how far above the results its working folder was.
    folders, depth = results.absolute().parents[:], manifest.get("depth")
    folders = folders[depth - 1 : depth] if depth else folders
    absent = _check_sources(folders, manifest["inputs"], file_digest, found)
    found.inputs = len(manifest["inputs"]) - len(absent)
    for study in manifest["config"].get("studies", {}).values():
        for plans in filter(is_folder, study.get("plans", {}).values()):
            _check_folder(folders[0], Path(local_path(plans["folder"])), manifest["inputs"], found)
    absent += _check_sources(folders, manifest.get("config_files", {}), _config_digest, found)
    if absent:
        found.notes.append(f"Inputs that are not here, so not checked: {some(absent, 4)}")


def _check_folder(home: Path, folder: Path, inputs: Iterable[str], found: Findings) -> None:
    """A scorecard speaks for a whole folder, so a file that has come or gone is a fault."""
    if not (place := home / folder).is_dir():
        return
    now = {file.relative_to(place) for file in files_in(place)}
    then = {file.relative_to(folder) for file in map(Path, inputs) if file.is_relative_to(folder)}
    for files, change in ((now - then, "gained"), (then - now, "lost")):
        if files:
            names = readable(some(sorted(files), 4))
            found.faults.append(f"{place} has {change} files since it was scored: {names}")


def _check_gate(results: Path, manifest: dict[str, Any], found: Findings) -> None:
    """The gate runs after the manifest, so its own record must vouch for it."""
    states = {
        name: json.loads((results / name).read_bytes())["status"]
        for name, checksum in manifest["outputs"].items()
        if name.endswith("/convergence.json") and _holds(results / name, checksum)
    }
    if failed := [str(Path(name).parent) for name, state in states.items() if state == "failed"]:
        found.notes.append(
            f"These failed the convergence gate, and have no verdicts: {some(failed)}"
        )
    if "config_files" not in manifest:  # releases up to 0.2.0 kept no records
        return
    record = Record.load(results / GATE_RECORD)
    vouched = record and record.outputs and [*record.inputs.values(), *record.outputs.values()]
    if (results / GATE).exists():
        if not {file_digest(results / name) for name in (GATE, MANIFEST)} <= set(vouched or ()):
            found.faults.append(f"{results / GATE} was not written for these results")
    elif states and not failed:
        found.faults.append(f"{results / GATE} is missing, so the run did not end")


def _holds(path: Path, checksum: str) -> bool:
    return path.is_file() and file_digest(path) == checksum


def _check_ensembles(folder: Path, study: dict[str, Any], seed: int, found: Findings) -> None:
    for name, ensemble in study["ensembles"].items():
        plans = folder / name / "plans"
        try:
            if "file" in ensemble:
                _check_imported(folder, study, name, found)
                continue
            tolerance = as_fraction(ensemble["tolerance"])
            asked = {"seed": seed, "tolerance": tolerance, "sampler": ensemble["sampler"]}
            info = json.loads((folder / name / "ensemble.json").read_bytes())
            rules = _rules(folder, study, ensemble, info)
            faults = _drawing_faults(info, asked) + rule_faults(info, ensemble, rules)
            found.faults += [f"{plans}: {fault}" for fault in faults]
            rules = replace(rules, zone_members=zone_members(info, ensemble))
            found.faults += check_plans(plans, rules, ensemble["plans"], ensemble["chains"])
            found.plans += ensemble["plans"]
            found.rules |= {rule for rule in FAULTS if ensemble.get(rule)}
            found.rules |= {f"the limit on {limit.term}" for limit in rules.limits}
            found.notes += _trusted(plans, rules)
        except (OSError, ValueError, LookupError, TypeError, ArrowException) as error:
            found.faults.append(f"{plans} cannot be checked against its graph: {error}")


def _check_imported(folder: Path, study: dict[str, Any], name: str, found: Findings) -> None:
    """Another tool's plans may break the rules, but only as many of them as were reported."""
    plans, own = folder / name / "plans", study["ensembles"][name]
    info = json.loads((folder / name / "ensemble.json").read_bytes())
    drawn = [ensemble for ensemble in study["ensembles"].values() if "file" not in ensemble]
    states_rules = own["tolerance"] is not None or any(
        own.get(key) for key in ("score", "reads_votes", *FAULTS)
    )
    owner = own if states_rules or not drawn else drawn[0]
    tolerance = as_fraction(owner["tolerance"])
    if info["tolerance"] != tolerance:
        found.faults.append(
            f"{plans}: checked with tolerance {info['tolerance']}, but the config has {tolerance}"
        )
    rules = replace(_rules(folder, study, owner, info), zone_members=zone_members({}, owner))
    found.faults += [f"{plans}: {fault}" for fault in limit_faults(info, rules)]
    found.notes += _trusted(plans, rules)
    found.faults += check_imported_plans(plans, rules, info)
    found.imported += info["plans"]
    if broken := info["imported"]["broken"]["any"]:
        found.notes.append(
            f"Another tool drew {folder / name}, and {broken:,} of its {info['plans']:,} plans "
            f"break{'s' * (broken == 1)} the study's rules"
        )


def _rules(
    folder: Path, study: dict[str, Any], ensemble: dict[str, Any], info: dict[str, Any]
) -> Rules:
    tolerance, plans = as_fraction(ensemble["tolerance"]) or 0, study.get("plans", {})
    return Rules.read(folder / "graph.json", study["districts"], tolerance, ensemble, plans, info)


def _trusted(plans: Path, rules: Rules) -> list[str]:
    """A note on each limit whose term cannot be worked out from the files alone."""
    return [
        f"The limit on {limit.term} is checked against the values stored in {plans}, which are not "
        "worked out again"
        for limit in rules.limits
        if not limit.measure
    ]


def _drawing_faults(info: dict[str, Any], asked: dict[str, Any]) -> list[str]:
    faults = [
        f"drawn with {key} {info[key]}, but the config has {value}"
        for key, value in asked.items()
        if info[key] != value
    ]
    return faults + withdrawals(info.get("drawn_by", [LAST_UNSIGNED]), info["sampler"])


def verify(folder: str | Path) -> Findings:
    """Check every file in the manifest, and every stored plan against the config's rules."""
    (results, manifest), found = _read(Path(folder)), Findings()
    _check_outputs(results, manifest["outputs"], found)
    _check_inputs(results, manifest, found)
    _check_gate(results, manifest, found)
    for name, study in manifest["config"].get("studies", {}).items():
        _check_ensembles(results / "studies" / name, study, manifest["config"]["seed"], found)
    return found
