"""Reading a given plan, in any form, as the parts of each unit that lie in each district."""

from typing import Any, NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chainmander.config.files import Source, file_name, local_path
from chainmander.config.geography import Plan
from chainmander.config.sources import as_list
from chainmander.errors import InputError, some
from chainmander.io.cells import with_header
from chainmander.io.columns import as_text, get_column
from chainmander.io.formats import as_cells, read_cells
from chainmander.prepare.geometry.overlaps import containing, on_plane, overlaps, plurality
from chainmander.prepare.joins.catalog import ColumnCatalog
from chainmander.prepare.joins.ids import IdMatcher, build_ids, listed_in, rounding_hint
from chainmander.prepare.joins.source_table import kept_rows, shapes_of
from chainmander.prepare.plans.district_names import (
    ZERO_HINT,
    district_labels,
    named_by_file,
    zero_means_none,
)
from chainmander.prepare.plans.whole_file import whole_file_record

BY_UNIT = ("column", "assignment file")  # methods that cannot tell how a unit was split
BY_BLOCK = ("block file", "outlines, by blocks")  # those whose weights are people
MOST_STACKED = 0.01  # of the units: simplified outlines overlap on a few small ones
_SLIVER = 1e-6  # a weight that decides only for a unit whose blocks hold nobody


class UnitParts(NamedTuple):
    """The parts of units that a plan puts in districts. A unit that it splits has several.

    Attributes:
        method: How the plan was read, such as "column", "block file" or "outlines, by area".
        unit: The position of each part's unit.
        district: The label of each part's district.
        weight: Each part's size, in people or area, or 1 for a whole unit.
        hint: A sentence for any message about units that are left without a district.
        beyond: What the plan says of units that `units.where` leaves out, for the data check.
    """

    method: str
    unit: np.ndarray
    district: np.ndarray
    weight: np.ndarray
    hint: str = ""
    beyond: dict[str, Any] | None = None


def read_unit_parts(
    plan: Plan,
    catalog: ColumnCatalog,
    setting: str,
    districts: int | None,
    cells: list[pd.DataFrame] | None = None,
) -> UnitParts:
    """Read a plan's own column or files. Its `fill` is not read.

    Args:
        plan: The plan's settings.
        catalog: The study's units, columns and blocks.
        setting: Where the config names the plan, for messages.
        districts: How many districts the plan must have, if known. It helps to tell what a 0 means.
        cells: What `read_cells` gives for each of its files, if they have been read already.

    Returns:
        The parts that are in the study and have a district.

    Raises:
        InputError: The files do not fit the units or blocks.
    """
    if not plan.file:
        assert plan.column is not None
        labels = district_labels(catalog.labels(plan.column, setting, dropped_too=True))
        parts = UnitParts("column", np.arange(len(labels)), labels, np.ones(len(labels)))
    else:
        sources = as_list(plan.file)
        cells = cells or [read_cells(local_path(source), plan.layer) for source in sources]
        tables = list(zip(sources, cells, strict=True))
        if plan.id is None and all(isinstance(table, gpd.GeoDataFrame) for _, table in tables):
            parts = _from_outlines(tables, plan, catalog)
        else:
            parts = _from_rows(tables, plan, catalog, districts)
    beyond = whole_file_record(parts.unit, parts.district, parts.weight, catalog)
    inside = (parts.unit >= 0) & (parts.unit < len(catalog.units.ids))
    parts = _only(parts, inside & (parts.district != ""))._replace(beyond=beyond)
    if parts.method != "block file" and _zero_is_none(parts, catalog, districts):
        return _only(parts, parts.district != "0")._replace(hint=ZERO_HINT)
    return parts


def _only(parts: UnitParts, kept: np.ndarray) -> UnitParts:
    return parts._replace(
        unit=parts.unit[kept], district=parts.district[kept], weight=parts.weight[kept]
    )


def _zero_is_none(parts: UnitParts, catalog: ColumnCatalog, districts: int | None) -> bool:
    """Judged on whole units, so that the sliver of an outline does not count as a district."""
    assert catalog.population is not None
    codes, labels = pd.factorize(parts.district, sort=True)
    if "0" not in labels:
        return False
    winner = plurality(len(catalog.units.ids), parts.unit, codes, parts.weight)
    return zero_means_none(np.append(labels, "")[winner], catalog.population, districts)


def _from_outlines(
    tables: list[tuple[Source, pd.DataFrame]], plan: Plan, catalog: ColumnCatalog
) -> UnitParts:
    plane = catalog.units.require_polygons("A plan given as outlines")
    outlines, names = [], []
    by_file = [] if plan.column else named_by_file([source for source, _ in tables])
    for position, (source, whole) in enumerate(tables):
        name, table = file_name(source), kept_rows(whole, plan, source)
        outlines.append(on_plane(shapes_of(table, plan, name), plane)[0])
        if plan.column:
            names.append(as_text(get_column(table, plan.column, name)))
        elif len(tables) > 1 or len(table) == 1:
            names.append(pd.Series(by_file[position], index=table.index))
        else:
            columns = some(table.columns.drop(table.active_geometry_name), 20)
            raise InputError(f"Name the `column` of districts in {name}, among: {columns}.")
    labels = district_labels(pd.concat(names, ignore_index=True))
    order = np.argsort(labels, kind="stable")
    order = order[labels[order] != ""]
    shapes, labels = np.concatenate(outlines)[order], labels[order]
    pieces = overlaps(plane.to_numpy(), shapes)
    unit, district, area = (pieces[column].to_numpy() for column in pieces)
    _refuse_stacked(unit, labels[district], area / plane.area.to_numpy()[unit], tables, catalog)
    # A unit beyond the study only helps to count the districts, so one point stands for it.
    points = shapely.point_on_surface(catalog.known_polygons[catalog.units.first_beyond :])
    outline, point = shapely.STRtree(points).query(shapes, predicate="contains")
    unit = np.append(unit, catalog.units.first_beyond + point)
    district, area = np.append(district, outline), np.append(area, np.ones(len(point)))
    if (blocks := catalog.block_shapes) is None:
        return UnitParts("outlines, by area", unit, labels[district], area)
    assert blocks.polygons is not None
    holder = containing(blocks.polygons, shapes)
    return UnitParts(
        "outlines, by blocks",
        np.concatenate([blocks.unit, unit]),
        np.append(labels, "")[np.concatenate([holder, district])],
        np.concatenate([blocks.population, _SLIVER * area / np.bincount(unit, area)[unit]]),
    )


def _refuse_stacked(
    unit: np.ndarray,
    label: np.ndarray,
    share: np.ndarray,
    tables: list[tuple[Source, pd.DataFrame]],
    catalog: ColumnCatalog,
) -> None:
    """Districts that lie on each other are of two plans, and the units would get a mix of both."""
    covered = pd.Series(share).groupby([unit, label]).sum().clip(upper=1).groupby(level=0).sum()
    if len(twice := covered.index[covered > 1.5]) > MOST_STACKED * len(catalog.units.ids):
        raise InputError(
            f"{some(file_name(source) for source, _ in tables)} puts {len(twice):,} unit(s) in two "
            f"districts at once: {some(catalog.units.ids[twice])}. If it holds several plans, "
            "choose one with `where`."
        )


def _from_rows(
    tables: list[tuple[Source, pd.DataFrame]],
    plan: Plan,
    catalog: ColumnCatalog,
    districts: int | None,
) -> UnitParts:
    """An assignment file's IDs are the units' or, if more of them fit so, the blocks'."""
    name = some(file_name(source) for source, _ in tables)
    grids = [(s, as_cells(t) if isinstance(t, gpd.GeoDataFrame) else t) for s, t in tables]

    def rows_for(matcher: IdMatcher) -> pd.DataFrame:
        rows = pd.concat(
            [_rows(source, grid, plan, matcher) for source, grid in grids], ignore_index=True
        )
        return rows.assign(at=matcher.match(rows["id"]))

    known, blocks = catalog.units.known, None
    rows = rows_for(catalog.unit_matcher)
    if _named(rows["at"]) < len(rows) / 2 and catalog.blocks:
        by_block = rows_for(catalog.block_matcher)
        if _named(by_block["at"]) > _named(rows["at"]):
            rows, known, blocks = by_block, catalog.blocks.ids, catalog.blocks
    rows = rows.assign(district=district_labels(rows["district"]))
    unit = np.arange(len(known)) if blocks is None else blocks.known_unit
    beyond = unit >= catalog.units.first_beyond
    rows = _matched(rows[~listed_in(rows["id"], plan.ignore, "ignore")], known, beyond, name)
    at, district = rows["at"].to_numpy(), rows["district"].to_numpy(dtype=object)
    if blocks is None:
        return UnitParts("assignment file", at, district, np.ones(len(at)))
    hint, inside = "", blocks.unit[at] >= 0
    if zero_means_none(district[inside], blocks.population[at][inside], districts):
        hint, district = ZERO_HINT, np.where(district == "0", "", district)
    absent = (blocks.population > 0) & (blocks.unit >= 0)
    absent[at[district != ""]] = False
    if absent.any() and plan.fill is None:
        raise InputError(
            f"{name} gives no district to {blocks.population[absent].sum():,.0f} people, in the "
            f"blocks {some(blocks.ids[absent])}. Assign them, or give the plan a `fill`.{hint}"
        )
    return UnitParts("block file", unit[at], district, blocks.population[at] + _SLIVER, hint)


def _rows(source: Source, cells: pd.DataFrame, plan: Plan, matcher: IdMatcher) -> pd.DataFrame:
    """The columns `id` and `district` of a file that may lack a header, in either order."""
    name = file_name(source)
    if len(cells) == 1 < len(matcher.known):
        raise InputError(f"{name} has only one row, and needs one for each unit or block.")
    expect = [*as_list(plan.id), *as_list(plan.column), *plan.where]
    table = kept_rows(with_header(cells, name, expect), plan, source) if expect else cells
    header = table.columns
    if plan.id is not None:
        ids = build_ids(table, plan.id, name)
        rest = ~header.isin([get_column(table, column, name).name for column in as_list(plan.id)])
    else:
        found = _matches_by_column(table, matcher)
        best = _id_column(found, name)
        # What stands above the first known ID is a title or a header.
        if not expect and (first := int(np.argmax(found[best] >= 0))):
            header, table = pd.Index(table.iloc[first - 1]), table.iloc[first:]
        ids, rest = table.iloc[:, best], np.arange(table.shape[1]) != best
    if plan.column:
        return pd.DataFrame({"id": ids, "district": get_column(table, plan.column, name)})
    rest &= (table != "").any().to_numpy()
    named = rest & header.astype("str").str.lower().str.contains("district")
    others = table.loc[:, named if named.sum() == 1 else rest]
    if others.shape[1] != 1:
        raise InputError(
            f"{name} should have a column of IDs and a column of districts, or else the plan must "
            f"name its `column`. The file begins: {some(cell for cell in cells.iloc[0] if cell)}."
        )
    return pd.DataFrame({"id": ids, "district": others.iloc[:, 0]})


def _matches_by_column(table: pd.DataFrame, matcher: IdMatcher) -> list[np.ndarray]:
    """Each cell's known position, or -1. Matching is slow, so each text is matched once."""
    codes, cells = pd.factorize(table.to_numpy().T.ravel(), use_na_sentinel=False)
    return list(matcher.match(pd.Series(cells))[codes].reshape(table.shape[::-1]))


def _named(matches: np.ndarray) -> int:
    """How many different IDs are matched. District numbers may match a few, many times over."""
    return len(np.unique(matches[matches >= 0]))


def _id_column(found: list[np.ndarray], name: str) -> int:
    """The column that names the most units, given each one's matches. Row numbers may fit too."""
    named = np.array([_named(at) for at in found])
    best, rivals = int(named.argmax()), np.flatnonzero(named > 0.9 * named.max())
    if any((found[rival] != found[best]).any() for rival in rivals):
        raise InputError(
            f"Columns {some(rivals + 1)} of {name} could each be the IDs, and they disagree. "
            "Name the plan's `id` column, or remove any row numbers from the file."
        )
    return best


def _matched(rows: pd.DataFrame, known: pd.Index, beyond: np.ndarray, name: str) -> pd.DataFrame:
    if len(unknown_ids := rows["id"][(rows["at"] < 0) & (rows["district"] != "")]):
        raise InputError(
            f"{name} assigns {len(unknown_ids):,} ID(s) that the study lacks: "
            f"{some(unknown_ids.replace('', '(blank)'))}. The study's look like {some(known[:3])}. "
            "Correct them, or list them under the plan's `ignore`. A file of blocks needs the "
            f"study's `blocks`.{rounding_hint(unknown_ids)}"
        )
    rows = rows[rows["at"] >= 0]
    if len(repeated := rows["id"][rows["at"].duplicated(keep=False) & ~beyond[rows["at"]]]):
        raise InputError(
            f"{name} has several rows for {some(sorted(set(repeated)))}. "
            f"Keep one for each.{rounding_hint(repeated)}"
        )
    return rows.sort_values("at")
