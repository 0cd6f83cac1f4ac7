"""Reading the graph's node attributes: each unit's regions, groups and other columns."""

import numpy as np
import pandas as pd

from chainmander.config.sources import as_list
from chainmander.errors import InputError
from chainmander.prepare.joins.catalog import ColumnCatalog
from chainmander.prepare.joins.counts import whole_numbers
from chainmander.prepare.joins.regions import Regions, read_region


def node_regions(catalog: ColumnCatalog) -> dict[str, Regions]:
    """Read from `catalog` each kind of region that the config's `units` names."""
    return {
        name: read_region(catalog, region, f"units.regions.{name}")
        for name, region in catalog.inputs.units.regions.items()
    }


def node_attributes(catalog: ColumnCatalog) -> dict[str, np.ndarray | pd.Series]:
    """Read from `catalog` the groups and columns that the config's `units` names.

    Returns:
        Each attribute's value for every unit, by its name in the graph. A group gives two: its own
        name for its members, and that name with "_total" for everyone.

    Raises:
        InputError: A column is missing or faulty, or a group outnumbers its total.
    """
    settings = catalog.inputs.units
    found: dict[str, np.ndarray | pd.Series] = {}
    for name, group in settings.groups.items():
        count, total = (
            whole_numbers(catalog.counts(as_list(columns), f"units.groups.{name}"))
            for columns in (group.count, group.total)
        )
        if count.sum() > total.sum():
            raise InputError(
                f"`units.groups.{name}` counts {count.sum():,} people out of a total of "
                f"{total.sum():,}. Its `count` and `total` may be swapped."
            )
        found |= {name: count, f"{name}_total": total}
    for column in settings.columns:
        if catalog.is_from_overlay(column, "units.columns"):
            found[column] = catalog.counts([column], "units.columns")
        else:
            found[column] = _typed(catalog.labels(column, "units.columns"))
    return found


def _typed(text: pd.Series) -> pd.Series:
    """Numbers, or true and false, if that is all a column holds; else text. Blanks are missing."""
    values = text.replace("", None)
    filled = values.dropna()
    if filled.str.lower().isin(["true", "false"]).all():
        return (values.str.lower() == "true").astype("boolean").mask(values.isna())
    if filled.str.fullmatch(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:e[+-]?\d{1,2})?").all():
        return pd.to_numeric(values, dtype_backend="numpy_nullable")
    return values
