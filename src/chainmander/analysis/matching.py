"""Pair the districts of two plans one to one, by the people that they have in common."""

from collections.abc import Sequence

import numpy as np
import scipy  # which loads a subpackage only when it is used

from chainmander.prepare.plans.balance import members_by_rank
from chainmander.prepare.plans.labels import label_order

WEAK = 0.5  # pages mark a match that holds less of a district's people, on average


def shared_people(first: np.ndarray, second: np.ndarray, population: np.ndarray) -> np.ndarray:
    """Count the people in each district of one plan who are in each district of another.

    Args:
        first: Each unit's district in one plan, from 0.
        second: The same for the other plan.
        population: Each unit's people.

    Returns:
        The people, shaped (district of `first`, district of `second`).
    """
    size = int(max(first.max(), second.max())) + 1
    shared = np.bincount(first.astype(np.intp) * size + second, population, size * size)
    return shared.reshape(size, size)


def best_match(shared: np.ndarray, members: Sequence[int] | None = None) -> np.ndarray:
    """The pairing of two plans' districts that keeps the most people together.

    A district that has the same people in both plans, as a frozen one has, is paired with itself.

    Args:
        shared: What `shared_people` gives for the plans.
        members: The members of the study's districts, fewest first. If they differ, only districts
            with the same number are paired.

    Returns:
        For each district of the first plan, its partner in the second.
    """
    if members is not None and members[0] != members[-1]:
        first, second = shared.sum(axis=1), shared.sum(axis=0)
        alike = members_by_rank(first, members)[:, None] == members_by_rank(second, members)
        # Members go by rank, so an ill-balanced plan can give an unchanged district other members.
        unchanged = (shared == first[:, None]) & (shared == second)
        shared = shared + (shared.sum() + 1) * (alike + 4 * unchanged)
    return scipy.optimize.linear_sum_assignment(shared, maximize=True)[1]


def listed_order(labels: np.ndarray) -> np.ndarray:
    """The positions of a plan's district `labels` as people list them: 2 before 10, then names."""
    return np.array(sorted(range(len(labels)), key=lambda at: label_order(str(labels[at]))))
