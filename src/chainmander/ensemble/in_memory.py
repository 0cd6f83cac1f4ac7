"""Write plans that a notebook holds or generates to a file, so that they can be imported."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chainmander.ensemble.arguments import by_unit
from chainmander.ensemble.formats import parquet
from chainmander.ensemble.formats._base import Batch, PlanFile, batch_size, in_groups, numbered
from chainmander.errors import InputError


def save_plans(
    plans: Iterable[Any],
    ids: pd.Index,
    path: Path,
    chains: Sequence[Any] | None = None,
    weights: Sequence[float] | None = None,
) -> None:
    """Write plans as Parquet, a few at a time.

    Args:
        plans: Each is a Partition, a Series or mapping by unit ID, or districts in the order of
            `ids`. A DataFrame has a row for each plan and a column for each unit ID.
        ids: The study's unit IDs.
        path: The file to write.
        chains: Each plan's chain, if there are several.
        weights: Each plan's importance weight, if they differ.
    """
    rows = (row for _, row in plans.iterrows()) if isinstance(plans, pd.DataFrame) else plans
    given = {"chain": chains, "weight": weights}
    columns = {name: np.asarray(own) for name, own in given.items() if own is not None}
    assert parquet.FORMAT.write
    parquet.FORMAT.write(PlanFile("", _batches(rows, ids, columns), list(ids)), path)


def _batches(plans: Iterable[Any], ids: pd.Index, columns: dict[str, Any]) -> Iterator[Batch]:
    # Each plan is read as it comes, since a generator may change or reuse it afterwards.
    rows = (by_unit(plan, ids, f"Plan {n}").to_numpy(copy=True) for n, plan in enumerate(plans))
    done, most = 0, min(map(len, columns.values()), default=np.inf)
    for group in in_groups(rows, batch_size(len(ids))):
        start, done = done, done + len(group)
        if done > most:
            break
        labels = numbered(np.array(group)).astype(np.int64)
        yield Batch(labels, **{name: own[start:done] for name, own in columns.items()})
    if not done:
        raise InputError("No plans were given. A chain or generator can be read only once.")
    if wrong := [name for name, own in columns.items() if len(own) != done]:
        raise InputError(f"There must be one {wrong[0]} for each plan.")
