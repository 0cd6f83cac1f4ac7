"""Parquet: chainmander's own layout, with a list of districts in each row, or else a matrix."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from chainmander.config.imported import parquet_parts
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
from chainmander.ensemble.formats._matrix import BLANK, Grid, Vocabulary, matrix_plans
from chainmander.errors import InputError
from chainmander.sampling.dataset import encode_part

_NAME = "Parquet"
_IDS = "unit_ids"  # in an exported file's metadata, as a JSON list
_EXTRAS = ("chain", "draw", "weight")


def _read(file: Incoming) -> PlanFile:
    parts = parquet_parts(file.path) if file.path.is_dir() else [file.path]
    if not parts:
        raise InputError("it is a folder with no .parquet file. Name a file, or a `plans` folder.")
    schema = pq.read_schema(parts[0])
    if "assignment" not in schema.names:
        if len(parts) > 1:
            raise InputError("its files have no column `assignment`. List them one by one.")
        return matrix_plans(_grid(parts[0], file.scratch / "cells"), file.units, _NAME)
    notes = schema.metadata or {}
    ids = json.loads(notes.get(_IDS.encode(), "null"))
    ours = b"chainmander_format_version" in notes
    size = batch_size(len(file.units.ids))
    batches = _batches(parts, size, notes.get(_IDS.encode()))
    return PlanFile(_NAME, batches, ids, sorted_by_id=ours, notes=unused(schema.names))


def _batches(parts: list[Path], size: int, ids: bytes | None) -> Iterator[Batch]:
    done, units = 0, None
    for path in parts:
        part = pq.ParquetFile(path)
        if (part.schema_arrow.metadata or {}).get(_IDS.encode()) != ids:
            raise InputError(f"{path.name} lists other units than {parts[0].name}.")
        extras = titles_by_role(part.schema_arrow.names)
        for rows in part.iter_batches(
            size, columns=[*extras.values(), "assignment"], use_threads=False
        ):
            names = [f"row {done + row + 1}" for row in range(len(rows))]
            lengths = pc.list_value_length(rows["assignment"]).fill_null(0).to_pylist()
            units = lengths[0] if units is None else units
            require_lengths(lengths, units, names)
            labels = np.asarray(rows["assignment"].flatten()).reshape(len(rows), units)
            chain, draw, weight = (
                np.asarray(rows[extras[n]]) if n in extras else None for n in _EXTRAS
            )
            yield Batch(numbered(labels), chain, draw, weight, names)
            done += len(rows)


def _grid(path: Path, scratch: Path) -> Grid:
    """The file's cells, read a few columns at a time and kept in the file `scratch`."""
    source, vocabulary = pq.ParquetFile(path), Vocabulary()
    names, rows = source.schema_arrow.names, source.metadata.num_rows
    if not rows or len(set(names)) < len(names):
        raise InputError("it has no rows, or two columns of one name.")
    with scratch.open("wb") as file:
        for group in in_groups(names, batch_size(rows)):
            for column in source.read(group, use_threads=False).select(group).columns:
                coded = column.cast(pa.string()).combine_chunks().dictionary_encode()
                codes = np.array(
                    [*map(vocabulary.__getitem__, coded.dictionary.to_pylist()), BLANK]
                )
                file.write(
                    codes[np.asarray(coded.indices.fill_null(-1))].astype(np.int32).tobytes()
                )
    cells = np.asarray(np.memmap(scratch, np.int32, "r")).reshape(len(names), rows).T
    return Grid(cells, np.array([word.strip() for word in vocabulary], object), names)


def _write(plans: PlanFile, path: Path) -> list[str]:
    writer, notes = None, {_IDS: json.dumps(plans.ids)}
    with ExitStack() as stack:
        for batch in plans.batches:
            columns = {n: own for n in _EXTRAS if (own := getattr(batch, n)) is not None}
            table = pq.read_table(pa.BufferReader(encode_part(columns, batch.labels, notes)))
            writer = writer or stack.enter_context(
                pq.ParquetWriter(path, table.schema, compression="zstd")
            )
            writer.write_table(table)
    return []


FORMAT = Format((".parquet", ".pq"), _read, _write)
