"""Counts of people and votes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from chainmander.errors import InputError, some
from chainmander.io.columns import as_numbers, as_text
from chainmander.prepare.elections.long_tables.keywords import is_total

MAX_COUNT = 1e13  # square metres are read this way too
SHARE_NAME = r"(?i)%|percent|share|(?<![a-z])(pct|perc)|pct$"  # in a column's name
# What officials print in place of a count so small that it would reveal how somebody voted.
_WITHHELD = r"(?i)\(?(\*+|x+|<=? ?\d+|redacted|suppressed|masked|withheld|protected)\)?"


def read_counts(
    cells: pd.Series,
    ids: pd.Series,
    what: str,
    decimal: str | None,
    used: np.ndarray | None = None,
    signed: bool = False,
    withheld: Sequence[str] = (),
) -> np.ndarray:
    """The cells as counts, NaN where blank or withheld.

    Those `used` must not be other text, nor negative unless `signed`. `withheld` are the file's
    own marks for a withheld count.
    """
    if withheld:
        cells = as_text(cells).mask(lambda text: text.isin(withheld), "")
    numbers, unreadable = as_numbers(cells, decimal, what)
    numbers = numbers.mask(unreadable)
    if unreadable.any():
        unreadable &= ~as_text(cells).str.fullmatch(_WITHHELD)
    checked = np.ones(len(cells), dtype=bool) if used is None else used
    faults = {
        "not a number": unreadable,
        "negative": (numbers < 0) & (not signed),
        "too large": numbers.abs() > MAX_COUNT,
    }
    for fault, rows in faults.items():
        if (rows := rows.to_numpy() & checked).any():
            listed = some(f"{i} ({cell})" for i, cell in zip(ids[rows], cells[rows], strict=True))
            raise InputError(
                f"{what} is {fault} for {listed}. Correct it or, if that marks a withheld count "
                "in one of `tables`, list the mark under its `withheld`."
            )
    return numbers.to_numpy(copy=True)


def total_rows(ids: pd.Series, counts: np.ndarray, used: np.ndarray) -> np.ndarray:
    """A line of totals under a table, known by its name and by the sum of the other `used` rows."""
    named = is_total(ids.to_frame()) | (ids == "").to_numpy()
    return named & np.isclose(counts, counts[used].sum() - counts * used, rtol=1e-9)


def whole_numbers(counts: np.ndarray) -> np.ndarray:
    """The counts rounded so that their total is kept: the largest fractions are rounded up."""
    whole = np.floor(counts + 1e-9).astype(np.int64)
    by_fraction = np.argsort((whole - counts).round(9), kind="stable")
    whole[by_fraction[: max(0, round(counts.sum()) - whole.sum())]] += 1
    return whole
