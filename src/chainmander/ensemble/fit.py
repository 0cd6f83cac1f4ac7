"""Check that stored plans were drawn on the units that their study now has."""

from pathlib import Path

import numpy as np

from chainmander.config.districts import as_members
from chainmander.errors import InputError
from chainmander.prepare.plans.balance import deviations
from chainmander.sampling.dataset import Dataset


def require_fit(dataset: Dataset, plans: np.ndarray, people: np.ndarray) -> None:
    """Raise InputError unless some `plans` of `dataset` are balanced on the units' `people`.

    A plan is stored without IDs. Laid on other units, it loses its balance.
    """
    if plans.shape[1] != len(people):
        raise InputError(outdated(dataset.folder))
    info, imported = dataset.info, dataset.info.get("imported")
    frozen = info.get("rules", {}).get("freeze", {}).get("deviation", 0)
    bound = imported["largest_deviation"] if imported else max(info["tolerance"], frozen)
    sums = np.array([np.bincount(plan, people) for plan in plans])
    members = as_members(info.get("members", info["districts"]))
    if np.abs(deviations(sums, members)).max() > bound + 1e-6:
        raise InputError(outdated(dataset.folder))


def outdated(path: str | Path) -> str:
    """The message for the plans at `path`, which are of other units."""
    return (
        f"{path} was drawn on other units than the study now has. "
        "Run the pipeline again to bring it up to date."
    )
