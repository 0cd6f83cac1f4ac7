"""Population deviation: how far each district is from its members' share of the people."""

from collections.abc import Sequence

import numpy as np


def members_by_rank(people: np.ndarray, members: Sequence[int] | np.ndarray) -> np.ndarray:
    """How many members each district of a plan elects: the most populous ones elect the most.

    Args:
        people: The population of each district of a whole plan, along the last axis.
        members: The members of the study's districts, fewest first.

    Returns:
        An array of the same shape as `people`.
    """
    return np.asarray(members)[np.argsort(np.argsort(people, kind="stable"), kind="stable")]


def nearest_members(
    people: np.ndarray, ideal: float, members: Sequence[int] | np.ndarray
) -> np.ndarray:
    """The number of members with which each district would deviate least.

    Args:
        people: The population of each of any districts.
        ideal: The people for each member.
        members: The numbers of members that a district may have.
    """
    sizes = np.unique(members)
    return sizes[np.abs(np.divide.outer(people, sizes * ideal) - 1).argmin(axis=-1)]


def deviations(people: np.ndarray, members: Sequence[int] | np.ndarray | None = None) -> np.ndarray:
    """Each district's distance from its ideal population, as a signed share of that.

    Args:
        people: The population of each district of a whole plan, along the last axis.
        members: The members of the study's districts, fewest first. By default all are alike.

    Returns:
        An array of the same shape, in which 0.01 is a district with 1% too many people.
    """
    if members is None or members[0] == members[-1]:
        return people / people.mean(axis=-1, keepdims=True) - 1
    ideal = people.sum(axis=-1, keepdims=True) / np.sum(members)
    return people / (ideal * members_by_rank(people, members)) - 1
