"""The data check: a page that accounts for every join and repair of a study's input files."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from chainmander.errors import some
from chainmander.plots.colours import BLUE, GREEN, GREY, ORANGE, PALE, VERMILION
from chainmander.plots.polygons import PolygonMap
from chainmander.plots.style import Chart, drawing, publish
from chainmander.prose import number, plural
from chainmander.report.losses import losses
from chainmander.report.pages import render
from chainmander.report.subset import ADVICE, own_ideal

MOST_OUTLINES = 500
_BY_COLUMN = ("columns", "notes")


def write_data_check(
    study: str,
    units: str | Path,
    graph_check: str | Path,
    votes_check: str | Path,
    plan_checks: Sequence[str | Path],
    page: str | Path,
    figures: str | Path,
) -> None:
    """Write data-check.html from the records that preparing the study left.

    If the study is a part of its units file with an ideal population of its own, this also prints
    the page's warning.

    Args:
        study: The study's name.
        units: Its units.parquet.
        graph_check: Its checks/graph.json.
        votes_check: Its checks/votes.json.
        plan_checks: Each given plan's file in checks/plans/.
        page: The file to write.
        figures: The folder for the map's files, beside the page.
    """
    graph, votes, *plans = (
        json.loads(Path(path).read_text(encoding="utf-8"))
        for path in (graph_check, votes_check, *plan_checks)
    )
    Path(figures).mkdir(parents=True, exist_ok=True)
    table = pd.read_parquet(units)  # GeoPandas is slow to import, and the map needs no CRS
    sources = {s["sha256"]: s for check in (graph, votes, *plans) for s in check["sources"]}
    joins = _merged(graph["joins"] + votes["joins"])
    if warning := own_ideal(graph, votes["members"], plans):
        print(f"\nWarning for the study {study}: {warning} {ADVICE}\n", file=sys.stderr)
    render(
        "data_check.html",
        page,
        study=study,
        graph=graph,
        own_ideal=warning,
        changed_edges=_changed_edges(table, graph, votes["regions"]),
        joins=joins,
        losses=losses(graph, joins),
        regions={name: _region_sizes(table[name]) for name in votes["regions"]},
        spellings=[
            [kind, " = ".join(ways)]
            for kind, each in graph.get("spellings", {}).items()
            for ways in each
        ],
        elections=votes["elections"],
        plans=plans,
        sources=list(sources.values()),
        map=publish(_map(table, graph), Path(figures)) if "geometry" in table else None,
        some=some,
    )


def _merged(joins: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One entry for a file that gave columns both to the graph and to the votes."""
    merged: dict[str, dict[str, Any]] = {}
    for join in joins:
        key = json.dumps({name: value for name, value in join.items() if name not in _BY_COLUMN})
        for name in _BY_COLUMN:
            merged.setdefault(key, join)[name].update(join[name])
    return list(merged.values())


def _changed_edges(
    units: pd.DataFrame, graph: dict[str, Any], regions: Sequence[str]
) -> list[list[Any]]:
    """A row for each edge added or removed. Each end is its ID, and words that describe it."""
    by_id = units.set_index("id")

    def described(unit: str) -> tuple[str, str]:
        places = by_id.loc[unit, list(regions)].dropna()
        words = [graph.get("names", {}).get(unit), *(f"{k}: {v}" for k, v in places.items())]
        words.append(plural(by_id.at[unit, "population"], "person", "people"))
        return unit, "; ".join(filter(None, words))

    changes = [("Bridge", each["ids"], number(each["metres"])) for each in graph["bridges"]]
    changes += [("Added by the config", pair, "") for pair in graph["added_edges"]]
    changes += [("Removed by the config", pair, "") for pair in graph["removed_edges"]]
    return [[change, *map(described, pair), metres] for change, pair, metres in changes]


def _region_sizes(region: pd.Series) -> dict[str, int]:
    sizes = region.value_counts()
    return {
        "count": len(sizes),
        "smallest": int(min(sizes, default=0)),
        "largest": int(max(sizes, default=0)),
        "in_none": int(region.isna().sum()),
    }


def _map(units: pd.DataFrame, graph: dict[str, Any]) -> Chart:
    polygons = pd.Series(shapely.from_wkb(units["geometry"].to_numpy()), units["id"])
    repairs = graph["repairs"]
    repaired = polygons.index.isin(
        [unit["id"] for unit in repairs["invalid"] + repairs["refitted"]]
    )
    marks = {
        "Bridge": (VERMILION, [bridge["ids"] for bridge in graph["bridges"]]),
        "Edge added": (BLUE, graph["added_edges"]),
        "Edge removed": (GREEN, graph["removed_edges"]),
    }
    land = PolygonMap(polygons)
    rows = []
    keys: list[Artist] = [Patch(color=ORANGE, label="Polygon repaired")] if repaired.any() else []
    with drawing(height=float(np.clip(6 * land.aspect, 2.5, 6))) as (figure, axes):
        land.draw(axes, repaired.astype(int), [PALE, ORANGE])
        outlines = np.arange(len(units)) if len(units) <= MOST_OUTLINES else None
        land.draw(axes, outlines, "none", edge=GREY)
        for kind, (colour, pairs) in marks.items():
            style: dict[str, Any] = {
                "color": colour,
                "marker": "o",
                "markersize": 4,
                "linewidth": 1.5,
            }
            for ends in pairs:
                line = shapely.shortest_line(*polygons[ends])
                axes.plot(*shapely.get_coordinates(line).T, clip_on=False, **style)
                rows.append((kind, *ends))
            keys += [Line2D([], [], label=kind, **style)] if pairs else []
        if keys:
            figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
        caption = "A line joins the nearest points of its two units; a short one shows as a dot."
        return Chart(
            figure,
            "changes",
            pd.DataFrame(rows, columns=["change", "unit", "neighbour"]),
            title="Bridges and repairs" if keys else "The units",
            caption=caption if rows else "No edge was added or removed.",
        )
