"""Every statistic of a plan. docs/statistics.md gives the formulas.

To add one, write a function of `Returns` that gives a value for each plan, and list it in
`STATISTICS`. It then appears in every table and test, and on the page if it is one number for
each plan and election.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from chainmander.analysis.returns import ROUNDING, Returns
from chainmander.config.analysis import Analysis
from chainmander.model.opportunity_rule import least_opportunity_share

Measure = Callable[[Returns, Analysis], np.ndarray]
Scope = Literal["election", "two parties", "group"]


@dataclass(frozen=True)
class Statistic:
    """A number, or a row of numbers, computed from a plan's returns."""

    title: str
    meaning: str
    measure: Measure
    """Values shaped (plan,), or (party or rank, plan). A plan that has none must still count
    in the tails: give it an infinity if it lies beyond every value on one side, and else NaN."""
    scope: Scope = "election"
    each: Literal["party", "rank"] | None = None
    """What the rows of a two-dimensional measure stand for."""
    signed: bool = False
    """Whether higher values favour the party."""
    percent: bool = False
    """Whether it is a share, best shown as a percentage."""
    distance: bool = False
    """Whether it measures how atypical a plan is, so that a low value is never a finding."""
    gated: bool = False
    """Whether the ensemble fails when this statistic has not converged."""
    off_scale: str = "off the scale"
    """What to call a plan whose value is infinite."""
    from_mean: Callable[[np.ndarray], np.ndarray] | None = None
    """For an index: turns the measure less its ensemble mean into the statistic."""


def seats(returns: Returns, _: Analysis) -> np.ndarray:
    return np.count_nonzero(returns.won, axis=2)


def ranked_shares(returns: Returns, _: Analysis) -> np.ndarray:
    return returns.ranked.T


def efficiency_gap(returns: Returns, _: Analysis) -> np.ndarray:
    """Per district, the second party wastes half the turnout more when it loses, less the lead.

    In a tie both parties waste every vote.
    """
    lead = returns.votes[0] - returns.votes[1]
    net_waste = np.sign(lead) * returns.turnout / 2 - lead
    with np.errstate(invalid="ignore"):
        return net_waste.sum(axis=1) / returns.turnout.sum(axis=1)


def mean_median(returns: Returns, _: Analysis) -> np.ndarray:
    ranked = returns.ranked
    districts = ranked.shape[1]
    return (ranked[:, (districts - 1) // 2] + ranked[:, districts // 2]) / 2 - ranked.mean(axis=1)


def partisan_bias(returns: Returns, _: Analysis) -> np.ndarray:
    ranked = returns.ranked
    mean = ranked.mean(axis=1, keepdims=True)
    above = np.count_nonzero(ranked > mean + ROUNDING, axis=1)
    below = np.count_nonzero(ranked < mean - ROUNDING, axis=1)
    return (above - below) / (2 * ranked.shape[1])


def partisan_gini(returns: Returns, _: Analysis) -> np.ndarray:
    return np.abs(returns.ranked + returns.ranked[:, ::-1] - 2 * returns.overall).mean(axis=1)


def declination(returns: Returns, _: Analysis) -> np.ndarray:
    """Warrington's angle. A plan in which only one party wins is off the scale, on its side."""
    lead = returns.lead
    won, lost = np.count_nonzero(returns.won, axis=2)
    with np.errstate(invalid="ignore"):
        height_won = np.maximum(lead, 0).sum(axis=1) / won
        depth_lost = -np.minimum(lead, 0).sum(axis=1) / lost
    districts = lead.shape[1]
    angles = (
        np.arctan2(2 * depth_lost, lost / districts),
        np.arctan2(2 * height_won, won / districts),
    )
    sweeps = [(won > 0) & (lost == 0), (lost > 0) & (won == 0)]
    return np.select(sweeps, [np.inf, -np.inf], 2 / np.pi * (angles[0] - angles[1]))


def competitive_districts(returns: Returns, settings: Analysis) -> np.ndarray:
    return np.count_nonzero(returns.margin <= settings.competitive_margin + ROUNDING, axis=1)


def interpolated_seats(returns: Returns, _: Analysis) -> np.ndarray:
    """Seats, plus where 50% lies between the narrowest win and the narrowest loss."""
    won, lost = np.count_nonzero(returns.won, axis=2)
    plans, districts = returns.ranked.shape
    rows = np.arange(plans)
    win = np.where(won > 0, returns.ranked[rows, -won], 1.0) - 0.5
    loss = 0.5 - np.where(lost > 0, returns.ranked[rows, lost - 1], 0.0)
    tied = districts - won - lost
    return won + np.where(tied > 0, (tied + 1) / 2, win / (win + loss))


def opportunity_districts(returns: Returns, settings: Analysis) -> np.ndarray:
    least = least_opportunity_share(settings.opportunity_share)
    return np.count_nonzero(returns.share >= least, axis=1)


def _length(differences: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("rp,rp->p", differences, differences))


STATISTICS = {
    "seats": Statistic(
        "Seats",
        "Districts in which the party has more votes than any other.",
        seats,
        each="party",
        signed=True,
        gated=True,
    ),
    "share": Statistic(
        "Ranked vote share",
        "The party's share of the vote in each district, from its weakest to its strongest.",
        ranked_shares,
        each="rank",
        gated=True,
        percent=True,
    ),
    "efficiency_gap": Statistic(
        "Efficiency gap",
        "How many more votes the other party wastes, in losing or in winning by more than it "
        "needs, as a share of all votes.",
        efficiency_gap,
        scope="two parties",
        signed=True,
        percent=True,
    ),
    "mean_median": Statistic(
        "Mean-median difference",
        "The party's share in its middle district, less its share in the average district.",
        mean_median,
        signed=True,
        percent=True,
    ),
    "partisan_bias": Statistic(
        "Partisan bias",
        "The share of districts in which the party does better than in the average district, "
        "less one half.",
        partisan_bias,
        signed=True,
        percent=True,
    ),
    "partisan_gini": Statistic(
        "Partisan Gini",
        "How differently the plan would treat the parties if they swapped vote shares. "
        "Zero is alike.",
        partisan_gini,
        percent=True,
    ),
    "declination": Statistic(
        "Declination",
        "How much more lopsided the other party's wins are than this party's, allowing for "
        "their number. A sweep, in which one party wins every seat, has no value, and counts as "
        "more in that party's favour than any plan that has one.",
        declination,
        off_scale="a sweep",
        scope="two parties",
        signed=True,
    ),
    "competitive_districts": Statistic(
        "Competitive districts",
        "Districts that are decided by a narrow margin.",
        competitive_districts,
    ),
    "gerrymandering_index": Statistic(
        "Gerrymandering Index",
        "How far the plan's ranked vote shares are from the ensemble's averages.",
        ranked_shares,
        distance=True,
        from_mean=_length,
    ),
    "representativeness_index": Statistic(
        "Representativeness Index",
        "The party's seats, with a fraction for how near the next seat is, less the ensemble's "
        "average.",
        interpolated_seats,
        scope="two parties",
        signed=True,
        from_mean=np.positive,
    ),
    "minority_share": Statistic(
        "Ranked minority share",
        "The group's share of the voting-age population in each district, from lowest to highest.",
        ranked_shares,
        scope="group",
        each="rank",
        gated=True,
        percent=True,
    ),
    "opportunity_districts": Statistic(
        "Opportunity districts",
        "Districts in which the group reaches a set share of the voting-age population.",
        opportunity_districts,
        scope="group",
    ),
}
