"""The pieces of given plans' districts that lie apart from the rest, on the ground."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chainmander.analysis.inference.tails import NOT_MEASURED
from chainmander.analysis.matching import listed_order
from chainmander.analysis.results import StudyFiles
from chainmander.analysis.study_data import GivenPlan
from chainmander.prepare.geometry.parts import corner_contacts, split_units
from chainmander.prepare.graph.ground import GroundGraph, read_ground

COUNTED = ("detached", "corner")  # the kinds of piece that put a district in pieces
COLUMNS = [
    *("plan", "district", "piece", "kind", "id", "whole_unit", "unit_population"),
    *("area", "longitude", "latitude"),
]


def plan_pieces(study: StudyFiles) -> pd.DataFrame:
    """The table plan-pieces.csv of `study`: a row for each unit in each outlying piece."""
    ground, plans = read_ground(study.path), study.data.plans
    if isinstance(ground, str) or not plans:
        return pd.DataFrame({"plan": list(plans), "kind": NOT_MEASURED}).reindex(columns=COLUMNS)
    finder = PieceFinder(ground, gpd.GeoDataFrame(study.units))
    tables = [finder.table(plan).assign(plan=name) for name, plan in plans.items()]
    return pd.concat(tables, ignore_index=True)[COLUMNS]


class PieceFinder:
    """Finds the pieces of any plan's districts, and says what kind each is.

    Args:
        ground: The parts of a study's units.
        units: The units, with their `id`, `population` and polygons.
    """

    def __init__(self, ground: GroundGraph, units: gpd.GeoDataFrame) -> None:
        self._ground, self._units = ground, units
        self._shapes = split_units(units.geometry.to_numpy()).shapes
        # Where in a unit its people live is not known. To rank pieces, its largest part has them.
        people = np.pad(units["population"].to_numpy(), (0, len(ground.unit) - len(units)))
        self._parts = pd.DataFrame(
            {"unit": ground.unit, "people": people, "area": shapely.area(self._shapes)}
        )

    def table(self, plan: GivenPlan) -> pd.DataFrame:
        """The rows of `plan`, in the order of its districts. Each one's main piece is left out."""
        parts = self._ranked_parts(plan.assignment)
        parts["kind"] = self._kinds(parts, plan.assignment)
        parts["order"] = np.argsort(listed_order(plan.labels))[parts["district"]]
        rows = (
            parts[parts["piece"] > 1]
            .reset_index(names="part")
            .groupby(["order", "district", "piece", "kind", "unit"], as_index=False)
            .agg(area=("area", "sum"), parts=("part", "size"), part=("part", "first"))
        )
        inside = gpd.GeoSeries(self._shapes[rows["part"]], crs=self._units.crs)
        inside = inside.representative_point().to_crs(4326)
        return rows.assign(
            district=plan.labels[rows["district"]],
            id=self._units["id"].to_numpy()[rows["unit"]],
            whole_unit=rows["parts"] == np.bincount(self._ground.unit)[rows["unit"]],
            unit_population=self._units["population"].to_numpy()[rows["unit"]],
            area=rows["area"].round(1),
            longitude=inside.x.round(6),
            latitude=inside.y.round(6),
        )

    def _ranked_parts(self, assignment: np.ndarray) -> pd.DataFrame:
        """Each part's district, body and piece. A district's pieces go from 1, the main one."""
        ground = self._ground
        body, counts = ground.bodies(assignment)
        piece = ground.joined(assignment, ground.borders)
        parts = self._parts.assign(district=assignment[ground.unit], body=body, counts=counts[body])
        pieces = parts.groupby(piece).agg(
            {"district": "first", "counts": "first", "people": "sum", "area": "sum"}
        )
        pieces = pieces.round().sort_values(["counts", "people", "area"], ascending=False)
        rank = pieces.groupby("district").cumcount().sort_index() + 1
        solid = np.bincount(piece, ~ground.sliver) > 0
        return parts.assign(piece=rank.to_numpy()[piece], solid=solid[piece])

    def _kinds(self, parts: pd.DataFrame, assignment: np.ndarray) -> np.ndarray:
        ground, main = self._ground, (parts["piece"] == 1).to_numpy()
        apart = parts["counts"] & ~parts["body"].isin(parts["body"][main])
        corners = corner_contacts(self._shapes, np.flatnonzero(apart))
        reach = ground.joined(assignment, ground.borders, ground.crossings, corners)
        cases = [~parts["solid"], ~apart, np.isin(reach, reach[main])]
        return np.select(cases, ["sliver", "island", "corner"], "detached")
