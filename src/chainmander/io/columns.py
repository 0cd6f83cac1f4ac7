"""A table's columns, found by name and read as text or as numbers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from chainmander.errors import InputError, suggestion

BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\N{EN DASH}", "\N{EM DASH}")
_SPACED_THOUSANDS = r"\d{1,3}(?:" "[ '\N{RIGHT SINGLE QUOTATION MARK}]" r"\d{3})+(?:[.,]\d+)?"


def spelled(column: str, known: Iterable[object]) -> list[str]:
    """The names in `known` that are `column`; failing any, those that are but for case."""
    names = [str(name) for name in known]
    exact = [name for name in names if name == column]
    return exact or [name for name in names if name.strip().casefold() == column.strip().casefold()]


def get_column(table: pd.DataFrame, column: str, name: str) -> pd.Series:
    """The column of the table called `name`."""
    found = spelled(column, table.columns)
    if not found:
        raise InputError(f"{name} has no column {column!r}. {suggestion(column, table.columns)}")
    if len(found) > 1:
        raise InputError(
            f"{name} has {len(found)} columns called {column!r}. Rename or remove one."
        )
    return table[found[0]]


def as_text(values: pd.Series) -> pd.Series:
    """Trimmed text, in which a whole number has no ".0" and a missing value is ""."""
    if pd.api.types.infer_dtype(values) not in ("string", "empty", "integer"):
        values = values.astype(object).map(_cell_text, na_action="ignore")
    return values.astype("str").fillna("").str.strip()


def _cell_text(value: object) -> str:
    if isinstance(value, bytes):  # text that R saved on Windows without saying so
        return value.decode("cp1252", "replace")
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return f"{value:.0f}" if whole else str(value)


def unmarked(text: pd.Series) -> pd.Series:
    """Text with ordinary digits and spaces, and without the marks that keep a cell as text."""
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC")
    return text.str.replace(r"^'|^=\"|\"$", "", regex=True)


def as_numbers(values: pd.Series, decimal: str | None, what: str) -> tuple[pd.Series, pd.Series]:
    """The values as floats, NaN where blank or unreadable, and a mask of the unreadable."""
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
