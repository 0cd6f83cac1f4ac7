"""The range in which an ensemble keeps each gated statistic, and whether other plans leave it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chainmander.analysis.contest import Contest, Key, Measures
from chainmander.analysis.inference.draws import Draws
from chainmander.analysis.study_data import StudyData
from chainmander.analysis.tallies import returns_of
from chainmander.config.analysis import Analysis


def ranked_synthetic_shares(
    electorate: Contest, measures: Measures
) -> Iterator[tuple[Key, np.ndarray]]:
    """The ranked shares in a made-up contest's `measures`, under the keys that the gate uses."""
    series = electorate.series(measures, means={})
    return ((key._replace(statistic="stand_in_share"), row) for key, row in series if key.rank)


@dataclass
class UsualRanges:
    """Where nearly all of an ensemble's plans lie.

    Attributes:
        study: The study, whose contests give the statistics.
        settings: The settings with which the ensemble was scored.
        ranges: The ensemble's 1st and 99th percentiles of each gated statistic.
    """

    study: StudyData
    settings: Analysis
    ranges: Mapping[Key, np.ndarray]

    def left_by(self, plans: np.ndarray, scalars: pd.DataFrame) -> Key | None:
        """Find a gated statistic on which most of some plans lie outside the usual range.

        Args:
            plans: Assignments, shaped (plan, unit).
            scalars: Their cut edges and score terms, named as in a stored ensemble.

        Returns:
            The first such statistic, or None if there is none.
        """
        for key, values in self._series(plans, scalars):
            if key in self.ranges:
                draws, (low, high) = Draws(values, np.array([len(values)])), self.ranges[key]
                inside = draws.tails(low)[1] & draws.tails(high)[0]
                if 2 * np.count_nonzero(inside) < len(values):
                    return key
        return None

    def _series(self, plans: np.ndarray, scalars: pd.DataFrame) -> Iterator[tuple[Key, np.ndarray]]:
        for contest in self.study.contests:
            yield from contest.series(self._measure(contest, plans), means={})
        for electorate in self.study.synthetic:
            yield from ranked_synthetic_shares(electorate, self._measure(electorate, plans))
        for name in scalars:
            yield Key(statistic=name), scalars[name].to_numpy()

    def _measure(self, contest: Contest, plans: np.ndarray) -> Measures:
        returns = returns_of(contest, plans, self.study.districts)
        return contest.measure([returns], len(plans), self.settings)
