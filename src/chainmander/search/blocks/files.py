"""A refinement as the pipeline runs it: from a study's blocks to a block equivalency file."""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd

from chainmander.config.files import file_name
from chainmander.config.geography import Group, Inputs
from chainmander.config.searches import RefinementSettings
from chainmander.config.sources import as_list
from chainmander.errors import InputError, some
from chainmander.io.columns import get_column
from chainmander.io.spreadsheet import write_spreadsheet
from chainmander.prepare.graph.files import open_catalog
from chainmander.prepare.joins.census import census_table
from chainmander.prepare.joins.counts import read_counts
from chainmander.prepare.joins.ids import build_ids, match_ids
from chainmander.prepare.joins.source_table import read_rows
from chainmander.sampling.recipe import Recipe
from chainmander.search.blocks.refinement import Refined, refine
from chainmander.search.files import read_plan

_UNIT = "(unit)"


def write_refinement(
    recipe: Recipe, inputs: Inputs, settings: RefinementSettings, plan: str | Path, folder: Path
) -> Refined:
    """Refine a plan, and write its blocks.csv, districts.csv, split-units.csv and terms.csv.

    Args:
        recipe: The study's files, and the rules and score to keep.
        inputs: The study's settings, which name its blocks.
        settings: The refinement's settings.
        plan: The file of the plan to refine.
        folder: The refinement's folder.

    Returns:
        What was written.
    """
    blocks = _study_blocks(Path(recipe.graph).parent, inputs, settings.groups)
    ids = pd.Index(recipe.stated.problem.units.ids)
    barred = match_ids([end for pair in inputs.units.remove_edges for end in pair], ids)
    refined = refine(
        recipe.stated,
        read_plan(plan),
        blocks,
        unit=_UNIT,
        population_range=settings.population_range,
        apart=[(ids[a], ids[b]) for a, b in barred.reshape(-1, 2) if min(a, b) >= 0],
        rng=recipe.stream(),
    )
    write_spreadsheet(refined.blocks.reset_index(), folder / "blocks.csv")
    write_spreadsheet(refined.districts, folder / "districts.csv")
    write_spreadsheet(refined.split_units, folder / "split-units.csv")
    write_spreadsheet(refined.terms, folder / "terms.csv")
    return refined


def _study_blocks(folder: Path, inputs: Inputs, named: dict[str, Group]) -> gpd.GeoDataFrame:
    """The blocks of the study in `folder`, with their units, people and what groups they count."""
    catalog = open_catalog(folder, inputs)
    plane = catalog.units.require_polygons("A refinement onto blocks")
    if (blocks := catalog.block_shapes) is None:
        raise InputError("A refinement needs the blocks' polygons, and the `blocks` file has none.")
    unit = np.array([*catalog.units.ids, None], object)[blocks.unit]
    columns = {_UNIT: unit, "population": blocks.population}
    counts = _group_counts(inputs, named, blocks.ids[blocks.unit >= 0]).reindex(blocks.ids)
    return gpd.GeoDataFrame(counts.assign(**columns), geometry=blocks.polygons, crs=plane.crs)


def _group_counts(inputs: Inputs, named: dict[str, Group], ids: pd.Index) -> pd.DataFrame:
    """The count and total of each group whose columns are `named` or are as the units' are."""
    counts = pd.DataFrame(index=ids)
    if not inputs.units.groups:
        return counts
    table, name, decimal = _block_table(inputs)
    table = table.loc[ids]
    known = {str(column).casefold() for column in table}
    for key, group in (inputs.units.groups | named).items():
        parts = {key: as_list(group.count), f"{key}_total": as_list(group.total)}
        if key in named or all(c.casefold() in known for own in parts.values() for c in own):
            for column, own in parts.items():
                counts[column] = sum(
                    read_counts(
                        get_column(table, c, name), ids.to_series(), f"{c} in {name}", decimal
                    )
                    for c in own
                )
    if (blank := counts.isna().any(axis=1)).any():
        raise InputError(f"{name} has a blank count of a group for {some(ids[blank])}.")
    return counts


def _block_table(inputs: Inputs) -> tuple[pd.DataFrame, str, str | None]:
    """The blocks' columns by ID, their file's name, and its decimal mark."""
    if own := inputs.blocks:
        table, name = read_rows(own.file, own, own.id, False), file_name(own.file)
        return table.set_axis(pd.Index(build_ids(table, own.id, name))), name, own.decimal
    assert inputs.census is not None
    counts = census_table(inputs.census, "block")
    table = pd.DataFrame({column: counts.column(column).to_numpy() for column in counts.columns})
    return table.set_axis(pd.Index(counts.ids())), counts.name, None
