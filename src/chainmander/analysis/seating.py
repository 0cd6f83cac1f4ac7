"""Districts that elect several members: how many each elects, and the result of each seat."""

from dataclasses import dataclass

import numpy as np

from chainmander.analysis.returns import Returns


@dataclass(frozen=True)
class Seating:
    """What tells the members of any plan's districts, in a study where some elect several.

    Attributes:
        population: Each unit's people, as whole numbers.
        members: The members of the study's districts, fewest first.
    """

    population: np.ndarray
    members: list[int]

    @property
    def seats(self) -> int:
        """How many members a plan elects in all."""
        return sum(self.members)

    def by_seat(self, returns: Returns) -> Returns:
        """`returns` with a district of m members as m seats, each with 1/m of its votes.

        So the seats have their district's shares and winner, and every vote still counts once.
        """
        assert returns.members is not None
        sides, plans, _ = returns.votes.shape
        each = (returns.votes / returns.members).reshape(sides, returns.members.size)
        votes = each.repeat(returns.members.ravel(), axis=1)
        return Returns(votes.reshape(sides, plans, self.seats), returns.empty_share)
