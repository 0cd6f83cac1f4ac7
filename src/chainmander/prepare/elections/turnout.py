"""Comparing votes with population: reporting turnout, and refusing counts that cannot be votes.

Real precincts do cast more votes than the census gave them people, as they grow or are redrawn.
The limits lie beyond the worst of those in eight states, which docs/votes.md lists.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from chainmander.errors import InputError, some
from chainmander.prepare.joins.counts import SHARE_NAME

LARGEST_PRECINCT = 12_000  # votes, beyond which growth no longer explains an excess
HIGHEST_TURNOUT = 1.1
SHARE_OF_DISTRICT = 0.25
TIMES_ITS_PEOPLE = 3
SMALL_EXCESS = 1_000
MOST_EXCESS = 0.1  # of all votes
LEAST_CORRELATION = 0.15
FEWEST_TO_CORRELATE = 30
_UNLESS = "If the votes are right, set `check_turnout: false` on the election."


def turnout(votes: pd.Series, population: np.ndarray, areas: pd.DataFrame) -> dict[str, Any]:
    """Summarise an election's votes per person, for the data check.

    Args:
        votes: Each unit's votes, for all parties together.
        population: Each unit's people.
        areas: Each unit's `id`, and then a column for each kind of region.

    Returns:
        The `overall` rate, the lowest and highest of each kind of region in `regions`, the `excess`
        of votes over people in the units that have one, and those `units_over`.
    """
    excess = (votes - population).clip(lower=0).round(6)
    regions = {}
    for kind in areas.columns[1:]:
        sums = _by_area(votes, population, areas[kind]).query("people > 0")
        if len(rate := (sums["votes"] / sums["people"]).round(6)):
            regions[kind] = {end: [rate.agg(f"idx{end}"), rate.agg(end)] for end in ("min", "max")}
    return {
        "overall": round(float(votes.sum() / population.sum()), 6),
        "regions": regions,
        "excess": round(float(excess.sum()), 2),
        "units_over": [
            {"id": areas["id"][at], "votes": round(votes[at], 2), "people": int(population[at])}
            for at in excess[excess >= 0.5].sort_values(ascending=False, kind="stable").index
        ],
    }


def refuse_impossible(
    name: str, votes: pd.Series, population: np.ndarray, areas: pd.DataFrame, districts: int
) -> None:
    """Raise an InputError if votes are far beyond the people, unrelated to them, or are shares.

    Args:
        name: The election's name.
        votes: Each unit's votes, for all parties together.
        population: Each unit's people.
        areas: Each unit's `id`, and a column for each kind of region. All are checked.
        districts: How many districts the study has. An excess is judged against a district's size.
    """
    _refuse_shares(name, votes, population)
    district = population.sum() / districts
    for kind in areas:
        sums = _by_area(votes, population, areas[kind])
        cast, people = sums["votes"], sums["people"]
        ordinary = np.minimum(LARGEST_PRECINCT, people + SHARE_OF_DISTRICT * district)
        over = cast > np.maximum(HIGHEST_TURNOUT * people, ordinary)
        least = np.maximum(TIMES_ITS_PEOPLE * people, people + SMALL_EXCESS)
        over |= (people >= people.median()) & (cast >= least)
        if over.any():
            what = "unit(s)" if kind == "id" else f"of the regions called {kind}"
            raise InputError(_too_many(name, sums[over], what))
    units = _by_area(votes, population, areas["id"])
    over = units[units["votes"] > units["people"]]
    excess = (over["votes"] - over["people"]).sum() / votes.sum()
    if excess > MOST_EXCESS or (excess > MOST_EXCESS / 10 and _unrelated(votes, population)):
        raise InputError(_too_many(name, over, "unit(s)"))


def _by_area(votes: pd.Series, population: np.ndarray, area: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"votes": votes, "people": population}).groupby(area).sum()


def _too_many(name: str, over: pd.DataFrame, what: str) -> str:
    worst = over.loc[(over["people"] - over["votes"]).sort_values(kind="stable").index]
    listed = some(
        (
            f"{at} ({row.votes:,.0f} votes, {row.people:,.0f} people)"
            for at, row in worst.iterrows()
        ),
        most=5,
    )
    return (
        f"In the election {name!r}, {len(over):,} {what} cast far more votes than they have "
        f"people: {listed}. Check that no column was sorted apart from its IDs, that no count is "
        f"there twice, and that `units.population` names everybody. {_UNLESS}"
    )


def _sizes_vary(population: np.ndarray) -> bool:
    small, large = np.quantile(population, [0.1, 0.9])
    return bool(large > 2 * small)


def _unrelated(votes: pd.Series, population: np.ndarray) -> bool:
    """Whether large units cast no more votes than small ones, as after a column is sorted."""
    if len(votes) < FEWEST_TO_CORRELATE or not _sizes_vary(population):
        return False
    return not _correlation(votes, pd.Series(population)) > LEAST_CORRELATION


def _correlation(first: pd.Series, second: pd.Series) -> float:
    varying = first.nunique() > 1 and second.nunique() > 1
    return first.rank().corr(second.rank()) if varying else 0.0


def _refuse_shares(name: str, votes: pd.Series, population: np.ndarray) -> None:
    """Counts rise and fall with the size of the unit, and shares do not."""
    cast = votes[votes > 0]
    like_shares = max(cast.between(0.75 * whole, 1.02 * whole).mean() for whole in (1, 100))
    if like_shares > 0.9 and _sizes_vary(population[cast.index]):
        raise InputError(
            f"The columns of the election {name!r} add up to about {cast.median():.0f} in large "
            "and small units alike, so they seem to be shares. Name columns of votes."
        )


def refuse_percentages(columns: pd.DataFrame, file: str, setting: str) -> None:
    """Raise an InputError if one of an election's columns is a share, and not a count.

    A share never passes 1 or 100. It must also be called one, or be a major party's and either
    have fractions beside whole counts or fall as the other parties' counts rise.

    Args:
        columns: The election's columns, as the file gives them.
        file: What messages call the file.
        setting: Where the config names the election.
    """
    columns = columns.fillna(0)
    columns = columns[columns.any(axis=1)]
    for whole in (1, 100):
        adding_up = columns.sum(axis=1).between(0.85 * whole, 1.005 * whole).mean() > 0.9
        if adding_up and (columns % 1 != 0).any(axis=1).mean() > 0.5:
            raise InputError(
                f"{some(columns)} in {file} add up to about {whole} in every row, so they seem to "
                f"be shares. Name columns of votes in `{setting}`. {_UNLESS}"
            )
    for column, values in columns.items():
        others = columns.drop(columns=column).sum(axis=1)
        whole = 1 if values.max() <= 1 else 100
        called = re.search(SHARE_NAME, str(column))
        fractional = (values % 1 != 0).mean() > 0.5
        falling = len(values) >= 10 and whole == 100 and _correlation(values, others) < 0
        shaped = fractional and others.any() and not (others % 1).any()
        shaped = shaped or (falling and others.quantile(0.9) > 200)
        if values.max() <= 100 and (called or (shaped and values.mean() >= 0.2 * whole)):
            raise InputError(
                f"{column} in {file} seems to be a percentage, not a count: it runs from "
                f"{values.min():g} to {values.max():g}. Name a column of votes in `{setting}`. "
                + _UNLESS
            )
