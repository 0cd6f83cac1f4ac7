"""The report's tables of evidence that an ensemble's chains have converged."""

from typing import Any

import numpy as np

from chainmander.analysis.results import records
from chainmander.analysis.statistics import STATISTICS
from chainmander.ensemble.ensemble import Ensemble
from chainmander.prose import number, percent, plural
from chainmander.report.wording import Cell, Table
from chainmander.study import Study

WORST = 8


def overview(study: Study) -> Table:
    """A table of what the convergence gate found, with a row for each ensemble of `study`."""
    header = [
        "Ensemble",
        "Result",
        "Plans",
        "Distinct plans",
        "Worst R-hat",
        "Least effective size",
    ]
    rows = []
    for ensemble in study.ensembles.values():
        found = ensemble.convergence
        sizes = [size for size in (found["least_ess"], found["least_tail_ess"]) if size is not None]
        listed = f"all {plural(ensemble.listed, 'plan')} listed" if ensemble.listed else ""
        rows.append(
            [
                ensemble.name,
                Cell(found["status"], listed, ensemble.withheld),
                number(found["plans"]),
                number(found["distinct_plans"]),
                number(found["worst_rhat"], 3),
                number(min(sizes, default=None)),
            ]
        )
    return Table("Convergence of each ensemble", header, rows, text=2)


def least_settled(ensemble: Ensemble) -> Table:
    """A table of the gated statistics of `ensemble`: failures first, then the highest R-hats.

    It has at most `WORST` rows.
    """
    table = ensemble.table("diagnostics", gated=True)
    table = table.assign(failed=table["status"] == "failed")
    worst = table.sort_values(["failed", "rhat"], ascending=False, kind="stable").head(WORST)
    rows = [
        [_name(row), row.status, number(row.rhat, 3), number(row.ess), number(row.tail_ess)]
        for row in records(worst)
    ]
    header = ["Statistic", "Result", "R-hat", "Effective size", "In the tails"]
    return Table(f"The least settled of {number(len(table))} statistics", header, rows, text=2)


def _name(row: Any) -> Cell:
    known = STATISTICS.get(row.statistic)
    title = known.title if known else row.statistic.replace("_", " ").capitalize()
    rank = "" if np.isnan(row.rank) else f"rank {number(row.rank)}"
    return Cell(title, ", ".join(filter(None, [row.election, row.party, row.group, rank])))


def diversity(ensemble: Ensemble) -> Table:
    """A table of how much the plans of `ensemble` vary, in each chain and over all."""
    header = ["Chain", "Plans", "Distinct", "Unlike the one before", "People in another district"]
    rows = [
        [
            row.chain,
            number(row.plans),
            number(row.distinct_plans),
            percent(row.changed),
            percent(row.distance),
        ]
        for row in ensemble.rows("diversity")
    ]
    return Table("Diversity of the plans", header, rows)
