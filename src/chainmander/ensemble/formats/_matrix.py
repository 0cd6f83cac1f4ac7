"""A table of plans against units, in either orientation: which cells are IDs, and which districts.

CSV and Parquet files both come here as a `Grid`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from chainmander.ensemble.formats._base import (
    ROLES,
    Batch,
    PlanFile,
    batch_size,
    id_overlap,
    numbered,
)
from chainmander.errors import InputError, some
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.joins.ids import match_ids, rounding_hint
from chainmander.prose import quoted

BLANK = 0
"""The code of an empty cell."""

_CHAIN_AND_DRAW = re.compile(r"(?:chain|\('?)(\d+)(?:_draw|'?, '?)(\d+)'?\)?")  # ours, or pandas's
_EDGE = 12  # columns at each side of a table among which to look for IDs


class Vocabulary(dict[str, int]):
    """Gives each text a code the first time that it is looked up, starting with `BLANK`."""

    def __init__(self) -> None:
        super().__init__({"": BLANK})

    def __missing__(self, word: str) -> int:
        self[word] = len(self)
        return self[word]


@dataclass(frozen=True)
class Grid:
    """A table of text, which may be larger than memory."""

    cells: np.ndarray  # (row, column): each cell's place in `words`
    words: np.ndarray
    header: list[str] | None  # None if the first row of `cells` may be one

    def row(self, row: int) -> list[str]:
        """The text of one `row`."""
        return self.words[self.cells[row]].tolist()

    def column(self, column: int) -> list[str]:
        """The text of one `column`."""
        return self.words[self.cells[:, column]].tolist()


class _Layout(NamedTuple):
    """A grid's cells turned so that each row is a plan."""

    cells: np.ndarray
    titles: list[str]  # of each column of `cells`: a unit, or a role
    has_ids: bool
    plans: np.ndarray  # the rows of `cells` that are plans
    names: list[str] | None  # of every row of `cells`, if the file has a column for each plan
    corner: str = ""  # the title of the column of IDs, which may say what those names are


def matrix_plans(grid: Grid, units: StudyUnits, format: str) -> PlanFile:
    """The plans in a table.

    Args:
        grid: The table, with a row or a column for each plan.
        units: The study's units. Their IDs show the orientation or, without IDs, their number.
        format: What a report calls the file's format.
    """
    layout = _layout(grid, units)
    roles = [ROLES.get(title.casefold()) for title in layout.titles]
    if layout.has_ids:  # a unit may be called "Sample"
        known = set(units.known)
        roles = [None if t in known else r for t, r in zip(layout.titles, roles, strict=True)]
        for line, title in enumerate(layout.titles):  # pandas gives the IDs' title an empty line
            if title.casefold() == "id" and not layout.cells[:, line][layout.plans].any():
                roles[line] = "name"
    columns = np.flatnonzero([role is None for role in roles])
    extras = {}
    for column, role in enumerate(roles):
        if role in extras and role in ("chain", "weight"):
            raise InputError(f"it gives each plan's {role} twice.")
        if role:
            extras[role] = grid.words[layout.cells[:, column][layout.plans]]
    titles = [layout.names[plan] for plan in layout.plans] if layout.names else []
    extras = _from_titles(titles, ROLES.get(layout.corner.casefold())) | extras
    if "weight" in extras:
        extras["weight"] = _weights(extras["weight"])
    return PlanFile(
        format=format,
        batches=_batches(layout, columns, numbered(grid.words), extras),
        ids=[layout.titles[column] for column in columns] if layout.has_ids else None,
        notes=_odd_columns(titles),
    )


def _from_titles(titles: list[str], role: str | None) -> dict[str, np.ndarray]:
    """What the header of a table with a column for each plan says of chains, draws or weights."""
    if role in ("chain", "weight"):
        return {role: np.array(titles, object)}
    if titles and all(found := [_CHAIN_AND_DRAW.fullmatch(title) for title in titles]):
        chains, draws = np.array([match.groups() for match in found if match]).T
        return {"chain": chains, "draw": draws}
    if titles and all(re.fullmatch(r"\d*[.,]\d+([eE]-?\d+)?|\d+[eE]-\d+", t) for t in titles):
        raise InputError(
            f"its header ({some(titles, 3)}) may hold weights. If it does, put `weight` in its "
            "first cell. If not, give the plans names."
        )
    return {}


def _layout(grid: Grid, units: StudyUnits) -> _Layout:
    top, width = grid.header or grid.row(0), grid.cells.shape[1]
    edges = [column for column in range(width) if min(column, width - 1 - column) < _EDGE]
    down = {column: _id_overlap(grid.column(column), units) for column in edges}
    # R and pandas put row numbers in an unnamed first column, which may pass for IDs.
    best = max(down, key=lambda column: (round(down[column], 2), top[column] != ""))
    counts_plans = ROLES.get(top[best].casefold()) == "draw" or top[best].casefold() == "plan"
    in_column = 0 if counts_plans else _id_overlap(_with_header(grid).column(best), units)
    in_header = _id_overlap(top, units)
    if max(in_column, in_header) <= 0.5:
        return _by_shape(grid, units)
    if in_header > in_column:
        return _plans_in_rows(_with_header(grid), has_ids=True)
    if in_header == in_column and ROLES.get(top[best].casefold()):
        raise InputError(
            "both its header and a column could be the unit IDs. If the units are in rows, call "
            "their column `id`. If the plans are, call their column `draw`."
        )
    if match_ids([top[best]], units.known)[0] < 0:
        grid = _with_header(grid)
    return _plans_in_columns(grid, best)


def _id_overlap(cells: list[str], units: StudyUnits) -> float:
    """As `id_overlap`, but districts, which repeat, never pass for IDs."""
    cells = [cell for cell in cells if cell.casefold() not in ROLES]
    distinct = list(dict.fromkeys(cells))
    if 2 * len(distinct) < len(units.ids):
        return 0
    return id_overlap(distinct, units) * len(distinct) / len(cells)


def _with_header(grid: Grid) -> Grid:
    return grid if grid.header else replace(grid, cells=grid.cells[1:], header=grid.row(0))


def _by_shape(grid: Grid, units: StudyUnits) -> _Layout:
    """The layout of a table without IDs, one of whose sides must be as long as the units."""
    sizes = range(len(units.ids), len(units.known) + 1)
    top = grid.header or grid.row(0)
    named = [cell for cell in top if cell]
    if grid.header is None and len(set(named)) == len(named):  # so it may not be districts
        below = set(grid.words[np.unique(grid.cells[1:1000])])
        if not below.issuperset(top) or len(grid.cells) - 1 in sizes:
            grid = _with_header(grid)
    layouts = [_plans_in_rows(grid, has_ids=False), _plans_in_columns(grid, None)]
    fitting = [
        layout
        for layout in layouts
        if sum(title.casefold() not in ROLES for title in layout.titles) in sizes
    ]
    if len(fitting) > 1:
        raise InputError("it has as many plans as units, so it needs a header or a column of IDs.")
    if not fitting:
        rows, columns = grid.cells.shape
        first = grid.column(0)
        raise InputError(
            f"neither its header ({some(top, 3)}) nor a column ({some(first, 3)}) has the study's "
            f"unit IDs, which look like {some(units.ids[:3])}. Nor do its {rows:,} rows or "
            f"{columns:,} columns match the {len(units.ids):,} units. Check that it is whole, and "
            f"that `units.id` names the IDs that it uses.{rounding_hint(pd.Series(first + top))}"
        )
    return fitting[0]


def _plans_in_rows(grid: Grid, has_ids: bool) -> _Layout:
    titles = grid.header or ["unit"] * grid.cells.shape[1]
    return _Layout(grid.cells, titles, has_ids, np.arange(len(grid.cells)), None)


def _plans_in_columns(grid: Grid, id_column: int | None) -> _Layout:
    rows, width = grid.cells.shape
    names = grid.header or [""] * width
    plans = [
        column
        for column, name in enumerate(names)
        if column != id_column and not _is_padding(grid, column, name)
    ]
    titles = ["unit"] * rows if id_column is None else grid.column(id_column)
    corner = "" if id_column is None else names[id_column]
    return _Layout(grid.cells.T, titles, id_column is not None, np.array(plans, int), names, corner)


def _is_padding(grid: Grid, column: int, name: str) -> bool:
    """Whether an unnamed column is empty, or is the index that R or pandas adds."""
    if ROLES.get(name.casefold()) != "name":
        return False
    cells = grid.cells[:, column]
    return bool((cells == BLANK).all()) or len(np.unique(cells)) == len(cells)


def _weights(cells: np.ndarray) -> np.ndarray:
    """The cells, with decimal commas made points. 1,234 alone could also be a thousand."""
    commas = [cell for cell in cells if "," in cell]
    if commas and all(re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", cell) for cell in commas):
        raise InputError(f"a weight is {commas[0]}. Write it with no comma, or a decimal point.")
    return np.array([cell.replace(",", ".") for cell in cells], object)


def _odd_columns(titles: list[str]) -> list[str]:
    """A note on columns whose names are unlike the rest, as an enacted plan's would be."""
    forms = [re.sub(r"\d+", "0", title) for title in titles]
    usual, count = Counter(forms).most_common(1)[0] if forms else ("", 0)
    odd = [quoted(title) for title, form in zip(titles, forms, strict=True) if form != usual]
    if not odd or count <= len(odd):
        return []
    return [f"Columns with names unlike the others' were counted as plans too: {some(odd)}."]


def _batches(
    layout: _Layout, columns: np.ndarray, numbers: np.ndarray, extras: dict[str, np.ndarray]
) -> Iterator[Batch]:
    size = batch_size(len(columns))
    for start in range(0, len(layout.plans), size):
        plans = layout.plans[start : start + size]
        chain, draw, weight = (
            extras[role][start : start + size] if role in extras else None
            for role in ("chain", "draw", "weight")
        )
        names = [_place(layout, plan) for plan in plans]
        yield Batch(numbers[layout.cells[plans][:, columns]], chain, draw, weight, names)


def _place(layout: _Layout, plan: int) -> str:
    if layout.names is None:
        return f"plan {plan + 1}"
    return f"column {layout.names[plan]!r}" if layout.names[plan] else f"column {plan + 1}"
