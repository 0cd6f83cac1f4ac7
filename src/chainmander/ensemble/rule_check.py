"""Measure plans that another tool drew, and count those that break a study's rules."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from chainmander.config.base import slug
from chainmander.config.imported import EnsembleRules
from chainmander.model.kernels.arrays import new_plan, new_work
from chainmander.model.kernels.districts import is_valid
from chainmander.model.partition import ArrayPartition
from chainmander.model.terms import make_term
from chainmander.prepare.plans.balance import deviations
from chainmander.sampling.adaptation.description import describe_terms
from chainmander.sampling.recipe import Recipe


class Measured(NamedTuple):
    """One value for each plan of a batch."""

    columns: dict[str, np.ndarray]  # cut_edges and score_{term}, as a dataset stores them
    contiguous: np.ndarray
    deviation: np.ndarray  # of the district that is furthest from the ideal population


def rules_recipe(folder: Path, districts: int | dict[Any, int], rules: EnsembleRules) -> Recipe:
    """A recipe that draws nothing, but whose `stated` target measures plans by some rules.

    Args:
        folder: The study's results, with its graph and any given plans that the rules name.
        districts: The study's `districts`: a number, or how many have each number of members.
        rules: The tolerance, the score and the other rules.
    """
    named = [plan for entry in rules.score.items() for plan in make_term(*entry).plans()]
    files = {name: folder / "given" / f"{slug(name)}.csv" for name in [*named, *rules.plans]}
    return Recipe(
        name=folder.name,
        seed=0,
        districts=districts,
        settings={"tolerance": rules.tolerance or 0, "score": rules.score, **rules.others},
        graph=str(folder / "graph.json"),
        units=str(folder / "units.parquet"),
        plans={name: str(file) for name, file in files.items()},
    )


class RuleCheck:
    """A study's graph and one ensemble's rules, with a count of the plans that have broken them.

    Args:
        folder: The study's results, with its graph and any given plans that the rules name.
        districts: The study's `districts`: a number, or how many have each number of members.
        rules: The tolerance, the score and the other rules.
    """

    def __init__(self, folder: Path, districts: int | dict[Any, int], rules: EnsembleRules) -> None:
        self._recipe = rules_recipe(folder, districts, rules)
        self._target = self._recipe.stated
        self.problem, self.tolerance = self._target.problem, rules.tolerance
        self._any_size = new_plan(self.problem.arrays, self.problem.districts)
        self._work = new_work(self.problem.arrays)
        self._broken, self._beyond = Counter[str](), Counter[str]()
        self.largest_deviation = 0.0
        """The furthest that a district of any measured plan is from the ideal population."""

    def encode(self, labels: np.ndarray) -> np.ndarray:
        """Number each plan's districts from 0, in the order of its (plan, unit) `labels`."""
        plans = np.empty(labels.shape, np.uint16)
        for plan, row in zip(plans, labels, strict=True):
            small = 0 <= row.min() <= row.max() < 2**16  # and so quicker to count than to sort
            plan[:] = (
                (np.cumsum(np.bincount(row.astype(np.intp)) > 0) - 1).take(row)
                if small
                else np.unique(row, return_inverse=True)[1]
            )
        return plans

    def contiguous(self, plans: np.ndarray) -> np.ndarray:
        """Whether each of the encoded `plans` has the study's districts, each in one piece."""
        return np.array([self._walk(plan) for plan in plans])

    def _walk(self, plan: np.ndarray) -> bool:
        """Whether a plan is contiguous. This also counts its cut edges, in `_any_size`."""
        if plan.max() != self.problem.districts - 1:
            return False
        self._any_size.district[:] = plan
        return is_valid(self.problem.arrays, self._any_size, self._work)

    def deviation(self, plans: np.ndarray) -> np.ndarray:
        """How far the worst district of each of the encoded `plans` is from the ideal."""
        people = self.problem.population.astype(float)
        sums = [np.bincount(plan, people, self.problem.districts) for plan in plans]
        return np.abs(deviations(np.array(sums), self.problem.members)).max(axis=1)

    def measure(self, plans: np.ndarray) -> Measured:
        """Measure encoded `plans` that have the study's districts, and count their faults."""
        rows, contiguous = [], []
        for plan in plans:
            contiguous.append(self._walk(plan))
            rows.append(self._values(plan))
            beyond = self._target.beyond_limits(rows[-1])
            faults = set(self.problem.broken_rules(plan, contiguous[-1]))
            faults -= {"tolerance"} if self.tolerance is None else set()
            self._broken.update([*faults, *["any"] * bool(faults or beyond)])
            self._beyond.update(beyond)
        columns = {"cut_edges": np.array([row["cut_edges"] for row in rows], np.int32)}
        for term in self._target.terms:
            columns[f"score_{term}"] = np.array([row[term] for row in rows], float)
        deviation = self.deviation(plans)
        self.largest_deviation = max(self.largest_deviation, float(deviation.max()))
        return Measured(columns, np.array(contiguous), deviation)

    def _values(self, plan: np.ndarray) -> dict[str, float]:
        """The cut edges and the terms of the plan that was last walked."""
        if not self._target.terms:
            return {"cut_edges": int(self._any_size.cuts[0])}
        labels = np.arange(self.problem.districts)
        return self._target.measure(ArrayPartition.of(self.problem.units, plan, labels))

    def terms(self) -> list[dict[str, Any]]:
        """The terms as ensemble.json describes them. None had a weight or a goal."""
        weights = dict.fromkeys(self._target.terms, 0.0)
        described = describe_terms(self._recipe, weights)
        return [term | {"goal": None} for term in described]

    def broken(self) -> dict[str, Any]:
        """How many measured plans break `any` rule, each one that applies, and the `limits`."""
        stated = self._recipe.method.stated_rules
        limited = [name for name, term in self._target.terms.items() if term.limit is not None]
        return {
            "any": self._broken["any"],
            "contiguity": self._broken["contiguity"],
            "tolerance": None if self.tolerance is None else self._broken["tolerance"],
            **{r: self._broken[r] for r in ("within", "keep_whole", "freeze") if r in stated},
            "limits": {name: self._beyond[name] for name in limited},
        }
