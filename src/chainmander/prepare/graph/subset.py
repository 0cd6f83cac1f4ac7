"""Choosing a study's units with `units.where`, and recording those that it leaves out."""

from typing import Any

import numpy as np
import pandas as pd

from chainmander.config.geography import Inputs
from chainmander.config.sources import Prefix, Reading, as_list
from chainmander.io.columns import spelled
from chainmander.prepare.graph.unit_table import StudyUnits, UnitFile, read_units
from chainmander.prepare.joins.catalog import ColumnCatalog
from chainmander.prepare.joins.regions import read_region
from chainmander.prepare.joins.source_table import filters

_SETTING = "units.where"


def choose_units(inputs: Inputs) -> UnitFile:
    """Read the units file of the study `inputs`, with its polygons, and apply all of `where`.

    A name in `where` is a column of the units file, or else a region, or else a table's column.

    Raises:
        InputError: A name is none of those, or no unit has the values.
    """
    file = read_units(inputs, shapes=True)
    rules = {n: rule for n, rule in inputs.units.where.items() if not spelled(n, file.chosen)}
    if not rules:
        return file
    units = StudyUnits(file.chosen.index, pd.Index([], dtype="str"), None, file.beyond.index)
    catalog = ColumnCatalog(inputs, units, unit_file=file)
    labels = pd.DataFrame({name: _labels(catalog, name) for name in rules})
    kept = filters(labels, Reading(where=rules), "the units").all(axis=1).to_numpy()
    return UnitFile(file.chosen[kept], pd.concat([file.beyond, file.chosen[~kept]]).sort_index())


def _labels(catalog: ColumnCatalog, name: str) -> pd.Series:
    region = catalog.inputs.units.regions.get(name, name)
    for column in [region.column] if isinstance(region, Prefix) else as_list(region):
        catalog.require_joined(column, _SETTING)
    return read_region(catalog, region, _SETTING).labels


def subset_record(inputs: Inputs, people: pd.Series) -> dict[str, Any] | None:
    """What checks/graph.json says of the units that `where` leaves out, or None if there are none.

    Args:
        inputs: The study's settings.
        people: The population of each such unit by its ID, or NaN where the files give none.
    """
    if people.empty:
        return None
    return {
        "where": inputs.units.where,
        "units": len(people),
        "people": round(float(people.sum())),
        "uncounted": int(people.isna().sum()),
        "population": {id_: None if np.isnan(n) else round(n, 4) for id_, n in people.items()},
    }


def people_beyond(check: dict[str, Any]) -> pd.Series:
    """The `people` that `subset_record` was given, from `check`, which is checks/graph.json."""
    people = (check.get("beyond") or {}).get("population", {})
    return pd.Series(list(people.values()), pd.Index(list(people), dtype="str"), dtype=float)
