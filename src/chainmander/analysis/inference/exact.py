"""One statistic's exact distribution, over a list of every valid plan."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from chainmander.analysis.inference.draws import Draws, Mixing

EXACT = "exact"  # the status of a statistic that needs no chain


def significant(share: float) -> float:
    """A sum of probabilities without its rounding error, which could carry it over a threshold."""
    return float(f"{share:.12g}")


@dataclass
class Listed(Draws):
    """`values` holds every valid plan once, and `probabilities` says how likely each is."""

    probabilities: np.ndarray = field(kw_only=True)

    def share(self, chosen: np.ndarray) -> float:
        return significant(self.probabilities[chosen].sum())

    @property
    def weights(self) -> np.ndarray:
        return np.maximum(self.probabilities[np.isfinite(self.values)], np.finfo(float).tiny)

    def percentiles(self, percents: tuple[int, ...]) -> np.ndarray:
        order = np.argsort(self.values)[: np.count_nonzero(~np.isnan(self.values))]
        running = np.cumsum(self.probabilities[order])
        shares = np.array(percents) / 100 * running[-1]
        return self.values[order[np.searchsorted(running, shares - 1e-12)]]

    def deviation(self) -> float:
        return float(np.average((self.defined - self.mean) ** 2, weights=self.weights) ** 0.5)

    @property
    def mixing(self) -> Mixing:
        return Mixing(np.nan, np.nan, np.nan, len(self.values), EXACT)

    def place(self, value: float, check_tail: bool = True) -> dict[str, Any]:
        """The tails have no sampling error, which an infinite effective size stands for."""
        return super().place(value, check_tail=False) | {"ess": np.inf}


def draws_of(
    values: np.ndarray, lengths: np.ndarray, probabilities: np.ndarray | None, stride: int = 1
) -> Draws:
    """A statistic over the plans of chains or, where they have `probabilities`, of a list."""
    if probabilities is None:
        return Draws(values, lengths, stride)
    return Listed(values, lengths, probabilities=probabilities)
