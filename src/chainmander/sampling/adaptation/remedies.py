"""What holds back a pilot that has not mixed, found by piloting again with one rule eased."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from chainmander.config.shares import as_percentage
from chainmander.errors import InputError
from chainmander.model.terms import make_term
from chainmander.sampling.adaptation.bounded_regions import is_mostly_split_anyway
from chainmander.sampling.adaptation.changes import (
    REDRAW,
    Change,
    changed,
    in_words,
    rules,
    to_cycle_walk,
    without,
)
from chainmander.sampling.adaptation.pilot import fit
from chainmander.sampling.adaptation.pilot_chains import OutOfStepsError
from chainmander.sampling.adaptation.thinning import LONGEST_PILOT
from chainmander.sampling.listing import list_plans
from chainmander.sampling.recipe import Recipe

log = logging.getLogger(__name__)

TRIAL = LONGEST_PILOT // 4  # the most that one trial may take, in a sampler's shortest calls
DISTINCT = 300  # of a pilot's 600 plans: chains that mix among fewer would still fail the gate
REGION_WEIGHT = 30  # keeps most regions whole
WIDEST = 0.5  # tolerance to try


class _Suspect(NamedTuple):
    """A setting that may hold the chains back, and changes that ease it, the mildest first."""

    name: str
    changes: list[Change]
    keeps_target: bool = False


def remedies(recipe: Recipe) -> list[str]:
    """Sentences of advice for `recipe`, whose pilot has not mixed.

    Each change in them has been piloted, and mixed. A trial has the ensemble's own name and seed,
    so it is the very pilot that the change will get.
    """
    if "listed" not in recipe.fitted and recipe.sampler_kind.exact and list_plans(recipe.stated):
        return [REDRAW]
    for suspects in (_sampler, _score, _tolerance, _whole_score):  # the least drastic first
        if found := [advice for each in suspects(recipe) if (advice := _cure(recipe, each))]:
            return found
    return [
        "Easing one rule at a time did not make a short pilot mix. Ease several, or use smaller "
        f"units. The rules are: {'; '.join(rules(recipe.fitted))}."
    ]


def _cure(recipe: Recipe, suspect: _Suspect) -> str | None:
    for change in suspect.changes:
        log.info("Trying this change: %s.", in_words(change))
        if (fitted := _trial(recipe, change)) is not None:
            result = (
                f"all {fitted['listed']:,} valid plans are listed"
                if fitted["listed"]
                else f"the pilot mixes, at {fitted['steps']:,} steps a plan"
            )
            target = (
                "The target stays the same" if suspect.keeps_target else "That is another target"
            )
            return f"{suspect.name}. {in_words(change)}, and {result}. {target}."
    return None


def _trial(recipe: Recipe, change: Change) -> dict[str, Any] | None:
    """What the pilot fits after a change, if it soon succeeds."""
    trial = replace(recipe, settings=changed(recipe.settings, change), fitted={})
    try:
        fitted = fit(trial, budget=TRIAL * trial.sampler_kind.shortest_call(recipe.target))
    except InputError, OutOfStepsError:
        return None
    pilot = fitted["pilot"]
    works = fitted["listed"] or (pilot["mixed"] and pilot["distinct_plans"] >= DISTINCT)
    return fitted if works else None


def _sampler(recipe: Recipe) -> Iterator[_Suspect]:
    name = f"The sampler {recipe.method.sampler}"
    if change := to_cycle_walk(recipe.fitted):
        yield _Suspect(name, [change], keeps_target=True)
    elif not recipe.sampler_kind.exact:  # a proposal named by import path, whose target is unknown
        arguments: Change = {("arguments",): None} if recipe.method.arguments else {}
        yield _Suspect(name, [{("sampler",): "cycle_walk", **arguments}])


def _score(recipe: Recipe) -> Iterator[_Suspect]:
    yield from _oversize(recipe)
    for term in recipe.fitted["terms"]:
        yield from _in_term(recipe, term)
    for region, weight in recipe.method.region_weights.items():
        key = "region_weights", region
        changes: list[Change] = [{key: round(weight**0.5, 1)}, {key: None}]
        yield _Suspect(f"The edge weight of `{region}`", changes[weight == 1 :])
    if hierarchy := recipe.fitted.get("hierarchy"):
        yield _Suspect(f"The hierarchy in `{hierarchy}`", [{("hierarchy",): False}])


def _oversize(recipe: Recipe) -> Iterator[_Suspect]:
    exempt = recipe.fitted.get("exempt_oversize", [])
    for region, weight in recipe.fitted["region_weights"].items():
        if weight > 1 and region not in exempt and is_mostly_split_anyway(recipe.stated, region):
            name = f"The weight of each `{region}` that is too large for one district"
            yield _Suspect(name, [{("exempt_oversize",): [*exempt, region]}])


def _tolerance(recipe: Recipe) -> Iterator[_Suspect]:
    now = recipe.method.tolerance
    wider = dict.fromkeys(min(max(now, 0.001) * factor, WIDEST) for factor in (2, 5))
    written = [as_percentage(float(f"{each:.3g}")) for each in wider if each > now]
    yield _Suspect(f"The tolerance of {as_percentage(now)}", [{("tolerance",): w} for w in written])


def _whole_score(recipe: Recipe) -> Iterator[_Suspect]:
    if len(recipe.method.score) > 1:
        yield _Suspect("The score's terms together", [{("score",): None}])


def _in_term(recipe: Recipe, term: dict[str, Any]) -> Iterator[_Suspect]:
    name, limited = term["name"], term["limit"] is not None
    stated, key = make_term(name, recipe.method.score[name]), ("score", name)
    preferred = bool(stated.weight) or stated.goal is not None
    if limited:
        changes: list[Change] = []
        if recipe.sampler_kind.follows_trees(recipe.stated):
            weights = recipe.fitted["region_weights"]
            free = [each for each in stated.regions() if weights.get(each, 1) == 1]
            changes += [{("region_weights", region): REGION_WEIGHT} for region in free]
        if not preferred:
            changes.append({(*key, "goal"): stated.model_dump()["limit"], (*key, "limit"): None})
        changes.append(without(term, "limit", keep=preferred))
        yield _Suspect(f"The limit of {term['limit']:.4g} on `{name}`", changes)
    if stated.goal is not None:
        changes = [without(term, "goal", keep=limited)]
        yield _Suspect(f"The goal of {term['goal']:.4g} for `{name}`", changes)
    elif stated.weight:
        changes = [{(*key, "weight"): stated.weight / factor} for factor in (2, 10)]
        changes.append(without(term, "weight", keep=limited))
        yield _Suspect(f"The weight of {stated.weight:.4g} on `{name}`", changes)
