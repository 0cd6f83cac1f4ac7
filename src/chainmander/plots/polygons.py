"""Draw maps of many polygons, at a cost that depends on what can be seen and not on their number.

The units are laid on a fine grid once. Each map then traces the outline of every class of units
(a district, a band of values) from that grid, so nothing is dissolved and the result is vector art.
"""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
import shapely
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import distance_transform_edt, find_objects

from chainmander.plots.colours import PALE, Fill, ink_on

BATCH = 5_000  # polygons whose coordinates are in memory at a time
MOST_VECTOR_POINTS = 25_000  # a busier layer is stored as an image, which is then smaller


def paint(axes: Axes, paths: Sequence[Path], fills: Any, edge: str, width: float) -> None:
    """Draw areas.

    Args:
        axes: Where to draw.
        paths: The areas' outlines.
        fills: One colour, "none", or a colour or a `Fill` for each area.
        edge: The colour of the outlines.
        width: Their width, in points.
    """
    alike: dict[Fill, list[Path]] = {}  # each fill is drawn as one path, which is far quicker
    for path, fill in zip(paths, repeat(fills) if isinstance(fills, str) else fills, strict=False):
        if len(path):
            alike.setdefault(Fill(fill) if isinstance(fill, str) else fill, []).append(path)
    merged = {fill: Path.make_compound_path(*own) for fill, own in alike.items()}
    plain: dict[str, Any] = {"edgecolors": edge, "linewidths": width, "joinstyle": "round"}
    layers = [PathCollection([*merged.values()], facecolors=[x.colour for x in merged], **plain)]
    hatched: dict[tuple[str, str], list[Path]] = {}
    for (colour, hatch), path in merged.items():
        if hatch:
            hatched.setdefault((hatch, ink_on(colour)), []).append(path)
    for (hatch, ink), own in hatched.items():
        layers.append(PathCollection(own, facecolors="none", edgecolors=ink, lw=0, hatch=hatch))
    for layer in layers:
        layer.set_rasterized(sum(map(len, paths)) > MOST_VECTOR_POINTS)
        axes.add_collection(layer, autolim=False)


class PolygonMap:
    """Polygons laid on a grid, ready to be drawn many times in different colours.

    Args:
        polygons: Shapely polygons, one for each unit.
        bounds: The (west, south, east, north) to zoom in on. By default all are in view.
        cells: How many cells the grid has along its longer side.
    """

    def __init__(
        self, polygons: ArrayLike, bounds: Sequence[float] | None = None, cells: int = 1400
    ) -> None:
        shapes = np.asarray(polygons, dtype=object)
        west, south, east, north = shapely.total_bounds(shapes) if bounds is None else bounds
        self.bounds = (west, south, east, north)
        self.aspect = (north - south) / (east - west)
        """Height over width."""
        self.cell = max(east - west, north - south) / cells
        self.origin = np.array([west, south])
        self.count = len(shapes)
        size = np.ceil(np.array([north - south, east - west]) / self.cell).astype(int)
        self.grid = np.full(size, -1, np.int32)
        """The position of the polygon over each cell's centre, or -1; row 0 is the southernmost."""
        low, high = np.hsplit(shapely.bounds(shapes), 2)
        seen = np.flatnonzero(((low <= (east, north)) & (high >= (west, south))).all(axis=1))
        for start in range(0, len(seen), BATCH):
            batch = seen[start : start + BATCH]
            covered, owner = _scan(shapes[batch], self.origin, self.cell, *size)
            self.grid.put(covered, batch[owner])
        self._traced: dict[tuple[bytes, int], list[Path]] = {}

    def draw(
        self,
        axes: Axes,
        classes: ArrayLike | None = None,
        colours: Any = PALE,
        edge: str = "none",
        width: float = 0.5,
        step: int = 1,
    ) -> None:
        """Draw the polygons merged by class, in their own coordinates.

        Args:
            axes: Where to draw. Its limits are set, and its frame is hidden.
            classes: A whole number for each polygon, such as its district. A negative one leaves it
                out. By default all are in one class.
            colours: One colour, "none", or a colour or a `Fill` for each class from 0 up.
            edge: The colour of the classes' outlines.
            width: Their width, in points.
            step: Use only every `step`-th cell, which is enough for a small map.
        """
        numbers = np.zeros(self.count, int) if classes is None else np.asarray(classes)
        if (key := (numbers.astype(np.int32).tobytes(), step)) not in self._traced:
            self._traced[key] = self._outlines(numbers, step)  # a plan is on several maps
        paint(axes, self._traced[key], colours, edge, width)
        west, south, east, north = self.bounds
        margin = 6 * self.cell
        axes.set(xlim=(west - margin, east + margin), ylim=(south - margin, north + margin))
        axes.set_aspect("equal")
        axes.set_axis_off()

    def deepest_points(
        self, classes: ArrayLike, step: int = 4
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Find the best place for each class's label.

        Args:
            classes: A whole number for each polygon, as `draw` takes.
            step: Use only every `step`-th cell.

        Returns:
            For each class from 0 up, the x and y of a point well inside it, and how far that is
            from its edge. The distance is 0 for a class that is not in view.
        """
        numbers = np.asarray(classes)
        points, room = np.zeros((int(numbers.max()) + 1, 2)), np.zeros(int(numbers.max()) + 1)
        for number, mask, corner in self._masks(numbers, step):
            depth = distance_transform_edt(mask)
            deep = np.argwhere(depth >= 0.93 * depth.max())
            row, column = deep[np.square(deep - deep.mean(axis=0)).sum(axis=1).argmin()]
            points[number] = corner + step * self.cell * np.array([column, row])
            room[number] = step * self.cell * (depth[row, column] - 0.5)
        return points, room

    def _outlines(self, classes: NDArray[Any], step: int) -> list[Path]:
        paths = [Path(np.empty((0, 2)))] * (int(classes.max()) + 1)
        for number, mask, corner in self._masks(classes, step):
            rings = [Path(corner + ring * step * self.cell, closed=True) for ring in _trace(mask)]
            paths[number] = Path.make_compound_path(*rings)
        return paths

    def _masks(
        self, classes: NDArray[Any], step: int
    ) -> Iterator[tuple[int, NDArray[np.bool_], NDArray[np.float64]]]:
        """Each class in view, its cells with a border of one, and the first cell's centre."""
        labels = np.append(np.maximum(classes.astype(np.int32) + 1, 0), np.int32(0))
        image = labels[self.grid[::step, ::step]]
        for number, box in enumerate(find_objects(image)):
            if box is not None:
                first = step * (np.array([box[1].start, box[0].start]) - 1) + 0.5
                yield number, np.pad(image[box] == number + 1, 1), self.origin + first * self.cell


def _trace(mask: NDArray[np.bool_]) -> list[NDArray[np.float64]]:
    """The rings around the true cells, with the grid's staircase smoothed away."""
    lines: Any = contour_generator(z=mask, line_type="ChunkCombinedOffset").lines(0.5)
    points, offsets = lines[0][0], lines[1][0].astype(np.int64)
    rings = shapely.from_ragged_array(shapely.GeometryType.LINESTRING, points, (offsets,))
    smooth = shapely.simplify(rings, 0.9, preserve_topology=False)
    return [shapely.get_coordinates(ring) for ring in smooth[shapely.get_num_points(smooth) > 3]]


def _scan(
    shapes: NDArray[np.object_], origin: NDArray[np.float64], cell: float, rows: int, columns: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The cells that the polygons cover, and which covers each, by the even-odd rule."""
    parts, owner = shapely.get_parts(shapes, return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    x, y = ((points - origin) / cell - 0.5).T
    line = np.clip(np.ceil(y), 0, rows).astype(np.int32)
    side = np.flatnonzero((ring[:-1] == ring[1:]) & (line[:-1] != line[1:]))
    which, row = _runs(np.minimum(line[side], line[side + 1]), abs(line[side] - line[side + 1]))
    side = side[which]
    across = x[side] + (row - y[side]) / (y[side + 1] - y[side]) * (x[side + 1] - x[side])
    crossing = row * columns + np.clip(np.ceil(across), 0, columns).astype(np.int64)
    unit = owner[part[ring[side]]]
    order = np.lexsort((crossing, unit))
    enter, leave = crossing[order[::2]], crossing[order[1::2]]
    span, filled = _runs(enter, leave - enter)
    return filled, unit[order[::2]][span]


def _runs(starts: NDArray[Any], lengths: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Concatenated ranges: for each element, its range's position and its value."""
    which = np.repeat(np.arange(len(starts)), lengths)
    return which, np.arange(len(which)) + (starts - np.cumsum(lengths) + lengths)[which]
