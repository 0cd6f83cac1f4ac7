"""Find, by running pilot chains, the weights at which an ensemble's means meet their goals."""

import math
import random
from collections.abc import Mapping
from functools import partial
from typing import cast

import numpy as np
from scipy.optimize import nnls

from chainmander.errors import InputError
from chainmander.model.score import LIMIT_ROUNDING
from chainmander.model.target import Target
from chainmander.model.terms._spanning_trees import MOST_UNITS, loss_per_cut
from chainmander.sampling.adaptation.bounded_regions import bounded_splits, choose_exemptions
from chainmander.sampling.adaptation.hierarchy_choice import (
    choose_hierarchy,
    first_term_weights,
    most_weight,
)
from chainmander.sampling.adaptation.limit_weights import limited_regions, weigh_limited_regions
from chainmander.sampling.adaptation.newton import (
    DOUBLING,
    ENOUGH,
    Aims,
    last_step,
    least_size,
    solve,
)
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.initial_plans import rules_at_play
from chainmander.sampling.proposals import cycle_walk, generator
from chainmander.sampling.samplers import SamplerKind, sampler_kind

FIRST_EXCESS = 1.2  # it is safer to start too compact
MARGIN = 0.3  # aim this many standard deviations on the good side of a goal


def _weighted(target: Target, kind: SamplerKind, weights: dict[str, float]) -> Target:
    """The target with weights in place of its goals, and the tree weight at which they hold.

    Weighing split regions in the score alone would have nearly every tree move rejected. So a
    goal for regions puts most of its weight on the trees' edges, unless the user has set those.
    """
    terms, regions, in_score = target.terms, dict(target.region_weights), {}
    has_trees = kind.follows_trees(target)
    weighed = [region for name in weights for region in terms[name].regions()]
    for name, weight in weights.items():
        free = [region for region in terms[name].regions() if region not in regions and has_trees]
        most = math.log(most_weight(target, free[0], weighed)) if free else 0
        on_edges = min(weight * (piece := terms[name].per_piece), most)
        regions |= {region: float(f"{math.exp(on_edges):.3g}") for region in free if on_edges}
        in_score[name] = float(f"{max(0, weight - most / piece):.3g}")
    return target.with_weights(
        in_score, region_weights=regions, tree_weight=kind.tree_weight_for(target)
    )


def _first_weights(target: Target, names: list[str], chains: PilotChains) -> np.ndarray:
    """Weights that stand in for the compactness which the target lacks below tree_weight 1.

    Without them the first chains would fray into tangles, which take very long to undo.
    """
    tree_weight = chains.kind.tree_weight_for(target)
    if tree_weight is None or tree_weight == 1:  # an external proposal has none
        return first_term_weights(target, names)
    bare = target.changed(score={}, tree_weight=1)
    walk, seen = cycle_walk(bare, 16 * bare.problem.districts), []
    plan = bare.partition(chains.kind.start(bare, chains.rng))
    for _ in range(200):
        plan = bare.partition(walk(plan, rng=chains.rng))
        seen.append(target.measure(plan))
    values = np.array([[target.terms[name].sign * row[name] for name in names] for row in seen])
    lacking = np.array(
        [
            (1 - tree_weight) * loss_per_cut(bare.problem) * row["cut_edges"]
            - target.weighted_sum(row)
            for row in seen
        ]
    )
    return nnls(values - values.mean(axis=0), lacking - lacking.mean())[0] * FIRST_EXCESS


class Goals:
    """A search for the weights at which each mean is just on the good side of its goal.

    First the target gets a hierarchy and exemptions if they suit it, and a limit on split regions
    that few plans would meet gets a weight on its region's edges.

    Args:
        stated: The target with its goals.
        chains: The pilot chains that estimate the means, and are continued.
    """

    def __init__(self, stated: Target, chains: PilotChains) -> None:
        self._chains = chains
        target = choose_exemptions(choose_hierarchy(stated, chains), chains.kind)
        self._stated = target = weigh_limited_regions(target, chains)
        names = [name for name, term in target.terms.items() if term.goal is not None]
        goals = np.array([target.terms[n].sign * cast(float, target.terms[n].goal) for n in names])
        bounded = bounded_splits(target)
        safe = DOUBLING * np.array([(n in bounded) / target.terms[n].per_piece for n in names])
        self._aims = Aims(names, goals, MARGIN, partial(_weighted, target, chains.kind), safe=safe)
        self._weights = _first_weights(target, names, chains) if names else goals

    def meet(self, enough: int = ENOUGH) -> Target:
        """Adjust the weights until `enough` effective samples show that they meet the goals.

        Returns:
            The target with weights in place of goals, at a stated tree weight if it had any.

        Raises:
            InputError: No weights were found at which the chains both move and meet the goals.
        """
        if not self._aims.names:
            return self._stated
        found = solve(self._aims, self._weights, self._chains, enough)
        if not found.met:
            raise _refusal(self._stated, self._chains.kind, self._aims.names, found.values)
        self._weights = found.weights
        return self._aims.at(found.weights)

    def correct(self, values: Mapping[str, np.ndarray]) -> Target | None:
        """The target at better weights, or None if the last that `meet` gave was too far off.

        Args:
            values: Each term's values in a run on that last target, shaped (chain, draw).
        """
        if not self._aims.names:
            return self._stated
        found = last_step(self._aims, self._weights, self._signed(values))
        return self._aims.at(found.weights) if found.met else None

    def can_judge(self, values: Mapping[str, np.ndarray]) -> bool:
        """Whether `values`, as `correct` takes them, are enough to fix every goal's mean."""
        return not self._aims.names or least_size(self._signed(values)) >= ENOUGH

    def _signed(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        return np.array([self._stated.terms[name].sign * values[name] for name in self._aims.names])


def _refusal(target: Target, kind: SamplerKind, names: list[str], values: np.ndarray) -> InputError:
    """The error for goals out of reach. `values` are the last run's, signed: (term, draw)."""
    reached, advice = [], ["Loosen a goal beyond the mean that was reached."]
    for name, seen in zip(names, values, strict=True):
        sign, goal = target.terms[name].sign, cast(float, target.terms[name].goal)
        reached.append(f"{name} averages {sign * seen.mean():.4g} against a goal of {goal:.4g}")
        if math.isclose(sign * seen.min(), goal, rel_tol=LIMIT_ROUNDING):
            advice.append(
                f"The best plans seen only equal the goal for {name}, and no weight rules out all "
                "others: to keep those alone, write `limit` in place of `goal`."
            )
    tree_weight = kind.tree_weight_for(target)
    if kind.name == "flip" and (tree_weight == 1 or target.problem.most_units <= MOST_UNITS):
        limited = limited_regions(target, sampler_kind("cycle_walk")) if tree_weight == 1 else ()
        pins = "".join(f" and `region_weights.{region}: 1`" for region in limited)
        advice.append(
            f"Flips mix slowly: `sampler: cycle_walk` with `tree_weight: {tree_weight:g}`{pins} "
            "has the same rules."
        )
    return InputError(
        f"The pilot found no weights at which the chains both move and meet the goals: "
        f"{'; '.join(reached)}. {rules_at_play(target.problem)}{' '.join(advice)}"
    )


def meet_goals(
    target: Target, sampler: str = "cycle_walk", rng: random.Random | int | None = None
) -> Target:
    """Replace each goal of a target by a weight that meets it, found by running short chains.

    Weights meet a goal at one tree weight only. So a target with goals that states none is given
    the named sampler's own, and every exact sampler then draws the same distribution from it.

    A limit on `splits` that few plans would meet also gets `region_weights`, as in the pipeline.
    Under the cycle walk, a goal or limit on `splits` at a tight tolerance may get a `hierarchy`.
    Those on two kinds of region may also get `exempt_oversize`.

    Args:
        target: A target whose terms may have goals.
        sampler: The name of the sampler to run.
        rng: A seed or a generator.

    Returns:
        A target with no goals, ready for a sampler.

    Raises:
        InputError: No weights were found that meet the goals.
    """
    return Goals(target, PilotChains(target, sampler_kind(sampler), generator(rng))).meet()
