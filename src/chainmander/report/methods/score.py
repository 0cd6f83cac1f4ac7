"""The methods section's table of an ensemble's score terms."""

from typing import Any

from chainmander.ensemble.ensemble import Ensemble
from chainmander.prose import MISSING, capital, series
from chainmander.report.conditions import origin, regions_of
from chainmander.report.wording import Cell, Table, named
from chainmander.study import Study


def terms(study: Study, ensemble: Ensemble) -> Table:
    """A table of the score terms of `ensemble`, of `study`, with weights, goals and limits."""
    rows = [
        [
            Cell(capital(term["description"]), _role(study, term)),
            _weight(ensemble, term),
            *(_bound(study, ensemble, term, kind) for kind in ("goal", "limit")),
        ]
        for term in ensemble.info["terms"]
    ]
    header = ["Term", "Weight", "Goal for the mean", "Hard limit"]
    return Table("Terms of the score", header, rows)


def _weight(ensemble: Ensemble, term: dict[str, Any]) -> Cell:
    """A goal for regions is met by weighting the trees' edges, and may need no other weight."""
    edges = [ensemble.info["region_weights"].get(region, 1) for region in regions_of(term)]
    on_edges = series([f"{weight:.4g}" for weight in edges if weight != 1])
    if term["weight"]:
        return Cell(
            figure(term["weight"]), f"and {on_edges} on edges inside a region" * bool(on_edges)
        )
    if on_edges:
        return Cell(on_edges, "on edges inside a region")
    return Cell("none", "" if term["goal"] is None else "the pilot found none needed")


def _bound(study: Study, ensemble: Ensemble, term: dict[str, Any], kind: str) -> Cell:
    if term[kind] is None:
        return Cell(MISSING)
    source = origin(study, ensemble, term, kind) or "set in the config"
    reached = f"; mean {figure(mean_of(ensemble, term))}" if kind == "goal" else ""
    return Cell(figure(term[kind]), source + reached)


def mean_of(ensemble: Ensemble, term: dict[str, Any]) -> float:
    """The mean over `ensemble` of a `term`, as its ensemble.json lists it."""
    return ensemble.rows("summary", statistic=f"score_{term['name']}")[0].mean


def _role(study: Study, term: dict[str, Any]) -> str:
    notes = [f"{term['better']} is better"]
    if not term["weight"] and term["goal"] is None and term["limit"] is None:
        notes.append("measured only")
    if term["refers_to"]:
        notes.append(f"refers to the given plan {named(study, 'plan', term['refers_to'])}")
    return "; ".join(notes)


def figure(value: float | None) -> str:
    """A term's weight, bound or `value`, to five digits."""
    return MISSING if value is None else f"{value:,.5g}"
