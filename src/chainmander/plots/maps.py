"""Maps of the given plans, of sampled plans, and of where they differ for voters."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import shapely
from numpy.typing import NDArray

from chainmander.analysis.tallies import returns_of
from chainmander.config.base import slug
from chainmander.ensemble.ensemble import Ensemble
from chainmander.errors import InputError
from chainmander.plots import shading
from chainmander.plots.atlas import Atlas, keyed
from chainmander.plots.colours import MUTED, PALE, Fill
from chainmander.plots.map_key import Key, margin_key
from chainmander.plots.marks import short, stamped
from chainmander.plots.polygons import PolygonMap
from chainmander.plots.style import WIDTH, Chart
from chainmander.prose import number, percent, quoted
from chainmander.study import Study

SAMPLES = 4
DIFFERENCES = (0.02, 0.05, 0.10)  # the steps of the voters' map, either side of zero
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_AREA_NOTE = "A map shows area, not people, so rural districts look larger than they count."


def unit_shapes(study: Study) -> NDArray[Any]:
    """The polygons of the units of `study`, as an array of Shapely geometries."""
    if not study.has_polygons:
        raise InputError("The study's units have no polygons to draw a map from.")
    column = pq.read_table(study.path / "units.parquet", columns=["geometry"])["geometry"]
    return shapely.from_wkb(column.to_numpy())


@lru_cache(maxsize=1)  # every map of a study draws on the same polygons
def _land(study: Study) -> tuple[NDArray[Any], PolygonMap]:
    shapes = unit_shapes(study)
    return shapes, PolygonMap(shapes)


@lru_cache(maxsize=5)
def _atlas(study: Study, plan: str) -> Atlas:
    given = study.data.plans[plan]
    names = [
        short(label, 24) + (str(members).translate(_RAISED) if members > 1 else "")
        for label, members in zip(given.labels, study.data.members(given.assignment), strict=True)
    ]
    return Atlas(*_land(study), given.assignment, names)


def _line(study: Study) -> float:
    """The width of district boundaries, in points."""
    return 0.8 if study.districts <= 30 else 0.5


def _paint(
    study: Study, election: str | None, assignment: NDArray[Any]
) -> tuple[list[Fill], pd.DataFrame]:
    """Each district's fill, and the numbers behind it."""
    count = study.districts
    if not election:
        return [Fill(PALE)] * count, pd.DataFrame(index=range(count))
    returns = returns_of(study.data.elections[election], assignment[None], count)
    winner, margin = shading.winners(returns)[0], returns.margin[0]
    scale = shading.graded(study.parties(election))
    fills = [
        shading.BLANK if party < 0 else scale[party][grade]
        for party, grade in zip(winner, shading.grades(margin), strict=True)
    ]
    names = np.array([*study.parties(election), ""], object)
    return fills, pd.DataFrame({"winner": names[winner], "margin": margin, "election": election})


def _key(study: Study, election: str | None) -> tuple[Key | None, str]:
    """The key to the districts' colours, and a sentence that explains it."""
    if not election:
        return None, "Lines are district boundaries."
    shown = study.title("election", election)
    return margin_key(study.parties(election), shown), (
        f"Each district has the colour and pattern of its winner with the votes of {shown}. "
        "The darker it is, the larger the lead; a tie is white."
    )


def _label_notes(study: Study, atlas: Atlas) -> str:
    boxes = " A district too small to label is labelled in its box." if atlas.views[1:] else ""
    members = " A raised number is a district's members, where it has several."
    return boxes + (members if study.data.seating else "")


def plan_map(study: Study, plan: str, election: str | None = None) -> Chart:
    """Draw a map of a given plan.

    Args:
        study: An opened study that has polygons.
        plan: The given plan's name.
        election: The election whose winners colour the districts, if any.

    Returns:
        A chart that labels every district, with close-ups of those that are too small. Its data
        has a row for each district.
    """
    atlas, given = _atlas(study, plan), study.data.plans[plan]
    fills, results = _paint(study, election, given.assignment)
    key, reading = _key(study, election)
    with atlas.drawing(key) as (figure, views):
        for axes, view in views:
            view.polygons.draw(axes, given.assignment, fills, "black", _line(study))
            atlas.label(axes, view, [fill.colour for fill in fills])
        if study.data.seating:
            results = results.assign(members=study.data.members(given.assignment))
        data = results.assign(district=given.labels)[["district", *results]]
        title = f"The plan {quoted(study.title('plan', plan))}"
        title += f" with the votes of {study.title('election', election)}" if election else ""
        caption = f"{reading}{_label_notes(study, atlas)} {_AREA_NOTE}"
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
    (_, whole), index = _land(study), ensemble.scores.index
    data = pd.DataFrame({"id": ensemble.ids})
    key, reading = _key(study, election)
    with keyed(key, [0.3 + min(2.3, WIDTH / 2 * whole.aspect)] * 2, 2) as (figure, cells):
        for position in range(SAMPLES):
            axes = figure.add_subplot(cells[position])
            chain, draw = index[max(0, (position + 1) * len(index) // SAMPLES - 1)]
            assignment = ensemble.plan(chain, draw).to_numpy()
            data[f"chain {chain}, draw {draw}"] = assignment
            fills, _ = _paint(study, election, assignment)
            whole.draw(axes, assignment, fills, "black", 0.6 * _line(study), step=3)
            axes.set_title(f"Chain {chain}, draw {number(draw)}", color=MUTED, fontsize="small")
        caption = (
            "These plans were taken at even intervals through the ensemble, not for how they "
            f"look or who wins. They are not proposals. {reading}"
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
    atlas, parties = _atlas(study, plan), study.parties(election)
    named, shown = quoted(study.title("plan", plan)), study.title("election", election)
    data = pd.read_parquet(
        ensemble.path / "voters.parquet",
        columns=["id", "share", "ensemble_mean", "difference"],
        filters=[("plan", "==", plan), ("election", "==", election)],
    ).assign(election=election, party=parties[0])
    difference = data["difference"].to_numpy()
    band = len(DIFFERENCES) + np.sign(difference) * np.digitize(abs(difference), DIFFERENCES)
    more, less = shading.graded(parties, (0.86, 0.66, 0.44))[:2]
    key = Key(
        f"{parties[0]} share of a place's district in {shown}: percentage points from its "
        "average under sampled plans",
        shading.bands([0, *DIFFERENCES]),
        {"Higher": [shading.BLANK, *more], "Lower": [shading.BLANK, *less]},
    )
    with atlas.drawing(key) as (figure, views):
        for axes, view in views:
            view.polygons.draw(axes, band.astype(int), [*less[::-1], shading.BLANK, *more], step=2)
            view.polygons.draw(axes, atlas.assignment, "none", "black", _line(study))
            atlas.label(axes, view, [shading.BLANK.colour] * study.districts)
        people = study.population.to_numpy()
        moved = people[abs(difference) >= DIFFERENCES[1]].sum() / people.sum()
        caption = (
            f"Colour shows by how many points a place's district is more or less "
            f"{parties[0]} under this plan than it is on average under sampled plans, "
            f"with the votes of {shown}. Lines are the plan's districts. "
            f"{percent(moved) if moved else 'None'} of the people live where the difference "
            f"is {100 * DIFFERENCES[1]:g} points or more. Every plan differs from the average "
            f"somewhere.{_label_notes(study, atlas)}"
        )
        title = f"Where the plan {named} differs for voters, in {shown}"
        return stamped(study, ensemble, figure, f"voters-{slug(plan)}", data, title, caption)
