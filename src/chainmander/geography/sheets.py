"""The rows of one input file, with columns that are read when asked for."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from unicodedata import normalize

import geopandas as gpd
import pandas as pd

from chainmander.config.files import Source, local_path
from chainmander.config.tables import Id, Reading, Table, as_list
from chainmander.errors import InputError, some, suggestion
from chainmander.files.columns import as_numbers, as_text, get_column
from chainmander.files.tables import read_table
from chainmander.geography.counts import read_counts
from chainmander.geography.ids import build_ids, plain
from chainmander.geography.projection import with_crs


@dataclass(frozen=True)
class Sheet:
    """Rows with IDs, and named columns."""

    name: str
    columns: list[str]
    ids: Callable[[], pd.Series]
    column: Callable[[str], pd.Series]
    respellings: Callable[[str], list[str]] = lambda _: []
    """The columns that seem to hold more of a column's counts, under another name."""


def file_name(source: Source) -> str:
    """What messages and pages call a file."""
    return Path(local_path(source)).name


def read_rows(source: Source, how: Reading, id: Id | None, shapes: bool = False) -> pd.DataFrame:
    """The rows of a file that `how.where` keeps."""
    expect = [*as_list(id), *how.where]
    return kept_rows(read_table(local_path(source), how.layer, expect, shapes), how, source)


def kept_rows(table: pd.DataFrame, how: Reading, source: Source) -> pd.DataFrame:
    """The rows that `how.where` keeps."""
    name = file_name(source)
    for column, wanted in how.where.items():
        cells = as_text(get_column(table, column, name))
        found, keys = plain(cells), plain(pd.Series(as_list(wanted), dtype="str"))
        for value, present in zip(as_list(wanted), keys.isin(found), strict=True):
            if not present:
                hint = suggestion(value, sorted(cells.unique()))
                raise InputError(f"No row of {name} has {value!r} in {column}. {hint}")
        table = table[found.isin(keys)]
    if table.empty:
        raise InputError(f"{name} has no rows.")
    return table.reset_index(drop=True)


def shapes_of(table: pd.DataFrame, how: Reading, name: str) -> gpd.GeoSeries:
    """A table's polygons, with their coordinate system."""
    if not isinstance(table, gpd.GeoDataFrame) or not (table.geom_type.str[-7:] == "Polygon").any():
        raise InputError(f"{name} has no polygons.")
    return with_crs(table.geometry, how.crs, name)


def wide_sheet(table: pd.DataFrame, ids: pd.Series, name: str) -> Sheet:
    """A table with one row for each ID."""
    columns = [str(column) for column, dtype in table.dtypes.items() if str(dtype) != "geometry"]
    return Sheet(name, columns, lambda: ids, lambda column: get_column(table, column, name))


def table_sheet(settings: Table) -> Sheet:
    """The sheet of one entry of `tables`."""
    name, table = file_name(settings.file), read_rows(settings.file, settings, settings.id)
    ids = build_ids(table, settings.id, name)
    return _long_sheet(table, ids, settings) if settings.long else wide_sheet(table, ids, name)


def _long_sheet(table: pd.DataFrame, ids: pd.Series, settings: Table) -> Sheet:
    """One column for each office and party. Rows that share both, such as vote modes, add up."""
    assert settings.long is not None
    name = file_name(settings.file)
    votes = get_column(table, settings.long.values, name)
    parts = [as_text(get_column(table, c, name)) for c in as_list(settings.long.columns)]
    race = sum((part + " " for part in parts[:-1]), start=pd.Series("", index=table.index))
    titles = (race + parts[-1]).str.strip()
    folded, races = titles.str.casefold(), race.str.casefold()
    regions = {
        column: as_text(get_column(table, column, name)) for column in settings.spread.values()
    }
    # "ABSENTEE" in two counties is two rows, to be spread over each.
    keys = pd.DataFrame({"id": ids} | {f"region {c}": text for c, text in regions.items()})
    row = keys.groupby(list(keys.columns)).ngroup()
    rows = keys.groupby(row).first()

    @cache
    def column(title: str) -> pd.Series:
        if title in regions:
            return rows[f"region {title}"]
        chosen = folded == title.casefold()
        what = f"{title!r} in {name}"
        _refuse_double_counts(table[chosen], ids[chosen], row[chosen], what)
        numbers = read_counts(votes[chosen], ids[chosen], what, settings.decimal)
        by_row = pd.Series(numbers, row[chosen]).sort_values().groupby(level=0)
        # A party with no row got no votes, but only where its race was reported at all.
        cells = pd.Series(0.0, rows.index).where(rows.index.isin(row[races.isin(races[chosen])]))
        sums = by_row.sum(skipna=settings.missing == "zero")
        cells[sums.index] = sums
        return cells

    def is_major(title: str) -> bool:
        """Whether a title has a tenth of its race's votes, in the units that have it."""
        own = titles == title
        race = row.isin(row[own]) & races.isin(races[own])
        counts, _ = as_numbers(votes[race], settings.decimal, f"{title!r} in {name}")
        return bool(10 * counts[own[race]].sum() > counts.sum())

    def respellings(title: str) -> list[str]:
        """Titles that units have in this one's place and never beside it, if alike or major."""
        chosen = folded == title.casefold()
        with_it, in_race = row.isin(row[chosen]), row.isin(row[races.isin(races[chosen])])
        instead = titles[in_race & ~folded.isin(folded[with_it])].drop_duplicates()
        own = chosen.idxmax()
        return sorted(
            other
            for at, other in instead.items()
            if all(_alike(part[at], part[own]) for part in parts)
            or (races[at] == races[own] and is_major(other))
        )

    names = titles.groupby(folded).min().tolist()
    return Sheet(name, names, lambda: rows["id"], column, respellings)


def _alike(*names: str) -> bool:
    """Whether one name is short for the other, as R is for Republican, or nearly the same."""
    short, long = sorted(
        (re.sub(r"\W", "", normalize("NFKC", n).casefold()) for n in names), key=len
    )
    return (
        bool(short and long.startswith(short)) or SequenceMatcher(None, short, long).ratio() > 0.85
    )


def _refuse_double_counts(table: pd.DataFrame, ids: pd.Series, row: pd.Series, what: str) -> None:
    several = row.duplicated(keep=False)
    cells = pd.DataFrame({at: as_text(table.iloc[:, at])[several] for at in range(table.shape[1])})
    if (repeated := cells.duplicated()).any():
        raise InputError(
            f"{what} has the same row twice for {some(ids[several][repeated].unique())}."
        )
    for at, values in cells.items():
        total = values.str.fullmatch(r"(?i)totals?( votes)?")
        if (mixed := total.groupby(row).transform("nunique") > 1).any():
            raise InputError(
                f"{what} has both a total and its parts for {some(ids[several][mixed].unique())}, "
                f"which would count votes twice. Choose with `where: {{{table.columns[at]}: ...}}`."
            )
