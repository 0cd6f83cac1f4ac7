"""Figures of a search: maps of its plans, and the trade-off between two terms."""

from copy import copy
from dataclasses import replace
from textwrap import fill

import pandas as pd
from matplotlib.ticker import MaxNLocator

from chainmander.analysis.study_data import GivenPlan
from chainmander.errors import InputError
from chainmander.plots.colours import BLUE, INK, MUTED, ORANGE
from chainmander.plots.maps import plan_map
from chainmander.plots.marks import short, stamped
from chainmander.plots.style import Chart, drawing
from chainmander.prose import capital
from chainmander.search.optimisation import Found
from chainmander.study import Study


def search_maps(study: Study, found: Found, name: str = "search") -> list[Chart]:
    """Draw a map of each plan that a search found.

    Args:
        study: The opened study on whose units it searched. They must have polygons.
        found: The search's results.
        name: What the maps call the search.

    Returns:
        The charts, best plan first.
    """
    ids = study.data.ids
    plans = {
        f"{name}-{rank}": GivenPlan.of(plan.reindex(ids).astype("str"), study.districts, "The plan")
        for rank, plan in enumerate(found.plans, start=1)
    }
    shown = copy(study)
    shown.data = replace(study.data, plans=plans)
    return [plan_map(shown, plan) for plan in plans]


def trade_off_figure(found: Found, study: Study | None = None) -> Chart:
    """Plot what the optimised term costs in the other.

    Args:
        found: The results of a search that had a second term.
        study: Its study, to name in the footer.

    Returns:
        A chart whose data has both terms' values for each plan drawn.
    """
    if len(found.criteria) < 2:
        raise InputError("This search has no trade-off. Give it a second term, as `against`.")
    (x, across), (y, up) = found.criteria.items()
    edge, best = found.trade_off, found.table
    with drawing(4.0) as (figure, axes):
        line = {"color": BLUE, "marker": "o", "markersize": 4.5, "linewidth": 1}
        axes.plot(edge[x], edge[y], drawstyle="steps-post", label="Trade-off plans", **line)
        ring = {"marker": "D", "markerfacecolor": "none", "color": ORANGE, "markersize": 8}
        axes.plot(best[x], best[y], linestyle="none", label="The search's plans", **ring)
        for point, ranks in best.groupby([x, y])["plan"]:
            label = short(", ".join(map(str, ranks)), 12)
            axes.annotate(label, point, (7, 4), textcoords="offset points", color=INK, size="small")
        for axis, column, words in ((axes.xaxis, x, across), (axes.yaxis, y, up)):
            axis.set_label_text(fill(capital(short(words, 130)), 70 if column == x else 44))
            whole = (pd.concat([edge[column], best[column]]) % 1 == 0).all()
            axis.set_major_locator(MaxNLocator(7, integer=bool(whole), min_n_ticks=1))
        axes.margins(0.08)
        axes.grid()
        figure.legend(loc="outside upper left", ncols=2, labelcolor=MUTED)
        sets = {"trade-off": edge, "search": best}
        data = pd.concat(
            {name: table[["plan", x, y]] for name, table in sets.items()}, names=["(set)"]
        ).reset_index(level=0)
        title = f"The trade-off between {short(x)} and {short(y)}"
        caption = (
            "Each dot is a plan that keeps every rule, and that no other plan found matches on "
            "both measures and beats on one. Better plans may exist."
        )
        if study is None:
            return Chart(figure, "trade-off", data, title, caption)
        return stamped(study, None, figure, "trade-off", data, title, caption)
