"""Evenly spaced plans from an ensemble, for the measures that are too slow to take on all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from chainmander.analysis.tables import append, parquet_writer
from chainmander.sampling.dataset import as_lists, assignments_of

PLANS = 1000
# Units of assignments in memory at a time, wherever plans are written or read in batches.
BATCH_UNITS = 2**22
ASSIGNMENT = pa.list_(pa.uint16())


def read_assignments(path: Path, units: int) -> Iterator[np.ndarray]:
    """The `assignment` column of a Parquet file, in batches shaped (plan, unit)."""
    with pq.ParquetFile(path) as file:
        size = max(1, BATCH_UNITS // units)
        for batch in file.iter_batches(size, columns=["assignment"], use_threads=False):
            yield assignments_of(batch, units)


@dataclass
class Sample:
    """The file `path` of thinned plans."""

    path: Path
    units: int

    def keep(self, batches: Iterable[np.ndarray], index: pd.DataFrame) -> Iterator[np.ndarray]:
        """Pass plans on, and save some of them.

        Args:
            batches: The ensemble's plans, in arrays shaped (plan, unit).
            index: Each one's `chain`, `draw` and any `weight`. Plans are taken at even steps of
                the summed weight, so that those saved count alike. A heavy one may be taken twice.
        """
        size = min(PLANS, len(index))
        chosen = np.arange(size) * len(index) // size
        if "weight" in index:
            running = index["weight"].to_numpy().cumsum()
            chosen = np.searchsorted(running, (np.arange(size) + 0.5) / size * running[-1])
        columns = {"chain": pa.int32(), "draw": pa.int64(), "assignment": ASSIGNMENT}
        done = 0
        with parquet_writer(self.path, columns) as writer:
            for batch in batches:
                rows = chosen[(chosen >= done) & (chosen < done + len(batch))]
                if len(rows):
                    where = {name: index[name].to_numpy()[rows] for name in ("chain", "draw")}
                    append(writer, len(rows), **where, assignment=as_lists(batch[rows - done]))
                done += len(batch)
                yield batch

    def batches(self) -> Iterator[np.ndarray]:
        return read_assignments(self.path, self.units)

    def chains(self) -> np.ndarray:
        """The chain of each plan."""
        return pq.read_table(self.path, columns=["chain"])["chain"].to_numpy()
