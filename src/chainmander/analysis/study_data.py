"""A study's populations, votes, groups and given plans, as the arrays that the analysis takes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from chainmander.analysis.contest import Contest
from chainmander.analysis.seating import Seating
from chainmander.analysis.tables import read_table
from chainmander.config.districts import as_members
from chainmander.errors import InputError
from chainmander.prepare.plans.balance import members_by_rank


class GivenPlan(NamedTuple):
    """A plan that the user supplied, with its districts numbered from 0.

    Attributes:
        labels: The user's label for each district.
        assignment: Each unit's district, as a position in `labels`.
    """

    labels: np.ndarray
    assignment: np.ndarray

    @classmethod
    def of(cls, column: pd.Series, districts: int, subject: str) -> Self:
        """Number a plan's districts, in the order in which they first appear.

        Args:
            column: Each unit's district, in the units' order.
            districts: How many districts it must have.
            subject: What to call the plan in an error.

        Returns:
            The numbered plan.

        Raises:
            InputError: If a unit has no district, or the number of districts is wrong.
        """
        assignment, labels = pd.factorize(column)
        if column.isna().any() or len(labels) != districts:
            raise InputError(
                f"{subject} must put every unit in one of exactly {districts} districts."
            )
        return cls(labels.to_numpy(), assignment.astype(np.uint16))


@dataclass
class StudyData:
    """All that the analysis needs to know of a study. Every array is in the order of `ids`.

    Attributes:
        ids: The units' IDs.
        population: Each unit's people.
        districts: How many districts a plan has.
        contests: The elections, and then the minority groups.
        plans: The given plans to compare, by name.
        synthetic: Synthetic shares, on which convergence is judged when there is no election.
        seating: The districts' members, if any elects several.
    """

    ids: list[str]
    population: np.ndarray
    districts: int
    contests: list[Contest]
    plans: dict[str, GivenPlan]
    synthetic: list[Contest] = field(default_factory=list)
    seating: Seating | None = None

    @property
    def seats(self) -> int:
        """How many members a plan elects in all."""
        return self.seating.seats if self.seating else self.districts

    def members(self, assignment: np.ndarray) -> np.ndarray:
        """How many members each district elects, in the plan with this `assignment` of units."""
        if not self.seating:
            return np.ones(self.districts, int)
        people = np.bincount(assignment, self.population, self.districts)
        return members_by_rank(people, self.seating.members)

    @property
    def elections(self) -> dict[str, Contest]:
        """The contests that are elections, by name."""
        return {contest.name: contest for contest in self.contests if contest.parties}

    @property
    def groups(self) -> dict[str, Contest]:
        """The contests that are minority groups, by name."""
        return {contest.name: contest for contest in self.contests if not contest.parties}

    @property
    def assignments(self) -> np.ndarray:
        """The given plans, shaped (plan, unit)."""
        rows = [plan.assignment for plan in self.plans.values()]
        return np.array(rows, dtype=np.uint16).reshape(len(rows), len(self.ids))


def load_study(
    units: str | Path,
    districts: int | Mapping[int, int],
    plans: Mapping[str, str | Path],
    votes: str | Path | None = None,
    groups: Iterable[str] = (),
    edges: str | Path | None = None,
) -> StudyData:
    """Read a study's prepared files.

    Args:
        units: Its units.parquet.
        districts: How many districts a plan has, or how many have each number of members.
        plans: The file of each given plan to compare, by name.
        votes: Its votes.parquet, if any.
        groups: The names of its minority groups.
        edges: Its edges.parquet. With it, a study that has no election gets synthetic shares.

    Returns:
        The study's counts and given plans, in the order of the units' file.
    """
    pairs = {group: [group, f"{group}_total"] for group in groups}
    columns = ["id", "population", *(column for pair in pairs.values() for column in pair)]
    table = pd.read_parquet(units, columns=columns)
    ids = table["id"].tolist()
    population, members = table["population"].to_numpy(), as_members(districts)
    count, seating = len(members), Seating(population, members) if members[-1] > 1 else None
    contests = [] if votes is None else _elections(pd.read_parquet(votes), ids)
    synthetic = [] if contests or edges is None else _synthetic(edges, population, count)
    for contest in (*contests, *synthetic):
        contest.seating = seating
    for group, pair in pairs.items():
        own, total = table[pair].to_numpy(float).T
        contests.append(Contest(group, np.column_stack([own, total - own])))
    given = {name: read_plan(path, ids, count) for name, path in plans.items()}
    return StudyData(ids, population, count, contests, given, synthetic, seating)


def read_plan(path: str | Path, ids: list[str], districts: int) -> GivenPlan:
    """Read a given plan.

    Args:
        path: A CSV file with the columns `id` and `district`.
        ids: The units' IDs.
        districts: How many districts it must have.

    Returns:
        The plan, in the order of `ids`.
    """
    column = read_table(path).set_index("id")["district"].reindex(ids)
    return GivenPlan.of(column, districts, str(path))


def _synthetic(edges: str | Path, population: np.ndarray, districts: int) -> list[Contest]:
    from chainmander.sampling.adaptation.synthetic_shares import (
        synthetic_shares,  # most studies need no SciPy here
    )

    pairs = pd.read_parquet(edges, columns=["a", "b"]).to_numpy()
    return [
        Contest(f"field {number}", np.column_stack([share, 1 - share]) * population[:, None])
        for number, share in enumerate(synthetic_shares(pairs, len(population), districts), 1)
    ]


def _elections(votes: pd.DataFrame, ids: list[str]) -> list[Contest]:
    contests = []
    for name, rows in votes.groupby("election", sort=False):
        parties = tuple(rows["party"].unique())
        counts = rows.pivot(index="id", columns="party", values="votes").loc[ids, list(parties)]
        contests.append(Contest(str(name), counts.to_numpy(float), parties))
    return contests
