"""JSON lines, as GerryChain's users write them: {"assignment": [1, 1, 2], "sample": 1} a line.

An assignment may also map unit IDs to districts. A line may have a `chain` and a `weight`, and the
first may list the units under `ids`.
"""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from chainmander.ensemble.formats._base import (
    Batch,
    Format,
    Incoming,
    PlanFile,
    batch_size,
    in_groups,
    numbered,
    require_lengths,
    titles_by_role,
    unused,
)
from chainmander.errors import InputError, some

_NAME = "JSON lines"
_Line = tuple[str, dict[str, Any]]  # its name, and its content


def _read(file: Incoming) -> PlanFile:
    lines = _lines(file.path)
    if (first := next(lines, None)) is None:
        return PlanFile(_NAME, iter(()))
    assignment = first[1]["assignment"]
    ids = list(assignment) if isinstance(assignment, dict) else first[1].get("ids")
    if ids is not None and len(ids) != len(assignment):
        raise InputError(f"{first[0]} has {len(ids):,} `ids` for {len(assignment):,} units.")
    groups = in_groups(chain([first], lines), batch_size(len(assignment)))
    batches = (_batch(group, first[1]) for group in groups)
    return PlanFile(
        _NAME,
        batches,
        ids and [str(unit) for unit in ids],
        notes=unused(first[1].keys() - {"name"}),
    )


def _lines(path: Path) -> Iterator[_Line]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                yield f"line {number}", _parsed(line, number)


def _parsed(line: bytes, number: int) -> dict[str, Any]:
    form = 'Each line must be one plan, such as {"assignment": [1, 1, 2], "sample": 1}.'
    try:
        content = json.loads(line)
    except ValueError:
        raise InputError(f"line {number} is cut short, or is not JSON. {form}") from None
    plan = {"assignment": content} if isinstance(content, list) else content
    if not isinstance(plan, dict) or not isinstance(plan.get("assignment"), list | dict):
        raise InputError(f"line {number} has no assignment. {form}")
    return plan | {role: plan[title] for role, title in titles_by_role(plan).items()}


def _batch(lines: list[_Line], first: dict[str, Any]) -> Batch:
    names, rows = [name for name, _ in lines], [_labels(line, first) for line in lines]
    require_lengths(map(len, rows), len(first["assignment"]), names)
    labels = np.array(rows)
    if labels.ndim != 2:
        raise InputError(f"{names[0]} must give each unit one district, and not a list.")
    for name, plan in lines:
        if odd := [key for key in ("chain", "weight") if (key in plan) != (key in first)]:
            raise InputError(f"only one of {name} and the first plan has a `{odd[0]}`.")
    chains, draws, weights = (
        np.array([plan.get(key) for _, plan in lines], object) if key in first else None
        for key in ("chain", "draw", "weight")
    )
    return Batch(numbered(labels), chains, draws, weights, names)


def _labels(line: _Line, first: dict[str, Any]) -> list[Any]:
    """A line's districts, with the units in the first line's order."""
    name, assignment, model = line[0], line[1]["assignment"], first["assignment"]
    if type(assignment) is not type(model):
        raise InputError(f"only one of {name} and the first plan names its units.")
    if "ids" in line[1] and line[1]["ids"] != first.get("ids"):
        raise InputError(f"{name} has other `ids` than the first plan.")
    if isinstance(assignment, list):
        return assignment
    if odd := assignment.keys() ^ model.keys():
        raise InputError(f"only one of {name} and the first plan has the unit {some(sorted(odd))}.")
    return [assignment[unit] for unit in model]


def _write(plans: PlanFile, path: Path) -> list[str]:
    sample = 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for batch in plans.batches:
            extras = {"chain": batch.chain, "weight": batch.weight}
            for row, labels in enumerate(batch.labels):
                sample += 1
                line = {"assignment": (labels + 1).tolist(), "sample": sample}
                line |= {key: own[row].item() for key, own in extras.items() if own is not None}
                line |= {"ids": plans.ids} if sample == 1 else {}
                file.write(json.dumps(line, separators=(",", ":")) + "\n")
    return []


FORMAT = Format((".jsonl", ".ndjson", ".json"), _read, _write)
