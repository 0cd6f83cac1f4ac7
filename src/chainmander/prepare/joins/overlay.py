"""Sharing the counts of other polygons, such as precincts, among the units that they overlap."""

import numpy as np
import pandas as pd
import shapely
from pandas.api.types import is_string_dtype

from chainmander.config.files import file_name
from chainmander.config.sources import Overlay
from chainmander.errors import InputError, some
from chainmander.prepare.geometry.overlaps import containing, nearest, on_plane, overlaps, plurality
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.joins.blocks import Blocks
from chainmander.prepare.joins.crosswalk import UnitCrosswalk, row_shares
from chainmander.prepare.joins.source_table import shapes_of

REACH_METRES = 5_000
MOST_UNCOVERED = 0.01
SLIVER = 0.02  # of a polygon's area: an overlap that may be only two drawings of one border


def overlay_crosswalk(
    table: pd.DataFrame,
    ids: pd.Series,
    settings: Overlay,
    units: StudyUnits,
    targets: np.ndarray,
    population: np.ndarray | None,
    blocks: Blocks | None,
) -> UnitCrosswalk:
    """Work out what share of each of an overlay's polygons goes to each unit.

    A polygon is shared by the first of these that it has any of: its blocks' people, the units'
    people (spread evenly over each unit), or area. Failing all, it goes to the nearest unit within
    `REACH_METRES`. Units that `units.where` leaves out take their share like any other.

    Args:
        table: The overlay's rows, with their polygons.
        ids: Each row's ID.
        settings: The overlay's settings.
        units: The study's units, which must have polygons.
        targets: The polygon of each of `StudyUnits.known`, which is empty for a dropped unit.
        population: The people of each of those, or None when the overlay itself supplies them.
        blocks: The blocks with their polygons, if the study has them.

    Returns:
        The crosswalk. A unit's `own_row` is the polygon that covers most of it.

    Raises:
        InputError: The polygons miss the units, or leave too many people uncovered.
    """
    name = file_name(settings.file)
    plane = units.require_polygons(f"Moving the counts of {name}")
    sources, invalid = on_plane(shapes_of(table, settings, name), plane)
    pieces = overlaps(targets, sources).set_axis(["unit", "row", "area"], axis=1)
    if not (pieces["unit"] < len(units.ids)).any():
        raise InputError(f"{name} does not overlap the units. Check its `crs`, and theirs.")
    ways, stray = {}, pd.DataFrame({"unit": [], "weight": []})
    pieces = _without_grazes(pieces, targets, units)
    if blocks:
        ways["blocks"], stray = _by_blocks(blocks, sources, pieces["unit"])
    if population is not None:
        ways["population"], uncovered = _by_population(pieces, population, targets, sources, units)
        stray = stray if blocks else uncovered
        if blocks:
            ways["blocks"] = _with_blockless(ways["blocks"], ways["population"], units)
        first = next(iter(ways.values()))
        shared = first["row"].isin(pieces["row"][pieces["unit"] < len(units.ids)])
        units.refuse_uncounted(first["unit"][shared & first["weight"].isna()].to_numpy(), name)
    ways["area"] = pieces.rename(columns={"area": "weight"})
    ways["nearest"] = _by_nearness(pieces, sources, targets)
    _refuse_wide_gaps(stray, next(iter(ways.values())), units, settings)

    left, used = np.ones(len(sources), dtype=bool), {}
    for way, pairs in ways.items():
        used[way] = pairs[left[pairs["row"]] & (pairs["weight"] > 0)]
        left[used[way]["row"]] = False
    pairs, shape = pd.concat(used.values()), (len(units.known), len(sources))
    covered = np.bincount(pieces["row"], pieces["area"], len(sources))
    record = {
        "weights": {way: part["row"].nunique() for way, part in used.items()},
        "invalid": sorted(ids.iloc[invalid]),
        "mostly_outside": sorted(ids[covered < shapely.area(sources) / 2]),
        "uncovered": units.ids[stray["unit"].unique().astype(int)].tolist(),
        "uncovered_people": float(stray["weight"].sum()),
    }
    return UnitCrosswalk(
        row_shares(
            pairs["unit"].to_numpy(int),
            pairs["row"].to_numpy(int),
            pairs["weight"].to_numpy(float),
            shape,
        ),
        plurality(shape[0], *(pieces[column].to_numpy() for column in pieces)),
        record,
        repeated=_repeated(table, ids),
        outside=covered < SLIVER * shapely.area(sources),
    )


def _without_grazes(pieces: pd.DataFrame, targets: np.ndarray, units: StudyUnits) -> pd.DataFrame:
    """An overlay of the study's area alone grazes the units beyond it, which must get nothing."""
    beyond = pieces["unit"] >= units.first_beyond
    area_beyond = (pieces["area"] * np.where(beyond, 1, -1)).groupby(pieces["row"]).transform("sum")
    covered = pieces.groupby("unit")["area"].transform("sum")
    mostly_covered = covered > shapely.area(targets)[pieces["unit"]] / 2
    return pieces[~beyond | mostly_covered | pieces["unit"].isin(pieces["unit"][area_beyond > 0])]


def _with_blockless(
    by_blocks: pd.DataFrame, by_population: pd.DataFrame, units: StudyUnits
) -> pd.DataFrame:
    """Blocks may cover the study's area alone. The people beyond it still have their share."""
    unit = by_population["unit"]
    blockless = (unit >= units.first_beyond) & ~unit.isin(by_blocks["unit"])
    return pd.concat([by_blocks, by_population[blockless]], ignore_index=True)


def _repeated(table: pd.DataFrame, ids: pd.Series) -> np.ndarray:
    """Rows that stand for one precinct, as when each of its parts carries all of its votes."""
    shapes = table.geometry.to_wkb()
    cells = pd.DataFrame(table.drop(columns=table.active_geometry_name)).astype("str")
    twins = cells.assign(geometry=shapes).duplicated(keep=False)
    # Two precincts may have the same counts by chance, but not the same name as well.
    if any(is_string_dtype(table[c]) and cells[c].nunique() > len(cells) / 2 for c in cells):
        twins |= cells.duplicated(keep=False)
    return (twins | ids.duplicated(keep=False)).to_numpy()


def _by_blocks(
    blocks: Blocks, sources: np.ndarray, overlapped: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each block goes to the polygon that holds most of it, or else to the nearest."""
    assert blocks.polygons is not None
    used = (blocks.unit >= 0) | np.isin(blocks.known_unit, overlapped)
    used &= (blocks.population > 0) & ~shapely.is_empty(blocks.polygons)
    polygons = blocks.polygons[used]
    row = containing(polygons, sources)
    stray = (row < 0) & (blocks.unit[used] >= 0)
    row[stray] = nearest(polygons[stray], sources)
    unit, people = blocks.known_unit[used], blocks.population[used]
    pairs = pd.DataFrame({"unit": unit, "row": row, "weight": people})
    return pairs[row >= 0], pairs[stray]


def _by_population(
    pieces: pd.DataFrame,
    population: np.ndarray,
    targets: np.ndarray,
    sources: np.ndarray,
    units: StudyUnits,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A unit's people are taken to live evenly in the part of it that the polygons cover."""
    covered = np.bincount(pieces["unit"], pieces["area"], len(targets))
    unit = pieces["unit"].to_numpy()
    barely = covered < SLIVER * shapely.area(targets)
    population = np.where(barely & units.is_beyond, 0, population)
    pairs = pieces[["unit", "row"]].assign(weight=population[unit] * pieces["area"] / covered[unit])
    bare = np.flatnonzero(barely & (population > 0))
    stray = pd.DataFrame(
        {"unit": bare, "row": nearest(targets[bare], sources), "weight": population[bare]}
    )
    return pd.concat([pairs, stray[covered[bare] == 0]], ignore_index=True), stray


def _by_nearness(pieces: pd.DataFrame, sources: np.ndarray, targets: np.ndarray) -> pd.DataFrame:
    outside = np.setdiff1d(np.arange(len(sources)), pieces["row"])
    unit = nearest(sources[outside], targets, REACH_METRES)
    return pd.DataFrame({"unit": unit, "row": outside, "weight": 1.0})[unit >= 0]


def _refuse_wide_gaps(
    stray: pd.DataFrame, everyone: pd.DataFrame, units: StudyUnits, settings: Overlay
) -> None:
    people = stray["weight"].sum()
    in_use = everyone["weight"][everyone["unit"] < len(units.ids)].sum()
    if settings.missing == "stop" and people > MOST_UNCOVERED * in_use:
        raise InputError(
            f"No polygon of {file_name(settings.file)} covers {people:,.0f} people, in the units "
            f"{some(units.ids[stray['unit'].unique()])}. Add the missing polygons, or set "
            "`missing: zero` to count these people with the nearest polygon's."
        )
