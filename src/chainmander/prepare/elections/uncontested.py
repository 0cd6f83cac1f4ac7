"""Noticing races that a party did not contest, and estimating (imputing) their votes."""

from typing import Any

import numpy as np
import pandas as pd

from chainmander.config.geography import Imputation
from chainmander.errors import InputError, some
from chainmander.prepare.graph.edges import pieces
from chainmander.prepare.plans.given_plan import Assignment

FEWEST_TELLING_VOTES, ALWAYS_TELLING_VOTES = 100, 5_000
ALWAYS_TELLING_PEOPLE = 50_000
_REMEDY = (
    "Add `impute: {using: A_STATEWIDE_ELECTION, districts: THE_PLAN}`, or drop the election. "
    "If the zeros are real, set `as_cast: true`."
)


def _main_parties(votes: pd.DataFrame) -> list[str]:
    """The two parties with the most votes, in the config's order."""
    leading = votes.sum().nlargest(2).index
    return [party for party in votes if party in leading]


def refuse_uncontested(
    name: str,
    votes: pd.DataFrame,
    estimated: np.ndarray,
    ids: pd.Index,
    edges: np.ndarray,
    districts: int,
) -> None:
    """Raise an InputError if a main party has no votes across a stretch of adjoining units.

    Some precincts do give a candidate nothing. A quarter of a district's voters do not, and nor do
    5,000 whose neighbours all give nothing too.

    Args:
        name: The election's name.
        votes: The votes as cast, with a row for each unit and a column for each party.
        estimated: A mask of the units whose votes were imputed, which are excused.
        ids: The units' IDs.
        edges: Pairs of neighbouring units' positions, shaped (edge, 2).
        districts: How many districts the study has.
    """
    parties = _main_parties(votes)
    cast = np.where(estimated, 0, votes[parties].sum(axis=1))
    quarter = max(votes[parties].sum(axis=None) / districts / 4, FEWEST_TELLING_VOTES)

    def in_stretch(among: np.ndarray, least: float) -> np.ndarray:
        stretch = pieces(len(ids), edges[among[edges].all(axis=1)])
        return among & (np.bincount(stretch, cast)[stretch] >= least) & (cast > 0)

    for party in parties:
        absent = votes[party].to_numpy() == 0
        inland = absent.copy()
        inland[edges[~absent[edges].all(axis=1)].ravel()] = False
        faulty = in_stretch(absent, quarter) | in_stretch(inland, ALWAYS_TELLING_VOTES)
        if faulty.any():
            raise InputError(
                f"In the election {name!r}, {party} has no votes in {faulty.sum():,} unit(s) where "
                f"{cast[faulty].sum():,.0f} were cast ({some(ids[faulty])}), so it seems to have "
                "had no candidate there. Those votes do not show how the area leans. " + _REMEDY
            )


def refuse_unreported(
    name: str,
    votes: pd.DataFrame,
    population: np.ndarray,
    ids: pd.Index,
    edges: np.ndarray,
    districts: int,
) -> None:
    """Raise an InputError if adjoining units with more people than a prison or base have no votes.

    Some states leave an unopposed race off the ballot, so that neither party has votes there.

    Args:
        name: The election's name.
        votes: The votes after any imputation, with a row for each unit and a column for each party.
        population: Each unit's people.
        ids: The units' IDs.
        edges: Pairs of neighbouring units' positions, shaped (edge, 2).
        districts: How many districts the study has.
    """
    silent = ~votes.any(axis=1).to_numpy()
    stretch = pieces(len(ids), edges[silent[edges].all(axis=1)])
    least = min(population.sum() / districts / 2, ALWAYS_TELLING_PEOPLE)
    if (faulty := silent & (np.bincount(stretch, population)[stretch] >= least)).any():
        raise InputError(
            f"The election {name!r} has no votes at all in {faulty.sum():,} unit(s) of "
            f"{population[faulty].sum():,} people ({some(ids[faulty])}), so results are missing or "
            f"a race was unopposed. {_REMEDY}"
        )


def impute_votes(
    name: str, votes: pd.DataFrame, statewide: pd.DataFrame, races: Assignment, settings: Imputation
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Estimate the votes of an election's uncontested races from a statewide election.

    In contested races, the first party's share is regressed on its statewide share, unit by unit
    and weighted by votes. Turnout is the statewide race's, scaled as in contested races. A minor
    party does well only for want of a rival, so it keeps no more than its share in contested races.

    Args:
        name: The election's name.
        votes: Its votes as cast, with a row for each unit and a column for each party.
        statewide: The statewide election's votes, in the same form.
        races: The districts in which the races were run.
        settings: The statewide election's name, and the share below which a race is uncontested.

    Returns:
        The votes with those of uncontested races replaced, and a record of the change for the data
        check.

    Raises:
        InputError: `statewide` lacks a main party, or too few units were contested.
    """
    parties = _main_parties(votes)
    if absent := [party for party in parties if party not in statewide]:
        raise InputError(
            f"{settings.using!r} cannot impute {name!r}: it has no party {some(absent)}."
        )
    own, guide = votes[parties].to_numpy(), statewide[parties].to_numpy()
    before = _by_race(own, races)
    lacking = before.min(axis=1) <= settings.threshold * before.sum(axis=1)
    # Units rounded into the wrong district lend an absent party some votes, but only at its edge.
    unopposed = _by_race(own.sum(axis=1, keepdims=True) * (own == 0), races).max(axis=1)
    lacking |= unopposed > 0.75 * before.sum(axis=1)
    replaced = lacking[races.district]
    record = {"using": settings.using, "party": parties[0], "share_before": _share(own)}
    estimate = votes.astype(float)
    if replaced.any():
        intercept, slope, turnout = _fit(own[~replaced], guide[~replaced], name, settings)
        cast = guide.sum(axis=1)
        first = np.clip(intercept * cast + slope * guide[:, 0], 0, cast)
        usual = votes[~replaced].sum() / own[~replaced].sum()
        contested = votes.clip(upper=turnout * np.outer(cast, usual))
        contested[parties] = turnout * np.column_stack([first, cast - first])
        estimate.loc[replaced] = contested[replaced].round(6)
        record |= {"intercept": intercept, "slope": slope, "turnout": turnout}
    as_cast, after = (_by_race(table.to_numpy(), races) for table in (votes, estimate))
    record |= {
        "share_after": _share(estimate[parties].to_numpy()),
        "units": int(replaced.sum()),
        "races": [
            {
                "district": races.labels[at],
                "before": as_cast[at].tolist(),
                "after": after[at].tolist(),
            }
            for at in np.flatnonzero(lacking)
        ],
        "parties": list(votes),
    }
    return estimate, record


def _fit(own: np.ndarray, guide: np.ndarray, name: str, settings: Imputation) -> list[float]:
    """The intercept and slope of one race's share on the other's, and their ratio of turnouts."""
    both = (own.sum(axis=1) > 0) & (guide.sum(axis=1) > 0)
    own, guide = own[both], guide[both]
    weight = own.sum(axis=1)
    x, y = guide[:, 0] / guide.sum(axis=1), own[:, 0] / weight
    if len(np.unique(x)) < 2:
        raise InputError(f"{name!r} has too few contested units to impute from {settings.using!r}.")
    x_mean, y_mean = np.average(x, weights=weight), np.average(y, weights=weight)
    slope = (weight * (x - x_mean) * (y - y_mean)).sum() / (weight * (x - x_mean) ** 2).sum()
    return [round(float(v), 9) for v in (y_mean - slope * x_mean, slope, own.sum() / guide.sum())]


def _by_race(votes: np.ndarray, races: Assignment) -> np.ndarray:
    return np.column_stack([np.bincount(races.district, column) for column in votes.T]).round(2)


def _share(votes: np.ndarray) -> float:
    return round(float(votes[:, 0].sum() / votes.sum()), 9)
