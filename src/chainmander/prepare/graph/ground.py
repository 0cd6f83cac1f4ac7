"""The graph of the units' parts, which tells whether a district is in one piece on the ground.

The dual graph takes a unit in several parts to be connected in itself. This graph has a node for
each part, and nothing is sampled on it. docs/outputs.md states its rules for users.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import shapely

from chainmander.io.atomic import atomic
from chainmander.prepare.geometry.parts import Parts, part_borders, split_units
from chainmander.prepare.graph.edges import Adjacency, pieces

PARTS_FILE = "parts.parquet"
FORMAT_VERSION = 1
SLIVER = 0.1  # of `gap_width`: lines closer than this are taken for one when polygons are repaired


@dataclass(frozen=True)
class GroundGraph:
    """The parts of a study's units, numbered as in `Parts`, and how they are joined.

    Attributes:
        unit: The position of each part's unit.
        sliver: Whether each part is too thin to be more than a fault of drawing.
        borders: The pairs of parts that share a border, shaped (border, 2).
        crossings: The pairs that count as joined over water, shaped (crossing, 2).
    """

    unit: np.ndarray
    sliver: np.ndarray
    borders: np.ndarray
    crossings: np.ndarray

    @classmethod
    def of(
        cls, polygons: np.ndarray, touching: Adjacency, edited: Adjacency, gap_width: float
    ) -> Self:
        """Work out the graph of a study's polygons.

        Args:
            polygons: Each unit's repaired polygon, in metres.
            touching: The units that share a border.
            edited: The dual graph's edges. One that `touching` lacks is a crossing, and a border
                that is not among them is taken for water.
            gap_width: The width of the gaps that the repair closed.
        """
        parts = split_units(polygons)
        borders, on_shore = part_borders(parts, touching.edges)
        kept = edited.has(parts.unit[borders])
        on_shore[borders[~kept]] = True
        borders = borders[kept]
        sliver = np.zeros(len(parts.unit), dtype=bool)
        lesser = parts.shapes[len(polygons) :]
        widths = 2 * shapely.area(lesser) / shapely.length(lesser)
        sliver[len(polygons) :] = widths < SLIVER * gap_width
        landmass = pieces(len(parts.unit), borders)
        home = _home_parts(parts, landmass, sliver)
        offshore = np.flatnonzero(on_shore & (landmass != landmass[home[parts.unit]]))
        crossings = [
            np.column_stack([offshore, home[parts.unit[offshore]]]),
            home[edited.edges[~touching.has(edited.edges)]],
        ]
        return cls(parts.unit, sliver, borders, np.concatenate(crossings))

    @cached_property
    def has_divided_units(self) -> bool:
        """Whether any unit is in several parts."""
        return len(self.unit) > self.unit.max() + 1

    def joined(self, assignment: np.ndarray, *links: np.ndarray) -> np.ndarray:
        """Group the parts that lie in one district and are connected.

        Args:
            assignment: Each unit's district.
            links: The pairs of parts that connect, in arrays shaped (link, 2).

        Returns:
            Each part's group, from 0.
        """
        # Numba is slow to import, and the job that builds the graph does without it.
        from chainmander.prepare.graph.district_pieces import district_pieces

        return district_pieces(assignment[self.unit], np.concatenate(links))

    def bodies(self, assignment: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Find the bodies of each district: its pieces, with those joined over water as one.

        Args:
            assignment: Each unit's district.

        Returns:
            Each part's body, from 0, and whether each body counts. One does not if it is only
            slivers, or if it borders no other district and so is an island.
        """
        body = self.joined(assignment, self.borders, self.crossings)
        left, right = body[self.borders].T
        solid, bordered = np.zeros((2, body.max() + 1), dtype=bool)
        solid[body[~self.sliver]] = True
        apart = left != right
        bordered[left[apart]] = bordered[right[apart]] = True
        return body, solid & bordered

    def broken(self, assignment: np.ndarray) -> int:
        """How many districts have several bodies that count, when `assignment` numbers from 0."""
        body, counts = self.bodies(assignment)
        district = np.zeros(len(counts), dtype=np.intp)
        district[body] = assignment[self.unit]
        return int((np.bincount(district[counts]) > 1).sum())


def _home_parts(parts: Parts, landmass: np.ndarray, sliver: np.ndarray) -> np.ndarray:
    """Each unit's largest part on the largest landmass that it has any of, slivers aside."""
    extent = np.bincount(landmass, shapely.area(parts.shapes)).round()[landmass]
    table = pd.DataFrame({"unit": parts.unit, "extent": extent})[~sliver]
    return table.groupby("unit")["extent"].idxmax().to_numpy()  # of equals, the first is largest


def write_ground(folder: Path, ground: GroundGraph | None) -> None:
    """Write a study's parts.parquet, with a row for each part.

    Args:
        folder: The study's folder.
        ground: Its parts. With None, as when the units have no polygons, the file has no rows.
    """
    none = np.empty((0, 2), dtype=np.int64)
    ground = ground or GroundGraph(none[:, 0], np.empty(0, dtype=bool), none, none)
    columns = {
        "unit": ground.unit,
        "sliver": ground.sliver,
        "borders": _as_lists(ground.borders, len(ground.unit)),
        "crossings": _as_lists(ground.crossings, len(ground.unit)),
    }
    with atomic(folder / PARTS_FILE) as scratch:
        pq.write_table(pa.table(columns, metadata={"format_version": str(FORMAT_VERSION)}), scratch)


def read_ground(folder: Path) -> GroundGraph | str:
    """Return the parts of the study in `folder` or, if they are not known, a sentence on why."""
    if not (folder / PARTS_FILE).exists():
        return "An earlier release made these results. Run the pipeline again to measure it."
    table = pq.read_table(folder / PARTS_FILE)
    if not len(table):
        return "The units were not read from a file of polygons, so their parts are not known."
    links = (_as_pairs(table[name].combine_chunks()) for name in ("borders", "crossings"))
    return GroundGraph(table["unit"].to_numpy(), table["sliver"].to_numpy(), *links)


def _as_lists(pairs: np.ndarray, count: int) -> pa.ListArray:
    """For each of `count` parts, the second members of the pairs that it is first in."""
    pairs = pairs[np.argsort(pairs[:, 0], kind="stable")].astype(np.int32)
    starts = np.searchsorted(pairs[:, 0], np.arange(count + 1))
    return pa.ListArray.from_arrays(starts, pairs[:, 1])


def _as_pairs(lists: pa.ListArray) -> np.ndarray:
    return np.column_stack([lists.value_parent_indices().to_numpy(), lists.flatten().to_numpy()])
