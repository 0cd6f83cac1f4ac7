"""Turn the share of plans as extreme as a given one (its tail) into an interval and a verdict."""

from typing import Any

import numpy as np
import pandas as pd
import scipy  # which loads a subpackage only when it is used

CONFIDENCE = 0.95
OUTLIER = 0.025
UNUSUAL = 0.05
NOT_MEASURED = "not measured"  # the verdict on a criterion that the study's data cannot give

_COUNTED = ["plans_at_most", "plans_at_least", "at_most", "at_least"]
PLACE = ["value", "ensemble_mean", "plans", "ess", *_COUNTED, "converged"]
_ESTIMATES = [
    *_COUNTED,
    *("at_most_low", "at_most_high", "at_least_low", "at_least_high", "direction"),
]
TAILS = ["plans", "ess", *_ESTIMATES, "verdict"]


def interval(
    share: Any, effective: Any, confidence: float = CONFIDENCE
) -> tuple[np.ndarray, np.ndarray]:
    """Clopper and Pearson's confidence interval for a share of plans.

    Args:
        share: The share, or an array of them.
        effective: How many independent plans each is worth. An exact share has an infinite
            effective size, and is its own interval.
        confidence: The interval's level.

    Returns:
        The lower ends and the upper ends.
    """
    exact = np.isinf(effective)
    size = np.where(exact, 1, effective)
    inside, outside = share * size, (1 - share) * size
    miss = (1 - confidence) / 2
    low = np.where(inside == 0, 0.0, scipy.special.betaincinv(inside, outside + 1, miss))
    high = np.where(outside == 0, 1.0, scipy.special.betaincinv(inside + 1, outside, 1 - miss))
    return np.where(exact, share, low), np.where(exact, share, high)


def verdict(tail: Any, upper: Any, sides: int = 1) -> np.ndarray:
    """The word for how extreme a plan is.

    Args:
        tail: The share of plans that are as extreme, or an array of such shares.
        upper: The upper end of each one's interval.
        sides: How many directions the tail covers. The thresholds are multiplied by it.

    Returns:
        "outlier" where `upper` is within `OUTLIER`, else "unusual" where `tail` is within
        `UNUSUAL`, and else "typical".
    """
    cases = [upper <= sides * OUTLIER, tail <= sides * UNUSUAL]
    return np.select(cases, ["outlier", "unusual"], "typical")


def effective_size(own: Any, plans: Any, unseen: Any, usual: float) -> np.ndarray:
    """The effective sample size behind an interval. The first three arguments may be arrays.

    A constant has none of its own, and a statistic says little about a tail that no plan reached.
    Both are held to `usual`.

    Args:
        own: The statistic's own effective size: NaN for a constant, and infinite if it is exact.
        plans: How many plans there are.
        unseen: Whether one of the tails holds no plan.
        usual: The median effective size of the statistics that the gate covers.

    Returns:
        The least of the sizes that apply, or infinity where `own` is infinite.
    """
    held = np.fmin(np.fmin(own, plans), np.where(unseen | np.isnan(own), usual, np.nan))
    return np.where(np.isinf(own), own, held)


def judge(places: pd.DataFrame, usual_ess: float, withheld: bool) -> pd.DataFrame:
    """Add intervals, a direction and a verdict to the places of given plans.

    Args:
        places: Rows from `Draws.place`, with any other columns.
        usual_ess: The median effective sample size of the statistics that the gate covers.
        withheld: Whether the ensemble gives no verdicts.

    Returns:
        A copy with the columns in `TAILS`. The tails are blank where the verdict is "undefined",
        since the plan has no value, or "withheld", as it also is for a statistic that has not
        converged.
    """
    table = places.astype(dict.fromkeys(PLACE, float) | {"converged": bool})
    unseen = (table["at_most"] == 0) | (table["at_least"] == 0)
    table["ess"] = effective_size(table["ess"], table["plans"], unseen, usual_ess)
    for side in ("at_most", "at_least"):
        table[f"{side}_low"], table[f"{side}_high"] = interval(table[side], table["ess"])
    low, high = table["at_most"], table["at_least"]
    table["direction"] = np.select([high < low, low < high], ["high", "low"], "")
    upper = np.minimum(table["at_most_high"], table["at_least_high"])
    table["verdict"] = verdict(np.minimum(low, high), upper)
    table = withhold(table, _ESTIMATES, table["value"].isna(), "undefined")
    return withhold(table, _ESTIMATES, ~table.pop("converged") | withheld)


def withhold(
    table: pd.DataFrame, columns: list[str], rows: pd.Series, word: str = "withheld"
) -> pd.DataFrame:
    """Blank the estimates in the rows that get no verdict.

    Args:
        table: A table with a `verdict` column.
        columns: The columns to blank.
        rows: True for each row to blank.
        word: What to put as the verdict of those rows.

    Returns:
        A copy of the table.
    """
    blanked = {column: table[column].mask(rows) for column in columns}
    return table.assign(**blanked, verdict=table["verdict"].mask(rows, word))
