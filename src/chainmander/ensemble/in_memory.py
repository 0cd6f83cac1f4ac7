"""Write plans that a notebook holds or generates to a file, so that they can be imported."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chainmander.ensemble.arguments import by_unit, with_ids
from chainmander.ensemble.formats import parquet
from chainmander.ensemble.formats._base import (
    Batch,
    PlanFile,
    batch_size,
    in_groups,
    numbered,
    titles_by_role,
)
from chainmander.errors import InputError


def save_plans(
    plans: Iterable[Any],
    ids: pd.Index,
    path: Path,
    chains: Sequence[Any] | None = None,
    weights: Sequence[float] | None = None,
) -> None:
    """Write plans as Parquet, a few at a time, with their own unit IDs if they have any.

    Args:
        plans: Each is a Partition, a Series or mapping by unit ID, or a sequence of districts. A
            DataFrame has a row for each plan, and a column for each unit and any `chain` and
            `weight`.
        ids: The study's unit IDs, by which the IDs of a Partition's nodes are recognised.
        path: The file to write.
        chains: Each plan's chain, if there are several.
        weights: Each plan's importance weight, if they differ.
    """
    given = {"chain": chains, "weight": weights}
    columns: dict[str, Any] = {role: own for role, own in given.items() if own is not None}
    if isinstance(plans, pd.DataFrame):
        plans, columns = _from_frame(plans, columns, ids)
    if not isinstance(plans, Iterable):
        raise InputError("Give a file of plans, a list of files, or the plans one after another.")
    rest = (with_ids(plan, ids) for plan in plans)
    if (first := next(rest, None)) is None:
        raise InputError("No plans were given. A generator can be read only once.")
    # Plans without IDs are stored without them, so that importing checks their order.
    own = first.index if isinstance(first, pd.Series) else None
    units = pd.RangeIndex(np.size(first)) if own is None else own
    batches = _batches(chain([first], rest), units, columns)
    assert parquet.FORMAT.write
    parquet.FORMAT.write(PlanFile("", batches, None if own is None else list(own)), path)


def _from_frame(
    frame: pd.DataFrame, columns: dict[str, Any], ids: pd.Index
) -> tuple[Iterator[pd.Series], dict[str, Any]]:
    """The frame's plans, and its own chains and weights wherever none are given."""
    titles = titles_by_role(title for title in frame.columns if title not in ids)
    levels = titles_by_role(frame.index.names)
    found = {role: frame.index.get_level_values(title) for role, title in levels.items()}
    found |= {role: frame[title] for role, title in titles.items()}
    for role, own in columns.items():
        if isinstance(own, pd.Series) and frame.index.isin(own.index).all() and own.index.is_unique:
            own = own.loc[frame.index]
        found[role] = own
    rows = (row for _, row in frame.drop(columns=list(titles.values())).iterrows())
    return rows, {role: found[role] for role in ("chain", "weight") if role in found}


def _batches(plans: Iterable[Any], units: pd.Index, given: dict[str, Any]) -> Iterator[Batch]:
    # Each plan is read as it comes, since a generator may change or reuse it afterwards.
    rows = (by_unit(plan, units, f"Plan {n}").to_numpy(copy=True) for n, plan in enumerate(plans))
    columns = {role: np.asarray(own) for role, own in given.items()}
    done, most = 0, min(map(len, columns.values()), default=np.inf)
    for group in in_groups(rows, batch_size(len(units))):
        start, done = done, done + len(group)
        if done > most:
            break
        labels = numbered(np.array(group)).astype(np.int64)
        extras: dict[str, Any] = {role: own[start:done] for role, own in columns.items()}
        yield Batch(labels, **extras)
    if wrong := [role for role, own in columns.items() if len(own) != done]:
        raise InputError(f"There must be one {wrong[0]} for each plan.")
