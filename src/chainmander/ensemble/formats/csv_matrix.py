"""A matrix of plans as delimited text. It is written with a row for each unit, as in R."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from chainmander.ensemble.formats._base import Format, Incoming, PlanFile, batch_size
from chainmander.ensemble.formats._matrix import BLANK, Grid, Vocabulary, matrix_plans
from chainmander.errors import InputError, some
from chainmander.io.cells import MAX_TEXT_BYTES, TITLE_ROWS, separator_of
from chainmander.io.spreadsheet import formula_safe
from chainmander.io.text import WESTERN, encoding_of
from chainmander.prose import quoted

_Row = tuple[int, list[str]]  # a line's number, and its cells


def _read(file: Incoming) -> PlanFile:
    rows = _rows(file.path)
    if not (top := list(islice(rows, TITLE_ROWS))):
        raise InputError("it is empty.")
    start = _table_start(top)
    plans = matrix_plans(_grid(top[start:], rows, file.scratch / "cells"), file.units, "CSV")
    if title := [quoted(cell) for _, row in top[:start] for cell in row if cell]:
        plans.notes.append(
            f"Text above the table was taken for a title, and every plan below it was counted: "
            f"{some(title)}."
        )
    return plans


def _table_start(top: list[_Row]) -> int:
    """How many of the first rows are a title."""
    filled = np.array([sum(map(bool, row)) for _, row in top])
    start = int(np.argmax(filled > filled.max() / 2))
    # R numbers the rows of redist's matrix, whose header names only the reference plans.
    return 0 if start == 1 and (top[0][1][0], top[1][1][0]) == ("", "1") else start


def _rows(path: Path) -> Iterator[_Row]:
    """Each row that has any text, with its line number and without its empty last cells."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError("it is over the limit of 2 GB for a text table. Save it as Parquet.")
    with path.open(encoding=encoding_of(path.read_bytes(), "it", WESTERN), newline="") as lines:
        sample = [line.rstrip("\r\n") for line in islice(filter(str.strip, lines), TITLE_ROWS)]
        separator = separator_of(sample[len(sample) // 2 :][:5])  # lines may be very long
        lines.seek(0)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        for row in reader:
            while row and not row[-1].strip():
                row.pop()
            if row:
                yield reader.line_num, row


def _grid(top: list[_Row], rows: Iterator[_Row], scratch: Path) -> Grid:
    """A table's `top` and its other `rows`, kept in the file `scratch`."""
    width = max(len(row) for _, row in top[:2])
    header, firsts = top[0][1], [row[0] for _, row in top[1:]]
    if len(header) == width - 1 and header[0] and len(set(firsts)) == len(firsts):
        header.insert(0, "")  # R's write.table gives no title to its column of row names
    margin = min(next(at for at, cell in enumerate(row) if cell) for _, row in top)
    vocabulary = Vocabulary()
    with scratch.open("wb") as file:
        for line, row in chain(top, rows):
            if len(row) > width or any(row[:margin]):
                raise InputError(f"line {line} has more cells than the first rows.")
            codes = np.full(width, BLANK, np.int32)
            codes[: len(row)] = np.fromiter(map(vocabulary.__getitem__, row), np.int32, len(row))
            file.write(codes[margin:].tobytes())
    cells = np.memmap(scratch, np.int32, "r").reshape(-1, width - margin)
    return Grid(np.asarray(cells), np.array([word.strip() for word in vocabulary], object), None)


def _write(plans: PlanFile, path: Path) -> list[str]:
    assert plans.ids is not None
    titles, weights, sizes = list[str](), list[float](), list[int]()
    with (
        TemporaryFile(dir=path.parent) as turned,
        path.open("w", newline="", encoding="utf-8") as f,
    ):
        for batch in plans.batches:
            assert batch.draw is not None
            turned.write((batch.labels.T + 1).astype(np.uint16).tobytes())
            sizes.append(len(batch.labels))
            chains = (
                [""] * sizes[-1] if batch.chain is None else [f"chain{c}_" for c in batch.chain]
            )
            titles += [f"{own}draw{draw}" for own, draw in zip(chains, batch.draw, strict=True)]
            weights += [] if batch.weight is None else batch.weight.tolist()
        table = csv.writer(f)
        table.writerow(["id", *titles])
        for unit, row in zip(plans.ids, _unit_rows(turned, sizes, len(plans.ids)), strict=True):
            table.writerow([formula_safe(unit), *row])
        if weights:
            table.writerow(["weight", *weights])
    return ["The last row is not a unit: it holds each plan's weight."] if weights else []


def _unit_rows(turned: IO[bytes], sizes: list[int], units: int) -> Iterator[list[str]]:
    """Each unit's districts in all plans, from blocks of (unit, plan) with `sizes` plans each."""
    starts, step = np.cumsum([0, *sizes[:-1]]) * units, batch_size(sum(sizes))
    words = np.array([str(number) for number in range(2**16)], object)
    for first in range(0, units, step):
        count, blocks = min(step, units - first), []
        for start, size in zip(starts, sizes, strict=True):
            turned.seek(2 * (start + first * size))
            blocks.append(np.frombuffer(turned.read(2 * count * size), np.uint16).reshape(-1, size))
        yield from words[np.hstack(blocks)].tolist()


FORMAT = Format((".csv", ".tsv", ".txt"), _read, _write)
