"""The pilot: turn an ensemble's settings into a recipe that chains can follow."""

import math
import random
from typing import Any

from chainmander.config.sampling import SAMPLER_NAMES
from chainmander.model.target import Target
from chainmander.model.terms import make_term
from chainmander.model.terms.incumbents import Incumbents
from chainmander.model.terms.python import Python
from chainmander.sampling.adaptation.exact_goals import fit_exact_weights
from chainmander.sampling.adaptation.goals import fit_weights
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.adaptation.thinning import measure_mixing
from chainmander.sampling.listing import list_plans
from chainmander.sampling.recipe import Recipe

_MEASURES = {"(sizes)": "sizes", "(outlines)": "outlines"}  # what `Target.read` has beside columns


def fit(recipe: Recipe, budget: float = math.inf) -> dict[str, Any]:
    """Run the pilot: choose the weights, thinning and burn-in at which to sample.

    Whether a pilot that has not mixed stops the run is for `forecast` to say.

    Args:
        recipe: The ensemble, with nothing fitted yet.
        budget: The most steps that the pilot chains' runs may take together.

    Returns:
        What the store keeps with the plans: `weights` by term, `region_weights`, `burst`, `steps`
            between saved plans, `burn_in`, `pilot` (from `measure_mixing`, or empty if that was not
            needed) and `listed` (the number of valid plans, or None if they were not listed).

    Raises:
        InputError: No valid plan was found, or no weights meet the goals.
        OutOfStepsError: The pilot chains need more than `budget`.
    """
    kind, stated = recipe.sampler_kind, recipe.stated
    if listing := list_plans(stated) if kind.exact else None:
        resolved = stated.changed(tree_weight=kind.tree_weight_for(stated))
        return _fitted(fit_exact_weights(resolved, listing), listed=len(listing))
    chains = PilotChains(stated, kind, random.Random(recipe.stream("pilot")), budget)
    target = fit_weights(stated, chains)
    chains.fit_burst(target)
    steps, burn_in = recipe.method.steps, recipe.method.burn_in
    if steps is None or burn_in is None:
        pilot = measure_mixing(target, chains)
    else:
        pilot = {}
        chains.run(target, 1, 1, lambda plan: [0])  # so that a fault shows before chains start
    burn_in = pilot["burn_in"] if burn_in is None else burn_in
    return _fitted(target, chains.burst, steps or pilot["steps"], burn_in, pilot)


def _fitted(
    target: Target,
    burst: int = 1,
    steps: int = 1,
    burn_in: int = 0,
    pilot: dict[str, Any] | None = None,
    listed: int | None = None,
) -> dict[str, Any]:
    return {
        "weights": {name: term.weight for name, term in target.terms.items()},
        "region_weights": target.region_weights,
        "burst": burst,
        "steps": steps,
        "burn_in": burn_in,
        "pilot": pilot or {},
        "listed": listed,
    }


def describe(recipe: Recipe, fitted: dict[str, Any]) -> dict[str, Any]:
    """What a report says of the method of `recipe`, whose pilot gave `fitted`.

    Returns:
        Entries of ensemble.json: the sampler, the rules, each term, and what the sampler read.
    """
    method, kind = recipe.method, recipe.sampler_kind
    terms = [
        {
            "name": name,
            "description": term.describe(),
            "better": term.better,
            "weight": fitted["weights"][name],
            "limit": term.limit,
            "goal": term.goal,
            "refers_to": ", ".join(dict.fromkeys(make_term(name, method.score[name]).plans()))
            or None,
        }
        for name, term in recipe.stated.terms.items()
    ]
    return {
        "sampler": method.sampler,
        "exact": kind.exact,
        "reversible": kind.exact,
        "districts": recipe.districts,
        "units": len(recipe.stated.problem.units),
        "most_units": recipe.stated.problem.most_units,
        "tolerance": method.tolerance,
        "tree_weight": kind.tree_weight_for(recipe.stated),
        "terms": terms,
        "read": _read(recipe),
        "seed": recipe.seed,
    }


def _read(recipe: Recipe) -> dict[str, list[str]]:
    """All that the sampler was given, beyond which units are neighbours."""
    target, sampler = recipe.stated, recipe.method.sampler
    code = [str(term.function) for term in target.terms.values() if isinstance(term, Python)]
    code += [sampler] * (sampler not in SAMPLER_NAMES)
    # Code that is not ours may read any column.
    columns = target.problem.units.names if code else target.read
    return {
        "columns": sorted(name for name in columns if name not in _MEASURES),
        "measures": [word for name, word in _MEASURES.items() if name in target.read],
        "plans": recipe.referred_plans,
        "homes": [
            name
            for name, term in target.terms.items()
            if isinstance(term, Incumbents) and term.homes is not None
        ],
        "code": code,
    }
