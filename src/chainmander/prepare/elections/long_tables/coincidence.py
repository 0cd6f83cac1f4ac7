"""Judging whether equal counts in a table are double counting, or only a coincidence."""

import numpy as np
import pandas as pd


def beyond_coincidence(trials: pd.DataFrame, area: np.ndarray) -> pd.Series:
    """Find the matches that coincidence would give in under one table in 100.

    Officials repeat counts by habit, so the patterns and counties that mostly match are taken
    first, with their small counts. Only if there are none are lone matches taken.

    Args:
        trials: A row for each comparison of counts: whether it is a `match`, the `probability` of
            one by accident, its `size` in parts, how many `numbers` were compared, and a `pattern`
            that stands for its parts' labels.
        area: A number for each trial's county.

    Returns:
        Whether each trial is a match to be believed.
    """
    match = trials["match"]
    if not match.any():
        return match
    # Where a count is repeated, so is any coincidence in it. That is no new evidence.
    trials = trials.assign(area=area, table=0)
    finding = trials.groupby(["area", "probability", "size", "match"]).ngroup()
    ranked = trials[~finding.duplicated() | ~match].sort_values(["probability", "match"])
    in_table, in_area = (_evidence(ranked, pool) for pool in ("table", "area"))
    strongest = np.maximum(in_table, in_area).groupby(finding).max()

    by_area, by_pattern = match.groupby(area), match.groupby(trials["pattern"])
    customary = (in_table > 0).any() & ((by_area.transform("sum") > 1) | (match.mean() > 0.5))
    telling = np.isin(area, ranked["area"][in_area > 0])
    habitual = (by_area.transform("mean") > 0.5) & (telling | customary)
    surprise = -np.log((2 * ranked["probability"][ranked["match"]]).clip(upper=1))
    surprise = surprise.groupby(ranked["pattern"]).agg(["sum", "size"]).query("size > 1")["sum"]
    telling = trials["pattern"].isin(surprise.index[surprise > np.log(1000 * by_pattern.ngroups)])
    habitual |= (by_pattern.transform("mean") > 0.9) & telling
    if (match & habitual).any():
        return match & habitual
    least = min(np.log(10), strongest.max())
    return match & (finding.map(strongest) >= least) & (least > 0)


def _evidence(ranked: pd.DataFrame, pool: str) -> pd.Series:
    """Each match's part in showing that its pool has too many; 0 if the pool does not.

    Trials are ranked from the least likely. A match counts by the logarithm of how far the matches
    so far exceed ten times those expected, since real counts are more alike than the model's.
    """
    by_pool = ranked.groupby(pool)
    excess = by_pool["match"].cumsum() / (10 * by_pool["probability"].cumsum())
    evidence = np.log(excess.clip(lower=1)) * ranked["match"]
    strictness = np.clip(len(ranked), 10, 300) * by_pool.ngroups
    telling = evidence.groupby(ranked[pool]).transform("sum") > np.log(strictness)
    # Two equal numbers are never enough.
    telling &= (ranked["numbers"] * (evidence > 0)).groupby(ranked[pool]).transform("sum") > 1
    return evidence * telling
