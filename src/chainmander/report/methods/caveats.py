"""What a reader must know before relying on an ensemble."""

import math
from typing import Any

from chainmander.ensemble.ensemble import Ensemble
from chainmander.prose import quoted
from chainmander.report import breaches, imported
from chainmander.report.methods.score import figure, mean_of
from chainmander.report.reading import copies, shaping_plans
from chainmander.report.rules import exempt, named_in, names
from chainmander.study import Study


def cautions(study: Study, ensemble: Ensemble) -> list[str]:
    """What a reader must know before relying on `ensemble`, one of `study`'s.

    Returns:
        A warning for each of these that applies: another tool drew it, its sampler read votes or is
        approximate, its rules refer to a given plan, a frozen district is faulty, or it misses a
        goal.
    """
    if ensemble.imported:
        return [f"{imported.origin(ensemble)} {imported.broken_rules(study, ensemble)}"]
    name, found = quoted(ensemble.title), copies(study, ensemble)
    if not ensemble.info["exact"]:
        found.append(
            f"The ensemble {name} comes from an approximate sampler, so its plans follow the "
            "stated rules but may not have the stated probabilities."
        )
    if ruling := [plan for plan in named_in(ensemble) if plan in study.settings.plans]:
        found.append(
            f"The ensemble {name} takes districts or borders from the given plan "
            f"{names(study, ruling)}, so it is not independent of it"
            f"{_what_is_tested(study, ensemble)}."
        )
    if referred := _referred(ensemble):
        found.append(
            f"A goal or term of the ensemble {name} refers to the given plan "
            f"{referred}, so that ensemble is not independent of it."
        )
    elif shaped := shaping_plans(ensemble, but=ruling):
        holder = "plan or column" if ruling else "column"
        found.append(
            f"The sampler of the ensemble {name} had a {holder} that holds the given plan "
            f"{shaped}, so that ensemble is not independent of it."
        )
    found += exempt(ensemble)
    return found + [
        f"The ensemble {name} misses a goal: {term['description']} averages "
        f"{figure(mean_of(ensemble, term))}, against a goal of {figure(term['goal'])}."
        for term in ensemble.info["terms"]
        if _misses_goal(ensemble, term)
    ]


def _misses_goal(ensemble: Ensemble, term: dict[str, Any]) -> bool:
    if term["goal"] is None or math.isclose(mean := mean_of(ensemble, term), term["goal"]):
        return False
    return (mean > term["goal"]) == (term["better"] == "lower")


def _what_is_tested(study: Study, ensemble: Ensemble) -> str:
    """The end of the sentence on an ensemble whose rules come from a given plan."""
    if breaking := [plan for plan in study.compared if breaches.breaks(ensemble, plan)]:
        several = len(breaking) > 1
        return (
            f". The plan{'s' * several} {names(study, breaking)} {'do' if several else 'does'} "
            f"not obey the ensemble's rules, so a comparison with {'them' if several else 'it'} "
            "reflects those rules as well as what was left to draw"
        )
    return ", and a comparison tests only what was left to draw"


def _referred(ensemble: Ensemble) -> str:
    """The given plans that an ensemble's rules refer to, as a list in prose."""
    plans = {term["refers_to"] for term in ensemble.info["terms"] if term["refers_to"]}
    return names(ensemble.study, sorted(plans))
