"""The markers, boxes, legends and footers that all the figures of a study share."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path

from chainmander.plots.colours import (
    GREEN,
    INK,
    INNER,
    MUTED,
    ORANGE,
    OUTER,
    PURPLE,
    SKY,
    VERMILION,
)
from chainmander.plots.style import WIDTH, Chart

if TYPE_CHECKING:  # slow to import
    from chainmander.ensemble.ensemble import Ensemble
    from chainmander.study import Study

STAMP_SIZE = 7.5  # points
LONGEST_STAMPED = 240  # characters of one name or title
QUANTILES = ["q01", "q05", "q25", "q50", "q75", "q95", "q99"]
BANDS = {"middle 50% of plans": INNER, "middle 98%": OUTER}
# Shape as well as colour tells plans apart, so that a page printed in grey still reads.
_PLAN_MARKS = (("o", INK), ("D", ORANGE), ("s", GREEN), ("^", PURPLE), ("v", SKY))


def plan_mark(position: int, size: float = 6.5, line: float = 0) -> dict[str, Any]:
    """The style in which a given plan is marked.

    Args:
        position: The plan's place among those compared, from 0 to 4.
        size: The marker's size, in points.
        line: The width of the line through the markers, or 0 for none.

    Returns:
        Keyword arguments for `Axes.plot`.
    """
    marker, colour = _PLAN_MARKS[position]
    return {
        "marker": marker,
        "color": colour,
        "markersize": size * (0.85 if marker in "Ds" else 1),
        "markeredgecolor": "white",
        "markeredgewidth": size / 14,
        "linewidth": line,
        "zorder": 10 - position,
    }


def plan_titles(study: Study) -> list[str]:
    """The titles of the given plans that figures mark, in the order of their marks."""
    return [study.title("plan", plan) for plan in study.shown]


def boxes(axes: Axes, left: Any, right: Any, bottom: Any, top: Any, colour: str) -> None:
    """Draw many rectangles as one path, which is far quicker than `Axes.bar`."""
    corners: Any = np.array([[left, bottom], [right, bottom], [right, top], [left, top]], float)
    outline = Path.make_compound_path_from_polys(corners.transpose(2, 0, 1))
    axes.add_collection(PathCollection([outline], color=colour, linewidth=0.2))


def percent_tick(share: float, _: object) -> str:
    """The label of an axis's tick at `share`, as a percentage."""
    return f"{round(100 * share, 6):zg}%".replace("-", "\N{MINUS SIGN}")


def short(name: str, most: int = 26) -> str:
    """`name` on one line of at most `most` characters. Its end, where names differ, is kept."""
    name, end = " ".join(name.split()), most // 3
    cut = f"{name[: most - end - 1]}\N{HORIZONTAL ELLIPSIS}{name[-end:]}"
    return name if len(name) <= most else cut


@cache
def _advance(character: str) -> float:
    """The width of `character` in the figures' font, as a share of the font's size."""
    font = get_font(findfont(FontProperties(family="DejaVu Sans", style="normal", weight=400)))
    font.set_size(100, 72)
    if not font.get_char_index(ord(character)):
        return 1.0  # a viewer takes it from another font
    return font.load_char(ord(character)).linearHoriAdvance / 2**16 / 100


def text_width(text: str, size: float) -> float:
    """The width of one line of `text` at the font size `size`. Both are in points."""
    return size * sum(map(_advance, text))


def wrapped(text: str, size: float, width: float) -> list[str]:
    """`text` in lines at most `width` points wide at the font size `size`, broken between words."""
    for most in range(len(text), 1, -2):
        lines = textwrap.wrap(text, most, break_on_hyphens=False)
        if all(text_width(line, size) <= width for line in lines):
            return lines
    return [text]


def legend(
    figure: Figure, areas: dict[str, str], plans: Sequence[str] = (), size: str = "medium"
) -> None:
    """Add a legend above a figure, in as few rows as fit.

    Args:
        figure: The figure.
        areas: The colour of each kind of bar or band, by its label.
        plans: The names of the given plans, whose marks come first.
        size: The font size.
    """
    handles: list[Any] = [Line2D([], [], **plan_mark(n)) for n in range(len(plans))]
    handles += [Patch(color=colour) for colour in areas.values()]
    for rows in range(1, len(handles) + 1):
        key = figure.legend(
            handles,
            [*(short(plan, 32) for plan in plans), *areas],
            loc="outside upper left",
            ncols=-(-len(handles) // rows),
            fontsize=size,
            handlelength=1.1,
            handletextpad=0.4,
            columnspacing=1.1,
            borderaxespad=0.1,
        )
        if key.get_window_extent().width <= figure.bbox.width or rows == len(handles):
            return
        key.remove()


def stamped(
    study: Study,
    ensemble: Ensemble | None,
    figure: Figure,
    name: str,
    data: pd.DataFrame,
    title: str,
    caption: str,
) -> Chart:
    """Finish a figure with a footer that says what it is, since copies travel without the page.

    Args:
        study: The study that it shows.
        ensemble: The ensemble that it shows, if any. The footer warns if its verdicts are withheld.
        figure: The figure, which is changed in place.
        name: The name of its files, without a suffix.
        data: The numbers drawn.
        title: Its title, which the footer repeats.
        caption: How to read it.

    Returns:
        The chart that holds all of these.
    """
    parts = [study.title(), title, *([f"{ensemble.title} ensemble"] if ensemble else [])]
    parts += ["imported"] if ensemble and ensemble.imported else []
    ellipsis = " \N{HORIZONTAL ELLIPSIS}"
    parts = [textwrap.shorten(part, LONGEST_STAMPED, placeholder=ellipsis) for part in parts]
    lines = wrapped(" \N{MIDDLE DOT} ".join(parts), STAMP_SIZE, 0.97 * 72 * WIDTH)
    colour = MUTED
    if ensemble and ensemble.withheld:
        lines, colour = [*lines, f"Not a finding: this ensemble {ensemble.flaw}."], VERMILION
    figure.set_figheight(figure.get_figheight() + 1.2 * STAMP_SIZE * (len(lines) - 1) / 72)
    figure.supxlabel("\n".join(lines), color=colour, fontsize=STAMP_SIZE, x=0.995, ha="right")
    return Chart(figure, name, data, title, caption)
