"""An ensemble's rules in a few words each, for the first paragraph and for a table of them all."""

from typing import Any

from chainmander.ensemble.ensemble import Ensemble
from chainmander.model.terms import make_term
from chainmander.model.terms._base import PlanValue
from chainmander.prose import amount, capital, number, plural, quoted, series, setting
from chainmander.report.disclosure import race_and_votes
from chainmander.report.reading import is_blind
from chainmander.report.rules import forbidden, stated
from chainmander.report.wording import Cell, Table, named
from chainmander.study import Study


def in_a_sentence(study: Study, ensemble: Ensemble) -> str:
    """The rules of `ensemble`, one of `study`'s: tolerance, compactness, regions, race and votes.

    Frozen districts, zones, regions kept whole and any race or votes read have their own sentences.
    """
    if ensemble.imported:
        return (
            "Another tool drew the sampled plans, so chainmander cannot tell under what rules, or "
            "whether race or votes were used."
        )
    info = ensemble.info
    shape = "contiguous, compact" if info["tree_weight"] else "contiguous"
    which = "redrawn " * ("freeze" in stated(ensemble))
    districts = (
        f"{shape} {which}districts within {setting(info['tolerance'])} of the ideal population"
    )
    verb = "have" if ensemble.listed else "were drawn at random, with"
    sentences = [f"The {'valid' if ensemble.listed else 'sampled'} plans {verb} {districts}."]
    if preferred := preferences(study, ensemble):
        sentences.append(f"Their rules also set {series(preferred)}.")
    unused = ["votes", "race"] * _no_race_or_votes(study, ensemble)
    if unused := unused + _unused_boundaries(study, ensemble):
        opening = (
            "They were made without looking at" if is_blind(study, ensemble) else "No rule names"
        )
        sentences.append(f"{opening} {series(unused, 'or')}.")
    return " ".join(sentences)


def _unused_boundaries(study: Study, ensemble: Ensemble) -> list[str]:
    """A study with no regions may have counties for its units, so none is named."""
    read = ensemble.info.get("read")
    if read is None or read["code"]:
        return []
    if regions := study.settings.units.regions:
        return [f"{name} lines" for name in regions if name not in read["columns"]]
    return ["any boundary but those of the map's units"] * is_blind(study, ensemble)


def _no_race_or_votes(study: Study, ensemble: Ensemble) -> bool:
    read = ensemble.info.get("read")
    return read is not None and not read["code"] and not race_and_votes(study, ensemble)


def preferences(study: Study, ensemble: Ensemble) -> list[str]:
    """A phrase for each term and region weight that shapes the drawn `ensemble` of `study`."""
    terms, found = ensemble.info["terms"], []
    for term in terms:
        parts = [
            f"a {kind} of {amount(term[kind])}{_from(origin(study, ensemble, term, kind))}"
            for kind in ("goal", "limit")
            if term[kind] is not None
        ]
        if term["weight"] and term["goal"] is None:
            parts.append(f"a weight of {amount(term['weight'])}")
        found += [f"{series(parts)} on {term['description']}"] * bool(parts)
    fitted = {region for term in terms if term["goal"] is not None for region in regions_of(term)}
    if region := ensemble.info.get("hierarchy"):
        found.append(f"no penalty for the {quoted(region)} splits that equal populations need")
    found += [
        f"no further preference for the border of a {quoted(region)} too populous for one district"
        for region in ensemble.info.get("exempt_oversize", ())
    ]
    return found + [
        f"a preference for {'keeping' if weight > 1 else 'not keeping'} each {quoted(region)} whole"
        for region, weight in ensemble.info["region_weights"].items()
        if weight != 1 and region not in fitted
    ]


def regions_of(term: dict[str, Any]) -> list[str]:
    """The kinds of region whose splits an entry `term` of ensemble.json counts."""
    return term.get("regions", [])


def _from(source: str) -> str:
    return f" ({source})" if source else ""


def origin(study: Study, ensemble: Ensemble, term: dict[str, Any], kind: str) -> str:
    """Which given plan a term's goal or limit was taken from, or "" if the config states it.

    Args:
        study: An opened study.
        ensemble: One of its drawn ensembles.
        term: An entry in the `terms` of its ensemble.json.
        kind: "goal" or "limit".
    """
    entry = study.settings.ensembles[ensemble.name].score.get(term["name"])
    value = getattr(make_term(term["name"], entry), kind) if entry else None
    if not isinstance(value, PlanValue):
        return ""
    change = f", {'plus' if value.plus > 0 else 'less'} {abs(value.plus):g}" if value.plus else ""
    return f"as in the plan {named(study, 'plan', value.plan)}{change}"


def side_by_side(study: Study) -> Table:
    """A table of the rules of each ensemble of `study`."""
    rows = [[_label(each), *_rules(study, each)] for each in study.ensembles.values()]
    header = ["Ensemble", "Population", "Shapes", "Counties and other rules", "Race or votes"]
    return Table("How the ensembles' rules differ", header, rows, text=5)


def _label(ensemble: Ensemble) -> Cell:
    how = "imported" if ensemble.imported else ensemble.info["sampler"].replace("_", " ")
    if ensemble.listed:
        return Cell(ensemble.title, f"all {plural(ensemble.listed, 'valid plan')}")
    return Cell(ensemble.title, f"{number(len(ensemble))} plans, {how}")


def _rules(study: Study, ensemble: Ensemble) -> list[str]:
    if ensemble.imported:
        return ["not known"] * 4
    info, others = ensemble.info, preferences(study, ensemble)
    if freeze := stated(ensemble).get("freeze"):
        plan = named(study, "plan", freeze["plan"])
        others.append(f"{plural(len(freeze['districts']), 'district')} of {plan} frozen")
    others += filter(None, [forbidden(study, ensemble)])
    shapes = {0: "No preference but a term's", 1: "Compact", None: "As its sampler makes them"}
    unread = "Neither" if _no_race_or_votes(study, ensemble) else "Not known"
    return [
        f"within {setting(info['tolerance'])}",
        shapes.get(info["tree_weight"]) or f"Compact, at tree weight {info['tree_weight']:g}",
        capital("; ".join(others)) or "No rule",
        capital(race_and_votes(study, ensemble)) or unread,
    ]
