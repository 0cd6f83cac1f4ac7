"""Figures that set the given plans against an ensemble's distribution."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from chainmander.analysis.results import records, where
from chainmander.analysis.statistics import STATISTICS
from chainmander.config.base import slug
from chainmander.ensemble.ensemble import Ensemble
from chainmander.errors import InputError
from chainmander.plots.colours import BARS, GREY, INNER, MUTED, OUTER
from chainmander.plots.marks import legend, plan_mark, short, stamped
from chainmander.plots.style import Chart, drawing
from chainmander.prose import chance, number, ordinal, party_name, plural, setting
from chainmander.study import Study

CLOSE_UP = 24  # with many districts, this many ranks are shown again, larger
NEAR = 0.15  # a threshold further than this from every share is left out of the figure
QUANTILES = ["q01", "q05", "q25", "q50", "q75", "q95", "q99"]
BANDS = {"middle 50% of plans": INNER, "middle 98%": OUTER}


def _percent_tick(share: float, _: object) -> str:
    return f"{round(100 * share, 6):zg}%".replace("-", "\N{MINUS SIGN}")


def _titles(study: Study) -> list[str]:
    return [study.title("plan", plan) for plan in study.shown]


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
            axes.yaxis.set_major_formatter(_percent_tick)
            axes.grid(axis="y")
        labels = _titles(study)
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
                axes.xaxis.set_major_formatter(_percent_tick)
        for axes in grid.flat[len(names) :]:
            axes.remove()
        legend(figure, {"sampled plans": BARS}, _titles(study))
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
    _boxes(axes, low, high, np.zeros(len(low)), shares, BARS)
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


def _boxes(axes: Axes, left: Any, right: Any, bottom: Any, top: Any, colour: str) -> None:
    """Many rectangles as one path, which is far quicker than `Axes.bar`."""
    corners: Any = np.array([[left, bottom], [right, bottom], [right, top], [left, top]], float)
    outline = Path.make_compound_path_from_polys(corners.transpose(2, 0, 1))
    axes.add_collection(PathCollection([outline], color=colour, linewidth=0.2))


def shares_figure(study: Study, election: str, ensemble: Ensemble | None = None) -> Chart:
    """Draw the first party's share in each district, from the lowest to the highest.

    Args:
        study: An opened study.
        election: The election whose votes are used.
        ensemble: The plans whose shares are shown as boxes, if any.

    Returns:
        A chart that marks the given plans. With many districts and two parties, it has a close-up
        of those near 50%.
    """
    party, *others = study.parties(election)
    caption = (
        f"Each plan's districts are lined up from the least to the most {party}. "
        + ("A district takes a place for each of its members. " if study.data.seating else "")
        + ("A district above 50% is won by that party. " if len(others) == 1 else "")
        + _reading(ensemble)
    )
    if ensemble and study.compared:
        caption += (
            " The axis gives places in that line, and not the districts' own numbers. "
            "A sampled plan's marks mostly lie in the boxes. Marks that jump from below them to "
            "above them mean that one party's voters are more concentrated than in sampled plans."
        )
    return _ranked(
        study,
        ensemble,
        {"election": election, "statistic": "share"},
        0.5 if len(others) == 1 else None,
        f"{short(party)} share of the vote",
        (
            f"shares-{slug(election)}",
            f"District vote shares with the votes of {study.title('election', election)}",
            caption,
        ),
    )


def minority_figure(study: Study, group: str, ensemble: Ensemble | None = None) -> Chart:
    """Draw a minority group's share in each district, from the lowest to the highest.

    Args:
        study: An opened study.
        group: The group's name.
        ensemble: The plans whose shares are shown as boxes, if any.

    Returns:
        A chart that marks the given plans. With many districts, it has a close-up of those near the
        study's `opportunity_share`.
    """
    line = study.settings.analysis.opportunity_share
    caption = (
        "Each plan's districts are lined up by the group's share of the voting-age population. "
        + ("Each has one place, however many members it elects. " if study.data.seating else "")
        + f"{_reading(ensemble)} A dashed line marks {setting(line)} if any district comes near it."
    )
    return _ranked(
        study,
        ensemble,
        {"group": group, "statistic": "minority_share"},
        line,
        f"Voting-age share: {short(study.title('group', group))}",
        (
            f"minority-{slug(group)}",
            f"District voting-age shares: {study.title('group', group)}",
            caption,
        ),
    )


def _reading(ensemble: Ensemble | None) -> str:
    if not ensemble:
        return ""
    return "The boxes show the shares that sampled plans have at each place in the line."


def _ranked(
    study: Study,
    ensemble: Ensemble | None,
    key: dict[str, str],
    line: float | None,
    label: str,
    texts: tuple[str, str, str],
) -> Chart:
    if not (ensemble or study.compared):
        raise InputError("The study has neither an ensemble nor a given plan to draw.")
    by_seat = "election" in key and study.seats > study.districts
    count, noun = (study.seats, "seats") if by_seat else (study.districts, "districts")
    ranks = pd.DataFrame({"rank": np.arange(1, count + 1)})
    if ensemble:
        usual = ensemble.table("summary", **key)[["rank", *QUANTILES]]
        ranks = ranks.merge(usual, on="rank")
    given = study.table("plan-statistics", **key)
    columns = [f"plan: {plan}" for plan in study.shown]
    for plan, column in zip(study.shown, columns, strict=True):
        ranks[column] = where(given, plan=plan).sort_values("rank")["value"].to_numpy()
    panels = [ranks]
    if count > 1.5 * CLOSE_UP and line is not None:
        crossing = (ranks["q50" if ensemble else columns[0]] < line).sum()
        first = np.clip(crossing - CLOSE_UP // 2, 0, count - CLOSE_UP)
        panels.append(ranks[first : first + CLOSE_UP])
    with drawing(1.3 + 2.4 * len(panels), nrows=len(panels), squeeze=False) as (figure, grid):
        for axes, panel in zip(grid.flat, panels, strict=True):
            _rank_panel(axes, panel, columns, line)
            axes.set_ylabel(label)
        if len(panels) > 1 and line:
            grid[0, 0].set_title(f"All {count} {noun}")
            grid[1, 0].set_title(f"Close-up of {CLOSE_UP} of them")
        grid[-1, 0].set_xlabel(f"Rank of {noun}, from the lowest share to the highest")
        legend(figure, BANDS if ensemble else {}, _titles(study))
        return stamped(study, ensemble, figure, texts[0], ranks, *texts[1:])


def _rank_panel(axes: Axes, ranks: pd.DataFrame, plans: list[str], line: float | None) -> None:
    rank = ranks["rank"].to_numpy()
    crowded = len(rank) > 1.5 * CLOSE_UP
    if "q50" in ranks:
        half = 0.5 if crowded else 0.38
        _boxes(axes, rank - half, rank + half, ranks["q01"], ranks["q99"], OUTER)
        _boxes(axes, rank - half, rank + half, ranks["q25"], ranks["q75"], INNER)
    size = 3 if crowded else 5 if len(rank) > 16 else 6.5
    for position, column in enumerate(plans):
        aside = 0 if crowded else (position - (len(plans) - 1) / 2) * 0.66 / len(plans)
        axes.plot(rank + aside, ranks[column], **plan_mark(position, size))
    if line is not None and axes.dataLim.y0 - NEAR < line < axes.dataLim.y1 + NEAR:
        axes.axhline(line, color=MUTED, linewidth=0.8, linestyle=(0, (4, 3)))
    axes.autoscale_view()
    axes.set_xlim(rank[0] - 0.7, rank[-1] + 0.7)
    axes.xaxis.set_major_locator(MaxNLocator(14, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.xaxis.set_major_formatter(lambda rank, _: ordinal(round(rank)))
    axes.tick_params(axis="x", labelsize="small")
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(_percent_tick)


def swing_figure(study: Study, ensemble: Ensemble, election: str) -> Chart:
    """Draw the first party's seats as its vote shifts by the same amount in every district.

    Args:
        study: An opened study.
        ensemble: The plans whose seats are shown as bands.
        election: The election whose votes are shifted.

    Returns:
        A chart with a line for each given plan that figures mark.
    """
    party = study.parties(election)[0]
    usual = ensemble.table("swing", election=election)
    given = ensemble.table("swing-plans", election=election)
    data = usual[["swing", "vote_share", "mean", *QUANTILES]].copy()
    share = data["vote_share"].to_numpy()
    actual = share[np.abs(data["swing"].to_numpy()).argmin()]
    with drawing(3.7) as (figure, axes):
        for low, high, colour in (("q01", "q99", OUTER), ("q25", "q75", INNER)):
            edges = data[low] - 0.3, data[high] + 0.3  # so that a band of one count can be seen
            axes.fill_between(share, *edges, color=colour, step="mid", linewidth=0)
        every = max(1, len(share) // 8)
        for position, plan in enumerate(study.shown):
            data[f"plan: {plan}"] = seats = where(given, plan=plan)["seats"].to_numpy()
            mark = plan_mark(position, 5.5, line=1.3)
            start = position * every // len(study.shown)
            axes.plot(share, seats, drawstyle="steps-mid", markevery=(start, every), **mark)
        axes.axhline(study.seats / 2, color=MUTED, linewidth=0.8, linestyle=(0, (4, 3)))
        axes.axvline(actual, color=GREY, linewidth=0.8)
        axes.annotate(
            "this election",
            (actual, 0),
            (3, 4),
            xycoords=axes.get_xaxis_transform(),
            textcoords="offset points",
            color=MUTED,
            fontsize="small",
        )
        axes.set_xlabel(f"{short(party)} share of the statewide vote")
        axes.set_ylabel(f"Seats won by {short(party_name(party))}")
        axes.margins(x=0.01)
        axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(_percent_tick)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        legend(figure, BANDS, _titles(study))
        caption = (
            "Every district's vote is shifted by the same amount, and the seats are counted again. "
            "The bands show the sampled plans; the dashed line is half of the seats."
        )
        if study.compared:
            caption += (
                " A line that leaves the bands as a party's vote falls keeps seats that sampled "
                "plans would lose: a pattern known as a firewall."
            )
        title = f"Seats if the vote of {study.title('election', election)} had shifted"
        return stamped(study, ensemble, figure, f"swing-{slug(election)}", data, title, caption)
