"""A study's plans as GerryChain Partitions, for a user's own functions."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from chainmander.analysis.contest import Contest
from chainmander.analysis.results import StudyFiles
from chainmander.analysis.study_data import GivenPlan, StudyData
from chainmander.analysis.tallies import district_totals, returns_of
from chainmander.model.dual_graph import DualGraph
from chainmander.model.partition import ArrayPartition


class Partitions:
    """Makes Partitions on the graph of `study`, with updaters for its people and elections."""

    def __init__(self, study: StudyFiles) -> None:
        self._units, self._labels = DualGraph(study.graph), np.arange(study.districts)
        self._updaters: dict[str, Callable[[Any], Any]] = {
            "members": partial(_members, study.data),
            **{name: partial(_votes, each) for name, each in study.data.elections.items()},
            "district": partial(_districts, study.population.index),
            "population": partial(_people, study.data.population),
        }

    def each(
        self, batches: Iterable[np.ndarray], updaters: Mapping[str, Any] | None = None
    ) -> Iterator[ArrayPartition]:
        """A Partition for each plan.

        Args:
            batches: Arrays of district numbers, shaped (plan, unit).
            updaters: More GerryChain updaters, by name.
        """
        every = self._updaters | dict(updaters or {})
        for batch in batches:
            for codes in batch:
                yield ArrayPartition.of(self._units, codes, self._labels, every)

    def warn_of_scattered(self, plans: Mapping[str, GivenPlan]) -> None:
        """Warn of any of `plans` that is in so many pieces that its units may be out of order."""
        for name, plan in plans.items():
            pieces = self._units.pieces(plan.assignment).max() + 1
            if pieces > len(self._labels) + len(self._units) / 10:
                warnings.warn(
                    f"The districts of the plan {name!r} are in {pieces:,} pieces. Its units may "
                    "be in another order than the study's: give it as a Series by unit ID.",
                    stacklevel=3,
                )


def _districts(ids: pd.Index, plan: ArrayPartition) -> pd.Series:
    return pd.Series(plan.codes.astype(int), ids, name="district")


def _people(population: np.ndarray, plan: ArrayPartition) -> dict[int, float]:
    return dict(enumerate(district_totals(population, plan.codes[None], len(plan))[0].tolist()))


def _members(study: StudyData, plan: ArrayPartition) -> dict[int, int]:
    return dict(enumerate(study.members(plan.codes).tolist()))


def _votes(election: Contest, plan: ArrayPartition) -> pd.DataFrame:
    votes = returns_of(election, plan.codes[None], len(plan)).votes[:, 0]
    return pd.DataFrame(votes.T, columns=list(election.parties))
