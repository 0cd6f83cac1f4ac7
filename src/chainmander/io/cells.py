"""Reading delimited text and spreadsheets as grids of text cells, and finding their header."""

import csv
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chainmander.errors import InputError, some, suggestion
from chainmander.io.columns import as_text
from chainmander.io.text import WESTERN, encoding_of

MAX_TEXT_BYTES = 2 * 2**30
TITLE_ROWS = 50
_BATCH_ROWS = 500
# How much each separator's score counts. Ties go to the first, since "A;1,5" has a decimal comma.
# Bars are common inside IDs. Spaces are so common inside names that they score above a single
# column only if every line has the same number of them.
_SEPARATORS = {"\t": 1, ";": 1, ",": 1, "|": 0.7, " ": 0.0021}


def text_cells(path: Path, name: str) -> pd.DataFrame:
    """Read a delimited file, detecting its encoding and its separator.

    Args:
        path: The file.
        name: What messages call it.

    Returns:
        A grid of trimmed text, without empty rows or columns. Its index is the row's number in the
        file, from 1. Any header is still one of its rows.

    Raises:
        InputError: The file is empty, not text, over 2 GB, or leaves a quotation mark open.
    """
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{name} is over the limit of 2 GB for a text table. Save it as Parquet.")
    with path.open(encoding=encoding_of(path.read_bytes(), name, WESTERN)) as lines:
        separator = separator_of(islice(filter(str.strip, lines), TITLE_ROWS))
        lines.seek(0)
        # The added line makes an empty row, unless an open quotation mark swallows it.
        rows = csv.reader(chain(lines, ["\n"]), delimiter=separator, skipinitialspace=True)
        batches, last = [], []
        while batch := list(islice(rows, _BATCH_ROWS)):
            batches.append(_columns(batch))
            last = batch[-1]
    cells = pa.concat_tables(batches, promote_options="default")
    if last:
        raise InputError(
            f"{name} opens a quotation mark in row {len(cells):,} and never closes it, which "
            "would hide the rows below. Close it or remove it."
        )
    return _tidy(cells[:-1].to_pandas().rename(columns=int).fillna(""), name)


def separator_of(lines: Iterable[str]) -> str:
    """The mark that cuts `lines` into the most regular table, by CleverCSV's pattern score."""
    rows = [" ".join(filter(None, line.strip("\n").split(" "))) for line in lines]
    sample = "\n".join(rows)
    marks = [mark for mark in _SEPARATORS if mark != " " and mark in sample]
    if len(marks) == 1 and '"' not in sample and all(marks[0] in row for row in rows):
        return marks[0]  # it would score highest
    # These are slow to import, and most tables leave no doubt.
    from clevercsv.detect_pattern import pattern_score
    from clevercsv.dialect import SimpleDialect

    return max(
        _SEPARATORS,
        key=lambda mark: _SEPARATORS[mark] * pattern_score(sample, SimpleDialect(mark, '"', "")),
    )


def _columns(rows: list[list[str]]) -> pa.Table:
    """Rows of any lengths as trimmed Arrow columns, which are far smaller than Python's text."""
    columns = list(zip_longest(*rows, fillvalue="")) or [("",) * len(rows)]
    trimmed = [pc.utf8_trim_whitespace(pa.array(cells, pa.large_string())) for cells in columns]
    return pa.table({str(at): cells for at, cells in enumerate(trimmed)})


def sheet_cells(path: Path, name: str, layer: str | None, expect: Sequence[str]) -> pd.DataFrame:
    """Read one sheet of a workbook.

    Args:
        path: The workbook.
        name: What messages call it.
        layer: The sheet's title. With None, the only sheet that has the columns `expect` is read,
            or else the only one that is not empty.
        expect: Names of columns that the table should have.

    Returns:
        A grid of text, as from `text_cells`.

    Raises:
        InputError: The sheet is missing or empty, or several could be meant.
    """
    with pd.ExcelFile(path, engine="calamine") as book:
        if layer and layer not in book.sheet_names:
            raise InputError(
                f"{name} has no sheet {layer!r}. {suggestion(layer, book.sheet_names)}"
            )
        titles = [layer] if layer else book.sheet_names
        rows = pd.read_excel(book, titles, header=None, dtype=object, na_filter=False)
    texts = {title: cells.apply(as_text) for title, cells in rows.items() if cells.size}
    sheets = {t: _tidy(cells, name) for t, cells in texts.items() if (cells != "").any(axis=None)}
    fitting = [t for t, cells in sheets.items() if _row_naming(cells, expect) is not None]
    if len(choices := fitting or list(sheets)) > 1:
        raise InputError(f"{name} has the sheets {some(choices)}. Choose one with `layer`.")
    return sheets[choices[0]] if choices else _tidy(pd.DataFrame(), name)


def _tidy(cells: pd.DataFrame, name: str) -> pd.DataFrame:
    """Cells of text, without empty rows and columns. The index is the row's number in the file."""
    cells.index += 1
    filled = cells != ""
    if not filled.any(axis=None):
        raise InputError(f"{name} is empty.")
    return _without(cells.loc[:, filled.any()], ~filled.any(axis=1).to_numpy())


def _without(cells: pd.DataFrame, unwanted: np.ndarray) -> pd.DataFrame:
    """The other rows. A large table is not copied for nothing."""
    return cells[~unwanted] if unwanted.any() else cells


def _row_naming(cells: pd.DataFrame, expect: Sequence[str]) -> int | None:
    wanted = {column.strip().casefold() for column in expect}
    for position, row in enumerate(cells.head(TITLE_ROWS).to_numpy()):
        if wanted and wanted <= {cell.casefold() for cell in row} and sum(map(bool, row)) > 1:
            return position
    return None


def with_header(cells: pd.DataFrame, name: str, expect: Sequence[str]) -> pd.DataFrame:
    """Make a table of a grid of cells, by finding its header below any titles.

    Args:
        cells: A grid of text, as from `text_cells`.
        name: What messages call the file.
        expect: Names of columns. The header is the first row that has them all, or else the first
            that is over half as full as the fullest, among the first `TITLE_ROWS`.

    Returns:
        The rows below the header, less any repeats of it and any columns that it leaves unnamed.

    Raises:
        InputError: A row has cells beyond the header's last.
    """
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
    body = _without(body, np.all([body[at] == title for at, title in header.items()], axis=0))
    return body.set_axis(header.tolist(), axis=1).loc[:, (header != "").to_numpy()]
