"""The pilot: turn an ensemble's settings into a recipe that chains can follow."""

import random
import sys
from typing import Any

from tqdm import tqdm

from chainmander.sampling.goals import fit_weights
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.scouts import Scouts
from chainmander.sampling.spacing import measure_mixing
from chainmander.sampling.terms import make_term


def fit(recipe: Recipe) -> dict[str, Any]:
    """The weights, spacing and burn-in at which to sample. The store keeps them with the plans."""
    method = recipe.method
    scouts = Scouts(recipe.stated, recipe.engine, random.Random(recipe.stream("pilot")))
    target = fit_weights(recipe.stated, scouts)
    scouts.fit_burst(target)
    if method.steps is None or method.burn_in is None:
        pilot = measure_mixing(target, scouts)
        if not pilot["mixed"]:
            tqdm.write(
                f"The pilot of {recipe.name} has not mixed, so the ensemble will be slow and may "
                f"fail the convergence gate: a plan takes {pilot['steps']:,} steps. Consider "
                "`sampler: cycle_walk`, a lighter score, or your own `steps` and `burn_in`.",
                sys.stderr,
            )
    else:
        pilot = {}
        scouts.look(target, 1, 1, lambda plan: [0])  # so that any fault shows before chains start
    return {
        "weights": {name: term.weight for name, term in target.terms.items()},
        "region_weights": target.region_weights,
        "burst": scouts.burst,
        "steps": method.steps or pilot["steps"],
        "burn_in": pilot["burn_in"] if method.burn_in is None else method.burn_in,
        "pilot": pilot,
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
        "units": len(recipe.stated.units),
        "tolerance": method.tolerance,
        "tree_weight": kind.tree_weight if method.tree_weight is None else method.tree_weight,
        "terms": terms,
        "seed": recipe.seed,
    }
