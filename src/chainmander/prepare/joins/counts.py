"""Reading columns as counts of people or votes, noticing lines of totals, and rounding."""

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
    """Read a column as counts.

    Args:
        cells: The column.
        ids: Each row's ID, for messages.
        what: What messages call the column.
        decimal: The decimal mark, or None to detect it.
        used: A mask of the rows to check, if not all.
        signed: Whether counts may be negative.
        withheld: The file's own marks for a withheld count, beyond usual ones such as "*".

    Returns:
        The counts as floats, with NaN where they are blank or withheld.

    Raises:
        InputError: A checked cell is other text, too large, or negative unless `signed`.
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
    """Find a line of totals: it is called one or has no ID, and equals the sum of the other rows.

    Args:
        ids: Each row's ID.
        counts: Each row's count.
        used: A mask of the rows that a total would add up.

    Returns:
        Whether each row is a line of totals.
    """
    found = np.isclose(counts, counts[used].sum() - counts * used, rtol=1e-9)
    if found.any():
        found[found] = is_total(ids[found].to_frame()) | (ids[found] == "").to_numpy()
    return found


def whole_numbers(counts: np.ndarray) -> np.ndarray:
    """Return `counts` as integers that keep their rounded total: the largest fractions go up."""
    whole = np.floor(counts + 1e-9).astype(np.int64)
    by_fraction = np.argsort((whole - counts).round(9), kind="stable")
    whole[by_fraction[: max(0, round(counts.sum()) - whole.sum())]] += 1
    return whole
