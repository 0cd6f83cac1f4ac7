"""The figures of the cipher experiment, in which many chains try to decode one message."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from chainmander.decoding.result import SUCCESS
from chainmander.plots.colours import BLUE, INK, VERMILION
from chainmander.plots.style import Chart, Exhibit, drawing, publish
from chainmander.prose import SHOWN_SPACE

STARTS = {"random": "From a random key", "frequency": "From the frequency-matched key"}
TRACED = 30


def _trace(experiment: dict[str, Any]) -> Chart:
    steps, rows = experiment["trace_steps"], []
    with drawing(height=3.2, ncols=2, sharey=True) as (figure, panels):
        for axes, (start, title) in zip(panels, STARTS.items(), strict=True):
            runs = experiment["starts"][start]
            for run, trace in enumerate(runs["trace"][:TRACED]):
                colour = BLUE if runs["errors"][run] < SUCCESS else VERMILION
                axes.plot(steps, trace, color=colour, linewidth=0.7, alpha=0.6)
                rows += [(start, run + 1, *point) for point in zip(steps, trace, strict=True)]
            line = axes.axhline(
                experiment["reference_plausibility"], color=INK, linestyle=":", linewidth=1
            )
            axes.set(title=title, xlabel="Step")
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        panels[0].set_ylabel("Log-plausibility")
        # Random keys start so low that they would flatten everything after the first steps.
        later = [value for _, _, step, value in rows if step] + [line.get_ydata()[0]]
        margin = 0.05 * (max(later) - min(later)) + 1
        panels[0].set_ylim(min(later) - margin, max(later) + margin)
        figure.legend(
            [Line2D([], [], color=BLUE), Line2D([], [], color=VERMILION), line],
            ["Succeeds", "Fails", "The default method's key"],
            loc="outside lower center",
            ncols=3,
        )
        return Chart(
            figure,
            "plausibility",
            pd.DataFrame(rows, columns=["start", "run", "step", "log_plausibility"]),
            title="Plausibility along each run",
            caption=f"Each line is one run, up to the first {TRACED}. A run that levels off "
            "below the dotted line is stuck on a local maximum.",
        )


def _errors(experiment: dict[str, Any]) -> Chart:
    rows = []
    with drawing(height=2.4, ncols=2, sharey=True) as (figure, panels):
        for axes, (start, title) in zip(panels, STARTS.items(), strict=True):
            errors = experiment["starts"][start]["errors"]
            _, _, bars = axes.hist(
                errors, np.linspace(0, 1, round(1 / SUCCESS) + 1), color=VERMILION, rwidth=0.9
            )
            bars[0].set_color(BLUE)
            axes.set(title=title, xlabel="Symbols wrong")
            axes.xaxis.set_major_formatter(PercentFormatter(1))
            rows += [(start, run + 1, error) for run, error in enumerate(errors)]
        panels[0].set_ylabel("Runs")
        panels[0].yaxis.set_major_locator(MaxNLocator(5, integer=True))
        return Chart(
            figure,
            "runs",
            pd.DataFrame(rows, columns=["start", "run", "error"]),
            title="Where the runs end",
            caption="The share of symbols that each run has wrong at its last step. "
            "The leftmost bar holds the successes.",
        )


def _heat_map(bigrams: pd.DataFrame) -> Chart:
    letters = [letter.replace(" ", SHOWN_SPACE) for letter in bigrams["first"].unique()]
    matrix = bigrams["probability"].to_numpy().reshape(len(letters), -1)
    with drawing(height=5.2) as (figure, axes):
        image = axes.imshow(matrix, cmap="Blues", norm=PowerNorm(0.5, 0, 1), interpolation="none")
        size = min(9.5, 290 / len(letters))
        axes.set_xticks(range(len(letters)), letters, fontsize=size)
        axes.set_yticks(range(len(letters)), letters, fontsize=size)
        axes.tick_params(length=0)
        axes.set(xlabel="Second letter, y", ylabel="First letter, x")
        figure.colorbar(image, label="T(x, y)", shrink=0.7, ticks=[0, 0.01, 0.1, 0.25, 0.5, 1])
        return Chart(
            figure,
            "bigrams",
            bigrams,
            title="The corpus's bigram matrix",
            caption=f"The probability that letter x is followed by y, where {SHOWN_SPACE} is the "
            "space. Each row sums to one. Colour follows the square root.",
        )


def experiment_figures(
    experiment: dict[str, Any], bigrams: pd.DataFrame | Path, folder: Path
) -> dict[str, Exhibit]:
    """Draw and save the experiment's three figures.

    Args:
        experiment: The `experiment` block of a message's decoding.json.
        bigrams: The corpus's table of letter pairs, or its Parquet file.
        folder: Where to save them, beside the page.

    Returns:
        The saved figures: "trace" (plausibility along each run), "errors" (where the runs end) and
        "bigrams" (the corpus's matrix).
    """
    table = bigrams if isinstance(bigrams, pd.DataFrame) else pd.read_parquet(bigrams)
    charts = {
        "trace": _trace(experiment),
        "errors": _errors(experiment),
        "bigrams": _heat_map(table),
    }
    return {name: publish(chart, folder) for name, chart in charts.items()}
