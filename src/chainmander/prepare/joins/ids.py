"""Building IDs from columns, and matching them in spite of what spreadsheets do to them."""

from decimal import Decimal
from functools import cached_property

import numpy as np
import pandas as pd

from chainmander.config.sources import Id, as_list
from chainmander.errors import InputError, some
from chainmander.io.columns import as_text, get_column, unmarked

_EXPONENT = r"\d(?:[.,]\d+)?e\+\d{1,2}"


def build_ids(
    table: pd.DataFrame, columns: Id, name: str, used: pd.Series | None = None
) -> pd.Series:
    """Build each row's ID from one column, or from several strung together.

    Args:
        table: The rows.
        columns: A column, a list of them, or a mapping from each to its width in digits.
        name: What messages call the table.
        used: A mask of the rows that decide the columns' widths, if not all.

    Returns:
        The IDs as text, with the table's index.

    Raises:
        InputError: A column is missing, or holds a number wider than stated.
    """
    parts = [as_text(get_column(table, column, name)) for column in as_list(columns)]
    widths = id_widths([part if used is None else part[used] for part in parts], columns, name)
    return strung(parts, widths)


def id_widths(parts: list[pd.Series], columns: Id, name: str) -> list[int]:
    """Decide to how many digits each column of an ID is padded with zeros.

    Args:
        parts: Each column, as text.
        columns: The ID's setting. A mapping states the widths.
        name: What messages call the table.

    Returns:
        Each column's width: as stated, or else that of its widest number. Unless stated, it is 0,
        for no padding, if the column stands alone or is not mostly digits.

    Raises:
        InputError: A column holds a number wider than stated.
    """
    digits = [part[part.str.isdigit()] for part in parts]
    if isinstance(columns, dict):
        for found, (column, width) in zip(digits, columns.items(), strict=True):
            refuse_wider(found, width, f"{column} in {name}")
        return list(columns.values())
    return [
        int(found.str.len().max()) if len(parts) > 1 and 2 * len(found) > len(part) else 0
        for found, part in zip(digits, parts, strict=True)
    ]


def refuse_wider(values: pd.Series, width: int, what: str, advice: str = "") -> None:
    """Raise an InputError if a value is wider than stated: a width restores zeros, and never cuts.

    Args:
        values: The column, as text.
        width: The stated width. 0 takes any value.
        what: What the message calls the column.
        advice: A sentence to end the message, with a space in front.
    """
    if width and len(wider := values[values.str.len() > width]):
        raise InputError(
            f"{what} is stated to be {width} wide, but holds {some(wider.unique(), 3)}. A width "
            f"only restores leading zeros: if these values are whole, make it "
            f"{wider.str.len().max()}.{advice}"
        )


def strung(parts: list[pd.Series], widths: list[int]) -> pd.Series:
    """Return the text columns `parts` joined, with numbers padded with zeros to their `widths`."""
    padded = [
        part.mask(part.str.isdigit(), part.str.pad(width, fillchar="0")) if width else part
        for part, width in zip(parts, widths, strict=True)
    ]
    return sum(padded[1:], start=padded[0])


def plain(ids: pd.Series) -> pd.Series:
    """Return `ids` in a form for comparing, which undoes what spreadsheets do to them.

    It drops case, leading zeros, thousands separators, a float's ".0", a census prefix such as
    1400000US, and the marks that keep a cell as text. Exponents are written out.
    """
    text = unmarked(ids).str.lower().str.replace(r"^\d{3}0000us", "", regex=True)
    grouped = text.str.fullmatch(r"[1-9]\d{0,2}(?:[,. ]\d{3})+")
    text = text.mask(grouped, text.str.replace(r"\D", "", regex=True))
    exponent = text.str.fullmatch(_EXPONENT)
    if exponent.any():
        text[exponent] = [f"{Decimal(cell.replace(',', '.')):f}" for cell in text[exponent]]
    text = text.str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)
    return text.str.replace(r"^0+(.)", r"\1", regex=True).str.replace(r"\s+", " ", regex=True)


class IdMatcher:
    """Finds IDs among the `known` ones. Keep it for many searches: its first may take a second."""

    def __init__(self, known: pd.Index) -> None:
        self.known = known

    def match(self, ids: pd.Series | list[str]) -> np.ndarray:
        """Return the position in `known` of each of `ids`, or -1.

        An ID with no exact match is compared in its `plain` form, and matches if only one can be
        meant.
        """
        ids = pd.Series(ids, dtype="str")
        found = self.known.get_indexer(ids)
        if (lost := found < 0).any():
            keys, positions = self._plain_keys
            found[lost] = positions[keys.get_indexer(plain(ids[lost]))]
        return found

    @cached_property
    def _plain_keys(self) -> tuple[pd.Index, np.ndarray]:
        """The `plain` forms that only one known ID has, and those IDs' positions followed by -1."""
        keys = plain(pd.Series(self.known, dtype="str"))
        keys = keys[~keys.duplicated(keep=False)]
        return pd.Index(keys), np.append(keys.index.to_numpy(), -1)


def match_ids(ids: pd.Series | list[str], known: pd.Index) -> np.ndarray:
    """Return the position in `known` of each of `ids`, or -1, as `IdMatcher.match` does."""
    return IdMatcher(known).match(ids)


def locate(ids: list[str], known: pd.Index, setting: str) -> np.ndarray:
    """Find IDs that the config names, all of which must exist.

    Args:
        ids: The IDs.
        known: The IDs to find them among.
        setting: Where the config names them, for the message.

    Returns:
        Each one's position in `known`.

    Raises:
        InputError: One is not there.
    """
    found = match_ids(ids, known)
    if unknown := [id_ for id_, position in zip(ids, found, strict=True) if position < 0]:
        raise InputError(
            f"`{setting}` names {some(unknown)}, but the IDs look like {some(known[:3])}. "
            "Put IDs in quotes: YAML reads a bare 0123 as another number."
        )
    return found


def listed_in(ids: pd.Series, listed: list[str], setting: str) -> np.ndarray:
    """Mark the rows whose IDs the config lists.

    Args:
        ids: Each row's ID.
        listed: The IDs in the config.
        setting: Where the config lists them, for the message.

    Returns:
        Whether each row is listed.

    Raises:
        InputError: A listed ID is no row's.
    """
    distinct = pd.Index(ids.unique())
    return ids.isin(distinct[locate(listed, distinct, setting)]).to_numpy()


def require_unique(ids: pd.Series, name: str, population: np.ndarray | None = None) -> None:
    """Raise an InputError if an ID is blank or repeated.

    Args:
        ids: Each row's ID.
        name: What the message calls the table.
        population: The people in each row, if known, for the message.
    """
    for faulty, fault in ((ids == "", "no ID"), (ids.duplicated(keep=False), "a repeated ID")):
        if faulty.any():
            people = (
                "" if population is None else f", holding {population[faulty].sum():,.0f} people,"
            )
            listed = some(sorted(set(ids[faulty]))) or f"row {some(np.flatnonzero(faulty) + 1)}"
            raise InputError(
                f"{faulty.sum():,} rows of {name}{people} have {fault}: {listed}. Every row needs "
                f"an ID of its own, which `id` can build from several columns.{rounding_hint(ids)}"
            )


def rounding_hint(ids: pd.Series) -> str:
    """Return a sentence to add to a message if a spreadsheet has rounded `ids`, and else ""."""
    rounded = ids[ids.str.lower().str.fullmatch(_EXPONENT)]
    if rounded.empty:
        return ""
    return f" A spreadsheet rounded IDs such as {rounded.iloc[0]}: export them again as text."
