"""What a format of plans is, and the pieces that its readers share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from chainmander.errors import InputError, some
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.joins.ids import match_ids
from chainmander.prepare.plans.district_names import district_labels

LABELS_IN_A_BATCH = 2**20
# Titles, in lower case, of what a file says about each plan besides its districts.
ROLES = {
    **dict.fromkeys(["draw", "sample", "step"], "draw"),
    **dict.fromkeys(["weight", "weights", "wgt"], "weight"),
    "chain": "chain",
    **dict.fromkeys(["", "plan", "index", "__index_level_0__", "unnamed: 0"], "name"),
}


class Batch(NamedTuple):
    """Some plans that follow one another in a file, and what it says of each."""

    labels: np.ndarray  # (plan, unit): whole numbers that name districts; negative for none
    chain: np.ndarray | None = None
    draw: np.ndarray | None = None
    weight: np.ndarray | None = None
    names: Sequence[str] | None = None  # where each plan is in the file, such as "line 7"


@dataclass(frozen=True)
class PlanFile:
    """The plans of one file, as a reader gives them and a writer takes them.

    A writer gets IDs, draws, the graph, and districts that are numbered from 0.
    """

    format: str
    """What a report calls the format."""
    batches: Iterator[Batch]
    ids: list[str] | None = None
    """The units, in the order in which every plan lists them, if the file names them."""
    sorted_by_id: bool = False
    """Whether the format itself says that unnamed units are in the order of their IDs."""
    populations: np.ndarray | None = None
    """Each unit's people, if the file has them."""
    graph: Path | None = None
    """The study's graph.json, for a format that keeps a copy."""
    notes: list[str] = field(default_factory=list)
    """Sentences on what was left out or ignored."""


class Incoming(NamedTuple):
    """A file to read."""

    path: Path
    units: StudyUnits  # the study's
    scratch: Path  # a folder that lasts until the last batch has been read


class Format(NamedTuple):
    """A reader, and perhaps a writer. Their errors need not name the file."""

    suffixes: tuple[str, ...]  # the first is the one that is written
    read: Callable[[Incoming], PlanFile]
    write: Callable[[PlanFile, Path], list[str]] | None = None  # returns sentences for the user
    holds_ids: bool = True
    holds_chains: bool = True
    holds_weights: bool = True


def titles_by_role(titles: Iterable[Any]) -> dict[str, Any]:
    """Which of a file's `titles` gives each plan's "chain", "draw", "weight" or "name"."""
    found: dict[str, Any] = {}
    for title in titles:
        if (role := ROLES.get(str(title).casefold())) in found and role in ("chain", "weight"):
            raise InputError(f"it gives each plan's {role} twice: {found[role]}, {title}.")
        if role:
            found.setdefault(role, title)
    return found


def unused(titles: Iterable[str]) -> list[str]:
    """A note that names those of `titles` that are not read, in case one holds weights."""
    ours = ("assignment", "ids", "cut_edges")
    rest = [
        t
        for t in sorted(titles)
        if not (t.casefold() in ROLES or t in ours or t.startswith("score_"))
    ]
    return [f"The file's other values were not used: {some(rest)}."] if rest else []


def batch_size(units: int) -> int:
    """How many plans of so many `units` to handle at a time."""
    return min(4096, 1 + LABELS_IN_A_BATCH // max(units, 1))


def in_groups(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    """The `items` in lists of `size`, of which the last may be shorter."""
    rest = iter(items)
    while group := list(islice(rest, size)):
        yield group


def numbered(labels: np.ndarray) -> np.ndarray:
    """District `labels` of any type as whole numbers in the same order, with -1 for no district.

    7, 7.0 and "007" are one district, and numbers come before other text.
    """
    if labels.dtype.kind in "iu":
        return labels
    codes, distinct = pd.factorize(labels.ravel())
    names = district_labels(pd.Series(distinct, dtype=object))
    ranked = sorted(set(names) - {""}, key=lambda name: (not name.isdigit(), name.zfill(20)))
    numbers = np.append(pd.Index(ranked, dtype=object).get_indexer(names), -1)
    return numbers.astype(np.int32)[codes].reshape(labels.shape)


def require_lengths(lengths: Iterable[int], units: int, names: Sequence[str]) -> None:
    """Refuse plans, called `names`, whose `lengths` are not the first plan's count of `units`."""
    for length, name in zip(lengths, names, strict=True):
        if length != units:
            raise InputError(
                f"{name} has {length:,} units, but the first plan has {units:,}. Every plan must "
                "list the same units."
            )


def id_overlap(cells: Sequence[str], units: StudyUnits) -> float:
    """How nearly `cells` are the IDs of the study's `units`: from 0, up to 1 for exactly those."""
    found = match_ids(list(cells), units.known)
    in_use = len(np.unique(found[(found >= 0) & (found < len(units.ids))]))
    return in_use / (len(units.ids) + (found < 0).sum())
