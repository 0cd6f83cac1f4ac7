"""The rows of one input file, with columns that are read when asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import geopandas as gpd
import pandas as pd

from chainmander.config.files import Source, local_path
from chainmander.config.sources import Id, Reading, as_list
from chainmander.errors import InputError, suggestion
from chainmander.io.columns import as_text, get_column
from chainmander.io.formats import read_table
from chainmander.prepare.geometry.projection import with_crs
from chainmander.prepare.joins.ids import plain


class VoteCounts(NamedTuple):
    """Columns of counts that were added up from other rows, and lines for the data check on how."""

    counts: pd.DataFrame
    notes: list[dict[str, Any]]


@dataclass(frozen=True)
class SourceTable:
    """Rows with IDs, and named columns."""

    name: str
    columns: list[str]
    ids: Callable[[], pd.Series]
    column: Callable[[str], pd.Series]
    count_votes: Callable[[dict[str, list[str]], str], VoteCounts] | None = None
    """For a long table, whose columns depend on each other: all of an election's at once, given
    each party's columns and the election's place in the config."""


def file_name(source: Source) -> str:
    """What messages and pages call a file."""
    return Path(local_path(source)).name


def read_rows(source: Source, how: Reading, id: Id | None, shapes: bool = False) -> pd.DataFrame:
    """The rows of a file that `how.where` keeps."""
    expect = [*as_list(id), *how.where]
    return kept_rows(read_table(local_path(source), how.layer, expect, shapes), how, source)


def kept_rows(table: pd.DataFrame, how: Reading, source: Source) -> pd.DataFrame:
    """The rows that `how.where` keeps."""
    return table[filters(table, how, file_name(source)).all(axis=1)].reset_index(drop=True)


def filters(table: pd.DataFrame, how: Reading, name: str) -> pd.DataFrame:
    """For each column in `how.where`, whether each row passes. Some row must pass them all."""
    passed = pd.DataFrame(index=table.index)
    for column, rule in how.where.items():
        cells = get_column(table, column, name)
        codes, found = pd.factorize(as_text(cells))
        values = as_list(rule["not"] if isinstance(rule, dict) else rule)
        keys, listed = plain(pd.Series(found, dtype="str")), plain(pd.Series(values, dtype="str"))
        for value, present in zip(values, listed.isin(keys), strict=True):
            if not present:
                hint = suggestion(value, sorted(found))
                raise InputError(f"No row of {name} has {value!r} in {column}. {hint}")
        passed[cells.name] = keys.isin(listed).to_numpy()[codes] != isinstance(rule, dict)
    if not passed.all(axis=1).any():
        raise InputError(f"{name} has no rows{' that `where` keeps' if len(table) else ''}.")
    return passed


def shapes_of(table: pd.DataFrame, how: Reading, name: str) -> gpd.GeoSeries:
    """A table's polygons, with their coordinate system."""
    if not isinstance(table, gpd.GeoDataFrame) or not (table.geom_type.str[-7:] == "Polygon").any():
        raise InputError(f"{name} has no polygons.")
    return with_crs(table.geometry, how.crs, name)


def wide_table(table: pd.DataFrame, ids: pd.Series, name: str) -> SourceTable:
    """A table with one row for each ID."""
    columns = [str(column) for column, dtype in table.dtypes.items() if str(dtype) != "geometry"]
    return SourceTable(name, columns, lambda: ids, lambda column: get_column(table, column, name))
