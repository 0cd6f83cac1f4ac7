"""The files of one study, as its page reads them."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from chainmander.analysis.tables import read_table
from chainmander.config.project import StudySettings

MOST_PLANS_DRAWN = 5  # more marks than this cannot be told apart; tables list every plan


def where(table: pd.DataFrame, **values: Any) -> pd.DataFrame:
    """The rows whose columns hold the given values."""
    for column, value in values.items():
        table = table[table[column] == value]
    return table


def records(table: pd.DataFrame, **values: Any) -> list[Any]:
    """The same rows, as named tuples."""
    return list(where(table, **values).itertuples(index=False))


class Folder:
    """A folder of results, each of whose tables is read once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.name
        self._tables: dict[str, pd.DataFrame] = {}

    def table(self, name: str, **values: Any) -> pd.DataFrame:
        """The rows of `name`.csv that hold the given values."""
        if name not in self._tables:
            self._tables[name] = read_table(self.path / f"{name}.csv")
        return where(self._tables[name], **values)

    def rows(self, name: str, **values: Any) -> list[Any]:
        """The same rows, as named tuples."""
        return records(self.table(name, **values))

    def json(self, name: str) -> Any:
        """The contents of `name`.json."""
        return json.loads((self.path / f"{name}.json").read_text(encoding="utf-8"))


class EnsembleResults(Folder):
    """The files of one ensemble."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.info = self.json("ensemble")
        self.convergence = self.json("convergence")
        self.withheld: bool = self.convergence["withheld"]
        self.listed: int | None = self.convergence.get("listed")
        """The number of valid plans, if its tables are exact over them all."""

    @property
    def flaw(self) -> str:
        """Why its verdicts are withheld, as the end of a sentence."""
        exploratory = self.convergence["status"] == "exploratory"
        return "is marked exploratory" if exploratory else "did not pass the convergence checks"

    @property
    def references(self) -> list[str]:
        """The given plans that its terms or goals refer to."""
        return sorted({term["refers_to"] for term in self.info["terms"] if term["refers_to"]})


class StudyResults(Folder):
    """The files of one study. What the page features follows the config, never the findings."""

    def __init__(self, path: Path, settings: StudySettings) -> None:
        super().__init__(path)
        self.settings = settings
        self.districts = settings.districts
        self.plans = list(settings.compared_plans)
        self.drawn = self.plans[:MOST_PLANS_DRAWN]
        self.elections = list(settings.elections)
        self.groups = list(settings.units.groups)
        self.ensembles = [EnsembleResults(path / name) for name in settings.ensembles]
        usable = [ensemble for ensemble in self.ensembles if not ensemble.withheld]
        self.main = next(iter(usable or self.ensembles), None)
        """The first ensemble whose verdicts stand, or failing that the first."""
        self.figures = path / "report.figures"

    @cached_property
    def units(self) -> pd.DataFrame:
        """Each unit's `id` and `population`."""
        return pd.read_parquet(self.path / "units.parquet", columns=["id", "population"])

    @cached_property
    def totals(self) -> dict[str, dict[str, float]]:
        """Each election's statewide votes, by party in the config's order."""
        totals: dict[str, dict[str, float]] = {}
        for election in self.elections:
            sums = self.votes(election).groupby("party", sort=False)["votes"].sum()
            totals[election] = sums.to_dict()
        return totals

    def votes(self, election: str) -> pd.DataFrame:
        """One election's `party` and `votes`, each party's block in the units' order."""
        return pd.read_parquet(
            self.path / "votes.parquet",
            columns=["party", "votes"],
            filters=[("election", "==", election)],
        )

    def parties(self, election: str) -> list[str]:
        """An election's parties, the one that signed statistics favour first."""
        return list(self.totals[election])

    def counted(self, election: str) -> list[str]:
        """The parties whose seats are shown: of two, the first tells both."""
        parties = self.parties(election)
        return parties[:1] if len(parties) == 2 else parties

    def values(self, **values: Any) -> pd.DataFrame:
        """The given plans' statistics, with their tails when there is an ensemble."""
        if self.main:
            return self.main.table("outliers", **values)
        return self.table("plan-statistics", **values)


@dataclass(frozen=True)
class Table:
    """A table whose cells are already worded. The first `text` columns are aligned left."""

    caption: str
    header: list[str]
    rows: list[list[Any]]
    text: int = 1
