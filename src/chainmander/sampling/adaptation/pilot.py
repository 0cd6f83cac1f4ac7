"""The pilot: turn an ensemble's settings into a recipe that chains can follow."""

import math
import random
from typing import Any

from chainmander.model.target import Target
from chainmander.sampling.adaptation.exact_goals import fit_exact_weights
from chainmander.sampling.adaptation.goals import Goals
from chainmander.sampling.adaptation.limit_weights import limited_regions
from chainmander.sampling.adaptation.newton import ROUGH
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.adaptation.places import placed_terms
from chainmander.sampling.adaptation.thinning import measure_mixing
from chainmander.sampling.listing import list_plans
from chainmander.sampling.recipe import Recipe, pack


def fit(recipe: Recipe, budget: float = math.inf, threads: int = 1) -> dict[str, Any]:
    """Run the pilot: choose the weights, thinning and burn-in at which to sample.

    Whether a pilot that has not mixed stops the run is for `forecast` to say.

    Args:
        recipe: The ensemble, with nothing fitted yet.
        budget: The most steps that the pilot chains' runs may take together.
        threads: How many of the pilot chains may run at once.

    Returns:
        What the store keeps with the plans: `weights` by term, `region_weights`, `burst`, `steps`
            between saved plans, `burn_in`, `pilot` (from `measure_mixing`, or empty if that was not
            needed) and `listed` (the number of valid plans, or None if they were not listed). There
            may also be a `hierarchy`; `exempt_oversize`; `weighted_for_limits`, the regions that a
            limit gave their weights; `ends`, the pilot chains' last plans, from which the first
            chains go on; and the cycle walk's `effort` in each unit.

    Raises:
        InputError: No valid plan was found, or no weights meet the goals.
        OutOfStepsError: The pilot chains need more than `budget`.
    """
    kind, stated = recipe.sampler_kind, recipe.stated
    if listing := list_plans(stated) if kind.exact else None:
        resolved = stated.changed(tree_weight=kind.tree_weight_for(stated))
        return _fitted(fit_exact_weights(resolved, listing), listed=len(listing))
    chains = PilotChains(stated, kind, random.Random(recipe.stream("pilot")), budget, threads)
    goals, steps, burn_in = Goals(stated, chains), recipe.method.steps, recipe.method.burn_in
    if steps is None or burn_in is None:
        target, pilot = _meet_and_measure(goals, chains)
    else:
        target, pilot = goals.meet(), {}
        chains.fit_burst(target)
        chains.run(target, 1, 1, lambda plan: [0])  # so that a fault shows before chains start
    # Plans within hard limits can lie in separate groups, which more starts are likelier to find.
    # Where the pilot has spread its own starts, they are better than new ones.
    limited = {name for name, term in target.terms.items() if term.limit is not None}
    goes_on = placed_terms(target) or (burn_in is None and not limited)
    more = {
        "weighted_for_limits": [
            region for region in limited_regions(stated, kind) if region in target.region_weights
        ],
        "ends": [pack(plan) for plan in chains.plans] if goes_on else [],
        "effort": None if chains.effort is None else pack(chains.effort),
    }
    burn_in = pilot["burn_in"] if burn_in is None else burn_in
    fitted = _fitted(target, chains.burst, steps or pilot["steps"], burn_in, pilot)
    return fitted | {key: value for key, value in more.items() if value}


def _meet_and_measure(goals: Goals, chains: PilotChains) -> tuple[Target, dict[str, Any]]:
    """The target and how it mixes. The run that measures that also sets the weights finely.

    They are first judged as soon as it can judge them, so that little is lost if it must begin
    again, and last on the whole run.
    """
    lengths = measure_mixing(goals.meet(ROUGH), chains)
    for mixing in lengths:
        if goals.can_judge(mixing.values):
            break
    if (target := goals.correct(mixing.values)) is None:
        target = goals.meet()
        if goals.can_judge(mixing.values) or mixing.findings["mixed"]:
            lengths = measure_mixing(target, chains)
    whole = [mixing, *lengths][-1]
    if (better := goals.correct(whole.values)) is None and goals.can_judge(whole.values):
        better = goals.meet()
    return better or target, whole.findings


def _fitted(
    target: Target,
    burst: int = 1,
    steps: int = 1,
    burn_in: int = 0,
    pilot: dict[str, Any] | None = None,
    listed: int | None = None,
) -> dict[str, Any]:
    trees = {"hierarchy": target.hierarchy, "exempt_oversize": target.trees.exempt}
    return {
        "weights": {name: term.weight for name, term in target.terms.items()},
        "region_weights": target.region_weights,
        "burst": burst,
        "steps": steps,
        "burn_in": burn_in,
        "pilot": pilot or {},
        "listed": listed,
        **{key: value for key, value in trees.items() if value},
    }
