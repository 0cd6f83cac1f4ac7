"""How many people a district may have, by the number of members that it elects."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np

from chainmander.errors import InputError


class Bounds:
    """The least and the most people of each size of district, in whole numbers.

    No population fits two sizes, so a plan needs no labels to say how many members a district has.

    Args:
        people: The population of the whole study.
        members: The members of each district, fewest first.
        tolerance: How far a district may be from its members' share of the people.

    Attributes:
        ideal: The people for each member.
        sizes: Each number of members that a district has, fewest first.
        table: The bounds of each of those, shaped (size, 2).

    Raises:
        InputError: The tolerance is so wide that two sizes overlap.
    """

    def __init__(self, people: int, members: np.ndarray, tolerance: float) -> None:
        self.ideal, self.sizes = Fraction(people, int(members.sum())), np.unique(members)
        self.tolerance, slack = tolerance, Fraction(str(tolerance))
        sizes = self.sizes.tolist()
        widest, small, large = min(
            ((Fraction(b - a, a + b), a, b) for a, b in pairwise(sizes)), default=(1, 0, 0)
        )
        if slack >= widest:
            most = math.ceil(widest * 10_000 - 1) / 100
            raise InputError(
                f"At a tolerance of {tolerance * 100:g}%, the same people could elect {small} or "
                f"{large} members. Use a tolerance of {most:g}% or less."
            )
        low, high = self.ideal * (1 - slack), self.ideal * (1 + slack)
        self.table = np.array([(math.ceil(size * low), math.floor(size * high)) for size in sizes])

    def of(self, members: np.ndarray) -> np.ndarray:
        """The bounds of districts that have these `members`, with a last axis of length 2."""
        return self.table[np.searchsorted(self.sizes, members)]

    def counts(self, members: np.ndarray) -> np.ndarray:
        """How many districts are of each size, among those that have these `members`."""
        return np.bincount(np.searchsorted(self.sizes, members), minlength=len(self.sizes))

    def members_for(self, people: int) -> range:
        """The numbers of members that could share so many `people`, as far as sums can tell."""
        rows = list(zip(self.sizes.tolist(), self.table.tolist(), strict=True))
        fewest = min(-(-people * size // max(high, 1)) for size, (_, high) in rows)
        most = max(people * size // low for size, (low, _) in rows)
        return range(max(fewest, rows[0][0]), most + 1)

    def room(self, people: int, members: np.ndarray) -> float:
        """How far, for each member, districts that share some people are from their nearer bound.

        Args:
            people: Their population together.
            members: The members of each.
        """
        low, high = self.of(members).sum(axis=0)
        return float(min(people - low, high - people) / members.sum())
