"""The figure that shows whether an ensemble's chains have converged."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from chainmander.ensemble.ensemble import Ensemble
from chainmander.plots.colours import GREY, MUTED, PALETTE, VERMILION
from chainmander.plots.style import Chart, drawing
from chainmander.prose import number, quoted
from chainmander.study import Study

TRACE_POINTS = 150


def convergence_figure(study: Study, ensemble: Ensemble) -> Chart:
    """Draw the evidence that the chains of `ensemble`, one of `study`'s, have converged.

    Returns:
        A chart of each chain's cut edges over time, beside the R-hat and effective size of every
        statistic that the gate covers.
    """
    scalars = ensemble.scores["cut_edges"].reset_index()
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
        start = " or run" if ensemble.imported else ", started from its own random plan"
        caption = (
            f"Left: each colour is one chain{start}. Chains that have "
            "converged overlap and do not drift. Right: each dot is a statistic that varies. To "
            "pass, all must lie below and to the right of the dashed limits."
        )
        title = f"Convergence of the ensemble {quoted(ensemble.title)}"
        return Chart(
            figure, f"convergence-{ensemble.name}", pd.concat([trace, gated]), title, caption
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
