"""Lay out a plan's map: the whole study, and close-ups where districts are too small to label."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from chainmander.plots.colours import INK, MUTED, ink_on
from chainmander.plots.labels import Floats, Panel, best_window
from chainmander.plots.map_key import Key
from chainmander.plots.marks import text_width
from chainmander.plots.polygons import PolygonMap
from chainmander.plots.style import WIDTH, drawing

COLUMNS = 3
MOST_ROWS = 2  # of close-ups under the whole map, which is all that a printed page holds
FEW = 8  # so few labels without a place get lines, and not a last row of close-ups
TALL = 0.75  # a map this high for its width leaves a column for close-ups at its side
_CELL = WIDTH / COLUMNS  # inches
_CLOSE_UP = 72 * (_CELL - 0.2)  # the least side of a close-up, in points
_TITLE = 0.12  # inches
_CENTRED: dict[str, Any] = {
    "ha": "center",
    "va": "center_baseline",
    "in_layout": False,
    "zorder": 7,
}


class View(NamedTuple):
    """One part of a map.

    Attributes:
        polygons: The units in view.
        panel: The labels that it carries.
    """

    polygons: PolygonMap
    panel: Panel


class Atlas:
    """The views of one plan, among which every district has a label.

    Args:
        shapes: The units' polygons.
        whole: Those, laid on a grid.
        assignment: Each unit's district, from 0.
        names: Each district's label.

    Attributes:
        views: The whole map, and then the close-ups.
    """

    def __init__(
        self, shapes: NDArray[Any], whole: PolygonMap, assignment: NDArray[Any], names: list[str]
    ) -> None:
        self.assignment, self.names = assignment, names
        self.font = 9.0 if len(names) <= 20 else 6.5
        self._sizes = np.array([(text_width(name, self.font) + 1.5, self.font) for name in names])
        self._points, self._room = _rough_places(shapes, assignment, len(names))
        self._beside = False
        self.views = [self._view(whole, self._whole_scale(whole), step=4)]
        if whole.aspect >= TALL and len(self._unlabelled()):
            self._beside = True
            self.views = [self._view(whole, self._whole_scale(whole), step=4)]
        self._add_close_ups(shapes, _CLOSE_UP * self.views[0].panel.scale)
        waiting = self._unlabelled()
        for district in waiting:
            point = self._points[district]
            panels = [view.panel for view in self.views[1:] if view.panel.holds(point)]
            closest = min(panels, key=lambda panel: panel.scale, default=self.views[0].panel)
            closest.place_beside(int(district), point, self._points[waiting])

    def _whole_size(self, whole: PolygonMap) -> tuple[float, float]:
        """The width and height that the whole map may take, in inches."""
        if self._beside:
            return 2 * _CELL, 2 * (_CELL + _TITLE)
        return WIDTH, min(4.6, WIDTH * whole.aspect + 0.1)

    def _whole_scale(self, whole: PolygonMap) -> float:
        extent = np.array(whole.grid.shape[::-1]) * whole.cell
        return 1.06 * max(extent / self._whole_size(whole)) / 72  # the layout takes a margin

    def _view(self, polygons: PolygonMap, scale: float, step: int) -> View:
        points, room = polygons.deepest_points(self.assignment, step)
        panel = Panel(polygons.bounds, scale, self._sizes, [])
        panel.place_inside(points, room)
        measured = room > 2 * step * polygons.cell  # else the grid is too coarse to tell
        better = measured & (room > self._room)
        self._points[better], self._room[better] = points[better], room[better]
        return View(polygons, panel)

    def _unlabelled(self) -> NDArray[np.intp]:
        done = [label.district for view in self.views for label in view.panel.labels]
        return np.setdiff1d(np.arange(len(self.names)), done)

    def _add_close_ups(self, shapes: NDArray[Any], unmagnified: float) -> None:
        """Add the close-up that labels the most districts, until all have labels or no room."""
        most = 2 * self._beside + COLUMNS * MOST_ROWS
        tried = np.zeros(len(self.names), int)
        while len(self.views) <= most:
            left = self._unlabelled()
            left = left[tried[left] < 2]
            if len(left) <= (FEW if len(self.views) - 1 == most - COLUMNS else 0):
                return
            window = best_window(
                self._points[left],
                self._room[left],
                self._sizes[left],
                unmagnified / 1.5,
                _CLOSE_UP,
            )
            if window is None:
                return
            polygons = PolygonMap(shapes, window, cells=400)
            view = self._view(polygons, (window[2] - window[0]) / _CLOSE_UP, step=2)
            tried += view.panel.holds(self._points)
            if any(label.district in left for label in view.panel.labels):
                self.views.append(view)

    @contextmanager
    def drawing(self, key: Key | None) -> Iterator[tuple[Figure, list[tuple[Axes, View]]]]:
        """A figure with any `key` at its top, and with empty axes for each view."""
        under = max(0, len(self.views) - 1 - 2 * self._beside)
        _, height = self._whole_size(self.views[0].polygons)
        heights = [height / 2] * 2 + [_CELL + _TITLE] * -(-under // COLUMNS)
        with keyed(key, heights, COLUMNS) as (figure, cells):
            free = [(0, 2), (1, 2)] if self._beside else []
            free += [(2 + place // COLUMNS, place % COLUMNS) for place in range(under)]
            whole = figure.add_subplot(cells[:2, : 2 if self._beside else COLUMNS])
            every = [whole]
            for letter, view, cell in zip(ascii_uppercase, self.views[1:], free, strict=False):
                every.append(axes := figure.add_subplot(cells[cell]))
                axes.set_title(f"Box {letter}", color=MUTED, fontsize=8, pad=2)
                _outline(axes, view.panel.bounds, 0.5)
                self._mark_box(whole, view, letter)
            yield figure, list(zip(every, self.views, strict=True))

    def _mark_box(self, whole: Axes, view: View, letter: str) -> None:
        """Outline a close-up, with its `letter` on the edge, clear of labels and other boxes."""
        _outline(whole, view.panel.bounds, 0.9)
        edge, panel = shapely.box(*view.panel.bounds).exterior, self.views[0].panel
        spots = shapely.line_interpolate_point(edge, np.arange(16) / 16, normalized=True)
        others = [shapely.box(*each.panel.bounds) for each in self.views[1:] if each is not view]
        others += [shapely.Point(label.at) for label in panel.labels]
        clear = shapely.distance(spots[:, None], others).min(axis=1, initial=12 * panel.scale)
        spot = spots[clear.argmax()]
        backing = {"boxstyle": "square,pad=0.12", "facecolor": "black", "linewidth": 0}
        whole.text(spot.x, spot.y, letter, color="white", size=7, bbox=backing, **_CENTRED)

    def label(self, axes: Axes, view: View, colours: Sequence[str]) -> None:
        """Write the labels of `view` on `axes`, each on a patch of its district's colour."""
        labels = view.panel.labels
        if not labels:
            return
        led = [(label.anchor, label.at) for label in labels if label.anchor is not None]
        if led:
            axes.add_collection(LineCollection(led, color=INK, linewidth=0.5), autolim=False)
            axes.plot(*np.array(led)[:, 0].T, "o", color=INK, markersize=1.2)
        backs = [colours[each.district] if each.anchor is None else "white" for each in labels]
        patches = PathCollection(
            [_patch(*self._sizes[label.district]) for label in labels],
            offsets=[label.at for label in labels],
            offset_transform=axes.transData,
            transform=Affine2D().scale(1 / 72) + axes.figure.dpi_scale_trans,
            facecolors=backs,
            edgecolors=["none" if label.anchor is None else INK for label in labels],
            linewidths=0.3,
            zorder=6,
        )
        axes.add_collection(patches, autolim=False)
        for (district, (x, y), _), ink in zip(labels, map(ink_on, backs), strict=True):
            axes.text(x, y, self.names[district], color=ink, size=self.font, **_CENTRED)


@contextmanager
def keyed(key: Key | None, heights: list[float], columns: int) -> Iterator[tuple[Figure, Any]]:
    """Draw a figure that has a key above a grid.

    Args:
        key: The key, if any.
        heights: Those of the grid's rows, in inches.
        columns: How many columns it has.

    Yields:
        The figure, and the GridSpec on which to add axes.
    """
    top = key.height if key else 0.01
    with drawing(top + sum(heights) + 0.3, nrows=2, height_ratios=[top, sum(heights)]) as drawn:
        figure, (above, below) = drawn
        cells = below.get_subplotspec().subgridspec(len(heights), columns, height_ratios=heights)
        below.remove()
        if key:
            key.draw(above)
        else:
            above.remove()
        yield figure, cells


def _rough_places(
    shapes: NDArray[Any], assignment: NDArray[Any], count: int
) -> tuple[Floats, Floats]:
    """A point in each district's largest unit, and a low guess at the room in the district."""
    areas = shapely.area(shapes)
    order = np.lexsort((areas, assignment))
    largest = order[np.cumsum(np.bincount(assignment, minlength=count)) - 1]
    points = shapely.get_coordinates(shapely.point_on_surface(shapes[largest]))
    return points, 0.2 * np.sqrt(np.bincount(assignment, areas, count))


def _patch(width: float, height: float) -> Path:
    """A rectangle about the origin, with its corners cut."""
    x, y, cut = width / 2, height / 2, height / 4
    half = np.array([(x, cut - y), (x, y - cut), (x - cut, y), (cut - x, y)])
    return Path(np.vstack([half, -half, half[:1]]), closed=True)


def _outline(axes: Axes, bounds: Sequence[float], width: float) -> None:
    corners = shapely.get_coordinates(shapely.box(*bounds))
    axes.plot(*corners.T, color="black", linewidth=width, zorder=5)
