from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import shapely
from hypothesis import given
from hypothesis import strategies as st

from chainmander.plots.colours import PALETTE
from chainmander.plots.polygons import PolygonMap
from chainmander.plots.style import Chart, drawing, publish


def saved(folder, draw):
    with drawing() as (figure, axes):
        draw(axes)
    publish(Chart(figure, "f", pd.DataFrame({"x": [1]}), "", ""), folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def cells(seed, count):
    points = shapely.multipoints(np.random.default_rng(seed).random((count, 2)))
    voronoi = shapely.get_parts(shapely.voronoi_polygons(points))
    land = shapely.box(0, 0, 1, 0.8).difference(shapely.Point(0.5, 0.4).buffer(0.1))
    pieces = shapely.intersection(voronoi, land)
    return pieces[~shapely.is_empty(pieces)]


def test_publish__gives_the_same_bytes_whatever_the_users_style(tmp_path):
    first = saved(tmp_path / "a", lambda axes: axes.plot([1, 2], "o"))
    with matplotlib.rc_context({"lines.markersize": 20, "font.family": "serif"}):
        second = saved(tmp_path / "b", lambda axes: axes.plot([1, 2], "o"))
    assert sorted(first) == ["f.csv", "f.pdf", "f.svg"]
    assert first == second


def test_publish__keeps_labels_as_text(tmp_path):
    label = r"<b>x</b> & $\nonsense$"
    svg = saved(tmp_path, lambda axes: axes.set_title(label))["f.svg"]
    assert label in ElementTree.fromstring(svg).itertext()


@given(st.integers(0, 1000), st.sampled_from([None, (0.3, 0.2, 0.7, 0.5)]))
def test_polygon_map__puts_each_cell_in_the_polygon_that_shapely_finds(seed, bounds):
    shapes = cells(seed, 12)
    view = PolygonMap(shapes, bounds, cells=40)
    rows, columns = np.indices(view.grid.shape).reshape(2, -1)
    centres = shapely.points(view.origin + (np.column_stack([columns, rows]) + 0.5) * view.cell)
    expected = np.full(len(centres), -1)
    found, owner = shapely.STRtree(shapes).query(centres, "within")
    expected[found] = owner
    assert view.grid.ravel().tolist() == expected.tolist()


def test_polygon_map__traces_the_outlines_that_shapely_dissolves():
    shapes = cells(1, 60)
    classes = np.arange(len(shapes)) % 3 * 2  # classes 1 and 3 are empty
    with drawing() as (_, axes):
        PolygonMap(shapes).draw(axes, classes, PALETTE)
    for number in (0, 2, 4):
        rings = axes.collections[0].get_paths()[number // 2].to_polygons()
        drawn = shapely.Polygon()
        for ring in rings:
            drawn ^= shapely.make_valid(shapely.Polygon(ring), method="structure")
        true = shapely.union_all(shapes[classes == number])
        assert (drawn ^ true).area < 0.01 * true.area


def test_polygon_map__labels_lie_inside_their_class():
    shapes = cells(2, 30)
    points, room = PolygonMap(shapes).deepest_points(np.arange(len(shapes)))
    assert shapely.contains_xy(shapes, *points.T).all()
    true = shapely.distance(shapely.points(points), shapely.boundary(shapes))
    assert abs(room - true).max() < 0.005


def test_polygon_map__size_does_not_grow_with_the_number_of_polygons(tmp_path):
    x, y = np.indices((200, 200)).reshape(2, -1)
    view = PolygonMap(shapely.box(x, y, x + 1, y + 1))
    files = saved(tmp_path, lambda axes: view.draw(axes, x // 50 + y // 100 * 4, PALETTE, "black"))
    assert len(files["f.svg"]) < 10_000
