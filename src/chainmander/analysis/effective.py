"""Effective districts: those where a minority group is large enough and its candidates win."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from chainmander.analysis.contest import Contest, Key
from chainmander.analysis.returns import Returns
from chainmander.analysis.study_data import StudyData
from chainmander.analysis.tallies import returns_of
from chainmander.config.analysis import Analysis
from chainmander.config.effective import EffectiveDistricts
from chainmander.model.opportunity_rule import least_opportunity_share

PREFIX = "effective_"  # before a definition's name, in the `statistic` column of the tables


class Standing(NamedTuple):
    """How a group stands in each district of some plans. Every array is shaped (plan, district).

    Attributes:
        share: Its share of the voting-age population.
        wins: How many of the elections its preferred candidates win.
        effective: Whether both are enough.
    """

    share: np.ndarray
    wins: np.ndarray
    effective: np.ndarray


class Effective:
    """One definition of an effective district, applied to a study's counts.

    Args:
        name: Its name under `analysis.effective`.
        definition: The group, its share, its candidates and their wins.
        study: The study, which has that group and those elections.
    """

    def __init__(self, name: str, definition: EffectiveDistricts, study: StudyData) -> None:
        self.name, self._definition, self._districts = name, definition, study.districts
        self.key = Key(group=definition.group, statistic=PREFIX + name)
        self._group = study.groups[definition.group]
        self._elections = [study.elections[election] for election in definition.preferred]

    def standing(self, assignments: np.ndarray) -> Standing:
        """The group's standing under a few plans, whose `assignments` are shaped (plan, unit)."""
        (only,) = self._standings(lambda each: [returns_of(each, assignments, self._districts)])
        return only

    def counts(self, blocks: Callable[[Contest], Iterable[Returns]]) -> np.ndarray:
        """How many districts are effective in each plan whose results `blocks` gives by contest."""
        return np.concatenate([each.effective.sum(axis=1) for each in self._standings(blocks)])

    def _standings(self, blocks: Callable[[Contest], Iterable[Returns]]) -> Iterator[Standing]:
        definition = self._definition
        sides = [each.parties.index(definition.preferred[each.name]) for each in self._elections]
        for group, *elections in zip(*map(blocks, [self._group, *self._elections]), strict=True):
            wins = np.zeros(group.share.shape, int)
            for returns, side in zip(elections, sides, strict=True):
                wins += returns.won[side]
            large = group.share >= least_opportunity_share(definition.share)
            yield Standing(group.share, wins, large & (wins >= definition.least_wins))


def effective_statistics(study: StudyData, settings: Analysis) -> list[Effective]:
    """Each definition in `settings.effective`, applied to the counts of `study`."""
    return [Effective(name, definition, study) for name, definition in settings.effective.items()]
