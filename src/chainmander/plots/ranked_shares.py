"""Figures of the districts' shares, from the lowest to the highest, beside an ensemble's."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from chainmander.analysis.results import where
from chainmander.config.base import slug
from chainmander.ensemble.ensemble import Ensemble
from chainmander.errors import InputError
from chainmander.plots.colours import INNER, MUTED, OUTER
from chainmander.plots.marks import (
    BANDS,
    QUANTILES,
    boxes,
    legend,
    percent_tick,
    plan_mark,
    plan_titles,
    short,
    stamped,
)
from chainmander.plots.style import Chart, drawing
from chainmander.prose import ordinal, setting
from chainmander.study import Study

CLOSE_UP = 24  # with many districts, this many ranks are shown again, larger
NEAR = 0.15  # a threshold further than this from every share is left out of the figure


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
        legend(figure, BANDS if ensemble else {}, plan_titles(study))
        return stamped(study, ensemble, figure, texts[0], ranks, *texts[1:])


def _rank_panel(axes: Axes, ranks: pd.DataFrame, plans: list[str], line: float | None) -> None:
    rank = ranks["rank"].to_numpy()
    crowded = len(rank) > 1.5 * CLOSE_UP
    if "q50" in ranks:
        half = 0.5 if crowded else 0.38
        boxes(axes, rank - half, rank + half, ranks["q01"], ranks["q99"], OUTER)
        boxes(axes, rank - half, rank + half, ranks["q25"], ranks["q75"], INNER)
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
    axes.yaxis.set_major_formatter(percent_tick)
