"""Writing CSV files that are safe to open in a spreadsheet, and reading them back."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from chainmander.io.atomic import atomic

# Leading apostrophes are matched too, so that reading gives back exactly what was written.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"'*-\d+(\.\d+)?")


def write_spreadsheet(table: pd.DataFrame, path: str | Path) -> None:
    """Write `table` to `path` as UTF-8 CSV, whole or not at all.

    Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers stay
    numbers, to 12 significant digits, and the index is left out.
    """
    safe = table.rename(columns=formula_safe)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            cells = [formula_safe(cell) for cell in table.iloc[:, position]]
            safe.isetitem(position, pd.Series(cells, index=table.index, dtype=object))
    with atomic(Path(path)) as scratch:
        safe.to_csv(
            scratch, index=False, encoding="utf-8", lineterminator="\r\n", float_format="%.12g"
        )


def read_spreadsheet(path: str | Path, text: Iterable[str] = ()) -> pd.DataFrame:
    """Read what `write_spreadsheet` wrote.

    Args:
        path: The CSV file.
        text: Columns that stay text, even "01" or "NA". A blank in them is "".

    Returns:
        The table, without the apostrophes that were put before formulas.
    """
    text = list(text)
    table = pd.read_csv(
        path, dtype=dict.fromkeys(text, str), keep_default_na=False, na_values=[""]
    ).rename(columns=_unquote)
    table = table.fillna({column: "" for column in text if column in table})
    for column, dtype in table.dtypes.items():
        if not pd.api.types.is_numeric_dtype(dtype):
            table[column] = table[column].map(_unquote).astype(dtype)
    return table


def _is_formula(cell: Any) -> bool:
    return bool(
        isinstance(cell, str) and _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell)
    )


def formula_safe(cell: Any) -> Any:
    """The `cell`, with an apostrophe in front if it is text that would run as a formula."""
    return f"'{cell}" if _is_formula(cell) else cell


def _unquote(cell: Any) -> Any:
    return cell.removeprefix("'") if _is_formula(cell) else cell
