"""Reading the rows of one input file, and keeping those that its `where` setting chooses."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd

from chainmander.config.files import Source, file_name, local_path
from chainmander.config.geography import Units
from chainmander.config.sources import Columns, Exclusion, Id, Reading, as_list
from chainmander.errors import InputError, some, suggestion
from chainmander.io.columns import as_text, get_column, spelled
from chainmander.io.formats import read_table
from chainmander.prepare.geometry.projection import with_crs
from chainmander.prepare.joins.ids import plain
from chainmander.prepare.joins.spellings import bare


class VoteCounts(NamedTuple):
    """Columns of votes, each vote counted once.

    Attributes:
        counts: A row for each row of the source table, and a column for each that was asked for.
        notes: Lines for the data check, on the rows that were added together or set aside.
    """

    counts: pd.DataFrame
    notes: list[dict[str, Any]]


@dataclass(frozen=True)
class SourceTable:
    """One input file, as rows with IDs and named columns. Values may be read only when asked for.

    Attributes:
        name: What messages call the file.
        columns: The columns' names.
        ids: Returns each row's ID.
        column: Returns a column, given its name.
        count_votes: Only for a long table, whose columns depend on each other. Returns all of an
            election's at once, given each party's columns, the election's place in the config, and
            a mask of the rows that the study can spare, whose faults need not stop it.
    """

    name: str
    columns: list[str]
    ids: Callable[[], pd.Series]
    column: Callable[[str], pd.Series]
    count_votes: Callable[[dict[str, list[str]], str, np.ndarray], VoteCounts] | None = None


def read_rows(source: Source, how: Reading, id: Id | None, shapes: bool = False) -> pd.DataFrame:
    """Read a file that the config names.

    Args:
        source: The file.
        how: Its settings, of which `layer` and `where` are used.
        id: Its ID column or columns, if known, which help to find the header.
        shapes: Whether the polygons are needed.

    Returns:
        The rows that `where` keeps, numbered from 0.
    """
    expect = [*as_list(id), *how.where]
    return kept_rows(read_table(local_path(source), how.layer, expect, shapes), how, source)


def kept_rows(table: pd.DataFrame, how: Reading, source: Source) -> pd.DataFrame:
    """Apply a file's `where` setting.

    Args:
        table: The file's rows.
        how: Its settings.
        source: The file, for messages.

    Returns:
        The rows that are kept, numbered from 0.
    """
    return table[filters(table, how, file_name(source)).all(axis=1)].reset_index(drop=True)


def filters(table: pd.DataFrame, how: Reading, name: str) -> pd.DataFrame:
    """Test each row against each rule of a file's `where` setting.

    Args:
        table: The file's rows.
        how: Its settings.
        name: What messages call it.

    Returns:
        Whether each row passes, with a column for each column that `where` names. The units'
        `where` may also name regions and other files' columns, which `graph.subset` tests.

    Raises:
        InputError: `where` names a value that no row has, or no row passes every rule, or a row's
            fate turns on punctuation, spaces or accents.
    """
    tests = []
    for column, rule in how.where.items():
        if isinstance(how, Units) and not spelled(column, table.columns):
            continue
        tests.append(_test(as_text(get_column(table, column, name)), rule, name))
    _refuse_other_spellings(tests, name)
    passed = pd.DataFrame({test.cells.name: test.passed for test in tests}, table.index)
    if not passed.all(axis=1).any():
        raise InputError(f"{name} has no rows{' that `where` keeps' if len(table) else ''}.")
    return passed


class _Test(NamedTuple):
    """One rule of `where`, tried on the `cells` of its column."""

    cells: pd.Series
    values: list[str]
    excludes: bool
    passed: np.ndarray
    passed_if_alike: np.ndarray  # were labels that are alike when `bare` taken to be the same


def _test(cells: pd.Series, rule: Columns | Exclusion, name: str) -> _Test:
    codes, found = pd.factorize(cells)
    values, excludes = (
        as_list(rule["not"] if isinstance(rule, dict) else rule),
        isinstance(rule, dict),
    )
    keys, listed = plain(pd.Series(found, dtype="str")), plain(pd.Series(values, dtype="str"))
    for value, present in zip(values, listed.isin(keys), strict=True):
        if not present:
            hint = suggestion(value, sorted(found))
            raise InputError(f"No row of {name} has {value!r} in {cells.name}. {hint}")
    same, alike = keys.isin(listed).to_numpy(), bare(keys).isin(bare(listed)).to_numpy()
    return _Test(cells, values, excludes, same[codes] != excludes, alike[codes] != excludes)


def _refuse_other_spellings(tests: list[_Test], name: str) -> None:
    """With "Wake" in a rule, a row of "Wake." is in doubt, unless another rule leaves it out."""
    kept = np.all([test.passed for test in tests], axis=0)
    in_doubt = kept != np.all([test.passed_if_alike for test in tests], axis=0)
    for test in tests:
        if len(rows := test.cells[in_doubt & (test.passed != test.passed_if_alike)]):
            others = sorted(rows.unique())
            both = json.dumps(test.values + others, ensure_ascii=False)
            rule = f"{{not: {both}}}" if test.excludes else both
            raise InputError(
                f"`where` names {some(map(repr, test.values))} in {test.cells.name}, and would "
                f"{'keep' if test.excludes else 'leave out'} {len(rows):,} row(s) of {name} with "
                f"nearly the same spelling: {some(map(repr, others))}. If they mean the same, "
                f"correct the file, or give that column the rule `{rule}`. If not, rename them in "
                "the file, so that they differ by more than punctuation, spaces or accents."
            )


def shapes_of(table: pd.DataFrame, how: Reading, name: str) -> gpd.GeoSeries:
    """Take the polygons of a file's rows.

    Args:
        table: The rows.
        how: The file's settings, whose `crs` overrules the file's own.
        name: What messages call it.

    Returns:
        The polygons, with their coordinate system.

    Raises:
        InputError: There are no polygons, or no coordinate system that fits them.
    """
    if not isinstance(table, gpd.GeoDataFrame) or not (table.geom_type.str[-7:] == "Polygon").any():
        raise InputError(f"{name} has no polygons.")
    return with_crs(table.geometry, how.crs, name)


def wide_table(table: pd.DataFrame, ids: pd.Series, name: str) -> SourceTable:
    """Wrap an ordinary table, which has a row for each ID and a column for each count.

    Args:
        table: The rows.
        ids: Each row's ID.
        name: What messages call the file.

    Returns:
        A source table of every column but the shapes.
    """
    columns = [str(column) for column, dtype in table.dtypes.items() if str(dtype) != "geometry"]
    return SourceTable(name, columns, lambda: ids, lambda column: get_column(table, column, name))
