"""An election or a minority group: its counts by unit, and the statistics that apply to them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from chainmander.analysis.returns import Returns
from chainmander.analysis.seating import Seating
from chainmander.analysis.statistics import STATISTICS, Measure, Statistic
from chainmander.config.analysis import Analysis
from chainmander.model.vote_rule import exact_scale
from chainmander.prepare.plans.balance import members_by_rank

Measures = dict[Measure, np.ndarray]


class Key(NamedTuple):
    """Which statistic a row of a table is about. Text that does not apply is "".

    Attributes:
        election: The election whose votes it uses.
        party: The party that it is given for.
        group: The minority group that it is given for.
        statistic: A name in `STATISTICS`, "cut_edges", "score_" and the name of a term, or
            "effective_" and the name of a definition of effective districts.
        rank: For a ranked share, its place: 1 is the lowest.
    """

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
        """A row of a table: the key's own fields, followed by `columns`."""
        return self._asdict() | columns


@dataclass
class Contest:
    """Counts by unit that divide people into sides: an election's votes, or a group and the rest.

    Attributes:
        name: The election's or the group's name.
        counts: The votes or people, shaped (unit, side).
        parties: The parties, in the order of the sides. A group has none.
        seating: Given where districts elect several members, so that statistics run over seats. A
            group's run over districts, so it has none.
    """

    name: str
    counts: np.ndarray
    parties: tuple[str, ...] = ()
    seating: Seating | None = None

    @cached_property
    def statistics(self) -> dict[str, Statistic]:
        """The entries of `STATISTICS` whose scope covers this contest, by name."""
        scopes = {0: ["group"], 2: ["election", "two parties"]}.get(len(self.parties), ["election"])
        return {name: each for name, each in STATISTICS.items() if each.scope in scopes}

    @cached_property
    def scale(self) -> float:
        """The factor by which `whole_counts` exceeds `counts`."""
        return exact_scale(self.counts)

    @cached_property
    def whole_counts(self) -> np.ndarray:
        """`counts` scaled to integers, so that no sum or tie depends on the order of adding."""
        return np.rint(self.counts * self.scale).astype(np.int64)

    @cached_property
    def columns(self) -> np.ndarray:
        """What to add up by district: `whole_counts`, and then the people if there is a seating."""
        sides = self.whole_counts
        return np.column_stack([sides, self.seating.population]) if self.seating else sides

    def returns(self, tallies: np.ndarray) -> Returns:
        """District results from `tallies`: sums of `columns`, as (plan, district, column)."""
        members = None
        if self.seating:
            tallies, people = tallies[:, :, :-1], tallies[:, :, -1]
            members = members_by_rank(people, self.seating.members)
        votes = np.divide(np.moveaxis(tallies, 2, 0), self.scale, order="C")
        return Returns(votes, 1 / len(self.parties) if self.parties else 0.0, members)

    def measure(
        self, blocks: Iterable[Returns], plans: int, settings: Analysis, *more: Measure
    ) -> Measures:
        """Apply the function of every statistic of this contest to many plans.

        Args:
            blocks: The plans' district results, some plans at a time.
            plans: How many plans the blocks hold in all.
            settings: The study's `analysis` settings.
            more: Other functions to apply in the same pass, to the results by seat.

        Returns:
            For each function, its values, with the plan as the last axis.
        """
        wanted = dict.fromkeys([*(each.measure for each in self.statistics.values()), *more])
        by_district = {each.measure for each in self.statistics.values() if each.by_district}
        measures: Measures = {}
        done = 0
        for returns in blocks:
            size = returns.votes.shape[1]
            seats = self.seating.by_seat(returns) if self.seating else returns
            for measure in wanted:
                values = measure(returns if measure in by_district else seats, settings)
                if measure not in measures:
                    measures[measure] = np.empty((*values.shape[:-1], plans), values.dtype)
                measures[measure][..., done : done + size] = values
            done += size
        return measures

    def means(self, measures: Measures, probabilities: np.ndarray | None = None) -> Measures:
        """The ensemble means from which indices, such as the Gerrymandering Index, are measured.

        Args:
            measures: What `measure` gave for the ensemble.
            probabilities: How much each plan counts. By default all count alike.

        Returns:
            For the function behind each index, its mean, with a last axis of length 1.
        """
        return {
            each.measure: np.average(measures[each.measure], -1, probabilities, keepdims=True)
            for each in self.statistics.values()
            if each.from_mean
        }

    def series(self, measures: Measures, means: Measures) -> Iterator[tuple[Key, np.ndarray]]:
        """Split the measures into one series of values for each row of a table.

        Args:
            measures: What `measure` gave for some plans.
            means: What `means` gave for the ensemble. If it is empty, the indices are left out.

        Yields:
            The key of a statistic, with its party or rank, and its value for each plan.
        """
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
        """The party that gains when a signed statistic is extreme.

        Args:
            party: The party that the statistic is given for.
            direction: "high", "low", or "" for neither.

        Returns:
            `party` if it is high, the other party of two if it is low, and otherwise "".
        """
        if direction == "high":
            return party
        if direction == "low" and len(self.parties) == 2:
            return self.parties[1 - self.parties.index(party)]
        return ""
