"""The results of an election, or a group's shares, in each district of many plans at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass
class Returns:
    """The district results of one election or minority group, which every statistic starts from.

    The sides are an election's parties in the config's order, or a group and everybody else. Each
    property is worked out once and shared, so do not change its array.

    Attributes:
        votes: The votes or people, shaped (side, plan, district).
        empty_share: The first side's share of a district where nobody is counted.
        members: How many members each district elects, shaped (plan, district). It is None where
            each elects one, and for a group.
    """

    votes: np.ndarray
    empty_share: float = 0.5
    members: np.ndarray | None = None

    @cached_property
    def turnout(self) -> np.ndarray:
        """All votes in each district, shaped (plan, district)."""
        return self.votes.sum(axis=0)

    @cached_property
    def share(self) -> np.ndarray:
        """The first side's share of each district, shaped (plan, district)."""
        return _ratio(self.votes[0], self.turnout, self.empty_share)

    @cached_property
    def ranked(self) -> np.ndarray:
        """Each plan's shares from the lowest to the highest, shaped (plan, rank)."""
        return np.sort(self.share, axis=1)

    @cached_property
    def overall(self) -> np.ndarray:
        """The first side's share of all votes, shaped (plan, 1)."""
        first, total = (x.sum(axis=1, keepdims=True) for x in (self.votes[0], self.turnout))
        return _ratio(first, total, self.empty_share)

    @cached_property
    def won(self) -> np.ndarray:
        """Whether a side has more votes than every other, shaped (side, plan, district).

        A tied district is nobody's.
        """
        return np.stack([own > self._strongest_rival(side) for side, own in enumerate(self.votes)])

    @cached_property
    def lead(self) -> np.ndarray:
        """The share that the first side can lose before it is tied, shaped (plan, district).

        What it loses goes to the other sides in proportion to their votes. The lead is negative
        where the first side is behind.
        """
        if len(self.votes) == 2:
            return self.share - 0.5
        rival = _ratio(self._strongest_rival(0), self.votes[1:].sum(axis=0), 1.0)
        return np.where(self.turnout > 0, self.share - rival / (1 + rival), 0.0)

    @cached_property
    def margin(self) -> np.ndarray:
        """The winner's lead over the runner-up as a share of all votes, shaped (plan, district)."""
        if len(self.votes) == 2:
            return 2 * np.abs(self.lead)
        ordered = np.sort(self.votes, axis=0)
        return _ratio(ordered[-1] - ordered[-2], self.turnout, 0.0)

    def _strongest_rival(self, side: int) -> np.ndarray:
        if len(self.votes) == 2:
            return self.votes[1 - side]
        return np.delete(self.votes, side, axis=0).max(axis=0)


def _ratio(part: np.ndarray, whole: np.ndarray, empty: float) -> np.ndarray:
    return np.divide(part, whole, out=np.full(whole.shape, empty), where=whole > 0)
