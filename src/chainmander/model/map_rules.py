"""Zones, frozen districts and parts kept whole, laid out on a graph's units."""

import json
from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from chainmander.config.districts import as_members
from chainmander.config.rules import Freeze, Rules
from chainmander.errors import InputError, some, suggestion
from chainmander.model.dual_graph import DualGraph
from chainmander.model.numbering import canonical_numbering
from chainmander.prepare.graph.edges import pieces
from chainmander.prepare.plans.district_names import district_labels

NONE = -1  # the number of a unit that is in no zone, part or frozen district


class MapRules:
    """The rules that tie districts to places. Frozen districts are exempt from the others.

    Args:
        units: The graph.
        stated: The rules, as a config gives them.
        labels_of: Gives each unit's label in a named region or plan, as text; None if it has none.

    Attributes:
        frozen: Each unit's frozen district, as a position in `frozen_labels`, or NONE.
        frozen_labels: The frozen districts' labels in their plan.
        zone: Each unit's zone, or NONE if it is frozen. A zone is connected.
        part: A number for each unit, shared by those that must stay together; NONE if frozen.
    """

    def __init__(
        self, units: DualGraph, stated: Rules, labels_of: Callable[[str], pd.Series]
    ) -> None:
        self.units, self.stated = units, stated
        self.frozen = np.full(len(units), NONE)
        self.frozen_labels: list[str] = []
        if stated.freeze:
            self.frozen, self.frozen_labels = _frozen(stated.freeze, labels_of(stated.freeze.plan))
        self._free = self.frozen == NONE
        self._borders = {name: labels_of(name).where(self._free) for name in stated.within}
        self._regions = {name: labels_of(name) for name in stated.keep_whole}
        self._kept = {name: labels.where(self._free) for name, labels in self._regions.items()}
        for name, labels in self._borders.items():
            if (lacking := self._free & labels.isna().to_numpy()).any():
                raise InputError(
                    f"`within: {name}` needs every unit to be in a zone, but {name!r} is blank for "
                    f"{units.named(lacking)}. Give them a label, which may be one for all the rest."
                )

    def __bool__(self) -> bool:
        return bool(self.stated.names_in_rules)

    @cached_property
    def zone_labels(self) -> pd.Series:
        """Each unit's labels in all of `within`, as one text; missing where it is frozen."""
        if not self._borders:
            label = "the rest of the map" if self.frozen_labels else "the map"
            return pd.Series(label, range(len(self.units))).where(self._free)
        first, *others = self._borders.values()
        return first.str.cat(others, sep=" / ") if others else first

    @cached_property
    def zone(self) -> np.ndarray:
        """See the class's attributes."""
        if not self:
            return np.zeros(len(self.units), np.int64)
        return self._numbered(self.units.pieces(canonical_numbering(self.zone_labels)))

    @cached_property
    def zone_names(self) -> list[str]:
        """Each zone's label, with its first unit if that label covers several pieces."""
        firsts = first_of_each(self.zone)
        labels = self.zone_labels.iloc[firsts]
        return [
            f"{label} (piece with {self.units.ids[first]})" if repeated else label
            for first, label, repeated in zip(
                firsts, labels, labels.duplicated(keep=False), strict=True
            )
        ]

    @cached_property
    def part(self) -> np.ndarray:
        """See the class's attributes. Parts that overlap, under different names, are one."""
        links = [np.zeros((0, 2), np.int64)]
        for labels in self._kept.values():
            codes = canonical_numbering(labels)
            inside = np.flatnonzero(codes != NONE)
            links.append(np.column_stack([inside, first_of_each(codes)[codes[inside]]]))
        return self._numbered(pieces(len(self.units), np.concatenate(links)))

    def _numbered(self, groups: np.ndarray) -> np.ndarray:
        return canonical_numbering(pd.Series(groups).where(self._free))

    @cached_property
    def scattered(self) -> np.ndarray:
        """The parts that are in several pieces, so that only other units can join them up."""
        if not self._kept:
            return np.zeros(0, np.int64)
        parts = self.part[first_of_each(self._numbered(self.units.pieces(self.part)))]
        return np.flatnonzero(np.bincount(parts) > 1)

    def part_name(self, part: int) -> str:
        """A `part` in words, as in "county 'Wake'" or "unit 19153"."""
        inside = self.part == part
        names = [
            f"{name} {label!r}"
            for name, labels in self._kept.items()
            for label in labels[inside].dropna().unique()
        ]
        return some(names, 3) or f"unit {self.units.named(inside)}"

    def links(self, area: np.ndarray, main: np.ndarray | None = None) -> list[str]:
        """Entries for `units.add_edges` that join each stray piece of an area to its nearest unit.

        Args:
            area: Whether each unit is in the area.
            main: Whether each is in a piece that the others are to join. By default, the largest.
        """
        units, piece = self.units, self.units.pieces(area)
        main = piece == np.bincount(piece[area]).argmax() if main is None else main
        roads = csr_array((np.ones(len(units.head)), units.head, units.first))
        far, _, source = dijkstra(
            roads, indices=np.flatnonzero(main), min_only=True, return_predecessors=True
        )
        nearest = pd.Series(far)[area & ~main].groupby(piece[area & ~main]).idxmin()
        return [json.dumps([str(units.ids[u]), str(units.ids[source[u]])]) for u in nearest]

    def check_parts_fit_zones(self) -> None:
        """Raise InputError if a part that is kept whole lies in several zones."""
        if self._kept and len(across := _divided(self.part, self.zone)):
            zones = np.unique(self.zone[self.part == across.iloc[0]])
            others = f" So do {len(across) - 1:,} other parts." * (len(across) > 1)
            raise InputError(
                f"No valid plan exists: {self.part_name(across.iloc[0])} is to be kept whole, but "
                f"lies in the zones {some(repr(self.zone_names[zone]) for zone in zones)}.{others} "
                "Leave a part's label blank to let it be split, or change the zones."
            )

    def kept_frozen(self, codes: np.ndarray) -> np.ndarray:
        """For each frozen district, the one in `codes` that has just the same units, or NONE."""
        frozen, inside = self.frozen[~self._free], codes[~self._free]
        own = inside[first_of_each(frozen)].astype(np.int64)
        shared = np.bincount(frozen, inside == own[frozen], len(own))
        same = (shared == np.bincount(frozen)) & (shared == np.bincount(codes)[own])
        return np.where(same, own, NONE)

    def altered(self, codes: np.ndarray) -> np.ndarray:
        """The labels of the frozen districts that the plan `codes` does not keep as given."""
        return np.array(self.frozen_labels)[self.kept_frozen(codes) == NONE]

    def crossing(self, codes: np.ndarray) -> dict[str, pd.Series]:
        """For each name in `within`, the districts of the plan `codes` that cross its borders."""
        return {name: _divided(codes, borders) for name, borders in self._borders.items()}

    def split(self, codes: np.ndarray) -> dict[str, pd.Series]:
        """For each name in `keep_whole`, the labels of the parts that the plan `codes` splits."""
        return {name: _divided(parts, codes) for name, parts in self._kept.items()}

    def misallotted(self, codes: np.ndarray, members: np.ndarray) -> list[str]:
        """The zones in `zone_districts` whose units lie in other districts than it states.

        Args:
            codes: Each unit's district, from 0.
            members: How many members each of those districts elects.
        """
        return [
            name
            for zone, name in enumerate(self.zone_names)
            if (wanted := self.stated.zone_districts.get(name))
            and sorted(members[np.unique(codes[self.zone == zone])]) != as_members(wanted)
        ]

    def coverage(self, name: str) -> tuple[int, np.ndarray, list[str]]:
        """How far `keep_whole` reaches for one `name` in it.

        Returns:
            How many of its regions have a unit that is not frozen; whether each unit is neither
            frozen nor labelled; and the labels of the regions that a frozen district cuts.
        """
        labels = self._regions[name]
        unlabelled = self._free & labels.isna().to_numpy()
        return self._kept[name].nunique(), unlabelled, sorted(_divided(labels, self.frozen))

    def broken(self, codes: np.ndarray) -> dict[str, str]:
        """A sentence on each rule that a plan breaks, by the rule's name.

        Args:
            codes: Each unit's district, from 0.
        """
        found = {}
        if len(labels := self.altered(codes)):
            found["freeze"] = f"It alters frozen district{'s' * (len(labels) > 1)} {some(labels)}."
        for name, districts in self.crossing(codes).items():
            if len(districts):
                found["within"] = f"The borders of {name!r} cut {len(districts)} of its districts."
        for name, parts in self.split(codes).items():
            if len(parts):
                found["keep_whole"] = f"It splits {name} {some(parts)}."
        return found


def first_of_each(groups: np.ndarray) -> np.ndarray:
    """The first position of each number from 0 in `groups`. NONE is no number."""
    numbers, firsts = np.unique(groups, return_index=True)
    return firsts[numbers >= 0]


def _divided(groups: np.ndarray | pd.Series, by: np.ndarray | pd.Series) -> pd.Series:
    """The groups whose units have more than one value of `by`. Missing values do not count."""
    pairs = pd.DataFrame({"group": groups, "by": by}).dropna().drop_duplicates()
    return pairs["group"][pairs["group"].duplicated()].drop_duplicates()


def _frozen(freeze: Freeze, plan: pd.Series) -> tuple[np.ndarray, list[str]]:
    known = list(plan.dropna().unique())
    tidy = district_labels(pd.Series([*known, *freeze.districts]))  # 007 and 7.0 are district 7
    spelled = {short: label for short, label in zip(tidy, known, strict=False) if short}
    asked = zip(freeze.districts, tidy[len(known) :], strict=True)
    labels = list(dict.fromkeys(a if a in known else spelled.get(short, a) for a, short in asked))
    for label in labels:
        if label not in known:
            choices = sorted(known, key=lambda each: each.zfill(20))
            raise InputError(
                f"`freeze` names district {label!r}, which the plan {freeze.plan!r} does not have. "
                f"{suggestion('', choices)}"
            )
    return pd.Index(labels).get_indexer(plan), labels
