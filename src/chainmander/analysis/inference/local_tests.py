"""Tests that need no mixing: Besag and Clifford's, and Chikina, Frieze and Pegden's."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from chainmander.analysis.inference.draws import Draws, as_numbers
from chainmander.analysis.sample import read_assignments

PLAN_COLUMNS = ["plan", "status", "tested", "units_moved", "people_moved", "note", "guaranteed"]
P_VALUES = [
    f"{name}_{side}"
    for name in ("p", "epsilon", "sqrt_2_epsilon")
    for side in ("at_most", "at_least")
]


@dataclass
class LocalChain:
    """The folder that `local_chain.run_local_chain` wrote."""

    folder: Path

    def __post_init__(self) -> None:
        self.status: dict[str, Any] = json.loads((self.folder / "status.json").read_bytes())
        self.path = self.folder / "chain.parquet"
        self.apart = ""
        """A statistic on which the chain stays away from the ensemble, if `compare` found one."""

    def batches(self, units: int) -> Iterator[np.ndarray]:
        """The chain's plans, in batches shaped (plan, unit)."""
        return read_assignments(self.path, units)

    def settled(self, burn_in: int) -> np.ndarray:
        """Which plans are past the ensemble's burn-in, and in the far half of the longer run."""
        distance = np.abs(self.steps)
        return distance > max(burn_in / self.status["steps"], distance.max() / 2)

    def compare(self, name: str, values: np.ndarray, usual: np.ndarray, burn_in: int) -> None:
        """Note a statistic on which most settled plans are outside the range `usual`."""
        late = values[self.settled(burn_in)]
        draws = Draws(late, np.array([len(late)]))
        inside = draws.tails(usual[0])[1] & draws.tails(usual[1])[0]
        if not self.apart and 2 * np.count_nonzero(inside) < len(late):
            self.apart = name

    @cached_property
    def steps(self) -> np.ndarray:
        """Each stored plan's place in the chain: 0 for the plan tested, negative before it."""
        return pq.read_table(self.path, columns=["step"])["step"].to_numpy()


def p_values(values: np.ndarray, steps: np.ndarray, guaranteed: bool = True) -> dict[str, float]:
    """One-sided p-values for the plan at step 0 of a reversible chain.

    Its place in the chain was uniformly random, so its rank is too. Either arm alone is a
    trajectory that starts at the plan, which is what the sqrt(2 epsilon) bound needs; the longer
    one is used. Both rest on the plan being a possible draw from the target. For any other,
    which is not `guaranteed`, the ranks only describe the chain, and no bound is given.
    """
    own = float(as_numbers(values[steps == 0][0]))
    row = {"value": own, "plans": len(values)}
    if np.isnan(own):
        return row
    arm = steps >= 0 if steps.max() >= -steps.min() else steps <= 0
    for name, chain in (("p", values), ("epsilon", values[arm])):
        low, high = Draws(chain, np.array([len(chain)])).tails(own)
        row |= {f"{name}_at_most": low.mean(), f"{name}_at_least": high.mean()}
    for side in ("at_most", "at_least") if guaranteed else ():
        row[f"sqrt_2_epsilon_{side}"] = min(1.0, np.sqrt(2 * row[f"epsilon_{side}"]))
    return row
