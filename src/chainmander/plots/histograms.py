"""Histograms of an ensemble's seats and partisan measures, with the given plans marked."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from chainmander.analysis.results import records
from chainmander.analysis.statistics import STATISTICS
from chainmander.config.base import slug
from chainmander.ensemble.ensemble import Ensemble
from chainmander.errors import InputError
from chainmander.plots.colours import BARS, MUTED
from chainmander.plots.marks import (
    boxes,
    legend,
    percent_tick,
    plan_mark,
    plan_titles,
    short,
    stamped,
)
from chainmander.plots.style import Chart, drawing
from chainmander.prose import chance, number, party_name, plural
from chainmander.study import Study


def seats_figure(study: Study, ensemble: Ensemble, election: str) -> Chart:
    """Draw the histogram of seats, with the given plans marked.

    Args:
        study: An opened study.
        ensemble: The plans that the bars count.
        election: The election whose votes decide the seats.

    Returns:
        A chart with a panel for each party or, of two parties, for the first.
    """
    parties = study.counted(election)
    key = {"election": election, "statistic": "seats"}
    with drawing(0.9 + 2.1 * len(parties) ** 0.8, nrows=len(parties), squeeze=False) as (fig, grid):
        data = []
        for axes, party in zip(grid.flat, parties, strict=True):
            data.append(_histogram(axes, study, ensemble, party=party, **key))
            axes.set_xlabel(f"Seats won by {short(party_name(party))}, of {study.seats}")
            share = "Share of sampled plans" if len(parties) == 1 else "Share of plans"
            axes.set_ylabel("Probability" if ensemble.listed else share)
            top = min(1, axes.get_ylim()[1])
            ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, top)
            axes.set_yticks([tick for tick in ticks if tick <= top])
            axes.yaxis.set_major_formatter(percent_tick)
            axes.grid(axis="y")
        labels = plan_titles(study)
        if len(parties) == 1:
            won = ensemble.rows("outliers", party=parties[0], **key)[: len(labels)]
            labels = [f"{study.title('plan', row.plan)}: {number(row.value)}" for row in won]
        bars = f"{number(ensemble.info['plans'])} sampled plans"
        caption = "Each bar is the share of the sampled plans that give that number of seats."
        if ensemble.weights is not None:
            bars += ", by weight"
        if ensemble.listed:
            bars = f"{plural(ensemble.listed, 'valid plan')}, by exact probability"
            caption = "Each bar is the exact probability that a plan gives that number of seats."
        legend(fig, {bars: BARS}, labels)
        if study.compared:
            caption += (
                " A given plan's count is common if its mark stands over a tall bar, and rare if "
                "it stands where the bars are low or absent."
            )
        title = f"Seats with the votes of {study.title('election', election)}"
        name = f"seats-{slug(election)}"
        return stamped(study, ensemble, fig, name, pd.concat(data), title, caption)


def measures_figure(study: Study, ensemble: Ensemble, election: str) -> Chart:
    """Draw the histograms of the efficiency gap and the like, with the given plans marked.

    Args:
        study: An opened study.
        ensemble: The plans that the bars count.
        election: The election whose votes are used.

    Returns:
        A chart with a panel for each statistic that is one number for a plan.
    """
    present = ensemble.table("summary", election=election)["statistic"].unique()
    names = [name for name in present if not STATISTICS[name].each]
    rows, spacing = math.ceil(len(names) / 2), {"hspace": 0.1, "wspace": 0.08}
    with drawing(0.4 + 1.4 * rows, nrows=rows, ncols=2, gridspec_kw=spacing) as (figure, grid):
        data = []
        for axes, name in zip(grid.flat, names, strict=False):
            data.append(_histogram(axes, study, ensemble, election=election, statistic=name))
            axes.set_title(STATISTICS[name].title)
            axes.set_xlabel(_off_scale(ensemble, election, name), color=MUTED, fontsize="small")
            axes.yaxis.set_visible(False)
            axes.spines["left"].set_visible(False)
            axes.locator_params(axis="x", nbins=5)
            if STATISTICS[name].percent:
                axes.xaxis.set_major_formatter(percent_tick)
        for axes in grid.flat[len(names) :]:
            axes.remove()
        legend(figure, {"sampled plans": BARS}, plan_titles(study))
        signed = ", ".join(STATISTICS[name].title for name in names if STATISTICS[name].signed)
        caption = (
            "In each panel, taller bars are values that more sampled plans have. What counts is "
            "a plan's distance from the bars, not from zero: where voters live can move the "
            f"bars away from zero. Further right favours {party_name(study.parties(election)[0])} "
            f"in these panels: {signed}."
        )
        title = f"Partisan measures with the votes of {study.title('election', election)}"
        name = f"measures-{slug(election)}"
        return stamped(study, ensemble, figure, name, pd.concat(data), title, caption)


def _off_scale(ensemble: Ensemble, election: str, name: str) -> str:
    """The plans that a statistic's bars cannot show, and the side on which they count."""
    (row,) = ensemble.rows("summary", election=election, statistic=name)
    sides = {"left": row.off_scale_low, "right": row.off_scale_high}
    parts = [f"{chance(share)} to the {side}" for side, share in sides.items() if share]
    return f"Not shown, as {STATISTICS[name].off_scale}: {', '.join(parts)}" if parts else ""


def _histogram(axes: Axes, study: Study, ensemble: Ensemble, **key: str) -> pd.DataFrame:
    """Draw one statistic's bars and the plans' marks, and return what was drawn."""
    bins = ensemble.table("histograms", **key)
    if "share" not in bins:  # release 0.2.0 wrote counts alone, and left sweeps out of them
        if key["statistic"] != "seats":
            raise InputError(f"An earlier release made {ensemble.path}. Run the pipeline again.")
        bins = bins.assign(share=bins["plans"] / len(ensemble))
    given = ensemble.table("outliers", **key)
    given = given[given["plan"].isin(study.shown) & given["value"].notna()]
    low, high = bins["low"].to_numpy(float), bins["high"].to_numpy(float)
    shares = bins["share"].to_numpy(float)
    values = np.concatenate([low, high, given["value"].to_numpy(float)])
    if not len(values):
        axes.text(0.5, 0.5, "undefined for every plan", ha="center", transform=axes.transAxes)
        axes.set_xticks([])
        return bins
    whole = not STATISTICS[key["statistic"]].percent and np.array_equal(values, values.round())
    reach = np.ptp(values) or (1 if whole else 0.02)
    if np.array_equal(low, high):
        step = 1 if whole else max(np.diff(low).min(initial=reach / 12), reach / 150)
        low, high = low - 0.42 * step, high + 0.42 * step
    boxes(axes, low, high, np.zeros(len(low)), shares, BARS)
    top = shares.max(initial=0) or 1
    rise = 0.09 if key["statistic"] == "seats" else 0.2
    placed: list[float] = []
    for row in records(given):
        level = sum(abs(row.value - other) < reach / 20 for other in placed)
        placed.append(row.value)
        height = top * (1 + rise * (0.8 + level))
        mark = plan_mark(study.compared.index(row.plan), 7.5, line=1.1)
        axes.plot([row.value] * 2, [0, height], markevery=[1], clip_on=False, **mark)
    margin = max(0.06 * reach, 1.4 if whole and reach < 6 else 0.7 * whole)
    left, right = values.min() - margin, values.max() + margin
    if whole and values.min() >= 0:
        left = max(left, -0.7)
    if key["statistic"] == "seats":
        right = min(right, study.seats + 0.7)
    axes.set(xlim=(left, right), ylim=(0, max(top, axes.dataLim.y1) * (1 + rise / 2)))
    if whole:
        axes.xaxis.set_major_locator(MaxNLocator(14, integer=True, steps=[1, 2, 5, 10]))
    marks = given[["plan", "election", "party", "statistic", "value"]]
    return pd.concat(
        [bins.drop(columns="group").rename(columns={"share": "share_of_plans"}), marks]
    )
