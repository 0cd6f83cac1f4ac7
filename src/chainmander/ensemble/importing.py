"""Store the plans that another tool drew, in the form of an ensemble that chainmander drew."""

import json
import shutil
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chainmander.analysis.tallies import district_totals
from chainmander.config.files import Source, file_name, local_path
from chainmander.config.project import StudySettings
from chainmander.config.sources import as_list
from chainmander.ensemble.formats import open_plans
from chainmander.ensemble.formats._base import Batch, PlanFile
from chainmander.ensemble.order_check import OrderCheck
from chainmander.ensemble.part_writer import PartWriter
from chainmander.ensemble.rule_check import RuleCheck
from chainmander.ensemble.unit_matching import match_units
from chainmander.errors import InputError, suggestion
from chainmander.io.atomic import scratch_folder, write_json
from chainmander.io.columns import as_text
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.plans.members import require_clear_members, unclear_members
from chainmander.prose import plural, series
from chainmander.sampling.adaptation.description import describe_rules
from chainmander.sampling.dataset import FORMAT_VERSION, Dataset

MOST_CHAINS = 1_000
MOST_PLANS = 100_000_000
_ENOUGH_TO_REFUSE = 2_000  # plans, if not one of them is contiguous


def import_ensemble(
    study: StudySettings, name: str, folder: str | Path, out: Path | None = None
) -> Dataset:
    """Read another tool's plans, check them against a study, and store them all.

    Args:
        study: The study's settings, whose paths are relative to the working folder.
        name: One of its `ensembles` that has a `file`.
        folder: The study's results, such as results/studies/iowa. Its graph must have been built,
            and so must any given plan that the ensemble's rules name.
        out: The ensemble's own folder, if it is not to be `folder`/`name`.

    Returns:
        The dataset, which is written to that folder as plans/ and ensemble.json. Under
        `info["imported"]` it says how the units were matched and how many plans break each rule.

    Raises:
        InputError: A file is damaged, or its plans do not fit the study. Nothing is written.
    """
    folder, out = Path(folder), out or Path(folder, name)
    if name not in study.imported_ensembles:
        hint = suggestion(name, study.imported_ensembles)
        raise InputError(f"No ensemble with a `file` is named {name!r}. {hint}")
    if not (folder / "checks" / "graph.json").is_file():
        raise InputError(f"{folder} has no graph. Run the pipeline to build the study's.")
    with scratch_folder(out.parent) as scratch:
        job = _Import(study, name, folder, scratch / "plans")
        for source in as_list(job.settings.file):
            with open_plans(Path(local_path(source)), job.units, job.settings.layer) as plans:
                job.read(source, plans)
        info = job.finish()
        out.mkdir(exist_ok=True)
        shutil.rmtree(out / "plans", ignore_errors=True)
        (scratch / "plans").rename(out / "plans")
        write_json(info, out / "ensemble.json")
    return Dataset(out)


class _Import:
    """One ensemble's files on their way into the folder `parts`."""

    def __init__(self, study: StudySettings, name: str, folder: Path, parts: Path) -> None:
        self.study, self.settings = study, study.imported_ensembles[name]
        self.rules_of = study.rules_for(name).of
        self.rules = RuleCheck(folder, study.districts, study.rules_for(name))
        dropped = json.loads((folder / "checks" / "graph.json").read_bytes())["dropped"]
        ids = pd.Index(self.rules.problem.units.ids, dtype="str")
        self.units = StudyUnits(ids, pd.Index(dropped, dtype="str"), None)
        self.writer = PartWriter(parts, len(ids), study.district_count)
        self.files: list[str] = []
        self.formats: list[str] = []
        self.matched: list[str] = []
        self.notes: list[str] = []
        self.chains: dict[tuple[int, str], int] = {}  # by the file's number and its own label
        self.last_draws: dict[int, float] = {}
        self.plans, self.has_chains = 0, False
        self.has_weights: bool | None = None
        self.lightest, self.heaviest = np.inf, 0.0

    def read(self, source: Source, plans: PlanFile) -> None:
        """Check and store every plan of one open file."""
        name = file_name(source)
        self.files.append(name)
        if (first := next(plans.batches, None)) is None:
            raise InputError(f"{name} holds no plans.")
        width = first.labels.shape[1]
        match = match_units(plans, width, source, self.settings, self.study, self.units)
        order = OrderCheck(name, match, plans.populations, self.rules)
        read = contiguous = 0
        unclear = None
        for batch in chain([first], plans.batches):
            encoded = self._encoded(batch, match.columns)
            measured = self.rules.measure(encoded)
            unclear = unclear or self._first_unclear(batch, encoded)
            chains = self._chains(batch)
            self._note_disorder(chains, batch.draw)
            self.writer.add(chains, encoded, measured.columns | self._weights(batch))
            order.add(batch.labels, measured)
            before, read = read, read + len(encoded)
            contiguous += measured.contiguous.sum()
            if before < _ENOUGH_TO_REFUSE <= read and not contiguous:
                order.conclusion()
            if self.plans + read > MOST_PLANS:
                raise InputError(f"{name} takes the ensemble past {MOST_PLANS:,} plans, the limit.")
        self.plans += read
        self.formats.append(plans.format)
        self.matched.append(order.conclusion())
        if unclear:  # only now, since units in a wrong order would be the fault to name
            place, people = unclear
            advice = "Otherwise remove the plan from the file."
            require_clear_members(people, self.study.members, None, place, advice)
        self.notes += plans.notes + order.notes
        if extra := width - len(match.columns):
            self.notes.append(
                f"Every plan was read without the {plural(extra, 'unit')} that the study drops."
            )

    def _place(self, batch: Batch, row: int) -> str:
        return f"{batch.names[row] if batch.names else 'a plan'} of {self.files[-1]}"

    def _encoded(self, batch: Batch, columns: np.ndarray) -> np.ndarray:
        """The plans on the study's units, with districts from 0."""
        labels, districts = batch.labels.take(columns, axis=1), self.study.district_count
        for row in np.flatnonzero(labels.min(axis=1) < 0)[:1]:
            raise InputError(
                f"In {self._place(batch, row)}, no district is given to "
                f"{self.rules.problem.units.named(labels[row] < 0)}. Check that the file is whole. "
                "If the plans were drawn without those units, list them in `units.drop`."
            )
        plans = self.rules.encode(labels)
        for row in np.flatnonzero(plans.max(axis=1) != districts - 1)[:1]:
            sizes = np.bincount(plans[row])
            fewest = self.rules.problem.units.named(plans[row] == sizes.argmin())
            hint = f" The smallest is {fewest}." if len(sizes) == districts + 1 else ""
            raise InputError(
                f"The study has {districts:,} districts, but {self._place(batch, row)} has "
                f"{len(sizes):,}.{hint} Correct that plan or the study's `districts` or, if it is "
                "not a plan, remove it from the file."
            )
        return plans

    def _first_unclear(self, batch: Batch, plans: np.ndarray) -> tuple[str, np.ndarray] | None:
        """The place and the populations of a plan that does not show its districts' members."""
        members = self.study.members
        if members[0] == members[-1]:
            return None
        people = district_totals(self.rules.problem.population, plans, len(members))
        for row in np.flatnonzero(unclear_members(people, members).any(axis=1))[:1]:
            return self._place(batch, row), people[row]
        return None

    def _chains(self, batch: Batch) -> np.ndarray:
        """Each plan's chain, numbered over all files in the order in which they first appear."""
        self.has_chains |= batch.chain is not None or len(self.files) > 1
        given = [0] * len(batch.labels) if batch.chain is None else batch.chain
        labels = as_text(pd.Series(given, dtype=object))
        for row in np.flatnonzero(labels == "")[:1]:
            raise InputError(f"In {self._place(batch, row)} the chain is blank. Give it one.")
        keys = [(len(self.files), label) for label in labels]
        numbers = [self.chains.setdefault(key, len(self.chains)) for key in keys]
        if len(self.chains) > MOST_CHAINS:
            raise InputError(
                f"With {self.files[-1]} there are over {MOST_CHAINS:,} chains, the limit. Check "
                "that `chain` says which run drew each plan."
            )
        return np.array(numbers)

    def _note_disorder(self, chains: np.ndarray, draws: np.ndarray | None) -> None:
        """Diagnostics take a chain's plans to be in the order in which they were drawn."""
        if draws is None:
            return
        backward = False
        for own, draw in zip(chains.tolist(), map(_number, draws), strict=True):
            backward |= draw < self.last_draws.get(own, draw)
            self.last_draws[own] = draw
        note = (
            f"The plans' numbers in {self.files[-1]} go back within a chain, so it may hold "
            "several runs or have been sorted. The plans were taken in the file's order."
        )
        if backward and note not in self.notes:
            self.notes.append(note)

    def _weights(self, batch: Batch) -> dict[str, np.ndarray]:
        """The column of weights, if there is one."""
        if self.has_weights not in (None, batch.weight is not None):
            raise InputError(
                f"Only one of {self.files[0]} and {self.files[-1]} has weights, so their plans "
                "cannot be pooled. Make each an ensemble of its own."
            )
        self.has_weights = batch.weight is not None
        if batch.weight is None:
            return {}
        weights = np.array([_number(weight) for weight in batch.weight])
        for row in np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))[:1]:
            raise InputError(
                f"In {self._place(batch, row)} the weight is {str(batch.weight[row]) or 'blank'}. "
                "A weight is a number, 0 or more, and not its logarithm."
            )
        self.lightest = min(self.lightest, weights.min())
        self.heaviest = max(self.heaviest, weights.max())
        return {"weight": weights}

    def finish(self) -> dict[str, Any]:
        """Save the last parts, and give the content of ensemble.json."""
        if self.has_weights and not self.heaviest:
            raise InputError(f"Every weight in {series(self.files)} is 0. Remove the weights.")
        districts = self.study.districts
        weighted = bool(self.lightest < self.heaviest)
        if equal := self.has_weights and not weighted:
            self.notes.append("The weights are all equal, so each plan counts once.")
        return {
            "format_version": FORMAT_VERSION,
            "units": len(self.units.ids),
            "districts": self.study.district_count,
            **({"members": districts} if isinstance(districts, dict) else {}),
            "tolerance": self.rules.tolerance,
            **({"rules": describe_rules(problem)} if (problem := self.rules.problem).rules else {}),
            "terms": self.rules.terms(),
            "imported": {
                "files": self.files,
                "format": series(list(dict.fromkeys(self.formats))),
                "matched": " ".join(dict.fromkeys(self.matched)),
                "has_chains": self.has_chains,
                "weighted": weighted,
                "notes": list(dict.fromkeys(self.notes)),
                "rules_of": self.rules_of,
                "largest_deviation": self.rules.largest_deviation,
                "broken": self.rules.broken(),
            },
            "chains": len(self.chains),
            "plans": self.plans,
            "parts": self.writer.finish(without="weight" if equal else None),
        }


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except TypeError, ValueError:
        return np.nan
