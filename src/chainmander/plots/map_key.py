"""The key of a map, which names its parties, election and unit so that a copy stands alone."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from chainmander.plots.colours import GREY, INK, MUTED, Fill
from chainmander.plots.marks import short, text_width, wrapped
from chainmander.plots.polygons import paint
from chainmander.plots.shading import MARGINS, bands, graded
from chainmander.plots.style import WIDTH

_FONT, _ROW = 8, 12  # the key's type and the height of its rows, in points


class Key(NamedTuple):
    """A map's key: a row of graded swatches for each party.

    Attributes:
        heading: What the grades measure, and in which unit.
        columns: Each grade's label.
        rows: Each row's label and fills.
    """

    heading: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[Fill]]

    @property
    def _lines(self) -> list[str]:
        return wrapped(self.heading, _FONT, 0.96 * 72 * WIDTH)

    @property
    def height(self) -> float:
        """The room that it needs, in inches."""
        return _ROW * (len(self._lines) + len(self.rows) + 1.2) / 72

    def draw(self, axes: Axes) -> None:
        """Draw the key on `axes`, which must be as wide as the figure."""
        names = [short(name, 32) for name in self.rows]
        left, cell = max(text_width(name, _FONT) for name in names) + 6, 34
        axes.set(xlim=(0, 72 * WIDTH), ylim=(72 * self.height / _ROW, 0))
        axes.set_axis_off()

        def write(x: float, row: float, text: str, **style: str) -> None:
            axes.text(x, row + 0.75, text, None, fontsize=_FONT, in_layout=False, **style)

        for row, line in enumerate(self._lines):
            write(0, row, line, color=INK)
        top = len(self._lines)
        for column, label in enumerate(self.columns):
            write(left + (column + 0.5) * cell, top + len(names), label, ha="center", color=MUTED)
        swatches, fills = [], []
        for row, (name, own) in enumerate(zip(names, self.rows.values(), strict=True), top):
            write(0, row, name, color=INK)
            corners = Path.unit_rectangle().vertices * np.array([cell, 0.88])
            for column, fill in enumerate(own):
                swatches.append(Path(corners + np.array([left + column * cell, row]), closed=True))
                fills.append(fill)
        paint(axes, swatches, fills, GREY, 0.3)


def margin_key(parties: Sequence[str], election: str) -> Key:
    """The key to districts that are graded by which of `parties` wins `election`, and how well."""
    heading = f"Winner's lead over the runner-up in {election}, in percentage points"
    return Key(heading, bands([0, *MARGINS]), dict(zip(parties, graded(parties), strict=True)))
