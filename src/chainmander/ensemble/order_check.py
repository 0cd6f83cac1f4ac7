"""Evidence that plans without unit IDs have been laid on the right units.

In a wrong order they are still plans, and every number made from them is wrong. But they are then
neither contiguous nor balanced.
"""

import numpy as np

from chainmander.ensemble.rule_check import Measured, RuleCheck
from chainmander.ensemble.unit_matching import ORDER_ADVICE, Match
from chainmander.errors import InputError
from chainmander.prose import number, percent, setting

MOST = 0.9  # the share of the plans that must be contiguous, or else balanced
_BALANCED = 0.01  # where the rules have no tolerance
_BALANCED_IF_CONFIRMED = 0.1  # where the file's own populations confirm the order
_BETTER_THAN_CHANCE = 5  # times nearer to the ideal than the same plans on shuffled units


class OrderCheck:
    """Gathers the evidence on one file's order, batch by batch.

    Args:
        name: The file's name.
        match: How its units were matched.
        populations: Its own count of each unit's people, in its order, if it has one.
        rules: The study's graph and rules.

    Raises:
        InputError: The file's populations are the study's, in another order.
    """

    def __init__(
        self, name: str, match: Match, populations: np.ndarray | None, rules: RuleCheck
    ) -> None:
        self._name, self._match, self._rules = name, match, rules
        self._contiguous: list[np.ndarray] = []
        self._deviation: list[np.ndarray] = []
        self._sample = np.empty((0, 0), int)
        self.notes: list[str] = []
        """Sentences on populations that differ from the study's."""
        self._confirmed = populations is not None and self._same_people(populations[match.columns])

    def _same_people(self, theirs: np.ndarray) -> bool:
        ours = self._rules.problem.population
        differing = ~(np.abs(theirs - ours) < 1)
        if not differing.any():
            return bool(np.unique(ours, return_counts=True)[1].max() <= len(ours) / 2)
        if (np.abs(np.sort(theirs) - np.sort(ours)) < 1).all():
            raise InputError(
                f"The units of {self._name} cannot be matched {self._match.how}: it has the same "
                f"populations in another order, which differs at "
                f"{self._rules.problem.units.named(differing)}. {ORDER_ADVICE}"
            )
        self.notes.append(
            f"The file's own populations differ from the study's in {number(differing.sum())} of "
            f"{number(len(ours))} units. Every table uses the study's."
        )
        return False

    def add(self, unordered: np.ndarray, measured: Measured) -> None:
        """Take in a batch: its (plan, unit) labels as in the file, and what was `measured`."""
        if not self._contiguous:
            self._sample = unordered[:50].copy()
        self._contiguous.append(measured.contiguous)
        self._deviation.append(measured.deviation)

    def conclusion(self) -> str:
        """A sentence on how the units were matched and checked.

        Raises:
            InputError: The plans so far do not fit the units.
        """
        opening = f"Units were matched {self._match.how}"
        if self._match.certain:
            return f"{opening}."
        contiguous, deviation = np.concatenate(self._contiguous), np.concatenate(self._deviation)
        found = ["the file's own populations equal the study's in every unit"] * self._confirmed
        if contiguous.mean() >= MOST:
            found.append(f"{_count(contiguous)} are contiguous")
        elif self._balance_shows_it(deviation):
            found.append(f"{_count(deviation <= self._bound)} are {self._within}")
        else:
            raise InputError(
                f"The plans in {self._name} do not fit the units when matched {self._match.how}: "
                f"{_count(contiguous)} are contiguous, and in half of them a district is "
                f"{percent(np.median(deviation))} or more from the ideal population. "
                f"{self._advice()}"
            )
        return f"{opening}, and as a check, {', and '.join(found)}."

    @property
    def _bound(self) -> float:
        stated = self._rules.tolerance
        if self._confirmed:
            return max(stated or 0, _BALANCED_IF_CONFIRMED)
        return _BALANCED if stated is None else stated

    @property
    def _within(self) -> str:
        return f"within {setting(self._bound)} of equal population"

    def _balance_shows_it(self, deviation: np.ndarray) -> bool:
        """Where units are many or alike, plans are nearly balanced in any order."""
        if (deviation <= self._bound).mean() < MOST:
            return False
        plans = self._rules.encode(self._sample[:, self._match.columns])
        shuffled = np.random.default_rng(0).permuted(plans.repeat(10, axis=0), axis=1)
        by_chance = np.median(self._rules.deviation(shuffled))
        return self._confirmed or _BETTER_THAN_CHANCE * np.quantile(deviation, MOST) < by_chance

    def _advice(self) -> str:
        if self._sample.shape[1] == len(self._match.columns):
            plans = self._rules.encode(self._sample)
            if self._rules.contiguous(plans).mean() >= MOST:
                return (
                    "They do fit the units sorted by ID: if that is their order, say `order: id`."
                )
        return (
            f"{ORDER_ADVICE} If the order is right and the plans were drawn on other neighbours, "
            "give the ensemble the `tolerance` that it was drawn with, or add those neighbours "
            "with `units.add_edges`."
        )


def _count(passed: np.ndarray) -> str:
    if passed.all():
        return f"all {number(len(passed))} plans" if len(passed) > 1 else "all plans"
    return f"{number(passed.sum())} of {number(len(passed))} plans"
