"""A thinned sample of an ensemble's plans, for the measures that are too slow to take on all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from chainmander.analysis.inference.weighting import at_even_weights
from chainmander.analysis.tables import append, parquet_writer
from chainmander.sampling.dataset import as_lists, assignments_of

PLANS = 1000
# Units of assignments in memory at a time, wherever plans are written or read in batches.
BATCH_UNITS = 2**22
ASSIGNMENT = pa.list_(pa.uint16())


def read_assignments(path: Path, units: int) -> Iterator[np.ndarray]:
    """Read the plans in a Parquet file, some at a time.

    Args:
        path: A file with an `assignment` column.
        units: How many units each plan has.

    Yields:
        District numbers, shaped (plan, unit).
    """
    with pq.ParquetFile(path) as file:
        size = max(1, BATCH_UNITS // units)
        for batch in file.iter_batches(size, columns=["assignment"], use_threads=False):
            yield assignments_of(batch, units)


@dataclass
class Sample:
    """An ensemble's sample.parquet: up to `PLANS` of its plans, evenly spaced.

    Attributes:
        path: The file, which `keep` writes.
        units: How many units each plan has.
    """

    path: Path
    units: int

    def keep(self, batches: Iterable[np.ndarray], index: pd.DataFrame) -> Iterator[np.ndarray]:
        """Write the sample while the ensemble's plans are read for another purpose.

        Args:
            batches: The ensemble's plans, in arrays shaped (plan, unit).
            index: Each one's `chain`, `draw` and any `weight`. Plans are taken at even steps of the
                summed weight, so that those saved count alike. A heavy one may be taken many times.

        Yields:
            Each of `batches`, unchanged. The file is complete only once all have been taken.
        """
        size = min(PLANS, len(index))
        chosen = np.arange(size) * len(index) // size
        if "weight" in index:
            chosen = at_even_weights(index["weight"].to_numpy(), size)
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
        """The saved plans in order, in arrays shaped (plan, unit)."""
        return read_assignments(self.path, self.units)

    def chains(self) -> np.ndarray:
        """The chain of each saved plan."""
        return pq.read_table(self.path, columns=["chain"])["chain"].to_numpy()
