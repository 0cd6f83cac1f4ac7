"""Measure any plans of a study without an ensemble: the numbers in its scorecard."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import shapely

from chainmander.analysis.contest import Key
from chainmander.analysis.criteria import ON_GROUND, PLAIN, measure_criteria, region_terms
from chainmander.analysis.given import plan_statistics
from chainmander.analysis.results import StudyFiles
from chainmander.analysis.scorecard_terms import further_terms
from chainmander.model.problem import Problem
from chainmander.model.target import Target
from chainmander.prepare.graph.ground import read_ground

COMPACTNESS = ("polsby_popper", "schwartzberg", "reock", "convex_hull")


class Yardstick:
    """Measures plans of `study` with the code of its score terms, criteria and statistics.

    Attributes:
        terms: The terms beyond compactness, by the names of their columns.
        unmeasured: Why a measure cannot be taken on this study's units, by its name.
        columns: The names of the measures that need no votes, in order.
    """

    def __init__(self, study: StudyFiles) -> None:
        settings, self._study = study.settings, study
        votes = {name: study.votes[name] for name in settings.elections}
        problem = Problem(study.graph, "population", settings.districts, 0, study.plans, votes)
        regions = settings.units.regions
        self.terms = region_terms(regions, regions) | further_terms(settings)
        self.unmeasured: dict[str, str] = {}
        shapes, self._hulls = {}, None
        if fault := problem.units.measures.fault:
            self.unmeasured |= dict.fromkeys(["polsby_popper", "schwartzberg"], fault)
        else:
            shapes["polsby_popper"] = 0
        if problem.units.polygons is None:
            self.unmeasured |= dict.fromkeys(
                ["reock", "convex_hull"], "The units have no polygons."
            )
        else:
            shapes["reock"], self._hulls = 0, Hulls(problem.units.outlines())
        ground = read_ground(study.path)
        self._ground = None if isinstance(ground, str) else ground
        self.unmeasured |= {ON_GROUND: ground} if isinstance(ground, str) else {}
        self._target = Target(problem, score=shapes | self.terms)
        both = [name + end for name in COMPACTNESS for end in ("", "_worst")]
        self.columns = [*PLAIN, *both, *self.terms]

    def table(self, assignments: Sequence[np.ndarray]) -> pd.DataFrame:
        """A row for each plan in `assignments`, which give each unit's district from 0."""
        table = pd.DataFrame(map(self._measure, assignments), columns=self.columns, dtype=float)
        if not assignments:
            return table
        found = plan_statistics(
            self._study.data, np.array(assignments), self._study.settings.analysis
        )
        statistics = {column_of(key): values for key, values in found if key.rank is None}
        return pd.concat([table, pd.DataFrame(statistics, table.index)], axis="columns")

    def _measure(self, assignment: np.ndarray) -> dict[str, Any]:
        ratios = self._target.measure_districts(self._target.partition(assignment))
        if "polsby_popper" in ratios:
            ratios["schwartzberg"] = np.sqrt(ratios["polsby_popper"])
        if self._hulls:
            ratios["convex_hull"] = self._hulls.ratios(assignment)
        shapes = {name: ratios[name] for name in COMPACTNESS if name in ratios}
        return (
            {name: each.mean() for name, each in shapes.items()}
            | {f"{name}_worst": each.min() for name, each in shapes.items()}
            | measure_criteria(self._target, self._ground, assignment)
        )


class Hulls:
    """Convex-hull compactness, for districts made of the units with these `outlines`."""

    def __init__(self, outlines: np.ndarray) -> None:
        hulls, self._area = shapely.convex_hull(outlines), shapely.area(outlines)
        self._corners, self._unit = shapely.get_coordinates(hulls, return_index=True)

    def ratios(self, assignment: np.ndarray) -> np.ndarray:
        """Each district's area over its convex hull's, where `assignment` numbers them from 0."""
        order = np.argsort(district := assignment[self._unit], kind="stable")
        # A line through a district's corners has its hull, and is quicker to make than points.
        lines = shapely.linestrings(self._corners[order], indices=district[order])
        return np.bincount(assignment, self._area) / shapely.area(shapely.convex_hull(lines))


def column_of(key: Key) -> str:
    """The scorecard's column for the statistic `key`, such as "seats:PRES16:Republican"."""
    party = key.party if key.statistic == "seats" else ""
    return ":".join(filter(None, [key.statistic, key.election, party, key.group]))
