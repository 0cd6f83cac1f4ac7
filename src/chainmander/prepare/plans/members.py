"""Whether the populations of a plan's districts show how many members each elects."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from chainmander.errors import InputError, some
from chainmander.prepare.plans.balance import members_by_rank, nearest_members


def unclear_members(people: np.ndarray, members: Sequence[int]) -> np.ndarray:
    """Which districts are nearer to another number of members than their rank gives them.

    Args:
        people: The population of each district of a whole plan, along the last axis.
        members: The members of the study's districts, fewest first.

    Returns:
        True for each such district.
    """
    ideals = people * sum(members) / people.sum(axis=-1, keepdims=True)
    return nearest_members(ideals, 1, members) != members_by_rank(people, members)


def require_clear_members(
    people: np.ndarray,
    members: Sequence[int],
    labels: Sequence[object] | None,
    subject: str,
    advice: str,
) -> None:
    """Refuse a plan whose seats would rest on a guess at its districts' members.

    Args:
        people: The population of each of its districts.
        members: The members of the study's districts, fewest first.
        labels: Its districts' names, if they have any that the user would know.
        subject: What to call the plan, in the middle of a sentence.
        advice: A sentence on what else the user can do.

    Raises:
        InputError: Some district's members are unclear.
    """
    if not (unclear := np.flatnonzero(unclear_members(people, members)).tolist()):
        return
    ideal, ranked = people.sum() / sum(members), members_by_rank(people, members)
    faults = [
        f"{'a district' if labels is None else f'district {labels[at]}'} would elect {ranked[at]} "
        f"with the people for {people[at] / ideal:.2f}"
        for at in unclear
    ]
    counts = ", ".join(f"{size}: {count}" for size, count in Counter(members).items())
    raise InputError(
        f"The populations of {subject} do not show how many members each district elects. With "
        f"`districts: {{{counts}}}` there are {ideal:,.0f} people to a member, and the most "
        f"populous districts elect the most, so {some(faults, 6)}. Check that `districts` gives "
        f"this plan's numbers of members, and that its units are in the right districts. {advice}"
    )
