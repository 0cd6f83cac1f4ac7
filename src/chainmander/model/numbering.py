"""One way to number a plan's districts, so that plans can be compared whatever their labels."""

import numpy as np
import pandas as pd


def canonical_numbering(labels: np.ndarray | pd.Series) -> np.ndarray:
    """Number districts, or any regions, from 0 in the order of their first units.

    Args:
        labels: Each unit's label, shaped (unit,).

    Returns:
        Each unit's number, or -1 where its label is missing. Two plans get equal arrays just
        when they divide the units in the same way.
    """
    return pd.factorize(labels)[0]
