"""An election or a minority group: counts by unit, and the statistics that apply to them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from chainmander.analysis.returns import Returns
from chainmander.analysis.statistics import STATISTICS, Measure, Statistic
from chainmander.config.analysis import Analysis

Measures = dict[Measure, np.ndarray]


def exact_scale(values: np.ndarray) -> float:
    """The largest power of ten at which every sum of `values`, rounded, is an exact float."""
    return 10.0 ** np.floor(np.log10(2**52 / (np.abs(values).sum() or 1)))


class Key(NamedTuple):
    """Which statistic a row of a table is about."""

    election: str = ""
    party: str = ""
    group: str = ""
    statistic: str = ""
    rank: int | None = None

    def __str__(self) -> str:
        name = self.statistic if self.rank is None else f"{self.statistic} at rank {self.rank}"
        where = ", ".join(filter(None, [self.election, self.party, self.group]))
        return f"{name} ({where})" if where else name

    def row(self, **columns: Any) -> dict[str, Any]:
        return self._asdict() | columns


@dataclass
class Contest:
    """`counts` is shaped (unit, side). A group has no parties; its sides are it and the rest."""

    name: str
    counts: np.ndarray
    parties: tuple[str, ...] = ()

    @cached_property
    def statistics(self) -> dict[str, Statistic]:
        scopes = {0: ["group"], 2: ["election", "two parties"]}.get(len(self.parties), ["election"])
        return {name: each for name, each in STATISTICS.items() if each.scope in scopes}

    @cached_property
    def scale(self) -> float:
        """The factor by which `whole_counts` exceeds `counts`."""
        return exact_scale(self.counts)

    @cached_property
    def whole_counts(self) -> np.ndarray:
        """Counts as integers, so that tallies and ties do not depend on the order of adding."""
        return np.rint(self.counts * self.scale).astype(np.int64)

    def returns(self, tallies: np.ndarray) -> Returns:
        """The returns for sums of `whole_counts`, shaped (plan, district, side)."""
        votes = np.divide(np.moveaxis(tallies, 2, 0), self.scale, order="C")
        return Returns(votes, empty_share=1 / len(self.parties) if self.parties else 0.0)

    def measure(
        self, blocks: Iterable[Returns], plans: int, settings: Analysis, *more: Measure
    ) -> Measures:
        """Apply every measure to `plans` plans that come in blocks. The plan is the last axis."""
        wanted = dict.fromkeys([*(each.measure for each in self.statistics.values()), *more])
        measures: Measures = {}
        done = 0
        for returns in blocks:
            size = returns.votes.shape[1]
            for measure in wanted:
                values = measure(returns, settings)
                if measure not in measures:
                    measures[measure] = np.empty((*values.shape[:-1], plans), values.dtype)
                measures[measure][..., done : done + size] = values
            done += size
        return measures

    def means(self, measures: Measures, probabilities: np.ndarray | None = None) -> Measures:
        """The ensemble means from which the indices are measured. Plans count alike by default."""
        return {
            each.measure: np.average(measures[each.measure], -1, probabilities, keepdims=True)
            for each in self.statistics.values()
            if each.from_mean
        }

    def series(self, measures: Measures, means: Measures) -> Iterator[tuple[Key, np.ndarray]]:
        """Each statistic's value for each plan. Indices are left out when `means` is empty."""
        base = Key(self.name, self.parties[0]) if self.parties else Key(group=self.name)
        for name, each in self.statistics.items():
            key, values = base._replace(statistic=name), measures[each.measure]
            if each.from_mean:
                if means:
                    mean = means[each.measure]
                    blocks = np.array_split(values, 1 + values.size // 2**17, axis=-1)  # for memory
                    yield key, np.concatenate([each.from_mean(block - mean) for block in blocks])
            elif each.each == "party":
                for party, row in zip(self.parties, values, strict=True):
                    yield key._replace(party=party), row
            elif each.each == "rank":
                for rank, row in enumerate(values, start=1):
                    yield key._replace(rank=rank), row
            else:
                yield key, values

    def favoured(self, party: str, direction: str) -> str:
        """The party that gains when a signed statistic of `party` is "high" or "low"."""
        if direction == "high":
            return party
        if direction == "low" and len(self.parties) == 2:
            return self.parties[1 - self.parties.index(party)]
        return ""
