"""The numbers in explore.html. They come from the report's own functions and tables."""

from base64 import b64encode
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import shapely

from chainmander.analysis.contest import Contest
from chainmander.analysis.inference.swing import swings, swung_seats
from chainmander.analysis.matching import WEAK
from chainmander.analysis.results import Folder, StudyFiles
from chainmander.analysis.returns import Returns
from chainmander.analysis.sample import Sample
from chainmander.model.vote_rule import ROUNDING
from chainmander.plots import shading
from chainmander.plots.colours import PALE, ink_on
from chainmander.prepare.plans.labels import label_order
from chainmander.report.explore.outlines import outlines

MOST_UNITS = 30_000  # with more, the page has districts but no units, and so no map
MOST_GIVEN = 40
MOST_SAMPLED = 20  # of each ensemble
_BANDS = ["mean", "q01", "q05", "q25", "q75", "q95", "q99"]

Json = dict[str, Any]


def content(study: StudyFiles) -> Json:
    """All that the page shows of a finished `study`, as JSON values.

    Names are only ever values, and parts of the study refer to one another by position.
    """
    data = study.data
    folders = [Folder(study.path / name) for name in study.settings.ensembles]
    ensembles = [_ensemble(study, folder) for folder in folders]
    standing = [place for place, each in enumerate(ensembles) if not each["withheld"]]
    return {
        "seats": study.seats,
        "rounding": ROUNDING,
        "margins": shading.MARGINS,
        "grades": shading.bands([0, *shading.MARGINS]),
        "plain": PALE,
        "weak": WEAK,
        "swings": swings(study.settings.analysis).tolist(),
        "elections": [_election(study, election) for election in data.elections.values()],
        "groups": [f"Voting-age share: {study.title('group', name)}" for name in data.groups],
        "given": [_given(study, name) for name in _shown(study)],
        "ensembles": ensembles,
        "main": next(iter(standing), 0),
        "units": _units(study) if _has_units(study) else None,
    }


def _shown(study: StudyFiles) -> list[str]:
    return list(study.data.plans)[:MOST_GIVEN]


def _has_units(study: StudyFiles) -> bool:
    return len(study.data.ids) <= MOST_UNITS


def _election(study: StudyFiles, election: Contest) -> Json:
    return {
        "title": study.title("election", election.name),
        "parties": election.parties,
        "share": election.counts[:, 0].sum() / election.counts.sum(),
        "fills": [
            [{"colour": fill.colour, "ink": ink_on(fill.colour)} for fill in fills]
            for fills in shading.graded(election.parties)
        ],
    }


def _listed(study: StudyFiles, plan: str) -> list[int]:
    """The positions of a given plan's districts, in the order of their labels."""
    labels = study.data.plans[plan].labels
    return sorted(range(len(labels)), key=lambda place: label_order(labels[place]))


def _given(study: StudyFiles, name: str) -> Json:
    plan, order = study.data.plans[name], _listed(study, name)
    words = {"title": study.title("plan", name), "labels": plan.labels[order].tolist()}
    return words | _plan(study, np.argsort(order)[plan.assignment])


def _plan(study: StudyFiles, assignment: np.ndarray) -> Json:
    """A plan's districts: their units, people, members, votes and groups."""
    data, packed = study.data, "u1" if study.districts <= 256 else "<u2"
    units = b64encode(assignment.astype(packed).tobytes()).decode() if _has_units(study) else None
    results = [_returns(each, assignment, study.districts) for each in data.elections.values()]
    groups = [_returns(each, assignment, study.districts) for each in data.groups.values()]
    return {
        "assignment": units,
        "people": _compact(np.bincount(assignment, data.population, study.districts)),
        "members": data.members(assignment).tolist(),
        "votes": [[_compact(side) for side in each.votes[:, 0]] for each in results],
        "first_wins": [_first_wins(study, each) for each in results],
        "groups": [_compact(each.share[0]) for each in groups],
    }


def _returns(contest: Contest, assignment: np.ndarray, districts: int) -> Returns:
    """As `tallies.returns_of` gives for one plan, without the seconds that Numba takes to load."""
    sums = [np.bincount(assignment, column, districts) for column in contest.columns.T]
    return contest.returns(np.column_stack(sums).astype(np.int64)[None])


def _first_wins(study: StudyFiles, returns: Returns) -> list[int]:
    """For each district, the position of the least swing at which the first party wins it."""
    each_alone = replace(returns, votes=returns.votes.transpose(0, 2, 1), members=None)
    return (swung_seats(each_alone, study.settings.analysis) == 0).sum(axis=0).tolist()


def _compact(values: np.ndarray) -> list[float]:
    """`values` exactly, with whole numbers written as such."""
    return [int(value) if value.is_integer() else value for value in values.astype(float).tolist()]


def _ensemble(study: StudyFiles, folder: Folder) -> Json:
    gate = folder.json("convergence")
    return {
        "title": study.title("ensemble", folder.name),
        "withheld": gate["withheld"],
        "listed": bool(gate.get("listed")),
        "size": gate.get("listed") or folder.json("ensemble")["plans"],
        "plans": _sampled(study, folder),
        "swing": [_swing(study, folder, election) for election in study.data.elections],
        "matches": [_matches(study, folder, plan) for plan in _shown(study)],
    }


def _sampled(study: StudyFiles, folder: Folder) -> list[Json]:
    """Plans at even steps through the ensemble's sample, which allows for any weights."""
    sample = Sample(folder.path / "sample.parquet", len(study.data.ids))
    index = pd.read_parquet(sample.path, columns=["chain", "draw"])
    size = min(MOST_SAMPLED, len(index))
    chosen = set(((2 * np.arange(size) + 1) * len(index) // (2 * size)).tolist())
    plans = (plan for batch in sample.batches() for plan in batch)
    return [
        {"chain": chain, "draw": draw} | _plan(study, plan)
        for row, (plan, (chain, draw)) in enumerate(zip(plans, index.values.tolist(), strict=True))
        if row in chosen
    ]


def _swing(study: StudyFiles, folder: Folder, election: str) -> list[Json | None]:
    """The ensemble's seats at each swing, or None at one that takes the vote beyond 0 or 100%."""
    grid, table = swings(study.settings.analysis), folder.table("swing", election=election)
    rows: list[Any] = [None] * len(grid)
    for swing, row in zip(table["swing"], table[_BANDS].to_dict("records"), strict=True):
        rows[abs(grid - swing).argmin()] = row
    return rows


def _matches(study: StudyFiles, folder: Folder, plan: str) -> list[list[list[float]]]:
    """By election and district, the middle 90% of the first party's share in its matches."""
    labels = study.data.plans[plan].labels[_listed(study, plan)]
    return [
        folder.table("by-district", plan=plan, election=name, party=election.parties[0])
        .set_index("district")
        .loc[labels, ["q05", "q95", "overlap_mean"]]
        .values.tolist()
        for name, election in study.data.elections.items()
    ]


def _units(study: StudyFiles) -> Json:
    data, regions = study.data, list(study.settings.units.regions)
    drawn = ["geometry"] if study.has_polygons else []
    table = pq.read_table(study.path / "units.parquet", columns=[*regions, *drawn])
    return {
        "ids": data.ids,
        "people": data.population.tolist(),
        "regions": [{"name": name, "values": table[name].to_pylist()} for name in regions],
        "votes": [_counts(election) for election in data.elections.values()],
        "groups": [_counts(group) for group in data.groups.values()],
        "outlines": outlines(shapely.from_wkb(table["geometry"].to_numpy())) if drawn else None,
    }


def _counts(contest: Contest) -> list[list[float]]:
    """Each side's count in each unit. Estimates keep three places, as no district is added here."""
    return [_compact(side.round(3)) for side in contest.counts.T]
