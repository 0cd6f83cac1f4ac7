"""Telling what each column of a long table means: race, candidate, place or way of voting."""

import re
from typing import NamedTuple

import pandas as pd

from chainmander.config.sources import Columns, Exclusion, Table, as_list
from chainmander.io.columns import get_column
from chainmander.prepare.elections.long_tables import keywords

MOST_MODES = 50


class ColumnRoles(NamedTuple):
    """The names of a long table's columns, by what each tells apart."""

    title: list[str]  # `long.columns`
    race: list[str]  # those of `title` that name the office
    candidate: list[str]
    party: list[str]
    mode: list[str]  # ways of voting
    place: list[str]  # largest first, and any district last
    district: list[str]
    contest: list[str]  # special, year and the like
    added: list[str]  # `long.add`
    unknown: list[str]
    filters: dict[str, Columns | Exclusion]  # `where`, by the columns' own names

    @property
    def parts(self) -> list[str]:
        """The columns in which two rows of one candidate, contest and unit may rightly differ."""
        declared = [c for c in self.added if c not in self.candidate + self.party]
        return list(dict.fromkeys(self.mode + self.place + declared))


def find_roles(table: pd.DataFrame, settings: Table, name: str) -> ColumnRoles:
    """Sort a table's columns by the roles that the config states, or their names and values show.

    Args:
        table: The table, as text.
        settings: Its settings, with `long`.
        name: What messages call the file.

    Returns:
        The roles. A column is `unknown` unless it is shown to be something else.
    """
    assert settings.long is not None

    def stated(columns: object) -> list[str]:
        return [str(get_column(table, column, name).name) for column in as_list(columns)]

    title, added = stated(settings.long.columns), stated(settings.long.add)
    candidate = stated(settings.long.candidate)
    used = [*stated(settings.id), *stated(settings.long.values), *candidate]
    free = [str(column) for column in table if column not in used]

    def take(pattern: str, among: list[str] | None = None) -> list[str]:
        found = [c for c in among or free if c in free and re.fullmatch(pattern, _words(c))]
        free[:] = [column for column in free if column not in found]
        return found

    candidate = candidate or take(keywords.CANDIDATE_COLUMN)
    party = take(keywords.PARTY_COLUMN)
    if not set(title) & {*candidate, *party}:
        party = [title[-1], *party]
    race = [column for column in title if column not in candidate + party]
    free = [column for column in free if column not in title]
    district, place = take(keywords.DISTRICT_COLUMN), take(keywords.PLACE_COLUMN)
    mode, contest = take(keywords.MODE_COLUMN), take(keywords.CONTEST_COLUMN)
    unknown = []
    for column in free:
        values = table[column].drop_duplicates().to_frame()
        values = values[values[column] != ""]
        if len(values) > MOST_MODES or values.empty:
            unknown.append(column)
        elif _names_contests(values):
            contest.append(column)
        elif (keywords.is_total(values) | keywords.is_way_of_voting(values)).mean() > 0.5:
            mode.append(column)
        else:
            unknown.append(column)
    place = sorted(place, key=lambda column: table[column].nunique()) + district
    contest, unknown = ([c for c in found if c not in added] for found in (contest, unknown))
    filters = dict(zip(stated(settings.where), settings.where.values(), strict=True))
    return ColumnRoles(
        title, race, candidate, party, mode, place, district, contest, added, unknown, filters
    )


def county_column(table: pd.DataFrame) -> str | None:
    """Return the name of the column of counties in `table`, whatever its role, or None."""
    return next((c for c in table if re.fullmatch(keywords.COUNTY_COLUMN, _words(str(c)))), None)


def _names_contests(values: pd.DataFrame) -> bool:
    usual = keywords.mentions(values, keywords.CONTEST).mean() >= 0.5
    return bool(usual or keywords.mentions(values, keywords.OTHER_CONTEST).any())


def _words(column: str) -> str:
    """A column's name in plain words: "CountyName" and "county_name" are both "county name"."""
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column)).strip().lower()
