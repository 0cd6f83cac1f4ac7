"""Reading each unit's county, town or other region, from columns or from the start of an ID."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from chainmander.config.sources import Id, Prefix, as_list
from chainmander.errors import InputError, some
from chainmander.io.columns import BLANKS
from chainmander.prepare.joins.catalog import ColumnCatalog
from chainmander.prepare.joins.ids import id_widths, plain, refuse_wider, strung
from chainmander.prepare.joins.spellings import bare

COUNTY_DIGITS = 5  # a census ID opens with two digits of state and three of county


class Regions(NamedTuple):
    """One kind of region.

    Attributes:
        labels: Each unit's region, in one spelling whatever its case, leading zeros, punctuation,
            spaces or accents. It is missing where a cell is blank or NA.
        spellings: For each region that was written in several ways, all of them.
    """

    labels: pd.Series
    spellings: list[list[str]]


def read_region(catalog: ColumnCatalog, region: Prefix | Id, setting: str) -> Regions:
    """Read one kind of region.

    Args:
        catalog: The study's columns.
        region: The column or columns that name it, or the start of a column.
        setting: Where the config names it, for messages.

    Raises:
        InputError: A value does not fit its stated width, or its start would be the wrong digits.
    """
    columns = [region.column] if isinstance(region, Prefix) else as_list(region)
    parts = [catalog.labels(column, setting) for column in columns]
    parts = [part.mask(part.str.lower().isin(BLANKS), "") for part in parts]
    if isinstance(region, Prefix):
        text = _start(parts[0], region, setting)
    else:
        stated = region.items() if isinstance(region, dict) else ()
        for part, (column, width) in zip(parts, stated, strict=False):
            advice = f" To take their start, write {{column: {column}, first: {width}}}."
            refuse_wider(part, width, f"{column} in `{setting}`", advice)
        text = strung(parts, id_widths(parts, region, f"`{setting}`"))
    blank = np.any([part == "" for part in parts], axis=0)
    return _in_one_spelling(text.mask(blank))


def _in_one_spelling(written: pd.Series) -> Regions:
    names = written.dropna().drop_duplicates().sort_values()
    keys = bare(plain(names))
    kept = names.groupby(keys).transform("first").set_axis(names)
    alike = names[keys.duplicated(keep=False)].groupby(keys)
    return Regions(written.map(kept).astype("str"), [group.tolist() for _, group in alike])


def _start(values: pd.Series, prefix: Prefix, setting: str) -> pd.Series:
    what = f"{prefix.column} in `{setting}`"
    if prefix.width:
        refuse_wider(values, prefix.width, what)
        values = strung([values], [prefix.width])
    elif prefix.first >= COUNTY_DIGITS and _lacks_a_zero(filled := values[values != ""]):
        raise InputError(
            f"{what} holds IDs such as {filled.iloc[0]}, which seem to be census IDs that have "
            f"lost a leading zero. If so, add `width: {filled.str.len().min() + 1}`. If they are "
            f"whole, add `width: {filled.str.len().max()}`."
        )
    if len(short := values[values.str.len().between(1, prefix.first - 1)]):
        raise InputError(
            f"{what} is shorter than its `first` {prefix.first} characters: {some(short.unique())}."
        )
    if values.str.contains(r"(?i)^\d{3}0000US|^\d[.,]\d+e\+\d+$").any() and prefix.first < 10:
        raise InputError(
            f"{what} holds IDs such as {values.iloc[0]}, which start with a summary level or were "
            "rounded by a spreadsheet. Name a column of plain IDs."
        )
    return values.str[: prefix.first]


def _lacks_a_zero(ids: pd.Series) -> bool:
    """Nearly every county's code is odd, which shows where in an ID the code ends."""
    if ids.empty or not ids.str.fullmatch(r"[1-9]\d{4,}").all():
        return False
    if ids.str.len().isin([10, 14]).all():  # a tract's and a block's, as Alaska's codes are even
        return True
    whole, short = (
        (ids.str[:digits].drop_duplicates().astype(int) % 2).mean()
        for digits in (COUNTY_DIGITS, COUNTY_DIGITS - 1)
    )
    return bool(short >= 0.9 > whole)
