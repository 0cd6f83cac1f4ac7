"""What the analysis reads about a study: its units, contests and given plans."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from chainmander.analysis.contest import Contest
from chainmander.analysis.tables import read_table
from chainmander.errors import InputError


class GivenPlan(NamedTuple):
    """`assignment` holds each unit's position in `labels`."""

    labels: np.ndarray
    assignment: np.ndarray


@dataclass
class StudyData:
    """Everything is in the order of `ids`."""

    ids: list[str]
    population: np.ndarray
    districts: int
    contests: list[Contest]
    plans: dict[str, GivenPlan]
    stand_ins: list[Contest] = field(default_factory=list)
    """Made-up shares on which convergence is judged when there is no election."""

    @property
    def elections(self) -> dict[str, Contest]:
        return {contest.name: contest for contest in self.contests if contest.parties}

    @property
    def assignments(self) -> np.ndarray:
        """The given plans, shaped (plan, unit)."""
        rows = [plan.assignment for plan in self.plans.values()]
        return np.array(rows, dtype=np.uint16).reshape(len(rows), len(self.ids))


def load_study(
    units: str | Path,
    districts: int,
    plans: Mapping[str, str | Path],
    votes: str | Path | None = None,
    groups: Iterable[str] = (),
    edges: str | Path | None = None,
) -> StudyData:
    """Read the files that the geography stage wrote."""
    pairs = {group: [group, f"{group}_total"] for group in groups}
    columns = ["id", "population", *(column for pair in pairs.values() for column in pair)]
    table = pd.read_parquet(units, columns=columns)
    ids = table["id"].tolist()
    contests = [] if votes is None else _elections(pd.read_parquet(votes), ids)
    population = table["population"].to_numpy()
    stand_ins = [] if contests or edges is None else _stand_ins(edges, population, districts)
    for group, pair in pairs.items():
        members, total = table[pair].to_numpy(float).T
        contests.append(Contest(group, np.column_stack([members, total - members])))
    given = {name: read_plan(path, ids, districts) for name, path in plans.items()}
    return StudyData(ids, population, districts, contests, given, stand_ins)


def read_plan(path: str | Path, ids: list[str], districts: int) -> GivenPlan:
    """Read a table of `id` and `district`."""
    column = read_table(path).set_index("id")["district"].reindex(ids)
    assignment, labels = pd.factorize(column)
    if column.isna().any() or len(labels) != districts:
        raise InputError(f"{path} must put every unit in one of exactly {districts} districts.")
    return GivenPlan(labels.to_numpy(), assignment.astype(np.uint16))


def _stand_ins(edges: str | Path, population: np.ndarray, districts: int) -> list[Contest]:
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
