"""The score terms' values, worked out again from a study's files to check their hard limits.

This repeats what `model.terms` works out, on purpose: a mistake there must not be one here too.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chainmander.config.shares import as_fraction
from chainmander.pipeline.provenance.map_checks import given_labels

Options = Mapping[str, Any]
Measure = Callable[[np.ndarray], np.ndarray]  # from (plan, unit) districts to a value for each plan

_SHARE_ROUNDING, _MARGIN_ROUNDING = 1e-9, 1e-12  # so near to a threshold is at it


@dataclass(frozen=True)
class StudyMap:
    """What the terms read.

    Attributes:
        folder: The study's results.
        nodes: The attributes of the nodes of its graph.json, with their `id`.
        edges: Pairs of their positions, shaped (edge, end).
        borders: The length of each edge's border, or NaN.
        members: How many members each district elects.
    """

    folder: Path
    nodes: pd.DataFrame
    edges: np.ndarray
    borders: np.ndarray
    members: list[int]

    def numbers(self, name: str) -> np.ndarray:
        """The column `name`, as floats."""
        return self.nodes[name].to_numpy(float)

    def regions(self, name: str) -> np.ndarray:
        """A number for each unit's label in the column `name`, or -1 if it has none."""
        return pd.factorize(self.nodes[name].mask(self.nodes[name] == ""))[0]

    def given(self, name: str) -> np.ndarray:
        """Each unit's district, from 0, in the given plan `name`."""
        return pd.factorize(given_labels(self.folder, name, self.nodes["id"]))[0]

    def votes(self, election: str) -> pd.DataFrame:
        """Each party's votes by unit, scaled to whole numbers so that a tie is exact."""
        rows = self._votes[self._votes["election"] == str(election)].astype({"party": "str"})
        votes = rows.pivot(index="id", columns="party", values="votes").loc[self.nodes["id"]]
        return (votes * 10.0 ** np.floor(np.log10(2**52 / (rows["votes"].sum() or 1)))).round()

    @cached_property
    def _votes(self) -> pd.DataFrame:
        return pd.read_parquet(self.folder / "votes.parquet")


def _sums(plans: np.ndarray, values: np.ndarray, districts: int = 0) -> np.ndarray:
    """Each district's sum of `values`, shaped (plan, district). They may differ from plan to plan.

    There are as many districts as `plans` has, unless `districts` is given.
    """
    k = districts or int(plans.max()) + 1
    slots = plans + k * np.arange(len(plans))[:, None]
    weights = np.broadcast_to(values, plans.shape).ravel()
    return np.bincount(slots.ravel(), weights, len(plans) * k).reshape(-1, k)


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)


def _overlaps(plans: np.ndarray, labels: np.ndarray, values: np.ndarray) -> pd.Series:
    """The sum of `values` in each plan, label and district that share a unit. No label is -1."""
    inside, shape = labels >= 0, (len(plans), labels.max(initial=0) + 1, int(plans.max()) + 1)
    rows = np.arange(len(plans))[:, None]
    cells = np.ravel_multi_index((rows, labels[inside], plans[:, inside]), shape).ravel()
    sums = pd.Series(np.tile(values[inside], len(plans))).groupby(cells, sort=False).sum()
    names = ["plan", "label", "district"]
    return sums.set_axis(
        pd.MultiIndex.from_arrays(np.unravel_index(sums.index, shape), names=names)
    )


def _by_plan(values: pd.Series, plans: np.ndarray) -> np.ndarray:
    return np.bincount(values.index.get_level_values("plan"), values.to_numpy(float), len(plans))


def _cut_edges(study: StudyMap, options: Options) -> Measure:
    first, second = study.edges.T
    return lambda plans: (plans[:, first] != plans[:, second]).sum(axis=1)


def _population(study: StudyMap, options: Options) -> Measure:
    people = study.numbers("population")
    ideals = np.unique(study.members) * people.sum() / sum(study.members)
    return lambda plans: np.sqrt(
        ((_sums(plans, people)[..., None] / ideals - 1) ** 2).min(axis=2).sum(axis=1)
    )


def _splits(study: StudyMap, options: Options) -> Measure:
    regions, people = study.regions(options["region"]), study.numbers("population")
    shares = _ratio(people, np.bincount(regions + 1, people)[regions + 1])
    populated = len(np.unique(regions[(regions >= 0) & (people > 0)]))

    def measure(plans: np.ndarray) -> np.ndarray:
        overlaps = _overlaps(plans, regions, shares)
        if options.get("form") == "smooth":
            return _by_plan(overlaps**0.5, plans) - populated
        pieces = overlaps.groupby(["plan", "label"]).size()
        return _by_plan(pieces if options.get("form") == "pieces" else pieces > 1, plans)

    return measure


def _core_retention(study: StudyMap, options: Options) -> Measure:
    old, people = study.given(str(options["plan"])), study.numbers("population")
    return lambda plans: _by_plan(
        _overlaps(plans, old, people / people.sum()).groupby(["plan", "district"]).max(), plans
    )


def _incumbents(study: StudyMap, options: Options) -> Measure:
    if options.get("homes") is None:
        living = study.numbers(str(options["column"]))
    else:
        homes = pd.Series(options["homes"], dtype="str").value_counts()
        living = homes.reindex(study.nodes["id"], fill_value=0).to_numpy(float)

    def measure(plans: np.ndarray) -> np.ndarray:
        counts = _sums(plans, living)
        return (counts * (counts > 1)).sum(axis=1)

    return measure


def _isoperimetric_ratios(study: StudyMap) -> Callable[[np.ndarray], np.ndarray]:
    """A function that gives each district's perimeter squared over its area."""
    area, outer = study.numbers("area"), np.zeros(len(study.nodes))
    if "boundary_perim" in study.nodes:
        outer = np.nan_to_num(study.numbers("boundary_perim"))

    def ratios(plans: np.ndarray) -> np.ndarray:
        perimeters, sides = _sums(plans, outer), [plans[:, end] for end in study.edges.T]
        for side in sides:
            perimeters += _sums(side, study.borders * (sides[0] != sides[1]), perimeters.shape[1])
        return _ratio(perimeters**2, _sums(plans, area))

    return ratios


def _isoperimetric(study: StudyMap, options: Options) -> Measure:
    ratios = _isoperimetric_ratios(study)
    return lambda plans: ratios(plans).sum(axis=1)


def _polsby_popper(study: StudyMap, options: Options) -> Measure:
    ratios = _isoperimetric_ratios(study)
    summary: Any = np.min if options.get("summary") == "worst" else np.mean
    return lambda plans: summary(_ratio(np.full_like(r := ratios(plans), 4 * np.pi), r), axis=1)


def _share(options: Options, name: str, default: float = 0) -> float:
    return float(as_fraction(default if options.get(name) is None else options[name]))


def _excess(study: StudyMap, options: Options) -> Callable[[np.ndarray], np.ndarray]:
    """A function that gives how far a group's share of each district is above the threshold."""
    group, threshold = options["group"], _share(options, "share", 0.5)
    own, total = study.numbers(str(group)), study.numbers(options.get("total") or f"{group}_total")
    return lambda plans: _ratio(_sums(plans, own), _sums(plans, total)) - threshold


def _packing(study: StudyMap, options: Options) -> Measure:
    excess, smooth = _excess(study, options), options.get("form") == "smooth"

    def measure(plans: np.ndarray) -> np.ndarray:
        above = excess(plans)
        return ((above > _SHARE_ROUNDING) * (above if smooth else 1)).sum(axis=1)

    return measure


def _counting(
    study: StudyMap, options: Options, counts: Callable[[np.ndarray], np.ndarray]
) -> Measure | None:
    """How many districts the function `counts` marks, up to the term's `districts`."""
    if options.get("form") == "smooth":
        return None
    most = min(int(options.get("districts") or len(study.members)), len(study.members))
    return lambda plans: np.minimum(counts(plans).sum(axis=1), most)


def _opportunity(study: StudyMap, options: Options) -> Measure | None:
    excess = _excess(study, options)
    return _counting(study, options, lambda plans: excess(plans) >= -_SHARE_ROUNDING)


def _tallies(plans: np.ndarray, votes: pd.DataFrame) -> np.ndarray:
    """The `votes`, shaped (party, plan, district)."""
    return np.array([_sums(plans, own) for own in votes.to_numpy().T])


def _competitiveness(study: StudyMap, options: Options) -> Measure | None:
    votes, widest = study.votes(options["election"]), _share(options, "margin", 0.1)

    def is_close(plans: np.ndarray) -> np.ndarray:
        ranked = np.sort(_tallies(plans, votes), axis=0)
        return _ratio(ranked[-1] - ranked[-2], ranked.sum(axis=0)) <= widest + _MARGIN_ROUNDING

    return _counting(study, options, is_close)


def _effective(study: StudyMap, options: Options) -> Measure | None:
    excess, preferred = _excess(study, options), options.get("preferred") or {}
    races = [(study.votes(election), str(party)) for election, party in preferred.items()]
    needed = math.ceil(Fraction(str(_share(options, "wins"))) * len(races))

    def is_effective(plans: np.ndarray) -> np.ndarray:
        wins = sum(
            _tallies(plans, votes[[party]])[0]
            > _tallies(plans, votes.drop(columns=party)).max(axis=0)
            for votes, party in races
        )
        return (excess(plans) >= -_SHARE_ROUNDING) & (wins >= needed)

    return _counting(study, options, is_effective)


MEASURES: dict[str, Callable[[StudyMap, Options], Measure | None]] = {
    "competitiveness": _competitiveness,
    "core_retention": _core_retention,
    "cut_edges": _cut_edges,
    "effective": _effective,
    "incumbents": _incumbents,
    "isoperimetric": _isoperimetric,
    "opportunity": _opportunity,
    "packing": _packing,
    "polsby_popper": _polsby_popper,
    "population": _population,
    "splits": _splits,
}
"""By kind of term, what makes its `Measure` from its options. None is for a form that has none."""
