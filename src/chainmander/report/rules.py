"""The report's words for zones, frozen districts, parts kept whole and districts' members."""

from collections.abc import Sequence
from typing import Any

from chainmander.ensemble.ensemble import Ensemble
from chainmander.prose import capital, percent, plural, quoted, series, setting
from chainmander.study import Study


def stated(ensemble: Ensemble) -> dict[str, Any]:
    """The `within`, `keep_whole`, `freeze` and `zones` that `ensemble` has, from ensemble.json."""
    return {key: rule for key, rule in (ensemble.info.get("rules") or {}).items() if rule}


def named_in(ensemble: Ensemble) -> list[str]:
    """The regions and given plans that `ensemble` freezes, stays within or keeps whole."""
    rules = stated(ensemble)
    frozen = [rules["freeze"]["plan"]] if "freeze" in rules else []
    return list(dict.fromkeys([*frozen, *rules.get("within", []), *rules.get("keep_whole", [])]))


def names(rule: Sequence[str]) -> str:
    """The regions or given plans that a `rule` lists, as a list in prose."""
    return series([quoted(name) for name in rule])


def chamber(study: Study) -> str:
    """The seats of `study`: "4 seats", or "7 seats in 4 districts" if the two numbers differ."""
    seats = plural(study.seats, "seat")
    return (
        seats
        if study.seats == study.districts
        else f"{seats} in {plural(study.districts, 'district')}"
    )


def winner_takes_all(study: Study) -> str:
    """A sentence on who wins a district's seats, or "" if each district of `study` has one."""
    if study.seats == study.districts or not study.elections:
        return ""
    return "The party with the most votes in a district takes all of its seats."


def in_brief(ensemble: Ensemble) -> str:
    """A sentence or two on the zones, frozen districts and whole parts of a drawn `ensemble`."""
    rules, clauses = stated(ensemble), []
    if freeze := rules.get("freeze"):
        frozen = plural(len(freeze["districts"]), "district")
        clauses.append(f"keeps {frozen} of the plan {quoted(freeze['plan'])} as given")
    others = []
    if "within" in rules:
        others.append(f"crosses a border of {names(rules['within'])}")
    if "keep_whole" in rules:
        others.append(f"splits a part of {names(rules['keep_whole'])}")
    if others:
        clauses.append(f"has no {'other ' * bool(freeze)}district that {' or '.join(others)}")
    if ensemble.imported or not clauses:
        return ""
    statewide = " Figures are for the whole map, those districts included." if freeze else ""
    return (
        f"Every plan of the ensemble {quoted(ensemble.name)} {', and '.join(clauses)}.{statewide}"
    )


def allowed(ensemble: Ensemble) -> list[str]:
    """Sentences on which plans the hard rules of a drawn `ensemble` allow, apart from its score."""
    rules = stated(ensemble)
    sentences = [_frozen(rules["freeze"])] if "freeze" in rules else []
    sentences.append(_balance(ensemble))
    district = "redrawn district" if "freeze" in rules else "district"
    if "within" in rules:
        sentences.append(f"No {district} crosses a border of {names(rules['within'])}.")
    if "zones" in rules:
        sentences.append(
            f"That leaves {plural(len(rules['zones']), 'zone')} to divide. The ideal population is "
            "that of the whole map, and not a zone's own."
        )
    if "keep_whole" in rules:
        sentences.append(f"No {district} splits a part of {names(rules['keep_whole'])}.")
    return sentences


def _districts(labels: Sequence[Any]) -> str:
    return f"district{'s' * (len(labels) > 1)} {series([str(label) for label in labels])}"


def _frozen(freeze: dict[str, Any]) -> str:
    return (
        f"Every plan keeps {_districts(freeze['districts'])} of the plan {quoted(freeze['plan'])} "
        "exactly as given on these units, even where a district is in pieces or beyond the "
        f"tolerance. The largest deviation of a frozen district is "
        f"{percent(freeze['deviation'], 2)}. Every statistic and term is for the whole map, frozen "
        "districts included."
    )


def _balance(ensemble: Ensemble) -> str:
    info = ensemble.info
    frozen = len(stated(ensemble).get("freeze", {}).get("districts", []))
    districts = plural(info["districts"] - frozen, "contiguous district")
    opening = f"The rest of the map has {districts}" if frozen else f"Every plan has {districts}"
    within = f"each within {setting(info['tolerance'])} of the ideal population"
    extent = f"from the largest {'of these' if frozen else 'district'} to the smallest"
    if set(info.get("members") or ()) - {"1"}:
        within, extent = f"{within} for its members", f"{extent}, in people for each member,"
    return (
        f"{opening}, {within}, so the range {extent} is at most {setting(2 * info['tolerance'])}."
    )


def exempt(ensemble: Ensemble) -> list[str]:
    """A warning if a frozen district of the drawn `ensemble` breaks a rule that the others meet."""
    freeze = stated(ensemble).get("freeze", {})
    faults = {
        "in pieces": freeze.get("in_pieces"),
        f"beyond the tolerance of {setting(ensemble.info['tolerance'])}": freeze.get(
            "beyond_tolerance"
        ),
    }
    clauses = [
        f"{_districts(labels)} {'is' if len(labels) == 1 else 'are'} {fault}"
        for fault, labels in faults.items()
        if labels
    ]
    if not clauses:
        return []
    return [
        f"{capital(', and '.join(clauses))}, as the plan {quoted(freeze['plan'])} falls on these "
        f"units. Frozen districts are kept as given, so the same is true in every plan of the "
        f"ensemble {quoted(ensemble.name)}."
    ]
