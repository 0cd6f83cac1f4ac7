"""The statistics and district results of the given plans alone, which need no ensemble."""

from pathlib import Path

import numpy as np
import pandas as pd

from chainmander.analysis.contest import Contest
from chainmander.analysis.inference.draws import as_numbers
from chainmander.analysis.returns import Returns
from chainmander.analysis.study_data import StudyData
from chainmander.analysis.tables import KEY
from chainmander.analysis.tallies import returns_of
from chainmander.config.analysis import Analysis
from chainmander.io.spreadsheet import write_spreadsheet

_DISTRICTS = ["plan", "election", "district", "rank", "party", "votes", "share", "won"]


def score_plans(
    study: StudyData, settings: Analysis, statistics: str | Path, districts: str | Path
) -> None:
    """Write a table of the given plans' statistics, and one of their districts' results.

    Args:
        study: The counts and given plans.
        settings: The study's `analysis` settings.
        statistics: Where to write plan-statistics.csv. The indices, which need an ensemble, are
            left out.
        districts: Where to write plan-districts.csv.
    """
    values, results = [], []
    for name, plan in study.plans.items():
        for contest in study.contests:
            returns = returns_of(contest, plan.assignment[None], study.districts)
            series = contest.series(contest.measure([returns], 1, settings), means={})
            values += [
                key.row(plan=name, value=float(as_numbers(value[0]))) for key, value in series
            ]
            results += [(name, *row) for row in _results(contest, returns, plan.labels)]
    write_spreadsheet(pd.DataFrame(values, columns=["plan", *KEY, "value"]), statistics)
    write_spreadsheet(pd.DataFrame(results, columns=_DISTRICTS), districts)


def _results(contest: Contest, returns: Returns, labels: np.ndarray) -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = []
    for rank, district in enumerate(np.argsort(returns.share[0], kind="stable"), start=1):
        turnout = returns.turnout[0, district]
        for side, party in enumerate(contest.parties):
            votes, won = returns.votes[side, 0, district], returns.won[side, 0, district]
            share = votes / turnout if turnout else returns.empty_share
            rows.append((contest.name, labels[district], rank, party, votes, share, won))
    return rows
