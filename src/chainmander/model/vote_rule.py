"""How votes are added and compared, for both the score terms and the statistics."""

import numpy as np

# Shares closer than this differ only by rounding, and count as equal.
ROUNDING = 1e-12


def exact_scale(values: np.ndarray) -> float:
    """The largest power of ten at which every sum of `values`, rounded, is an exact float."""
    return 10.0 ** np.floor(np.log10(2**52 / (np.abs(values).sum() or 1)))
