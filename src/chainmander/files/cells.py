"""Delimited text and spreadsheets: grids of cells, with a header somewhere near the top."""

import csv
import io
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from chainmander.errors import InputError, some, suggestion
from chainmander.files.columns import as_text
from chainmander.files.text import to_text

MAX_TEXT_BYTES = 2 * 2**30
TITLE_ROWS = 50


def text_cells(path: Path, name: str) -> pd.DataFrame:
    """The cells of a delimited file."""
    from clevercsv import Detector  # slow to import, and many jobs read no text

    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{name} is over the limit of 2 GB for a text table. Save it as Parquet.")
    lines = io.StringIO(to_text(path.read_bytes(), name), newline=None)
    sample = "".join(islice(filter(str.strip, lines), TITLE_ROWS))
    lines.seek(0)
    marks = [mark for mark in ",;\t|" if mark in sample] or [" "]  # names often hold spaces
    dialect = Detector().detect(sample, delimiters=marks)
    delimiter = (dialect and dialect.delimiter) or marks[0]
    return _tidy(list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True)), name)


def sheet_cells(path: Path, name: str, layer: str | None, expect: Sequence[str]) -> pd.DataFrame:
    """The cells of the sheet `layer`, or of the only sheet that has the columns `expect`."""
    with pd.ExcelFile(path, engine="calamine") as book:
        if layer and layer not in book.sheet_names:
            raise InputError(
                f"{name} has no sheet {layer!r}. {suggestion(layer, book.sheet_names)}"
            )
        titles = [layer] if layer else book.sheet_names
        rows = pd.read_excel(book, titles, header=None, dtype=object, na_filter=False)
    sheets = {
        title: _tidy(cells.to_numpy().tolist(), name) for title, cells in rows.items() if cells.size
    }
    fitting = [t for t, cells in sheets.items() if _row_naming(cells, expect) is not None]
    if len(choices := fitting or list(sheets)) > 1:
        raise InputError(f"{name} has the sheets {some(choices)}. Choose one with `layer`.")
    return sheets[choices[0]] if choices else _tidy([], name)


def _tidy(rows: list[list], name: str) -> pd.DataFrame:
    """Trimmed text, without empty rows and columns. The index is the row's number in the file."""
    width = max(map(len, rows), default=0)
    padded = [row if len(row) == width else row + [""] * (width - len(row)) for row in rows]
    cells = pd.DataFrame(padded, dtype=object).apply(as_text)
    cells.index += 1
    filled = cells != ""
    if not filled.any(axis=None):
        raise InputError(f"{name} is empty.")
    return cells.loc[filled.any(axis=1), filled.any()]


def _row_naming(cells: pd.DataFrame, expect: Sequence[str]) -> int | None:
    wanted = {column.strip().casefold() for column in expect}
    for position, row in enumerate(cells.head(TITLE_ROWS).to_numpy()):
        if wanted and wanted <= {cell.casefold() for cell in row} and sum(map(bool, row)) > 1:
            return position
    return None


def with_header(cells: pd.DataFrame, name: str, expect: Sequence[str]) -> pd.DataFrame:
    """The table below the row that names the columns `expect`, or else the first full row."""
    position = _row_naming(cells, expect)
    if position is None:
        widths = (cells.head(TITLE_ROWS) != "").sum(axis=1).to_numpy()
        position = int(np.argmax(widths > widths.max() / 2))
    header, body = cells.iloc[position], cells.iloc[position + 1 :]
    beyond = body.iloc[:, np.flatnonzero(header != "")[-1] + 1 :]
    if len(overlong := body.index[(beyond != "").any(axis=1)]):
        raise InputError(
            f"{name} has more cells than its header names, in row {some(overlong)}. "
            "Name every column, and quote any number or name that holds the separator."
        )
    repeats_header = (body == header).all(axis=1)
    return body[~repeats_header].set_axis(header.tolist(), axis=1).loc[:, (header != "").to_numpy()]
