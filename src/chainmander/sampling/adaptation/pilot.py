"""The pilot: turn an ensemble's settings into a recipe that chains can follow."""

import math
import random
from typing import Any

from chainmander.config.sampling import SAMPLER_NAMES
from chainmander.model.terms import make_term
from chainmander.model.terms.incumbents import Incumbents
from chainmander.model.terms.python import Python
from chainmander.sampling.adaptation.goals import fit_weights
from chainmander.sampling.adaptation.pilot_chains import Scouts
from chainmander.sampling.adaptation.thinning import measure_mixing
from chainmander.sampling.listing import list_plans
from chainmander.sampling.recipe import Recipe

_MEASURES = {"(sizes)": "sizes", "(outlines)": "outlines"}  # what `Target.read` has beside columns


def fit(recipe: Recipe, budget: float = math.inf) -> dict[str, Any]:
    """The weights, spacing and burn-in at which to sample. The store keeps them with the plans.

    `listed` is the number of valid plans, or None if they were not listed. Whether a pilot that
    has not mixed stops the run is for `forecast` to say. Raises OutOfStepsError if the pilot
    chains need more steps than `budget`.
    """
    method = recipe.method
    listing = list_plans(recipe.stated) if recipe.engine.exact else None
    engine = listing.engine(recipe.engine) if listing else recipe.engine
    scouts = Scouts(recipe.stated, engine, random.Random(recipe.stream("pilot")), budget)
    target = fit_weights(recipe.stated, scouts)
    scouts.fit_burst(target)
    steps, burn_in = (1, 0) if listing else (method.steps, method.burn_in)
    if steps is None or burn_in is None:
        pilot = measure_mixing(target, scouts)
    else:
        pilot = {}
        if not listing:
            scouts.look(target, 1, 1, lambda plan: [0])  # so that a fault shows before chains start
    return {
        "weights": {name: term.weight for name, term in target.terms.items()},
        "region_weights": target.region_weights,
        "burst": scouts.burst,
        "steps": steps or pilot["steps"],
        "burn_in": pilot["burn_in"] if burn_in is None else burn_in,
        "pilot": pilot,
        "listed": len(listing) if listing else None,
    }


def describe(recipe: Recipe, fitted: dict[str, Any]) -> dict[str, Any]:
    """What a report says of the method."""
    method, kind = recipe.method, recipe.engine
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
    columns = (
        target.problem.units.names if code else target.read
    )  # code that is not ours may read any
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
