"""Reading census blocks, which show where within each unit its people live."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from chainmander.config.files import file_name
from chainmander.config.geography import Inputs
from chainmander.config.sources import Blocks as BlockSettings
from chainmander.config.sources import Reading, as_list
from chainmander.errors import InputError, some
from chainmander.io.columns import get_column
from chainmander.prepare.geometry.overlaps import containing, on_plane
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.joins.census import census_table
from chainmander.prepare.joins.counts import read_counts
from chainmander.prepare.joins.ids import build_ids, match_ids, require_unique
from chainmander.prepare.joins.source_table import read_rows, shapes_of


class Blocks(NamedTuple):
    """A study's blocks, sorted by ID, with an entry for each in every array."""

    ids: pd.Index
    population: np.ndarray
    unit: np.ndarray  # each block's position among the units, or -1 outside them
    polygons: np.ndarray | None  # in the units' projection
    known_unit: np.ndarray  # its position in `StudyUnits.known`, or -1


Outlines = Callable[[], np.ndarray]  # returns `ColumnCatalog.known_polygons`


def read_blocks(
    inputs: Inputs, units: StudyUnits, shapes: bool, outlines: Outlines
) -> Blocks | None:
    """Read a study's blocks, from its `blocks` file or else the Census Bureau's.

    Args:
        inputs: The study's files.
        units: The units in which to place the blocks.
        shapes: Whether their polygons are needed.
        outlines: Returns the polygon of each of `StudyUnits.known`, if blocks are placed by them.

    Returns:
        The blocks, or None if the study has none, or if `shapes` is true and they have no polygons.

    Raises:
        InputError: The blocks lack IDs or populations, or do not fit the units.
    """
    if inputs.blocks:
        blocks = _from_file(inputs.blocks, units, shapes, outlines)
    elif inputs.census and (inputs.census.blocks or not shapes):
        blocks = _from_census(inputs, units, shapes)
    else:
        return None
    if not (blocks.unit >= 0).any():
        raise InputError("None of the blocks lies in a unit. Check their `unit` column or `crs`.")
    if shapes and blocks.polygons is None:
        return None
    order = blocks.ids.argsort()
    return Blocks._make(None if values is None else values[order] for values in blocks)


def _in_use(unit: np.ndarray, units: StudyUnits) -> np.ndarray:
    return np.where(unit < len(units.ids), unit, -1)


def _from_file(
    settings: BlockSettings, units: StudyUnits, shapes: bool, outlines: Outlines
) -> Blocks:
    name, placed = file_name(settings.file), settings.unit is not None
    table = read_rows(settings.file, settings, settings.id, shapes or not placed)
    ids = build_ids(table, settings.id, name)
    population = sum(
        read_counts(get_column(table, column, name), ids, f"{column} in {name}", settings.decimal)
        for column in as_list(settings.population)
    )
    require_unique(ids, name, np.nan_to_num(population))
    if (blank := np.isnan(population)).any():
        raise InputError(f"{name} gives no population for the blocks {some(ids[blank])}.")
    polygons = None
    if not placed or (shapes and "geometry" in map(str, table.dtypes)):
        plane = units.require_polygons(f"Placing the blocks of {name} without a `unit` column")
        polygons, _ = on_plane(shapes_of(table, settings, name), plane)
    if settings.unit is None:
        assert polygons is not None
        unit = containing(polygons, outlines())
    else:
        unit = _positions(
            build_ids(table, settings.unit, name), np.asarray(population), units, name
        )
    return Blocks(pd.Index(ids), np.asarray(population), _in_use(unit, units), polygons, unit)


def _from_census(inputs: Inputs, units: StudyUnits, shapes: bool) -> Blocks:
    assert inputs.census is not None
    counts = census_table(inputs.census, "block")
    ids, population = pd.Index(counts.ids()), counts.column("population").to_numpy(float)
    unit = match_ids(counts.column("unit"), units.known)
    polygons = None
    if shapes:
        source, id_column = inputs.census.boundary_file("block")
        name, table = file_name(source), read_rows(source, Reading(), id_column, shapes=True)
        row = match_ids(list(ids), pd.Index(build_ids(table, id_column, name)))
        if (absent := (row < 0) & (population > 0) & (_in_use(unit, units) >= 0)).any():
            raise InputError(f"{name} lacks the populated blocks {some(ids[absent])}.")
        plane = units.require_polygons("`census.blocks`")
        polygons = on_plane(shapes_of(table, Reading(), name), plane)[0][row]
        unit[row < 0] = -1
    return Blocks(ids, population, _in_use(unit, units), polygons, unit)


def _positions(
    unit_ids: pd.Series, population: np.ndarray, units: StudyUnits, name: str
) -> np.ndarray:
    found = match_ids(unit_ids, units.known)
    if (lost := (found < 0) & (population > 0)).any():
        raise InputError(
            f"{name} puts {population[lost].sum():,.0f} people in units that the study lacks: "
            f"{some(unit_ids[lost].unique())}. Correct them, or leave them out with `where`."
        )
    return found
