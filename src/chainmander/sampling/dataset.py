"""Write and read an ensemble's stored plans: Parquet files, each named after its own checksum."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from packaging.version import Version

from chainmander.errors import InputError
from chainmander.io.atomic import atomic, link, write_json

if TYPE_CHECKING:  # slow to import, and joining the chains does without it
    import pandas as pd

FORMAT_VERSION = 1
DRAWN_BY = "_drawn-by.json"  # beside one chain's parts; Parquet readers skip such names
_LABELS_IN_A_GROUP = 2**19  # the writer needs about 15 bytes for each label of a row group


def as_lists(assignments: np.ndarray) -> pa.Array:
    """`assignments`, shaped (plan, unit), as a Parquet column. `assignments_of` undoes it."""
    starts = np.arange(len(assignments) + 1, dtype=np.int32) * assignments.shape[1]
    return pa.ListArray.from_arrays(starts, assignments.ravel())


def encode_part(
    columns: Mapping[str, np.ndarray],
    assignments: np.ndarray,
    notes: Mapping[str, str] | None = None,
) -> bytes:
    """Make one of a dataset's files, a part, in memory.

    Args:
        columns: A value for each plan, such as its `chain` and `draw`, by the column's name.
        assignments: The plans, shaped (plan, unit).
        notes: Text to keep in the file's metadata.

    Returns:
        The bytes of a Parquet file with a row for each plan.
    """
    metadata = {"chainmander_format_version": str(FORMAT_VERSION), **(notes or {})}
    table = pa.table({**columns, "assignment": as_lists(assignments)}, metadata=metadata)
    sink = pa.BufferOutputStream()
    rows = 1 + _LABELS_IN_A_GROUP // assignments.shape[1]
    pq.write_table(table, sink, rows, compression="zstd", write_statistics=list(columns))
    return sink.getvalue().to_pybytes()


def save_part(data: bytes, folder: Path, stem: str) -> Path:
    """Write a file whole or not at all, under a name that ends in its checksum.

    Args:
        data: The file's bytes, from `encode_part`.
        folder: The folder to write into.
        stem: How the name begins.

    Returns:
        The file's path.
    """
    path = folder / f"{stem}-{sha256(data).hexdigest()[:16]}.parquet"
    with atomic(path) as scratch:
        scratch.write_bytes(data)
    return path


def open_part(path: Path) -> pq.ParquetFile | None:
    """The Parquet file at `path`, or None if it is missing or lacks the checksum in its name."""
    data = path.read_bytes() if path.exists() else b""
    intact = path.stem.endswith(sha256(data).hexdigest()[:16])
    return pq.ParquetFile(pa.BufferReader(data)) if intact else None


def assignments_of(table: pa.Table | pa.RecordBatch, units: int) -> np.ndarray:
    """The `assignment` column of `table`, for plans of `units` units, shaped (plan, unit)."""
    lists = pa.chunked_array(table["assignment"]).combine_chunks()
    return np.asarray(lists.flatten()).reshape(-1, units)


def _intact(path: Path) -> pq.ParquetFile:
    part = open_part(path)
    if part is None:
        raise InputError(
            f"{path} is missing, cut short or altered. Run the pipeline again to restore it."
        )
    return part


def _assignment_in(part: pq.ParquetFile, row: int) -> np.ndarray:
    """One plan of a part. Only its row group is decoded."""
    sizes = [part.metadata.row_group(group).num_rows for group in range(part.num_row_groups)]
    group = int(np.searchsorted(np.cumsum(sizes), row, side="right"))
    plans = part.read_row_group(group, ["assignment"], use_threads=False)["assignment"]
    return plans[row - sum(sizes[:group])].values.to_numpy().astype(np.uint16)


def collect(recipe: str | Path, chains: Sequence[str], plans: str | Path, info: str | Path) -> None:
    """Join the chains' folders into one dataset, and describe it.

    Args:
        recipe: The ensemble's recipe.json.
        chains: Each chain's folder of parts, in order.
        plans: The dataset's plans/ folder, into which the parts are linked.
        info: Where to write ensemble.json.

    Raises:
        InputError: If a part is damaged.
    """
    parts = [path for chain in chains for path in sorted(Path(chain).glob("*.parquet"))]
    rows = {}
    for path in parts:
        rows[path.name] = _intact(path).metadata.num_rows
        link(path, Path(plans))
    stored = json.loads(Path(recipe).read_bytes())
    fitted = stored["fitted"]
    del fitted["weights"]
    if ends := fitted.pop("ends", None):
        continued = stored["settings"].get("burn_in") is None
        key = "continued_pilot_chains" if continued else "started_from_pilot"
        fitted[key] = min(len(ends), len(chains))
    if fitted.pop("effort", None):
        fitted["aimed"] = True
    signed = [json.loads(Path(chain, DRAWN_BY).read_bytes()) for chain in chains]
    fitted["drawn_by"] = sorted({fitted["piloted_by"]}.union(*signed), key=Version)
    sizes = {"chains": len(chains), "plans": sum(rows.values()), "parts": rows}
    write_json({"format_version": FORMAT_VERSION, **fitted, **sizes}, info)


class Dataset:
    """An ensemble's stored plans, read straight from its folder, a file at a time.

    It needs no other file of the study. An assignment gives each unit's district, numbered from 0,
    with the units in the order of the study's units.parquet. Each file is checked against its
    checksum as it is read, and one that is missing or altered raises InputError. For unit IDs,
    votes and comparisons, use `open_study` and its `Ensemble`.

    Args:
        folder: The ensemble's results, such as "results/studies/iowa/neutral", which hold
            ensemble.json and plans/.

    Attributes:
        folder: That folder, as a Path.
        info: The contents of ensemble.json: the numbers of `plans`, `chains`, `units` and
            `districts`, and how the plans were made.

    Raises:
        InputError: If ensemble.json is missing, damaged, or in a newer release's format.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        try:
            self.info: dict[str, Any] = json.loads((self.folder / "ensemble.json").read_bytes())
            newer = self.info["format_version"] > FORMAT_VERSION
            whole = newer or sum(self.info["parts"].values()) == self.info["plans"]
        except OSError, ValueError, LookupError, TypeError:
            raise InputError(f"{folder} has no readable ensemble.json: run the pipeline.") from None
        if newer:
            raise InputError(f"{folder} was written by a newer chainmander. Upgrade to read it.")
        if not whole:
            raise InputError(f"{folder}/ensemble.json was altered: its parts do not add up.")

    def _open(self, name: str) -> pq.ParquetFile:
        return _intact(self.folder / "plans" / name)

    def scalars(self) -> pd.DataFrame:
        """Read all that is stored about each plan but its assignment.

        Returns:
            A row for each plan, in order of chain and draw, with `chain`, `draw`, `cut_edges` and a
            `score_<name>` for each term. Imported plans may also have a `weight`.
        """
        tables = [
            part.read([name for name in part.schema_arrow.names if name != "assignment"], False)
            for part in map(self._open, self.info["parts"])
        ]
        return pa.concat_tables(tables).to_pandas()

    def tables(self, chain: int) -> Iterator[pa.Table]:
        """The files of the chain numbered `chain`, in order, as Arrow tables with every column."""
        for name in self.info["parts"]:
            if name.startswith(f"{chain_stem(chain)}-"):
                yield self._open(name).read(use_threads=False)

    def batches(self) -> Iterator[np.ndarray]:
        """Read every plan, without holding them all in memory.

        Yields:
            District numbers as uint16, shaped (plan, unit), a few megabytes at a time. The plans
            are in the order of the rows of `scalars`.
        """
        for name in self.info["parts"]:
            table = self._open(name).read(["assignment"], use_threads=False)
            yield assignments_of(table, self.info["units"]).astype(np.uint16)

    def plan(self, chain: int, draw: int) -> np.ndarray:
        """Read one plan.

        Args:
            chain: The chain that drew it, from 0.
            draw: Its place in that chain, from 0.

        Returns:
            Each unit's district, from 0.

        Raises:
            InputError: If there is no such plan.
        """
        before = 0
        for name, rows in self.info["parts"].items():
            if name.startswith(chain_stem(chain)):
                if 0 <= draw - before < rows:
                    return _assignment_in(self._open(name), draw - before)
                before += rows
        raise InputError(
            f"{self.folder} has no draw {draw} in chain {chain}. It has {self.info['chains']} "
            f"chains and {self.info['plans']:,} plans, both numbered from 0."
        )


def chain_stem(chain: int) -> str:
    """How the file names of the chain numbered `chain` begin, such as "chain002"."""
    return f"chain{chain:03d}"
