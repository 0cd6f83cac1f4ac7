"""Follow each district of a given plan across an ensemble, through the districts that match it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from chainmander.analysis.comparison import Reference, judged_by_gate
from chainmander.analysis.contest import Contest
from chainmander.analysis.inference import tails
from chainmander.analysis.inference.draws import SPREAD
from chainmander.analysis.inference.weighting import Weighting
from chainmander.analysis.matching import best_match, listed_order, shared_people
from chainmander.analysis.returns import Returns
from chainmander.analysis.study_data import GivenPlan, StudyData
from chainmander.analysis.tallies import Tallier
from chainmander.io.spreadsheet import write_spreadsheet
from chainmander.model.numbering import canonical_numbering
from chainmander.prepare.plans.balance import members_by_rank

COLUMNS = [
    *("plan", "district", "members", "election", "party", "group", "value", "won"),
    *("ensemble_mean", *SPREAD, "ensemble_won", "overlap_mean", "overlap_q05", "unchanged"),
    *tails.TAILS,
]


class Matches(NamedTuple):
    """The districts that match a given plan's. Each array starts (plan, given district).

    Attributes:
        overlap: The share of the given district's people that its match holds.
        unchanged: Whether the match holds all of those people and no others.
        counts: For each contest, the match's `whole_counts`, with the side as a last axis.
    """

    overlap: np.ndarray
    unchanged: np.ndarray
    counts: list[np.ndarray]


def compare_districts(
    study: StudyData, members: Sequence[int], reference: Reference, folder: Path
) -> None:
    """Write by-district.csv, the table that `by_district_table` gives.

    Args:
        study: The counts and given plans.
        members: The members of each of the study's districts, fewest first.
        reference: The plans to compare with.
        folder: The ensemble's folder. `analyse` must have written its other tables there.
    """
    table = by_district_table(study, members, reference, folder)
    write_spreadsheet(table, folder / "by-district.csv")


def by_district_table(
    study: StudyData, members: Sequence[int], reference: Reference, folder: Path
) -> pd.DataFrame:
    """Set each district of the given plans beside its matches in an ensemble.

    Args:
        study: The counts and given plans.
        members: The members of each of the study's districts, fewest first.
        reference: The plans to compare with. Its thinned sample is used, or its list of all plans.
        folder: The ensemble's folder. `analyse` must have written its other tables there.

    Returns:
        A row for each given plan, district, and party of an election or minority group.
    """
    if not (study.plans and study.contests):
        return pd.DataFrame(columns=COLUMNS)
    weighting, batches = reference.thinned(folder, len(study.ids))
    rows = [
        {"plan": name} | row
        for name, plan in study.plans.items()
        for row in _rows(study, members, plan, batches(), weighting)
    ]
    return judged_by_gate(pd.DataFrame(rows), folder).astype({"won": "boolean"})[COLUMNS]


def match_districts(
    study: StudyData, members: Sequence[int], plan: GivenPlan, batches: Iterable[np.ndarray]
) -> Matches:
    """Pair the districts of many plans with those of a given plan, and add up their counts.

    Args:
        study: The people, and the contests to add up.
        members: The members of each of the study's districts, fewest first.
        plan: The given plan.
        batches: The other plans, in arrays shaped (plan, unit).
    """
    people, districts = study.population.astype(float), np.arange(study.districts)
    own = np.bincount(plan.assignment, people)
    tallier = Tallier(np.hstack([each.whole_counts for each in study.contests]), study.districts)
    held, sizes, sums = [], [], []
    for batch in batches:
        for stored in batch:
            other = canonical_numbering(stored)  # so that ties do not go by the districts' numbers
            shared = shared_people(plan.assignment, other, people)
            match = best_match(shared, members)
            held.append(shared[districts, match])
            sizes.append(shared.sum(axis=0)[match])
            sums.append(tallier(other[None])[0, match])
    common = np.array(held)
    ends = np.cumsum([each.counts.shape[1] for each in study.contests])
    return Matches(
        overlap=np.divide(common, own, out=np.zeros(common.shape), where=own > 0),
        unchanged=(common == own) & (common == np.array(sizes)) & (own > 0),
        counts=np.split(np.array(sums), ends[:-1], axis=2),
    )


def _rows(
    study: StudyData,
    members: Sequence[int],
    plan: GivenPlan,
    batches: Iterable[np.ndarray],
    weighting: Weighting,
) -> Iterator[dict[str, Any]]:
    matches = match_districts(study, members, plan, batches)
    contests = [
        (each, _results(each, counts), _results(each, _own_counts(each, plan)))
        for each, counts in zip(study.contests, matches.counts, strict=True)
    ]
    elects = members_by_rank(np.bincount(plan.assignment, study.population), members)
    for district in listed_order(plan.labels):
        overlap = weighting.draws(matches.overlap[:, district])
        about = {
            "district": str(plan.labels[district]),
            "members": elects[district],
            "overlap_mean": overlap.mean,
            "overlap_q05": overlap.percentiles((5,))[0],
            "unchanged": overlap.share(matches.unchanged[:, district]),
        }
        for contest, (shares, won), (own_shares, own_won) in contests:
            for side, names in enumerate(_sides(contest)):
                draws = weighting.draws(shares[side, :, district])
                row = about | names | draws.spread() | draws.place(own_shares[side, 0, district])
                if contest.parties:
                    row["won"] = own_won[side, 0, district]
                    row["ensemble_won"] = draws.share(won[side, :, district])
                yield {"won": None, "ensemble_won": np.nan} | row


def _own_counts(contest: Contest, plan: GivenPlan) -> np.ndarray:
    return Tallier(contest.whole_counts, len(plan.labels))(plan.assignment[None])


def _results(contest: Contest, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each side's share, and whether it wins, both shaped (side, plan, district)."""
    returns = Returns(np.moveaxis(counts, 2, 0))
    shares = np.full(returns.votes.shape, 1 / len(contest.parties) if contest.parties else 0.0)
    np.divide(returns.votes, returns.turnout, out=shares, where=returns.turnout > 0)
    return shares, returns.won


def _sides(contest: Contest) -> list[dict[str, str]]:
    """What names each row of a contest: every party of an election, or a group alone."""
    if not contest.parties:
        return [{"election": "", "party": "", "group": contest.name}]
    return [{"election": contest.name, "party": party, "group": ""} for party in contest.parties]
