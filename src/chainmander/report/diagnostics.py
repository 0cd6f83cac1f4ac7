"""The evidence that an ensemble's chains have converged."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from chainmander.analysis.statistics import STATISTICS
from chainmander.plots.style import GREY, MUTED, PALETTE, VERMILION, Exhibit, drawing, publish
from chainmander.prose import number, percent, plural, quoted
from chainmander.report.results import EnsembleResults, StudyResults, Table, records
from chainmander.report.wording import Cell
from chainmander.sampling.dataset import Dataset

TRACE_POINTS = 150
WORST = 8


def overview(study: StudyResults) -> Table:
    """One row for each ensemble."""
    header = [
        "Ensemble",
        "Result",
        "Plans",
        "Distinct plans",
        "Worst R-hat",
        "Least effective size",
    ]
    rows = []
    for ensemble in study.ensembles:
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


def least_settled(ensemble: EnsembleResults) -> Table:
    """The gated statistics that came nearest to failing, failures first."""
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


def diversity(ensemble: EnsembleResults) -> Table:
    """How much the plans of each chain vary."""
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


def convergence_figure(study: StudyResults, ensemble: EnsembleResults) -> Exhibit:
    """Each chain's path, and every gated statistic against the limits."""
    scalars = Dataset(ensemble.path).scalars()[["chain", "draw", "cut_edges"]]
    every = max(1, scalars["chain"].value_counts().max() // TRACE_POINTS)
    trace = scalars[scalars["draw"] % every == 0]
    gated = ensemble.table("diagnostics", gated=True)
    with drawing(2.7, ncols=2, width_ratios=[1.15, 1]) as (figure, (left, right)):
        for position, (_, chain) in enumerate(trace.groupby("chain")):
            colour = PALETTE[position % len(PALETTE)]
            left.plot(chain["draw"], chain["cut_edges"], color=colour, linewidth=0.6, alpha=0.8)
        left.set(title="Each chain's path", xlabel="Plans saved", ylabel="Cut edges")
        left.locator_params(nbins=5)
        _against_limits(right, gated, ensemble.convergence["limits"])
        caption = (
            "Left: each colour is one chain, started from its own random plan. Chains that have "
            "converged overlap and do not drift. Right: each dot is a statistic that varies. To "
            "pass, all must lie below and to the right of the dashed limits."
        )
        return publish(
            figure,
            study.figures,
            f"convergence-{ensemble.name}",
            pd.concat([trace, gated]),
            title=f"Convergence of the ensemble {quoted(ensemble.name)}",
            caption=caption,
        )


def _against_limits(axes: Axes, gated: Any, limits: dict[str, float]) -> None:
    size = gated[["ess", "tail_ess"]].min(axis=1).clip(lower=1).to_numpy(float)
    rhat, failed = gated["rhat"].to_numpy(float), (gated["status"] == "failed").to_numpy()
    for chosen, marker, colour in ((~failed, "o", MUTED), (failed, "x", VERMILION)):
        axes.plot(size[chosen], rhat[chosen], marker, color=colour, markersize=3, alpha=0.7)
    axes.axhline(limits["rhat"], color=GREY, linewidth=0.9, linestyle="--")
    axes.axvline(limits["ess"], color=GREY, linewidth=0.9, linestyle="--")
    axes.set_xscale("log")
    sizes = np.append(size[np.isfinite(size)], limits["ess"])
    axes.set_xlim(min(sizes.min() / 1.5, 80), max(sizes.max() * 1.5, 1500))
    axes.xaxis.set_major_locator(LogLocator(numticks=5))
    axes.xaxis.set_major_formatter(lambda value, _: number(value))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.locator_params(axis="y", nbins=5)
    axes.set(title="Statistics against the limits", xlabel="Effective size", ylabel="R-hat")
