"""Kernels: the article's chain, which swaps two symbols and judges by bigrams alone."""

import numpy as np

from chainmander.jit import entry, inlined


@inlined
def _touching(counts: np.ndarray, logs: np.ndarray, key: np.ndarray, s: int, t: int) -> float:
    """The log-plausibility of the bigrams that hold symbol `s` or `t`."""
    total = 0.0
    for x in range(len(key)):
        total += counts[s, x] * logs[key[s], key[x]] + counts[t, x] * logs[key[t], key[x]]
        if x not in (s, t):
            total += counts[x, s] * logs[key[x], key[s]] + counts[x, t] * logs[key[x], key[t]]
    return total


@entry
def swap_steps(
    counts: np.ndarray,
    logs: np.ndarray,
    keys: np.ndarray,
    swaps: np.ndarray,
    thresholds: np.ndarray,
) -> None:
    """Run the article's chain from each of several keys, changing them in place.

    Args:
        counts: How often each symbol follows each, shaped (symbol, symbol).
        logs: The log-probability that each letter follows each, shaped (letter, letter).
        keys: Each symbol's letter, shaped (run, symbol).
        swaps: The two symbols that each step proposes to swap, shaped (run, step, 2).
        thresholds: Standard exponential draws, shaped (run, step). A swap is accepted unless the
            log-plausibility falls by more than its threshold.
    """
    for run in range(len(keys)):
        key = keys[run]
        for step in range(thresholds.shape[1]):
            s, t = swaps[run, step, 0], swaps[run, step, 1]
            before = _touching(counts, logs, key, s, t)
            key[s], key[t] = key[t], key[s]
            if before - _touching(counts, logs, key, s, t) > thresholds[run, step]:
                key[s], key[t] = key[t], key[s]
