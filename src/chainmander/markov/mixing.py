"""Measure how well chains have mixed: R-hat and effective sample size, from ArviZ.

Ranks are normalised here, as ArviZ's own ranking takes three quarters of its time.
"""

from functools import lru_cache
from typing import Any, Literal

import numpy as np
import scipy  # which loads a subpackage only when it is used


def rhat(draws: np.ndarray) -> np.ndarray:
    """Rank-normalised split R-hat, which is near 1 when the chains agree with each other.

    Args:
        draws: The values of one or more statistics, shaped (..., chain, draw).

    Returns:
        R-hat for each statistic, shaped (...). It is NaN for a constant, and infinite for chains
        that are stuck apart.
    """
    halves = _halves(draws)
    return _rhat(halves, _normalised(halves))


def rhat_and_ess(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R-hat and the bulk effective sample size, quicker than `rhat` and `ess` one by one.

    Args:
        draws: The values of one or more statistics, shaped (..., chain, draw).

    Returns:
        The results of `rhat` and of `ess`, each shaped (...).
    """
    halves = _halves(draws)
    scores = _normalised(halves)
    return _rhat(halves, scores), np.asarray(_arviz().ess(scores, method="identity"))


def ess(draws: np.ndarray, method: Literal["bulk", "tail", "mean"] = "bulk") -> np.ndarray:
    """Effective sample size: how many independent draws would be as informative as these.

    Args:
        draws: The values of one or more statistics, shaped (..., chain, draw).
        method: What is to be estimated. "bulk" is the middle of the distribution, from ranks.
            "tail" is the worse of the 5% and 95% quantiles. "mean" is the mean.

    Returns:
        The size for each statistic, over all chains together, shaped (...).
    """
    if method == "bulk":
        return np.asarray(_arviz().ess(_normalised(_halves(draws)), method="identity"))
    prob = (0.05, 0.95) if method == "tail" else None
    return np.asarray(_arviz().ess(draws, method=method, prob=prob))


def _arviz() -> Any:
    """ArviZ's functions on arrays. They are slow to import, and many jobs never call them."""
    from arviz_stats.base import array_stats

    return array_stats


def _rhat(halves: np.ndarray, scores: np.ndarray) -> np.ndarray:
    folded = _normalised(np.abs(halves - np.median(halves, axis=(-2, -1), keepdims=True)))
    with np.errstate(divide="ignore", invalid="ignore"):
        bulk, tail = (_arviz().rhat(each, method="identity") for each in (scores, folded))
    return np.asarray(np.fmax(bulk, tail))


def _halves(draws: np.ndarray) -> np.ndarray:
    """Each chain's first and last halves, as chains of their own."""
    draws = np.asarray(draws, dtype=float)
    length = draws.shape[-1]
    return np.concatenate([draws[..., : length // 2], draws[..., length - length // 2 :]], axis=-2)


def _normalised(draws: np.ndarray) -> np.ndarray:
    """The normal score of each draw's rank among all chains. Ties share their mean rank."""
    size = draws.shape[-2] * draws.shape[-1]
    scores = np.empty(draws.shape)
    if size == 0:
        return scores
    for values, out in zip(draws.reshape(-1, size), scores.reshape(-1, size), strict=True):
        order = np.argsort(values)
        ordered = values[order]
        bounds = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
        out[order] = np.repeat(_scores(size)[bounds[:-1] + bounds[1:] - 1], np.diff(bounds))
    return np.where(np.isnan(draws), np.nan, scores)


@lru_cache(maxsize=4)
def _scores(size: int) -> np.ndarray:
    """Blom's normal scores for the ranks 1, 1.5, 2, ... `size`."""
    return scipy.special.ndtri((np.arange(2, 2 * size + 1) / 2 - 3 / 8) / (size + 1 / 4))
