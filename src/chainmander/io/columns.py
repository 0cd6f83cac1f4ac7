"""Finding a table's columns by name, and reading them as text or as numbers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from chainmander.errors import InputError, suggestion

BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\N{EN DASH}", "\N{EM DASH}")
_SPACED_THOUSANDS = r"\d{1,3}(?:" "[ '\N{RIGHT SINGLE QUOTATION MARK}]" r"\d{3})+(?:[.,]\d+)?"


def spelled(column: str, known: Iterable[object]) -> list[str]:
    """Return the names in `known` that equal `column`.

    If none does, return those that differ from it only in case or in surrounding spaces.
    """
    names = [str(name) for name in known]
    exact = [name for name in names if name == column]
    return exact or [name for name in names if name.strip().casefold() == column.strip().casefold()]


def get_column(table: pd.DataFrame, column: str, name: str) -> pd.Series:
    """Find one column of a table.

    Args:
        table: The table.
        column: The column's name. Case is ignored if no name matches exactly.
        name: What messages call the table.

    Returns:
        The column, under the table's own spelling of its name.

    Raises:
        InputError: No column has that name, or several have.
    """
    found = spelled(column, table.columns)
    if not found:
        raise InputError(f"{name} has no column {column!r}. {suggestion(column, table.columns)}")
    if len(found) > 1:
        raise InputError(
            f"{name} has {len(found)} columns called {column!r}. Rename or remove one."
        )
    return table[found[0]]


def as_text(values: pd.Series) -> pd.Series:
    """Return `values` as trimmed text: a whole number has no ".0", and a missing value is ""."""
    if pd.api.types.infer_dtype(values) not in ("string", "empty", "integer"):
        values = values.astype(object).map(_cell_text, na_action="ignore")
    return values.astype("str").fillna("").str.strip()


def _cell_text(value: object) -> str:
    if isinstance(value, bytes):  # text that R saved on Windows without saying so
        return value.decode("cp1252", "replace")
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return f"{value:.0f}" if whole else str(value)


def unmarked(text: pd.Series) -> pd.Series:
    """Return `text` with ordinary digits and spaces, and without a spreadsheet's text marks.

    Those are the marks that keep a cell from becoming a number, as in '007 and ="007".
    """
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC")
    return text.str.replace(r"^'|^=\"|\"$", "", regex=True)


def as_numbers(values: pd.Series, decimal: str | None, what: str) -> tuple[pd.Series, pd.Series]:
    """Read a column as numbers, allowing for thousands separators and decimal commas.

    Args:
        values: The column, as text or as numbers.
        decimal: The decimal mark, "." or ",", or None to detect it.
        what: What messages call the column.

    Returns:
        The values as floats, and a mask of those that are neither blank nor a finite number.
        Blanks, and text that is no number, become NaN.

    Raises:
        InputError: `decimal` is None, and the column does not show what 1.234 means.
    """
    if pd.api.types.is_numeric_dtype(values):
        numbers = values.astype("float64")
        return numbers, np.isinf(numbers)
    text = unmarked(as_text(values))
    blank = text.str.lower().isin(BLANKS)
    spaced = text.str.fullmatch(_SPACED_THOUSANDS)
    text = text.mask(spaced, text.str.replace(r"[^\d.,]", "", regex=True))
    point = decimal or _decimal_mark(text[~blank], what)
    comma = "," if point == "." else "."
    grouped = text.str.fullmatch(rf"-?[1-9]\d{{0,2}}(?:[{comma}]\d{{3}})+(?:[{point}]\d*)?")
    text = text.mask(grouped, text.str.replace(comma, ""))
    text = text.mask(text.str.contains(comma, regex=False), "?").str.replace(point, ".")
    numbers = pd.to_numeric(text, errors="coerce").astype("float64")
    return numbers, ~blank & ~np.isfinite(numbers)


def _decimal_mark(text: pd.Series, what: str) -> str:
    """A comma before three digits marks thousands, unless the rest of the column says otherwise."""
    thousands = r"[1-9]\d{0,2}(?:[MARK]\d{3})+"
    commas, points = (text[text.str.contains(mark, regex=False)] for mark in ",.")
    english = commas.str.fullmatch(thousands.replace("MARK", ",") + r"(?:\.\d*)?")
    ambiguous = points.str.fullmatch(thousands.replace("MARK", "."))
    ungrouped = text.str.match(r"\d{4,}").any()
    if not english.all():
        # One stray "1,23" among "1,234" and "12" is a slip, and is reported as unreadable.
        return "," if english.mean() < 0.5 else "."
    if len(points) and ambiguous.all() and not len(commas) and not ungrouped:
        if points.str.count(r"\.").max() > 1:
            return ","
        example = points.iloc[0]
        raise InputError(
            f"{what} holds {example}, which may mean {example.replace('.', '')} or about "
            f'{float(example):.0f}. Say which with `decimal: ","` or `decimal: "."`.'
        )
    return "."
