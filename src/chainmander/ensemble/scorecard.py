"""A scorecard: any plans of a study, each measured and, where there is an ensemble, judged."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from chainmander.analysis.diagnostics.convergence import usual_ess
from chainmander.analysis.results import StudyFiles
from chainmander.analysis.study_data import GivenPlan, read_plan
from chainmander.analysis.yardstick import Yardstick
from chainmander.config.base import slug
from chainmander.config.plan_folders import PlanFolder, readable
from chainmander.ensemble.arguments import as_plans
from chainmander.ensemble.ensemble import Ensemble
from chainmander.ensemble.rule_check import rules_recipe
from chainmander.model.terms import make_term
from chainmander.prepare.plans.balance import deviations, members_by_rank

NAMING = ["plan", "source", "fault"]
FINDING = [
    *("verdict", "favours", "p", "p_low", "p_high", "plans_as_extreme", "plans"),
    *("could_be_outlier", "party", "seats_gained"),
    *("peak_swing", "also_favours", "also_swing", "party_p_high"),  # which qualify `favours`
]
# How a plan was brought to whole units: each column, and its key in an `Assignment.record`.
READING = {
    "read_as": "method",
    "split_units": "split_units",
    "moved_people": "moved_people",
    "filled_people": "people_from_neighbours",
}
AS_DRAWN = ["deviation_as_drawn", "people_range_as_drawn"]
_WORDS = ["read_as", "ensemble", "verdict", "favours", "also_favours", "party", "breaks"]


class Entry(NamedTuple):
    """One plan of a scorecard.

    Attributes:
        name: Its name. That of a folder's or a search's plan is `folder/file` or `search/plan-1`.
        source: Where it is from: the config's `plans`, a folder, a search, or a Python call.
        plan: The plan, or None if it could not be read.
        fault: Why it could not.
        record: How it was read, as an `Assignment.record`.
    """

    name: str
    source: Literal["given", "folder", "search", "python"]
    plan: GivenPlan | None
    fault: str = ""
    record: Mapping[str, Any] = MappingProxyType({})


class Scorecard:
    """The measures of some plans, and their findings.

    Args:
        study: The study whose units they divide.
        entries: The plans.
        ensemble: The ensemble to judge them by, if there is one.

    Attributes:
        table: The table of scorecard.csv, with a row for each entry in order.
        yardstick: What measured them.
    """

    def __init__(
        self, study: StudyFiles, entries: Iterable[Entry], ensemble: Ensemble | None
    ) -> None:
        self._study, self._entries, self.yardstick = study, list(entries), Yardstick(study)
        plans = {at: entry.plan for at, entry in enumerate(self._entries) if entry.plan}
        names = [(entry.name, entry.source, entry.fault) for entry in self._entries]
        reading = [[entry.record.get(key) for key in READING.values()] for entry in self._entries]
        drawn = [_as_drawn(entry, study.settings.members) for entry in self._entries]
        measures = self.yardstick.table([plan.assignment for plan in plans.values()])
        # A search's plans are chosen for being extreme, so no test of how unusual they are is fair.
        judged = {at: plan for at, plan in plans.items() if self._entries[at].source != "search"}
        parts = [
            pd.DataFrame(names, columns=NAMING),
            measures.set_axis(list(plans)),
            self._findings(ensemble, judged).reindex(columns=["ensemble", *FINDING, "breaks"]),
            pd.DataFrame(reading, columns=list(READING)),
            pd.DataFrame(drawn, columns=AS_DRAWN, dtype=float),
        ]
        table = pd.concat([part.reindex(range(len(names))) for part in parts], axis="columns")
        table[_WORDS] = table[_WORDS].astype("str").fillna("")
        self.table = table.astype(dict.fromkeys(list(READING)[1:], float))

    def _findings(self, ensemble: Ensemble | None, plans: dict[int, GivenPlan]) -> pd.DataFrame:
        if ensemble is None or not plans:
            return pd.DataFrame()
        breaks = list(rule_breaks(ensemble, [plan.assignment for plan in plans.values()]))
        table = pd.DataFrame({"ensemble": ensemble.name, "breaks": breaks}, list(plans))
        if not self._study.settings.elections:
            return table
        # The ensemble is read again only for plans whose findings are not stored.
        stored, entries = ensemble.table("findings").set_index("plan"), self._entries
        named = {at: entries[at].name for at in plans if entries[at].source == "given"}
        found = [stored.loc[list(named.values())].set_axis(list(named))] if named else []
        if others := {str(at): plan for at, plan in plans.items() if at not in named}:
            usual = usual_ess(ensemble.table("diagnostics"))
            fresh = ensemble.baseline.judge(others, usual, ensemble.withheld)
            found.append(fresh.set_axis(list(map(int, others))))
        return table.join(pd.concat(found)[FINDING])


def _as_drawn(entry: Entry, members: Sequence[int]) -> tuple[float, float]:
    """A plan's largest deviation on blocks, and its range in people for each member."""
    if not (counted := entry.record.get("people_as_drawn")):
        return np.nan, np.nan
    people = np.array(counted)
    each = people / members_by_rank(people, members)
    return np.abs(deviations(people, members)).max(), np.ptp(each)


def rule_breaks(ensemble: Ensemble, assignments: Iterable[np.ndarray]) -> Iterator[str]:
    """For each plan in `assignments`, sentences on any rules of `ensemble` that it breaks."""
    study = ensemble.study
    rules = study.settings.rules_for(ensemble.name)
    limited = {n: e for n, e in rules.score.items() if make_term(n, e).limit is not None}
    target = rules_recipe(
        study.path, study.settings.districts, rules._replace(score=limited)
    ).stated
    for codes in assignments:
        faults = target.faults(codes)
        if rules.tolerance is None:  # another tool's plans, with none stated
            unstated = target.problem.broken_rules(codes).get("tolerance")
            faults = [fault for fault in faults if fault != unstated]
        yield " ".join(faults)


def study_entries(study: StudyFiles) -> Iterator[Entry]:
    """The plans of `study`: those that are named, then its folders', then its searches'."""
    for name, plan in study.data.plans.items():
        yield Entry(name, "given", plan, record=study.json(f"checks/plans/{slug(name)}"))
    for name, folder in study.settings.folders.items():
        yield from folder_entries(name, folder, study)
    for name, search in study.settings.searches.items():
        for rank in range(1, search.plans + 1):
            file = study.path / "searches" / name / f"plan-{rank}.csv"
            plan = read_plan(file, study.data.ids, study.districts)
            yield Entry(f"{name}/plan-{rank}", "search", plan)


def folder_entries(name: str, folder: PlanFolder, study: StudyFiles) -> Iterator[Entry]:
    """The plans of `study` in the `folder` that has this `name`."""
    from chainmander.prepare.plans.submissions import read_submissions  # slow to import

    settings = study.settings
    for file, found in read_submissions(folder, settings, settings.members, study.path):
        if isinstance(found, str):
            yield Entry(f"{name}/{file}", "folder", None, found)
        else:
            plan = GivenPlan(np.array(found.labels), found.district.astype(np.uint16))
            yield Entry(f"{name}/{file}", "folder", plan, record=found.record)


def entries_from(plans: Any, study: StudyFiles) -> Iterable[Entry]:
    """Plans of `study`, from `plans` as `Study.scorecard` takes them."""
    is_path = (
        isinstance(plans, str) and plans not in study.plans and Path(plans).expanduser().is_dir()
    )
    if is_path or isinstance(plans, Path):
        folder = PlanFolder.model_construct(folder=str(plans))
        return folder_entries(readable(folder.path.resolve().name), folder, study)
    return [Entry(name, "python", plan) for name, plan in as_plans(plans, study).items()]
