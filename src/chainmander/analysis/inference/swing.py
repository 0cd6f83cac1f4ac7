"""Seats if every district's vote shifted alike (a uniform swing), and one test over all swings."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from chainmander.analysis.contest import Contest
from chainmander.analysis.inference import tails
from chainmander.analysis.inference.draws import SPREAD
from chainmander.analysis.inference.weighting import Weighting, significant
from chainmander.analysis.returns import Returns
from chainmander.config.analysis import Analysis
from chainmander.model.vote_rule import ROUNDING

STEP = 0.005

_WHERE = ["election", "party", "swing", "vote_share"]
_FINDING = [
    *("swing", "vote_share", "seats", "ensemble_mean", "direction", "favours", "tail"),
    *("plans_as_extreme", "overall", "overall_low", "overall_high"),
]


def swings(settings: Analysis) -> np.ndarray:
    """The shifts of the vote share to try: `STEP` apart, up to `settings.swing` either way."""
    reach = int(settings.swing / STEP + 1e-9)
    return np.arange(-reach, reach + 1) * STEP


def swung_seats(returns: Returns, settings: Analysis) -> np.ndarray:
    """The first party's seats in `returns` at each of `swings(settings)`, shaped (swing, plan)."""
    grid = swings(settings)
    plans, places = len(returns.lead), len(grid) + 1
    first_win = np.clip((ROUNDING - grid[0] + STEP - returns.lead) / STEP, 0, len(grid))
    cells = first_win.astype(np.intp) + np.arange(plans)[:, None] * places
    gained = np.bincount(cells.ravel(), minlength=plans * places).reshape(plans, places)
    small = returns.lead.shape[1] < 2**16
    return gained[:, :-1].cumsum(axis=1, dtype=np.uint16 if small else np.uint32).T


def extremity(
    counts: np.ndarray, seats: np.ndarray, own: np.ndarray, joins: bool = True
) -> tuple[np.ndarray, float]:
    """How extreme each plan is at the swing where it is most extreme.

    Args:
        counts: How many of the ensemble's plans give each number of seats, shaped (swing, seats).
            For a list of every valid plan, their probability.
        seats: The seats of the ensemble's plans, shaped (swing, plan).
        own: The given plan's seats, shaped (swing,).
        joins: Whether the given plan is counted with the others, so that all are treated alike. It
            joins a sample, but not a list of every valid plan.

    Returns:
        For each of the ensemble's plans, and then for the given one, the size of its smallest tail
        at any swing, in the units of `counts`.
    """
    pooled = counts.copy()
    pooled[np.arange(len(own)), own] += joins
    smaller = np.minimum(*_tail_counts(pooled))
    fewest = np.full(seats.shape[1], seats.shape[1] + 1, smaller.dtype)
    for tail, row in zip(smaller, seats, strict=True):
        np.minimum(fewest, tail[row], out=fewest)
    return fewest, smaller[np.arange(len(own)), own].min()


def _tail_counts(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return counts.cumsum(axis=1), counts[:, ::-1].cumsum(axis=1)[:, ::-1]


@dataclass
class SwingTables:
    """Collects the rows of the three swing tables, an election at a time.

    Attributes:
        settings: The study's `analysis` settings.
        weighting: How much each of the ensemble's plans counts.
        seats: How many seats a plan has.
        ensemble: The rows so far of swing.csv.
        given: Those of swing-plans.csv.
        tests: Those of swing-test.csv, still without intervals or verdicts.
    """

    settings: Analysis
    weighting: Weighting
    seats: int
    ensemble: list[dict[str, Any]] = field(default_factory=list)
    given: list[dict[str, Any]] = field(default_factory=list)
    tests: list[dict[str, Any]] = field(default_factory=list)

    def add(self, election: Contest, seats: np.ndarray, given: dict[str, np.ndarray]) -> None:
        """Add one election's rows, for the swings that keep the overall share from 0 to 1.

        Args:
            election: The election.
            seats: `swung_seats` of the ensemble, shaped (swing, plan).
            given: Each given plan's seats, shaped (swing,), by name.
        """
        grid = swings(self.settings)
        votes = election.counts[:, 0].sum() / election.counts.sum() + grid
        possible = (votes >= 0) & (votes <= 1)
        seats = seats if possible.all() else seats[possible]
        points = [
            dict(zip(_WHERE, (election.name, election.parties[0], swing, share), strict=True))
            for swing, share in zip(grid[possible], votes[possible], strict=True)
        ]
        weighting, sampled = self.weighting, not self.weighting.exact
        means = np.average(seats, 1, weighting.probabilities)
        for point, mean, row in zip(points, means, seats, strict=True):
            self.ensemble.append(point | {"mean": mean} | weighting.draws(row).spread())
        counts = np.stack([np.bincount(row, weighting.counts, self.seats + 1) for row in seats])
        at_most, at_least = (
            np.vectorize(significant)(tail / (seats.shape[1] if sampled else 1))
            for tail in _tail_counts(counts)
        )
        for plan, all_own in given.items():
            own = all_own[possible]
            rows = [
                points[i]
                | {"plan": plan, "seats": won, "ensemble_mean": means[i]}
                | {"at_most": at_most[i, won], "at_least": at_least[i, won]}
                for i, won in enumerate(own)
            ]
            self.given += rows
            self.tests.append(self._test(election, rows, *extremity(counts, seats, own, sampled)))

    def _test(
        self, election: Contest, rows: list[dict[str, Any]], fewest: np.ndarray, own: float
    ) -> dict[str, Any]:
        row = min(rows, key=_strangeness)
        direction = "high" if row["at_least"] < row["at_most"] else "low"
        direction = "" if row["at_least"] == row["at_most"] else direction
        place = self.weighting.draws(fewest).place(own)
        values, which = np.unique(fewest, return_inverse=True)
        return row | {
            "direction": direction,
            "favours": election.favoured(row["party"], direction),
            "tail": min(row["at_most"], row["at_least"]),
            "plans": len(fewest),
            "ess": place["ess"],
            "plans_as_extreme": place["plans_at_most"],
            "overall": place["at_most"],
            "converged": place["converged"],
            "fewest": (values, np.bincount(which, self.weighting.counts)),
        }

    def tables(self, usual_ess: float, withheld: bool) -> dict[str, pd.DataFrame]:
        """Finish the tables, once the convergence gate has been decided.

        Args:
            usual_ess: The median effective sample size of the statistics that the gate covers.
            withheld: Whether the ensemble gives no verdicts, so that its tails are left blank.

        Returns:
            The tables "swing", "swing-plans" and "swing-test", by name.
        """
        given = pd.DataFrame(
            self.given, columns=["plan", *_WHERE, "seats", "ensemble_mean", "at_most", "at_least"]
        )
        if withheld:
            given[["at_most", "at_least"]] = np.nan
        test = pd.DataFrame(
            [test | _overall(test, usual_ess) for test in self.tests],
            columns=[
                "plan",
                "election",
                "party",
                "plans",
                "ess",
                "verdict",
                *_FINDING,
                "converged",
            ],
        )
        test["favours"] = test["favours"].mask(test["verdict"] == "typical", "")
        unsettled = ~test.pop("converged").astype(bool)
        return {
            "swing": pd.DataFrame(self.ensemble, columns=[*_WHERE, "mean", *SPREAD]),
            "swing-plans": given,
            "swing-test": tails.withhold(test, _FINDING, unsettled | withheld),
        }


def _strangeness(row: dict[str, Any]) -> tuple[float, float, float]:
    """The smallest tail first; then the largest gap in seats; then the smallest swing."""
    gap = abs(row["seats"] - row["ensemble_mean"])
    return min(row["at_most"], row["at_least"]), -gap, abs(row["swing"])


def _overall(test: dict[str, Any], usual_ess: float) -> dict[str, Any]:
    """The overall probability and its interval.

    The plan's smallest tail is itself an estimate, so the interval also covers the overall
    probabilities of plans whose smallest tails lie at the two ends of that estimate's interval.
    """
    plans, overall = test["plans"], test["overall"]
    effective = float(tails.effective_size(test["ess"], plans, True, usual_ess))
    least = most = overall
    if np.isfinite(effective):  # else the tails are exact
        values, counts = test["fewest"]
        ends = tails.interval(test["tail"], effective)
        least, most = (min(counts[values <= end * (plans + 1)].sum() / plans, 1) for end in ends)
    low = tails.interval(min(least, overall), effective)[0]
    high = tails.interval(max(most, overall), effective)[1]
    return {
        "ess": effective,
        "overall_low": float(low),
        "overall_high": float(high),
        "verdict": str(tails.verdict(overall, high, sides=2)),
    }
