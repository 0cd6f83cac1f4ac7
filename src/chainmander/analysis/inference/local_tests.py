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

PLAN_COLUMNS = [
    *("plan", "status", "tested", "units_moved", "people_moved", "note"),
    *("guaranteed", "shaped_the_rules"),
]
P_VALUES = [
    f"{name}_{side}"
    for name in ("p", "epsilon", "sqrt_2_epsilon")
    for side in ("at_most", "at_least")
]


@dataclass
class LocalChain:
    """The chain through one given plan, as `local_chain.run_local_chain` stored it.

    Attributes:
        folder: Where it was stored.
        status: Its status.json. Where `tested` is blank no test was run, and there is no chain.
    """

    folder: Path

    def __post_init__(self) -> None:
        self.status: dict[str, Any] = json.loads((self.folder / "status.json").read_bytes())
        self.path = self.folder / "chain.parquet"

    def batches(self, units: int) -> Iterator[np.ndarray]:
        """The chain's plans on a map of so many `units`, in batches shaped (plan, unit)."""
        return read_assignments(self.path, units)

    def tested_plan(self, units: int) -> np.ndarray | None:
        """The district of each of the `units` in the plan tested; None if no test was run."""
        return next(self.batches(units))[0].copy() if self.status["tested"] else None

    @cached_property
    def steps(self) -> np.ndarray:
        """Each stored plan's place in the chain: 0 for the plan tested, negative before it."""
        return pq.read_table(self.path, columns=["step"])["step"].to_numpy()


def p_values(values: np.ndarray, steps: np.ndarray, guaranteed: bool = True) -> dict[str, float]:
    """One-sided p-values for the plan at step 0 of a reversible chain.

    Its place in the chain was uniformly random, so its rank is too. Either arm alone is a
    trajectory that starts at the plan, which is what the sqrt(2 epsilon) bound needs; the longer
    one is used.

    Args:
        values: A statistic's value for each plan of the chain.
        steps: Each plan's place in the chain, negative before the plan tested.
        guaranteed: Whether the plan could be a draw from the target. If not, the ranks only
            describe the chain, and no bound is given.

    Returns:
        The plan's `value`, the chain's count of `plans` and, if the plan has a value, the
        columns in `P_VALUES`.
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
