"""How given plans and an ensemble compare on the criteria that laws name."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chainmander.analysis.diagnostics.convergence import usual_ess
from chainmander.analysis.inference import tails
from chainmander.analysis.inference.draws import Draws
from chainmander.analysis.inference.exact import draws_of
from chainmander.analysis.sample import Sample, chain_lengths
from chainmander.analysis.study_data import read_plan
from chainmander.analysis.tables import read_table
from chainmander.io.spreadsheet import write_spreadsheet
from chainmander.model.target import Target
from chainmander.model.terms import make_term
from chainmander.model.terms._base import Term
from chainmander.sampling.dataset import Dataset
from chainmander.sampling.listing import list_plans

_PLAIN = {
    "population_deviation": "the largest deviation of a district from the ideal population",
    "population_range": "the largest district's population less the smallest's, over the ideal",
    "districts_in_pieces": "the number of districts that are not contiguous",
    "cut_edges": "the number of neighbouring pairs of units that lie in different districts",
}
_COLUMNS = [
    *("plan", "criterion", "description", "better", "value", "ensemble_mean"),
    *("min", "q05", "q50", "q95", "max", *tails.TAILS, "note"),
]


def compare_criteria(
    target: Target,
    dataset: Dataset,
    plans: dict[str, str | Path],
    regions: Iterable[str],
    folder: Path,
) -> None:
    """Write criteria.csv into `folder`, which holds the ensemble's other tables."""
    terms, fault = _usual_terms(regions), target.problem.units.measures.fault
    unmeasured = {"polsby_popper": fault} if fault else {}
    yardstick = target.changed(
        score={name: terms[name] for name in terms if name not in unmeasured}
    )
    ids = [str(unit) for unit in target.problem.units.ids]
    gate = json.loads((folder / "convergence.json").read_bytes())
    fixed = {"districts_in_pieces": 0, **dict.fromkeys(unmeasured, np.nan)}
    if listing := list_plans(target) if gate["listed"] else None:
        measured = pd.DataFrame(_measure(yardstick, plan) for plan in listing.plans).assign(**fixed)
        every = np.array([len(listing)]), listing.probabilities(target)
        ensemble = _columns(measured, *every) | _columns(listing.scalars(), *every)
    else:
        sample, scalars = Sample(folder / "sample.parquet", len(ids)), dataset.scalars()
        thinned = pd.DataFrame(_measure(yardstick, p) for rows in sample.batches() for p in rows)
        ensemble = _columns(thinned.assign(**fixed), chain_lengths(sample.chains()))
        ensemble |= _columns(scalars, chain_lengths(scalars["chain"]))
    given = {
        name: _measure_given(
            target, yardstick, read_plan(path, ids, target.problem.districts).assignment
        )
        for name, path in plans.items()
    }
    rows = [
        {"plan": plan, **criterion, **ensemble[name].spread()}
        | ensemble[name].place(values.get(name, np.nan))
        for plan, values in (given or {"": {}}).items()
        for name, criterion in _criteria(target, terms)
    ]
    usual = usual_ess(read_table(folder / "diagnostics.csv"))
    table = tails.judge(pd.DataFrame(rows), usual, gate["withheld"])
    table["note"] = table["criterion"].map(unmeasured)
    table["verdict"] = table["verdict"].mask(table["note"].notna(), tails.NOT_MEASURED)
    write_spreadsheet(table[_COLUMNS], folder / "criteria.csv")


def _columns(
    table: pd.DataFrame, lengths: np.ndarray, probabilities: np.ndarray | None = None
) -> dict[str, Draws]:
    return {name: draws_of(table[name].to_numpy(), lengths, probabilities) for name in table}


def _usual_terms(regions: Iterable[str]) -> dict[str, Term]:
    """The criteria that every report gives, whatever the target's own terms."""
    splits = {f"splits_{region}": {"term": "splits", "region": region} for region in regions}
    return {name: make_term(name, entry) for name, entry in {"polsby_popper": 0, **splits}.items()}


def _criteria(target: Target, usual: dict[str, Term]) -> Iterator[tuple[str, dict[str, str]]]:
    terms = usual | {f"score_{name}": term for name, term in target.terms.items()}
    known = {name: (text, "lower") for name, text in _PLAIN.items()}
    known |= {name: (term.describe(), term.better) for name, term in terms.items()}
    for name, (description, better) in known.items():
        yield name, {"criterion": name, "description": description, "better": better}


def _measure(yardstick: Target, assignment: np.ndarray) -> dict[str, Any]:
    deviations = yardstick.problem.deviations(assignment)
    return yardstick.measure(assignment) | {
        "population_deviation": np.abs(deviations).max(),
        "population_range": np.ptp(deviations),
    }


def _measure_given(target: Target, yardstick: Target, assignment: np.ndarray) -> dict[str, Any]:
    scores = {f"score_{name}": value for name, value in target.measure(assignment).items()}
    broken = {"districts_in_pieces": target.problem.units.broken(assignment)}
    return _measure(yardstick, assignment) | scores | broken
