"""What ensemble.json says of how an ensemble's plans were drawn."""

from typing import Any

import numpy as np

from chainmander.config.sampling import SAMPLER_NAMES
from chainmander.model.map_rules import NONE
from chainmander.model.problem import Problem
from chainmander.model.terms import make_term
from chainmander.model.terms.incumbents import Incumbents
from chainmander.model.terms.python import Python
from chainmander.sampling.recipe import Recipe

_MEASURES = {"(sizes)": "sizes", "(outlines)": "outlines"}  # what `Target.read` has beside columns


def describe(recipe: Recipe, fitted: dict[str, Any]) -> dict[str, Any]:
    """What a report says of the method of `recipe`, whose pilot gave `fitted`.

    Returns:
        Entries of ensemble.json: the sampler, the rules, each term, and what the sampler read.
    """
    method, kind, problem = recipe.method, recipe.sampler_kind, recipe.stated.problem
    optional = {
        "members": None if isinstance(recipe.districts, int) else recipe.districts,
        "rules": describe_rules(problem) | {"zones": _zones(problem)} if problem.rules else None,
    }
    return {
        "sampler": method.sampler,
        "exact": kind.exact,
        "reversible": kind.exact,
        "districts": problem.districts,
        "units": len(problem.units),
        "most_units": problem.most_units,
        "tolerance": method.tolerance,
        **{name: value for name, value in optional.items() if value},
        "tree_weight": kind.tree_weight_for(recipe.stated),
        "terms": describe_terms(recipe, fitted["weights"]),
        "read": _read(recipe),
        "seed": recipe.seed,
    }


def describe_terms(recipe: Recipe, weights: dict[str, float]) -> list[dict[str, Any]]:
    """The entry in ensemble.json of each term of `recipe`, given their `weights`."""
    score = recipe.method.score
    return [
        {
            "name": name,
            "description": term.describe(),
            "better": term.better,
            "weight": weights[name],
            "limit": term.limit,
            "goal": term.goal,
            **({"regions": term.regions()} if term.regions() else {}),
            "refers_to": ", ".join(dict.fromkeys(make_term(name, score[name]).plans())) or None,
        }
        for name, term in recipe.stated.terms.items()
    ]


def describe_rules(problem: Problem) -> dict[str, Any]:
    """The `rules` of ensemble.json for `problem`, but for the zones' districts."""
    stated = problem.rules.stated
    freeze = {"freeze": {"plan": stated.freeze.plan, **_frozen(problem)}} if stated.freeze else {}
    kept = {name: _kept(problem, name) for name in stated.keep_whole}
    rules = {"within": stated.within, "keep_whole": stated.keep_whole, **freeze}
    return rules | ({"kept": kept} if kept else {})


def _kept(problem: Problem, name: str) -> dict[str, Any]:
    regions, unlabelled, cut = problem.rules.coverage(name)
    return {
        "regions": regions,
        "unlabelled_units": int(unlabelled.sum()),
        "unlabelled_people": round(float(problem.population[unlabelled].sum())),
        "cut_by_frozen": cut,
    }


def _zones(problem: Problem) -> list[dict[str, Any]]:
    stated, ideal = problem.rules.stated, problem.people_bounds.ideal
    return [
        {
            "name": name,
            "population": round(people / problem.scale),
            "members": members.tolist(),
            "deviation": float(people / ideal / int(members.sum()) - 1),
        }
        for name, people, members in (problem.zones if stated.within or stated.freeze else [])
    ]


def _frozen(problem: Problem) -> dict[str, Any]:
    rules, labels = problem.rules, np.array(problem.rules.frozen_labels)
    people = np.bincount(rules.frozen - NONE, problem.integer_population)[1:]
    low, high = problem.people_bounds.of(problem.frozen_members).T
    return {
        "districts": rules.frozen_labels,
        "in_pieces": labels[problem.units.in_pieces(rules.frozen - NONE)[1:]].tolist(),
        "beyond_tolerance": labels[(people < low) | (people > high)].tolist(),
        "deviation": float(np.abs(problem.frozen_deviations).max()),
    }


def _read(recipe: Recipe) -> dict[str, list[str]]:
    """All that the sampler was given, beyond which units are neighbours."""
    target, sampler = recipe.stated, recipe.method.sampler
    code = [str(term.function) for term in target.terms.values() if isinstance(term, Python)]
    code += [sampler] * (sampler not in SAMPLER_NAMES)
    # Code that is not ours may read any column.
    names = target.problem.units.names
    votes = [election for term in target.terms.values() for election in term.elections()]
    return {
        "columns": [name for name in names if code or name in target.read],
        "measures": [word for name, word in _MEASURES.items() if name in target.read],
        "plans": recipe.referred_plans,
        "homes": [
            name
            for name, term in target.terms.items()
            if isinstance(term, Incumbents) and term.homes is not None
        ],
        "code": code,
        **({"votes": list(dict.fromkeys(votes))} if votes else {}),
    }
