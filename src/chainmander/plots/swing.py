"""The figure of a party's seats as its vote shifts."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from chainmander.analysis.results import where
from chainmander.config.base import slug
from chainmander.ensemble.ensemble import Ensemble
from chainmander.plots.colours import GREY, INNER, MUTED, OUTER
from chainmander.plots.marks import (
    BANDS,
    QUANTILES,
    legend,
    percent_tick,
    plan_mark,
    plan_titles,
    short,
    stamped,
)
from chainmander.plots.style import Chart, drawing
from chainmander.prose import party_name
from chainmander.study import Study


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
        axes.xaxis.set_major_formatter(percent_tick)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        legend(figure, BANDS, plan_titles(study))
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
