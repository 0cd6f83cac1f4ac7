"""Maps of the given plans, of sampled plans, and of where they differ for voters."""

from collections.abc import Iterator
from contextlib import contextmanager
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

from chainmander.analysis.returns import ROUNDING, Returns
from chainmander.analysis.study_data import GivenPlan, read_plan
from chainmander.config.base import slug
from chainmander.plots.marks import exhibit, legend, party_colours, short
from chainmander.plots.polygons import PolygonMap
from chainmander.plots.style import INK, MUTED, PALE, WIDTH, Exhibit, drawing
from chainmander.prose import amount, number, percent, quoted
from chainmander.report.results import EnsembleResults, StudyResults
from chainmander.sampling.dataset import Dataset

SAMPLES = 4
DIFFERENCES = (0.02, 0.05, 0.10)  # the steps of the voters' map, either side of zero
WINDOW = 1 / 10  # the side of a close-up, as a share of the map's longer side
_AREA_NOTE = "A map shows area, not people, so rural districts look larger than they count."


class Atlas:
    """A study's polygons, with a close-up where its first plan's districts are crowded."""

    def __init__(self, study: StudyResults, shapes: NDArray[Any]) -> None:
        self.study = study
        self.whole = PolygonMap(shapes)
        ids = study.units["id"].tolist()
        self.plans = {
            plan: read_plan(study.path / "given" / f"{slug(plan)}.csv", ids, study.districts)
            for plan in study.drawn
        }
        window = self._crowded(shapes, next(iter(self.plans.values()))) if self.plans else None
        self.close_up = PolygonMap(shapes, window, cells=600) if window else None
        self.election = next(iter(study.elections), None)
        if self.election:
            self.parties = study.parties(self.election)
            votes = study.votes(self.election)["votes"].to_numpy()
            self.votes = votes.reshape(len(self.parties), -1)

    @classmethod
    def of(cls, study: StudyResults) -> "Atlas | None":
        """The study's atlas, if it has polygons."""
        file = study.path / "units.parquet"
        if "geometry" not in pq.read_schema(file).names:
            return None
        column = pq.read_table(file, columns=["geometry"])["geometry"]
        return cls(study, shapely.from_wkb(column.to_numpy()))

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
    def _views(self) -> Iterator[tuple[Figure, list[tuple[Axes, PolygonMap]]]]:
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

    def _paint(self, assignment: NDArray[Any]) -> tuple[list[str], pd.DataFrame]:
        """Each district's colour, and the numbers behind it."""
        count = self.study.districts
        if not self.election:
            return [PALE] * count, pd.DataFrame(index=range(count))
        sums = np.array([np.bincount(assignment, votes, count) for votes in self.votes])
        returns = Returns(sums[:, None, :].round(6))
        winner = np.where(returns.won.any(axis=0), returns.won.argmax(axis=0), -1)[0]
        narrow = returns.margin[0] <= self.study.settings.analysis.competitive_margin + ROUNDING
        hues = party_colours(self.parties)
        colours = [
            PALE if party < 0 else _tint(hues[party], 0.28 if close else 0.68)
            for party, close in zip(winner, narrow, strict=True)
        ]
        names = np.array([*self.parties, ""], object)
        return colours, pd.DataFrame({"winner": names[winner], "margin": returns.margin[0]})

    def _key(self, figure: Figure) -> str:
        """Draw the key to the districts' colours, and explain it."""
        if not self.election:
            return "Lines are district boundaries."
        hues = party_colours(self.parties)
        areas = {
            f"{short(party, 16)}{suffix}": _tint(hue, strength)
            for party, hue in zip(self.parties, hues, strict=True)
            for suffix, strength in (("", 0.68), (", narrowly", 0.28))
        }
        legend(figure, areas, size="small")
        margin = amount(round(100 * self.study.settings.analysis.competitive_margin, 6))
        return (
            f"Each district has the colour of its winner with the votes of {self.election}: pale "
            f"where the margin is {margin} points or less, and grey in a tie."
        )

    def plan_map(self, name: str) -> Exhibit:
        """A given plan's districts."""
        plan = self.plans[name]
        colours, results = self._paint(plan.assignment)
        with self._views() as (figure, views):
            for axes, view in views:
                view.draw(axes, plan.assignment, colours, INK, self._line())
                for district, x, y in view.label_places(plan.assignment):
                    if view is self.whole and self._boxed(x, y):
                        continue
                    label = short(plan.labels[district], 6)
                    size = "medium" if self.study.districts <= 20 else "x-small"
                    axes.text(x, y, label, ha="center", va="center_baseline", fontsize=size)
            caption = f"{self._key(figure)} {_AREA_NOTE}"
            data = results.assign(district=plan.labels)[["district", *results]]
            title = f"The plan {quoted(name)}"
            title += f" with the votes of {self.election}" if self.election else ""
            return exhibit(self.study, None, figure, f"map-{slug(name)}", data, title, caption)

    def _boxed(self, x: float, y: float) -> bool:
        return bool(self.close_up and shapely.contains_xy(shapely.box(*self.close_up.bounds), x, y))

    def _line(self) -> float:
        return 0.6 if self.study.districts <= 30 else 0.3

    def sample_maps(self, ensemble: EnsembleResults) -> Exhibit:
        """Sampled plans, taken at even intervals."""
        dataset = Dataset(ensemble.path)
        index = dataset.scalars()
        data = self.study.units[["id"]].copy()
        height = 0.5 + 2 * (0.3 + min(2.6, WIDTH / 2 * self.whole.aspect))
        with drawing(height, nrows=2, ncols=2) as (figure, grid):
            for position, axes in enumerate(grid.flat, start=1):
                row = max(0, position * len(index) // SAMPLES - 1)
                chain, draw = int(index["chain"].iloc[row]), int(index["draw"].iloc[row])
                assignment = dataset.plan(chain, draw)
                data[f"chain {chain}, draw {draw}"] = assignment
                colours, _ = self._paint(assignment)
                self.whole.draw(axes, assignment, colours, INK, 0.6 * self._line(), step=2)
                axes.set_title(f"Chain {chain}, draw {number(draw)}", color=MUTED, fontsize="small")
            caption = (
                "These plans were taken at even intervals through the ensemble, not for how they "
                f"look or who wins. They are not proposals. {self._key(figure)}"
            )
            title = "Four of the sampled plans"
            return exhibit(self.study, ensemble, figure, "sample-maps", data, title, caption)

    def voters_map(self, ensemble: EnsembleResults, name: str) -> Exhibit:
        """Where a plan puts voters in districts unlike those the ensemble gives them."""
        data = pd.read_parquet(
            ensemble.path / "voters.parquet",
            columns=["id", "share", "ensemble_mean", "difference"],
            filters=[("plan", "==", name), ("election", "==", self.election)],
        )
        difference = data["difference"].to_numpy()
        steps = len(DIFFERENCES)
        band = steps + np.sign(difference).astype(int) * np.digitize(abs(difference), DIFFERENCES)
        first, second = party_colours(self.parties)[:2]
        strengths = (0.25, 0.58, 1.0)
        colours = [_tint(second, s) for s in strengths[::-1]] + ["#f1f3f5"]
        colours += [_tint(first, s) for s in strengths]
        with self._views() as (figure, views):
            for axes, view in views:
                view.draw(axes, band, colours)
                view.draw(axes, self.plans[name].assignment, "none", INK, 0.8 * self._line())
            points = [f"{100 * step:g}" for step in DIFFERENCES]
            labels = [f"{step}+ less" for step in points[::-1]] + [f"within {points[0]}"]
            labels += [f"{step}+ more" for step in points]
            legend(figure, dict(zip(labels, colours, strict=True)), size="small")
            people = self.study.units["population"].to_numpy()
            moved = people[abs(difference) >= DIFFERENCES[1]].sum() / people.sum()
            caption = (
                f"Colour shows by how many points a place's district is more or less "
                f"{self.parties[0]} under this plan than it is on average under sampled plans, "
                f"with the votes of {self.election}. Lines are the plan's districts. "
                f"{percent(moved) if moved else 'None'} of the people live where the difference "
                f"is {points[1]} points or more. Every plan differs from the average somewhere."
            )
            title = f"Where the plan {quoted(name)} differs for voters, in {self.election}"
            return exhibit(
                self.study, ensemble, figure, f"voters-{slug(name)}", data, title, caption
            )


def _tint(colour: str, strength: float) -> str:
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(colour)))
    return to_hex((red, green, blue))
