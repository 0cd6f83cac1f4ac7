"""Find the weights at which an ensemble's means meet the goals stated for them."""

import logging
import math
import random

import numpy as np
from scipy.optimize import nnls

from chainmander.errors import InputError
from chainmander.markov.mixing import ess
from chainmander.model.target import Target
from chainmander.model.terms._spanning_trees import MOST_UNITS, loss_per_cut
from chainmander.sampling.adaptation.pilot_chains import Scouts
from chainmander.sampling.proposals import cycle_walk, generator
from chainmander.sampling.samplers import Engine, engine

log = logging.getLogger(__name__)

LOOKS = 80
ROUNDS = 60
LONGEST = 256  # times the shortest call, between looks
ENOUGH = 100  # effective samples, which fix a mean to a tenth of a standard deviation
ROUGH = 12  # effective samples that show which way a weight must go
STUCK = 10  # effective samples: with fewer at the longest calls, the chains hardly move
HOPELESS = 20  # a weight at which a term that has never varied is given up
FIRST_EXCESS = 1.2  # it is safer to start too compact
MARGIN = 0.3  # aim this many standard deviations on the good side of a goal
NEAR, CLOSE = 0.5, 0.2  # from that aim: time to measure well, and to take a last step unchecked


def _weighted(target: Target, weights: dict[str, float], kind: Engine) -> Target:
    """The target with weights in place of its goals, and the tree weight at which they hold.

    Weighing split regions in the score alone would have nearly every tree move rejected. So a
    goal for regions puts most of its weight on the trees' edges, unless the user has set those.
    """
    terms, regions = dict(target.terms), dict(target.region_weights)
    has_trees = kind.tree_weight == 1 and target.tree_weight in (None, 1)
    splitting = sum(len(terms[name].regions()) for name in weights)
    for name, weight in weights.items():
        free = [region for region in terms[name].regions() if region not in regions and has_trees]
        on_edges = min(weight, math.log(target.spare_weight(splitting))) if free else 0
        regions |= {region: float(f"{math.exp(on_edges):.3g}") for region in free if on_edges}
        update = {"weight": float(f"{weight - on_edges:.3g}"), "goal": None}
        terms[name] = terms[name].model_copy(update=update)
    return target.changed(
        score=terms, region_weights=regions, tree_weight=kind.tree_weight_for(target)
    )


def _newton_step(excess: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A mean falls with a weight at the rate of their terms' covariance. Steps are kept short."""
    active = (weights > 0) | (excess > 0)
    covariance = np.atleast_2d(np.cov(values))[np.ix_(active, active)]
    step = np.zeros(len(excess))
    step[active] = np.linalg.pinv(covariance) @ excess[active]
    return step / max(1, math.sqrt(abs(step[active] @ covariance @ step[active])) / 1.5)


def _first_weights(target: Target, names: list[str], scouts: Scouts) -> np.ndarray:
    """Weights that stand in for the compactness which the target lacks below tree_weight 1.

    Without them the first chains would fray into tangles, which take very long to undo.
    """
    rho = scouts.engine.tree_weight_for(target)
    if rho in (None, 1):
        return np.zeros(len(names))
    bare = target.changed(score={}, tree_weight=1)
    walk, seen = cycle_walk(bare, 16 * bare.problem.districts), []
    plan = bare.partition(scouts.engine.start(bare, scouts.rng))
    for _ in range(200):
        plan = bare.partition(walk(plan, rng=scouts.rng))
        seen.append(target.measure(plan))
    values = np.array([[target.terms[name].sign * row[name] for name in names] for row in seen])
    lacking = np.array(
        [
            (1 - rho) * loss_per_cut(bare.problem) * row["cut_edges"] - target.weighted_sum(row)
            for row in seen
        ]
    )
    return nnls(values - values.mean(axis=0), lacking - lacking.mean())[0] * FIRST_EXCESS


def fit_weights(target: Target, scouts: Scouts) -> Target:
    """Adjust the weights until every mean is just on the good side of its goal, or needs none."""
    names = [name for name, term in target.terms.items() if term.goal is not None]
    if not names:
        return target
    signs = np.array([target.terms[name].sign for name in names])
    goals = signs * np.array([target.terms[name].goal for name in names])
    weights, steps = _first_weights(target, names, scouts), scouts.engine.shortest_call(target)
    longest = LONGEST * steps
    for _ in range(ROUNDS):
        trial = _weighted(target, dict(zip(names, weights, strict=True)), scouts.engine)
        scouts.fit_burst(trial)

        def watch(plan: object, trial: Target = trial) -> np.ndarray:
            values = trial.measure(plan)
            return signs * np.array([values[name] for name in names])

        seen = scouts.look(trial, steps, LOOKS, watch)[:, :, LOOKS // 4 :]
        values = seen.reshape(len(names), -1)
        means, spread = values.mean(axis=1), values.std(axis=1)
        excess = means - (goals - MARGIN * spread)
        size = np.where(spread > 0, np.nan_to_num(ess(seen, "mean")), np.inf).min()
        tried = zip(names, weights, signs * means, strict=True)
        said = "; ".join(f"{name} averages {m:.4g} at weight {w:.3g}" for name, w, m in tried)
        log.info("Seeking goals: %s. The effective size is %.0f.", said, size)
        step = _newton_step(excess, values, weights)
        miss = np.where(weights == 0, excess, abs(excess))
        near, close = ((miss <= within * spread).all() for within in (NEAR, CLOSE))
        if (close and size >= ENOUGH) or (near and size < ENOUGH and steps >= longest):
            last = dict(zip(names, np.maximum(weights + step, 0), strict=True))
            return _weighted(target, last, scouts.engine)
        stuck = (excess > 0) & (spread == 0)  # no better value has been seen, so no slope either
        if (weights[stuck] > HOPELESS).any() or (steps >= longest and size < STUCK):
            break
        if size < (ENOUGH if near else ROUGH):
            steps = min(2 * steps, longest)
        weights = np.maximum(weights + step + stuck, 0)
    reached = [
        f"{name} averages {sign * mean:.4g} against a goal of {sign * goal:.4g}"
        for name, sign, mean, goal in zip(names, signs, means, goals, strict=True)
    ]
    rho = scouts.engine.tree_weight_for(target)
    faster = (
        f" Flips mix slowly: `sampler: cycle_walk` with `tree_weight: {rho:g}` has the same rules."
        if scouts.engine.tree_weight == 0 and (rho == 1 or target.problem.most_units <= MOST_UNITS)
        else ""
    )
    raise InputError(
        f"The pilot found no weights at which the chains both move and meet the goals: "
        f"{'; '.join(reached)}. Loosen a goal beyond the mean that was reached.{faster}"
    )


def meet_goals(
    target: Target, sampler: str = "cycle_walk", rng: random.Random | int | None = None
) -> Target:
    """The target with each goal replaced by the weight that meets it.

    Weights meet a goal at one tree weight only. So a target with goals that states none is given
    the named sampler's own, and every exact sampler then draws the same distribution from it.
    """
    return fit_weights(target, Scouts(target, engine(sampler), generator(rng)))
