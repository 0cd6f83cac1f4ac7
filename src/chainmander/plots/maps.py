"""Maps of the given plans, of sampled plans, and of where they differ for voters."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from chainmander.analysis.study_data import GivenPlan
from chainmander.analysis.tallies import returns_of
from chainmander.config.base import slug
from chainmander.ensemble.ensemble import Ensemble
from chainmander.errors import InputError
from chainmander.model.vote_rule import ROUNDING
from chainmander.plots.marks import legend, party_colours, short, stamped
from chainmander.plots.polygons import PolygonMap
from chainmander.plots.style import INK, MUTED, PALE, WIDTH, Chart, drawing
from chainmander.prose import amount, number, percent, quoted
from chainmander.study import Study

SAMPLES = 4
DIFFERENCES = (0.02, 0.05, 0.10)  # the steps of the voters' map, either side of zero
WINDOW = 1 / 10  # the side of a close-up, as a share of the map's longer side
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_AREA_NOTE = "A map shows area, not people, so rural districts look larger than they count."


class _Atlas:
    """A study's polygons, with a close-up where its first plan's districts are crowded."""

    def __init__(self, study: Study) -> None:
        if not study.has_polygons:
            raise InputError("The study's units have no polygons to draw a map from.")
        column = pq.read_table(study.path / "units.parquet", columns=["geometry"])["geometry"]
        shapes = shapely.from_wkb(column.to_numpy())
        self.study, self.whole = study, PolygonMap(shapes)
        first = next(iter(study.data.plans.values()), None)
        window = self._crowded(shapes, first) if first else None
        self.close_up = PolygonMap(shapes, window, cells=600) if window else None

    def _crowded(self, shapes: NDArray[Any], plan: GivenPlan) -> list[float] | None:
        """The square that holds the most districts' centres, if it holds many."""
        corners = shapely.bounds(shapes)
        units = pd.DataFrame((corners[:, :2] + corners[:, 2:]) / 2)
        centres = units.groupby(plan.assignment).median().to_numpy()
        half = WINDOW * max(self.whole.grid.shape) * self.whole.cell / 2
        near = [(abs(centres - centre) < 0.8 * half).all(axis=1) for centre in centres]
        inside = centres[max(near, key=np.count_nonzero)]
        if len(inside) < max(6, len(centres) / 12):
            return None
        middle = (inside.min(axis=0) + inside.max(axis=0)) / 2
        return [*(middle - half), *(middle + half)]

    @contextmanager
    def views(self) -> Iterator[tuple[Figure, list[tuple[Axes, PolygonMap]]]]:
        """A figure with the whole map, and the close-up beside it if there is one."""
        if self.close_up is None:
            with drawing(0.7 + min(4.6, WIDTH * self.whole.aspect)) as (figure, axes):
                yield figure, [(axes, self.whole)]
            return
        height = 0.7 + np.clip(0.64 * WIDTH * self.whole.aspect, 2.4, 4.6)
        with drawing(height, ncols=2, width_ratios=[0.64, 0.36]) as (figure, (left, right)):
            west, south, east, north = self.close_up.bounds
            box = Rectangle((west, south), east - west, north - south, fill=False, color=INK)
            left.add_patch(box).set_zorder(5)
            right.set_title("The boxed area", color=MUTED)
            yield figure, [(left, self.whole), (right, self.close_up)]

    def boxed(self, x: float, y: float) -> bool:
        """Whether the point (`x`, `y`) is in the close-up."""
        return bool(self.close_up and shapely.contains_xy(shapely.box(*self.close_up.bounds), x, y))

    def line(self) -> float:
        """The width of district boundaries, in points."""
        return 0.6 if self.study.districts <= 30 else 0.3


_atlas = lru_cache(maxsize=1)(_Atlas)  # every map of a study draws on the same polygons


def _paint(
    study: Study, election: str | None, assignment: NDArray[Any]
) -> tuple[list[str], pd.DataFrame]:
    """Each district's colour, and the numbers behind it."""
    count = study.districts
    if not election:
        return [PALE] * count, pd.DataFrame(index=range(count))
    returns = returns_of(study.data.elections[election], assignment[None], count)
    winner = np.where(returns.won.any(axis=0), returns.won.argmax(axis=0), -1)[0]
    narrow = returns.margin[0] <= study.settings.analysis.competitive_margin + ROUNDING
    hues = party_colours(study.parties(election))
    colours = [
        PALE if party < 0 else _tint(hues[party], 0.28 if close else 0.68)
        for party, close in zip(winner, narrow, strict=True)
    ]
    names = np.array([*study.parties(election), ""], object)
    return colours, pd.DataFrame({"winner": names[winner], "margin": returns.margin[0]})


def _key(study: Study, election: str | None, figure: Figure) -> str:
    """Draw the key to the districts' colours, and explain it."""
    if not election:
        return "Lines are district boundaries."
    hues = party_colours(study.parties(election))
    areas = {
        f"{short(party, 16)}{suffix}": _tint(hue, strength)
        for party, hue in zip(study.parties(election), hues, strict=True)
        for suffix, strength in (("", 0.68), (", narrowly", 0.28))
    }
    legend(figure, areas, size="small")
    margin = amount(round(100 * study.settings.analysis.competitive_margin, 6))
    return (
        f"Each district has the colour of its winner with the votes of {election}: pale "
        f"where the margin is {margin} points or less, and grey in a tie."
    )


def plan_map(study: Study, plan: str, election: str | None = None) -> Chart:
    """Draw a map of a given plan.

    Args:
        study: An opened study that has polygons.
        plan: The given plan's name.
        election: The election whose winners colour the districts, if any.

    Returns:
        A chart with a close-up where districts are crowded. Its data has a row for each district.
    """
    atlas, given = _atlas(study), study.data.plans[plan]
    colours, results = _paint(study, election, given.assignment)
    members = study.data.members(given.assignment)
    with atlas.views() as (figure, views):
        for axes, view in views:
            view.draw(axes, given.assignment, colours, INK, atlas.line())
            for district, x, y in view.label_places(given.assignment):
                if view is atlas.whole and atlas.boxed(x, y):
                    continue
                label = short(given.labels[district], 6)
                if members[district] > 1:
                    label += str(members[district]).translate(_RAISED)
                size = "medium" if study.districts <= 20 else "x-small"
                axes.text(x, y, label, ha="center", va="center_baseline", fontsize=size)
        caption = f"{_key(study, election, figure)} {_AREA_NOTE}"
        if study.data.seating:
            caption += " A raised number is a district's members, where it has several."
            results = results.assign(members=members)
        data = results.assign(district=given.labels)[["district", *results]]
        title = f"The plan {quoted(plan)}"
        title += f" with the votes of {election}" if election else ""
        return stamped(study, None, figure, f"map-{slug(plan)}", data, title, caption)


def sample_maps(study: Study, ensemble: Ensemble, election: str | None = None) -> Chart:
    """Draw maps of four plans, taken at even intervals through an ensemble.

    Args:
        study: An opened study that has polygons.
        ensemble: The ensemble.
        election: The election whose winners colour the districts, if any.

    Returns:
        A chart whose data has each unit's district in each of the four.
    """
    atlas, index = _atlas(study), ensemble.scores.index
    data = pd.DataFrame({"id": ensemble.ids})
    height = 0.5 + 2 * (0.3 + min(2.6, WIDTH / 2 * atlas.whole.aspect))
    with drawing(height, nrows=2, ncols=2) as (figure, grid):
        for position, axes in enumerate(grid.flat, start=1):
            row = max(0, position * len(index) // SAMPLES - 1)
            chain, draw = index[row]
            assignment = ensemble.plan(chain, draw).to_numpy()
            data[f"chain {chain}, draw {draw}"] = assignment
            colours, _ = _paint(study, election, assignment)
            atlas.whole.draw(axes, assignment, colours, INK, 0.6 * atlas.line(), step=2)
            axes.set_title(f"Chain {chain}, draw {number(draw)}", color=MUTED, fontsize="small")
        caption = (
            "These plans were taken at even intervals through the ensemble, not for how they "
            f"look or who wins. They are not proposals. {_key(study, election, figure)}"
        )
        title = "Four of the sampled plans"
        return stamped(study, ensemble, figure, "sample-maps", data, title, caption)


def voters_map(study: Study, ensemble: Ensemble, plan: str, election: str) -> Chart:
    """Draw where a given plan puts voters in districts unlike those that an ensemble gives them.

    Args:
        study: An opened study that has polygons.
        ensemble: The plans to compare with.
        plan: The given plan's name.
        election: The election whose votes are used.

    Returns:
        A chart that colours each unit by the first party's share in its district, less the
        ensemble's mean of that share.
    """
    atlas, parties = _atlas(study), study.parties(election)
    data = pd.read_parquet(
        ensemble.path / "voters.parquet",
        columns=["id", "share", "ensemble_mean", "difference"],
        filters=[("plan", "==", plan), ("election", "==", election)],
    )
    difference = data["difference"].to_numpy()
    steps = len(DIFFERENCES)
    band = steps + np.sign(difference).astype(int) * np.digitize(abs(difference), DIFFERENCES)
    first, second = party_colours(parties)[:2]
    strengths = (0.25, 0.58, 1.0)
    colours = [_tint(second, s) for s in strengths[::-1]] + ["#f1f3f5"]
    colours += [_tint(first, s) for s in strengths]
    with atlas.views() as (figure, views):
        for axes, view in views:
            view.draw(axes, band, colours)
            view.draw(axes, study.data.plans[plan].assignment, "none", INK, 0.8 * atlas.line())
        points = [f"{100 * step:g}" for step in DIFFERENCES]
        labels = [f"{step}+ less" for step in points[::-1]] + [f"within {points[0]}"]
        labels += [f"{step}+ more" for step in points]
        legend(figure, dict(zip(labels, colours, strict=True)), size="small")
        people = study.population.to_numpy()
        moved = people[abs(difference) >= DIFFERENCES[1]].sum() / people.sum()
        caption = (
            f"Colour shows by how many points a place's district is more or less "
            f"{parties[0]} under this plan than it is on average under sampled plans, "
            f"with the votes of {election}. Lines are the plan's districts. "
            f"{percent(moved) if moved else 'None'} of the people live where the difference "
            f"is {points[1]} points or more. Every plan differs from the average somewhere."
        )
        title = f"Where the plan {quoted(plan)} differs for voters, in {election}"
        return stamped(study, ensemble, figure, f"voters-{slug(plan)}", data, title, caption)


def _tint(colour: str, strength: float) -> str:
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(colour)))
    return to_hex((red, green, blue))
