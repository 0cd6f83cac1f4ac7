"""The Matplotlib style of every figure, and saving a figure as SVG, PDF and CSV files."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
from cycler import cycler
from matplotlib.figure import Figure

from chainmander.io.spreadsheet import write_spreadsheet
from chainmander.plots.colours import GREY, INK, MUTED, PALE, PALETTE

WIDTH = 6.0  # inches; narrow enough that the labels can still be read on a phone
_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "axes.titley": 1,  # or each drawing measures every tick label to place the title
    "figure.labelsize": "medium",
    "font.size": 10,
    "grid.color": PALE,
    "hatch.linewidth": 0.3,
    "legend.frameon": False,
    "savefig.dpi": 250,
    "svg.fonttype": "none",
    "svg.hashsalt": "chainmander",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": GREY,
    "xtick.labelcolor": MUTED,
    "ytick.color": GREY,
    "ytick.labelcolor": MUTED,
}


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """How a notebook shows the figure, whether or not pyplot has been started."""
        self.savefig(image := BytesIO(), format="png", dpi=120)
        return image.getvalue()


@dataclass(frozen=True)
class Chart:
    """A figure that has been drawn but not saved, with the words and numbers that go with it.

    Attributes:
        figure: The Matplotlib figure.
        name: The name of its files, without a suffix.
        data: The numbers drawn, which are saved as CSV.
        title: Its heading on the page.
        caption: How to read it.
    """

    figure: Figure
    name: str
    data: pd.DataFrame
    title: str
    caption: str


@dataclass(frozen=True)
class Exhibit:
    """A saved figure, as a page's `figure` macro shows it.

    Attributes:
        title: Its heading on the page.
        caption: How to read it.
        image: The SVG, as a data URI.
        link: The path of its files from the page, without a suffix.
    """

    title: str
    caption: str
    image: str
    link: str


@contextmanager
def drawing(height: float = 3.2, **subplots: Any) -> Iterator[tuple[Figure, Any]]:
    """Draw in the house style, whatever the user's own Matplotlib settings.

    Args:
        height: The figure's height in inches.
        subplots: Arguments of `Figure.subplots`.

    Yields:
        The figure and its axes.
    """
    with matplotlib.style.context(["default", _STYLE]):
        figure = _Figure(figsize=(WIDTH, height), layout="constrained")
        yield figure, figure.subplots(**subplots)


def _spare_measuring(figure: Figure) -> None:
    """Keep spines and blank labels out of the layout. For each, every tick would be measured."""
    for axes in figure.axes:
        for spine in axes.spines.values():
            spine.set_in_layout(False)
        for axis in (axes.xaxis, axes.yaxis):
            if not axis.get_label_text():
                axis.set_label_coords(0.5, 0.5)


def _pin_axis_labels(figure: Figure) -> None:
    """Leave the axes' labels where the SVG has them, so that the PDF need not place them again."""
    dpi = figure.dpi
    figure.set_dpi(72)  # that of both formats
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            place = axis.label.get_transform().transform(axis.label.get_position())
            axis.set_label_coords(*axes.transAxes.inverted().transform(place))
    figure.set_dpi(dpi)


def publish(chart: Chart, folder: Path) -> Exhibit:
    """Save `chart` as SVG, PDF and CSV files in `folder`, which must lie beside the page.

    Returns:
        What the page needs to show the figure and to link to its files.
    """
    figure, svg = chart.figure, folder / f"{chart.name}.svg"
    write_spreadsheet(chart.data, svg.with_suffix(".csv"))
    with matplotlib.style.context(["default", _STYLE]):
        if engine := figure.get_layout_engine():  # once, instead of once for each format
            _spare_measuring(figure)
            engine.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(svg, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
        _pin_axis_labels(figure)
        undated = dict.fromkeys(["CreationDate", "Creator", "Producer"])
        figure.savefig(svg.with_suffix(".pdf"), metadata=undated)
    image = "data:image/svg+xml;base64," + b64encode(svg.read_bytes()).decode()
    return Exhibit(chart.title, chart.caption, image, f"{folder.name}/{chart.name}")
