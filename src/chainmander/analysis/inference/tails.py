"""Tail probabilities, their Monte Carlo intervals, and verdicts."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv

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
    """Clopper and Pearson's interval for a share of `effective` independent plans.

    An exact share has an infinite effective size, and is its own interval.
    """
    exact = np.isinf(effective)
    size = np.where(exact, 1, effective)
    inside, outside = share * size, (1 - share) * size
    miss = (1 - confidence) / 2
    low = np.where(inside == 0, 0.0, betaincinv(inside, outside + 1, miss))
    high = np.where(outside == 0, 1.0, betaincinv(inside + 1, outside, 1 - miss))
    return np.where(exact, share, low), np.where(exact, share, high)


def verdict(tail: Any, upper: Any, sides: int = 1) -> np.ndarray:
    """The word for a tail that covers `sides` directions, given its interval's upper end."""
    cases = [upper <= sides * OUTLIER, tail <= sides * UNUSUAL]
    return np.select(cases, ["outlier", "unusual"], "typical")


def effective_size(own: Any, plans: Any, unseen: Any, usual: float) -> np.ndarray:
    """The effective size behind an interval.

    A constant has none of its own, and a statistic says little about a tail that no plan
    reached (`unseen`). Both are held to `usual`, that of the ensemble's statistics in general.
    """
    held = np.fmin(np.fmin(own, plans), np.where(unseen | np.isnan(own), usual, np.nan))
    return np.where(np.isinf(own), own, held)


def judge(places: pd.DataFrame, usual_ess: float, withheld: bool) -> pd.DataFrame:
    """Add the tails and verdict to rows from `Draws.place`."""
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
    """Blank `columns` in `rows`, and give `word` as their verdict."""
    blanked = {column: table[column].mask(rows) for column in columns}
    return table.assign(**blanked, verdict=table["verdict"].mask(rows, word))
