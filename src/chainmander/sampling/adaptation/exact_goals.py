"""Meet goals on a map whose plans are all listed: from exact probabilities, with no random draws.

Of all the distributions whose means meet the goals, the one found is the nearest, in relative
entropy, to the target without them. Its weights solve a convex problem.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog, nnls
from scipy.special import log_softmax, logsumexp, softmax

from chainmander.errors import InputError
from chainmander.model.score import LIMIT_ROUNDING
from chainmander.model.target import Target
from chainmander.sampling.adaptation.changes import Change, in_words
from chainmander.sampling.listing import Listing

ROUNDS = 2000  # of Newton's method, at most
# These are shares of a term's range over the listed plans.
MARGIN = 1e-4  # aim this far on the good side of a goal, so that rounding cannot miss it
LEAST_ROOM = 1e-6  # a goal that no mean can beat by this much needs an infinite weight
ADVISED_ROOM = 0.01  # that which a suggested goal leaves


class _Goals(NamedTuple):
    """The goals that some listed plan misses. Values are signed so that lower is better."""

    names: list[str]
    signs: np.ndarray
    goals: np.ndarray
    values: np.ndarray  # (plan, term)

    @property
    def ranges(self) -> np.ndarray:
        """The spread of each term over the plans, or 1 where it has none."""
        spread = np.ptp(self.values, axis=0)
        return np.where(spread > LIMIT_ROUNDING * abs(self.goals), spread, 1)

    @property
    def excess(self) -> np.ndarray:
        """How much worse each plan is than each goal, as a share of the term's range."""
        return (self.values - self.goals) / self.ranges

    @property
    def met(self) -> np.ndarray:
        """Whether each plan would be allowed, were each goal a limit."""
        return self.values <= self.goals + LIMIT_ROUNDING * abs(self.goals)


def fit_exact_weights(target: Target, listing: Listing) -> Target:
    """Replace each goal by the weight at which the exact mean just meets it.

    Args:
        target: A target with a stated tree weight.
        listing: All its valid plans.

    Returns:
        The target with weights in place of goals. A goal that is met without a weight gets none.

    Raises:
        InputError: No finite weights meet the goals. It says which goals or limits can be met.
    """
    stated = [name for name, term in target.terms.items() if term.goal is not None]
    missed = [name for name in stated if not _goals(target, listing, [name]).met.all()]
    weights = dict.fromkeys(stated, 0.0)
    if missed:
        found = _weights(_goals(target, listing, missed), listing.log_densities(target))
        weights.update(zip(missed, found, strict=True))
    return target.with_weights(weights)


def _goals(target: Target, listing: Listing, names: list[str]) -> _Goals:
    signs = np.array([target.terms[name].sign for name in names])
    goals = np.array([target.terms[name].goal for name in names])
    values = np.array([[row[name] for name in names] for row in listing.values])
    return _Goals(names, signs, signs * goals, signs * values)


def _weights(goals: _Goals, log_densities: np.ndarray) -> list[float]:
    """The weights, to as few digits as meet the goals, so that last bits cannot change a run."""
    room, mixture = _most_room(goals.excess)
    if room < LEAST_ROOM:
        raise _refusal(goals, mixture)
    margin = min(MARGIN, room / 2)
    found = _tilt(log_densities, goals.excess + margin, margin / 1000) / goals.ranges
    for digits in (6, 12):
        weights = [float(f"{weight:.{digits}g}") for weight in found]
        if (softmax(log_densities - goals.values @ weights) @ goals.excess <= 0).all():
            return weights
    raise InputError(
        f"The weights for `{'` and `'.join(goals.names)}` did not converge. Give each a `weight` "
        "in place of its `goal`."
    )


def _most_room(excess: np.ndarray) -> tuple[float, np.ndarray]:
    """The most by which any distribution's means beat all the goals, and its probabilities."""
    plans, terms = excess.shape
    best = linprog(
        c=np.append(np.zeros(plans), -1),
        A_ub=np.column_stack([excess.T, np.ones(terms)]),
        b_ub=np.zeros(terms),
        A_eq=[np.append(np.ones(plans), 0)],
        b_eq=[1],
        bounds=[(0, None)] * plans + [(None, None)],
        options={"presolve": False},  # which takes longer than the solution, with so many columns
    )
    return best.x[-1], best.x[:-1]


def _tilt(log_densities: np.ndarray, excess: np.ndarray, within: float) -> np.ndarray:
    """The weights at which each column of `excess` averages zero, or less with no weight.

    They minimise the normalising constant. Newton's steps are damped (Levenberg-Marquardt), since
    where one plan has nearly all the probability there is no curvature to go by.
    """
    weights, damping = np.zeros(excess.shape[1]), 1.0
    for _ in range(ROUNDS):
        logs = log_softmax(log_densities - excess @ weights)
        means = np.exp(logs) @ excess
        if (np.where(weights > 0, abs(means), means) <= within).all():
            break
        covariance = (excess - means).T * np.exp(logs) @ (excess - means)
        root = np.linalg.cholesky(covariance + damping * np.eye(len(weights)))
        trial = nnls(root.T, root.T @ weights + np.linalg.solve(root, means))[0]
        if logsumexp(logs - excess @ (trial - weights)) <= 1e-14:  # no rise, but for rounding
            weights, damping = trial, max(damping / 4, 1e-13)
        else:
            damping *= 4
    return weights


def _refusal(goals: _Goals, mixture: np.ndarray) -> InputError:
    """The error for goals out of reach. `mixture` is the distribution that comes nearest."""
    names, signs, stated, values = goals
    bests = "; ".join(
        f"`{name}` has the goal {sign * goal:.6g}, and its best value is {sign * best:.6g}"
        for name, sign, goal, best in zip(names, signs, stated, values.min(axis=0), strict=True)
    )
    what = "the goal" if len(names) == 1 else "the goals together"
    advice = f"{in_words(_looser(goals, mixture))}, which weights can meet."
    if count := int(goals.met.all(axis=1).sum()):
        advice = (
            "The weight would have to be infinite, which is what a limit is. Write `limit` in "
            f"place of `goal` for `{'` and `'.join(names)}`, and drop any other limit there, to "
            f"keep {count:,} of the plans. Or else loosen {what}. {advice}"
        )
    return InputError(
        f"No weights meet {what}. Over all {len(values):,} valid plans, {bests}. {advice}"
    )


def _looser(goals: _Goals, mixture: np.ndarray) -> Change:
    """Round goals that leave some room beyond the means of a distribution."""
    wanted = np.minimum(mixture @ goals.values + ADVISED_ROOM * goals.ranges, goals.values.max(0))
    change: Change = {}
    for term in np.flatnonzero(wanted > goals.goals):
        scale = 10.0 ** (3 - math.floor(math.log10(goals.ranges[term])))
        goal = goals.signs[term] * math.ceil(wanted[term] * scale) / scale
        change["score", goals.names[term], "goal"] = float(goal)
    return change
