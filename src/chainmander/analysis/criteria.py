"""Compare given plans with an ensemble on legal criteria, such as compactness and splits."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chainmander.analysis.comparison import Reference, judged_by_gate
from chainmander.analysis.inference import tails
from chainmander.analysis.inference.draws import Draws
from chainmander.analysis.inference.weighting import Weighting
from chainmander.analysis.rule_criteria import count_breaches, rule_descriptions
from chainmander.analysis.study_data import read_plan
from chainmander.io.spreadsheet import write_spreadsheet
from chainmander.model.target import Target
from chainmander.model.terms import make_term
from chainmander.model.terms._base import Term
from chainmander.prepare.graph.ground import GroundGraph, read_ground

ON_GROUND = "districts_in_pieces_on_ground"
PLAIN = {
    "population_deviation": "the largest deviation of a district from the ideal population",
    "population_range": "the largest district's population less the smallest's, over the ideal",
    "districts_in_pieces": "the number of districts that are not contiguous",
    ON_GROUND: "the number of districts in pieces when each part of a unit is taken by itself",
    "cut_edges": "the number of neighbouring pairs of units that lie in different districts",
}
_COLUMNS = [
    *("plan", "criterion", "description", "better", "value", "ensemble_mean"),
    *("min", "q05", "q50", "q95", "max", *tails.TAILS, "note"),
]


def compare_criteria(
    target: Target,
    reference: Reference,
    plans: dict[str, str | Path],
    regions: Iterable[str],
    folder: Path,
) -> None:
    """Write criteria.csv, which has a row for each given plan and criterion.

    Args:
        target: The ensemble's rules, whose terms are reported with the usual criteria.
        reference: The plans to compare with.
        plans: The file of each given plan, by name. With none, the rows describe the ensemble.
        regions: The kinds of region whose splits are counted.
        folder: The ensemble's folder. `analyse` must have written its other tables there.
    """
    problem = target.problem
    ids = [str(unit) for unit in problem.units.ids]
    given = {n: read_plan(path, ids, problem.districts).assignment for n, path in plans.items()}
    table = criteria_table(target, reference, given, regions, folder)
    write_spreadsheet(table, folder / "criteria.csv")


def criteria_table(
    target: Target,
    reference: Reference,
    plans: dict[str, np.ndarray],
    regions: Iterable[str],
    folder: Path,
    study: Path | None = None,
) -> pd.DataFrame:
    """The table that `compare_criteria` writes.

    Args:
        target: The ensemble's rules, whose terms are reported with the usual criteria.
        reference: The plans to compare with.
        plans: Each unit's district, from 0, in each given plan.
        regions: The kinds of region whose splits are counted.
        folder: The ensemble's folder. `analyse` must have written its other tables there.
        study: The study's folder, if `folder` is not in it.
    """
    exempt = reference.dataset.info.get("exempt_oversize", ())  # their pieces are left to chance
    terms = {"polsby_popper": make_term("polsby_popper", 0)} | region_terms(regions, exempt)
    fault = target.problem.units.measures.fault
    unmeasured = {"polsby_popper": fault} if fault else {}
    yardstick = target.changed(
        score={name: terms[name] for name in terms if name not in unmeasured}
    )
    found = read_ground(study or folder.parent)
    ground = None if isinstance(found, str) else found
    unmeasured |= {ON_GROUND: found} if isinstance(found, str) else {}
    ensemble = _distributions(yardstick, ground, reference, folder)
    blank = ensemble["population_range"]
    ensemble |= dict.fromkeys(unmeasured, replace(blank, values=blank.values * np.nan))
    given = {
        name: measure_criteria(yardstick, ground, plan)
        | _scores(target, plan)
        | count_breaches(target.problem, plan)
        for name, plan in plans.items()
    }
    rows = [
        {"plan": plan, **criterion, **ensemble[name].spread()}
        | ensemble[name].place(values.get(name, np.nan))
        for plan, values in (given or {"": {}}).items()
        for name, criterion in _criteria(target, terms)
    ]
    table = judged_by_gate(pd.DataFrame(rows), folder)
    table["note"] = table["criterion"].map(unmeasured)
    table["verdict"] = table["verdict"].mask(table["note"].notna(), tails.NOT_MEASURED)
    return table[_COLUMNS]


def _distributions(
    yardstick: Target, ground: GroundGraph | None, reference: Reference, folder: Path
) -> dict[str, Draws]:
    """Stored scores are taken over all plans, and the other criteria over the sample of them."""
    scores = _columns(reference.scores(), reference.weighting)
    weighting, batches = reference.thinned(folder, len(yardstick.problem.units))
    contiguous = _all_contiguous(reference.dataset.info)
    problem, imported = yardstick.problem, "imported" in reference.dataset.info
    obeyed = dict.fromkeys(rule_descriptions(problem), 0)  # a drawn or listed plan breaks no rule
    rows = (
        measure_criteria(yardstick, ground, plan, contiguous)
        | (count_breaches(problem, plan) if imported else obeyed)
        for batch in batches()
        for plan in batch
    )
    return _columns(pd.DataFrame(rows), weighting) | scores


def _all_contiguous(info: dict[str, Any]) -> bool:
    """Whether ensemble.json rules out a district in pieces: an imported one, or a frozen one."""
    frozen = (info.get("rules") or {}).get("freeze") or {}
    broken = info.get("imported", {}).get("broken", {})
    return not (frozen.get("in_pieces") or broken.get("contiguity"))


def _columns(table: pd.DataFrame, weighting: Weighting) -> dict[str, Draws]:
    return {name: weighting.draws(table[name].to_numpy()) for name in table}


def region_terms(regions: Iterable[str], with_pieces: Container[str]) -> dict[str, Term]:
    """Terms that count the splits of each kind of region, and the pieces of those `with_pieces`."""
    return {
        f"{name}_{region}": make_term("splits", {"region": region, "form": form})
        for region in regions
        for name, form in (("splits", "split"), ("pieces", "pieces"))
        if form == "split" or region in with_pieces
    }


def _criteria(target: Target, usual: dict[str, Term]) -> Iterator[tuple[str, dict[str, str]]]:
    terms = usual | {f"score_{name}": term for name, term in target.terms.items()}
    counts = rule_descriptions(target.problem) | PLAIN
    known = {name: (text, "lower") for name, text in counts.items()}
    known |= {name: (term.describe(), term.better) for name, term in terms.items()}
    for name, (description, better) in known.items():
        yield name, {"criterion": name, "description": description, "better": better}


def measure_criteria(
    yardstick: Target, ground: GroundGraph | None, assignment: np.ndarray, contiguous: bool = False
) -> dict[str, Any]:
    """A plan's value on each criterion in `PLAIN`, and on each term of a target.

    Args:
        yardstick: The target.
        ground: The parts of the units, if they are known.
        assignment: Each unit's district, from 0.
        contiguous: Whether every district is known to be, which saves time.
    """
    deviations = yardstick.problem.deviations(assignment)
    values = yardstick.measure(assignment) | {
        "population_deviation": np.abs(deviations).max(),
        "population_range": np.ptp(deviations),
        "districts_in_pieces": 0 if contiguous else yardstick.problem.units.broken(assignment),
    }
    if ground:
        whole = contiguous and not ground.has_divided_units
        values[ON_GROUND] = 0 if whole else ground.broken(assignment)
    return values


def _scores(target: Target, assignment: np.ndarray) -> dict[str, Any]:
    return {f"score_{name}": value for name, value in target.measure(assignment).items()}
