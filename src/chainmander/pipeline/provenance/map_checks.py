"""Zones, frozen districts and parts kept whole, read from a study's files to check its plans.

This repeats what `model` works out, on purpose: a mistake there must not be one here too.
"""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from chainmander.config.base import slug
from chainmander.io.columns import as_text
from chainmander.io.spreadsheet import read_spreadsheet

FAULTS = {
    "freeze": "a frozen district is changed",
    "within": "a zone is crossed or has the wrong districts",
    "keep_whole": "a part to be kept whole is split",
}
"""What it is to break each rule, by the rule's name in the config."""

_WITHOUT_BORDERS = "the rest of the map"


@dataclass(frozen=True)
class Places:
    """Sets of units that a plan must respect, each as the units' positions in the graph.

    Attributes:
        frozen: Each frozen district, by its label.
        borders: For each name in `within`, a number for each unit's label, or -1 if it is frozen.
        parts: For each name in `keep_whole`, the same, and -1 also for a unit with no label.
        zones: Each connected piece that is left to draw, by its name.
    """

    frozen: dict[str, np.ndarray] = field(default_factory=dict)
    borders: list[np.ndarray] = field(default_factory=list)
    parts: list[np.ndarray] = field(default_factory=list)
    zones: dict[str, np.ndarray] = field(default_factory=dict)

    def equal_to_frozen(self, plans: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Which districts have just the units of a frozen one, shaped (plan, district).

        Args:
            plans: Each unit's district, shaped (plan, unit).
            sizes: The number of units, shaped (plan, district).
        """
        equal, rows = np.zeros(sizes.shape, dtype=bool), np.arange(len(plans))
        for units in self.frozen.values():
            own = plans[:, units[0]]
            together = (plans[:, units] == own[:, None]).all(axis=1)
            equal[rows, own] |= together & (sizes[rows, own] == len(units))
        return equal

    def faults(self, plans: np.ndarray, equal: np.ndarray) -> dict[str, np.ndarray]:
        """For each rule that applies, which `plans` break it. `equal` is from `equal_to_frozen`."""
        broken = {
            "freeze": [equal.sum(axis=1) < len(self.frozen)] if self.frozen else [],
            "within": [_crosses(plans, labels, equal.shape[1]) for labels in self.borders],
            "keep_whole": [_splits(plans, labels) for labels in self.parts],
        }
        return {FAULTS[rule]: np.any(each, axis=0) for rule, each in broken.items() if each}


def _crosses(plans: np.ndarray, labels: np.ndarray, districts: int) -> np.ndarray:
    """Whether some district of each plan has units of two labels."""
    plans, labels, rows = plans[:, labels >= 0], labels[labels >= 0], np.arange(len(plans))[:, None]
    of_one_unit = np.zeros((len(plans), districts), labels.dtype)
    of_one_unit[rows, plans] = labels
    return (of_one_unit[rows, plans] != labels).any(axis=1)


def _splits(plans: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Whether some label has units in two districts of each plan."""
    units = np.flatnonzero(labels >= 0)
    _, first, part = np.unique(labels[units], return_index=True, return_inverse=True)
    return (plans[:, units] != plans[:, units[first][part]]).any(axis=1)


def given_labels(folder: Path, plan: str, ids: pd.Series) -> pd.Series:
    """The district of each of `ids` in the given `plan` of the study in `folder`."""
    given = read_spreadsheet(folder / "given" / f"{slug(plan)}.csv", text=["id", "district"])
    return given.set_index("id")["district"][ids].reset_index(drop=True)


def read_places(
    folder: Path,
    nodes: pd.DataFrame,
    edges: np.ndarray,
    plans: Container[str],
    ensemble: Mapping[str, Any],
) -> Places:
    """Lay an ensemble's rules out on the units.

    Args:
        folder: The study's results.
        nodes: The attributes of the nodes of its graph.json, with their `id`.
        edges: Pairs of their positions.
        plans: The names of the study's given plans, which come before columns of the same name.
        ensemble: The ensemble's settings in the manifest.

    Raises:
        ValueError: A frozen district is not in its plan, or a unit is in no zone.
    """

    def labels(name: str) -> pd.Series:
        return given_labels(folder, name, nodes["id"]) if name in plans else as_text(nodes[name])

    frozen, free = {}, np.ones(len(nodes), dtype=bool)
    if freeze := ensemble.get("freeze"):
        district = labels(freeze["plan"])
        frozen = {label: np.flatnonzero(district == label) for label in freeze["districts"]}
        if not all(len(units) for units in frozen.values()):
            raise ValueError(f"the plan {freeze['plan']!r} lacks a district that is to be frozen")
        free = ~district.isin(frozen).to_numpy()
    within, whole = (
        [labels(name).where(lambda text: free & (text != "")) for name in ensemble.get(rule, [])]
        for rule in ("within", "keep_whole")
    )
    if any(text[free].isna().any() for text in within):
        raise ValueError("some units have no label in `within`")
    names = within or [pd.Series(_WITHOUT_BORDERS, nodes.index).where(free)]
    zones = _zones(pd.concat(names, axis=1)[free], nodes["id"], edges) if within or frozen else {}
    borders, parts = ([pd.factorize(text)[0] for text in each] for each in (within, whole))
    return Places(frozen, borders, parts, zones)


def _zones(labels: pd.DataFrame, ids: pd.Series, edges: np.ndarray) -> dict[str, np.ndarray]:
    """The connected pieces in which all `labels` agree. Frozen units have no row of labels."""
    names = pd.Series([" / ".join(row) for row in labels.to_numpy()], labels.index)
    codes = pd.Series(pd.factorize(names)[0], names.index).reindex(ids.index).to_numpy()
    inside = edges[codes[edges[:, 0]] == codes[edges[:, 1]]]
    links = coo_array((np.ones(len(inside)), tuple(inside.T)), shape=(len(ids),) * 2)
    piece = connected_components(links, directed=False)[1][names.index]
    pieces = [own.index.to_numpy() for _, own in names.groupby(piece, sort=False)]
    counts = Counter(names[units[0]] for units in pieces)
    return {
        names[units[0]] + f" (piece with {ids[units[0]]})" * (counts[names[units[0]]] > 1): units
        for units in pieces
    }
