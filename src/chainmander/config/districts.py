"""How many districts there are, and how many members each elects."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field

MOST_DISTRICTS = 10_000
MOST_MEMBERS = 100  # of one district


def as_members(districts: int | Mapping[Any, int]) -> list[int]:
    """The members of each district, fewest first.

    Args:
        districts: A number of one-member districts, or how many districts have each number of
            members, as in {1: 29, 2: 11}.
    """
    counts = districts if isinstance(districts, Mapping) else {1: districts}
    return sorted(int(members) for members, count in counts.items() for _ in range(count))


def _in_one_form(counts: dict[int, int]) -> int | dict[int, int]:
    if not 1 <= sum(counts.values()) <= MOST_DISTRICTS:
        raise ValueError(f"there must be 1 to {MOST_DISTRICTS:,} districts in all")
    used = {members: count for members, count in sorted(counts.items()) if count}
    return used[1] if list(used) == [1] else used


Districts = (
    Annotated[int, Field(ge=1, le=MOST_DISTRICTS)]
    | Annotated[
        dict[Annotated[int, Field(ge=1, le=MOST_MEMBERS)], Annotated[int, Field(ge=0)]],
        AfterValidator(_in_one_form),
    ]
)
