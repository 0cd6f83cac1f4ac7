"""For each unit, its district's vote share under a given plan, against that in the ensemble."""

from collections.abc import Callable, Iterable
from itertools import repeat
from pathlib import Path

import numpy as np
import pyarrow as pa

from chainmander.analysis.contest import Contest
from chainmander.analysis.study_data import StudyData
from chainmander.analysis.tables import append, parquet_writer
from chainmander.analysis.tallies import returns_of
from chainmander.model.vote_rule import ROUNDING

_NUMBERS = ["share", "ensemble_mean", "ensemble_sd", "difference", "at_most", "at_least"]


Batches = Callable[[], Iterable[np.ndarray]]


def write_voters(
    path: Path, study: StudyData, plans: Batches, probabilities: np.ndarray | None, withheld: bool
) -> None:
    """Write voters.parquet, with a row for each election, given plan and unit.

    Args:
        path: The file to write.
        study: The votes and given plans.
        plans: Gives the plans to compare with, in arrays shaped (plan, unit). It is called once for
            each election.
        probabilities: How much each of those plans counts, or None if all count alike.
        withheld: Whether to leave the tails blank, because the ensemble gives no verdicts.
    """
    columns = dict.fromkeys(["plan", "election", "id"], pa.string())
    with parquet_writer(path, columns | dict.fromkeys(_NUMBERS, pa.float64())) as writer:
        for election in study.elections.values() if study.plans else ():
            own = _unit_shares(election, study.assignments, study.districts)
            mean, sd, at_most, at_least = _compare(
                election, own, plans(), probabilities, study.districts
            )
            if withheld:
                at_most[:] = at_least[:] = np.nan
            for row, plan in enumerate(study.plans):
                values = [own[row], mean, sd, own[row] - mean, at_most[row], at_least[row]]
                numbers = [pa.array(each, from_pandas=True) for each in values]
                names = {"plan": plan, "election": election.name, "id": study.ids}
                append(writer, len(mean), **names, **dict(zip(_NUMBERS, numbers, strict=True)))


def _unit_shares(election: Contest, assignments: np.ndarray, districts: int) -> np.ndarray:
    """The first party's share in each unit's district, shaped (plan, unit)."""
    shares = returns_of(election, assignments, districts).share
    return np.take_along_axis(shares, assignments.astype(np.intp), axis=1)


def _compare(
    election: Contest,
    own: np.ndarray,
    batches: Iterable[np.ndarray],
    probabilities: np.ndarray | None,
    districts: int,
) -> tuple[np.ndarray, ...]:
    """Each unit's mean and standard deviation over the plans, and each given plan's tails."""
    total, squares = np.zeros((2, own.shape[1]))
    at_most, at_least = np.zeros((2, *own.shape))
    low, high = own - ROUNDING, own + ROUNDING
    weights, plans = repeat(1.0) if probabilities is None else iter(probabilities), 0.0
    for batch in batches:
        for assignment, by_district in zip(
            batch, returns_of(election, batch, districts).share, strict=True
        ):
            shares, weight = by_district.take(assignment), next(weights)
            total += weight * shares
            squares += weight * shares * shares
            at_most += weight * (shares <= high)
            at_least += weight * (shares >= low)
            plans += weight
    mean = total / plans
    sd = np.sqrt(np.maximum(squares / plans - mean * mean, 0))
    return mean, sd, at_most / plans, at_least / plans
