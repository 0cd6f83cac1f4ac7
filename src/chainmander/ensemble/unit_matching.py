"""Which of a file's units is which of the study's: by ID, or by an order that must be checked."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from chainmander.config.files import Source, file_name, local_path
from chainmander.config.geography import Inputs
from chainmander.config.imported import ImportedEnsemble, UnitOrder, order_beside
from chainmander.config.sources import Id, Reading, as_list
from chainmander.ensemble.formats._base import PlanFile, id_overlap
from chainmander.errors import InputError, some, suggestion
from chainmander.io.columns import spelled
from chainmander.io.formats import NODE_ID
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.joins.ids import build_ids, match_ids, rounding_hint
from chainmander.prepare.joins.source_table import read_rows

ORDER_ADVICE = (
    "Name the map or graph that the plans were drawn on, as in `order: {file: map.shp, id: GEOID}`."
)


class Match(NamedTuple):
    """How a file's units were matched with the study's."""

    columns: np.ndarray  # for each of the study's units, its place in the file's plans
    how: str  # ends the sentence "Units were matched ..."
    certain: bool  # False if the plans themselves must show that it is right


def match_units(
    plans: PlanFile,
    width: int,
    source: Source,
    settings: ImportedEnsemble,
    study: Inputs,
    units: StudyUnits,
) -> Match:
    """Find each of the study's units in a file of plans.

    Args:
        plans: The open file.
        width: How many units each of its plans has.
        source: The file as the config names it.
        settings: The ensemble's settings, for their `order`.
        study: The study's settings, for its units file.
        units: The study's units. The file may or may not have those that were dropped.

    Raises:
        InputError: The file lacks some of the units, or has others.
    """
    name = file_name(source)
    places = _as_places(plans.ids) if plans.ids else None
    # Row numbers may happen to equal a study's IDs, and need not mean them.
    if plans.ids and (places is None or (id_overlap(plans.ids, units) == 1 and not settings.order)):
        return Match(_columns(plans.ids, units, name), "by ID", certain=places is None)
    order, how = _order(plans, source, settings, study, units)
    found = match_ids(order, units.known)
    in_use = order[found < len(units.ids)]
    if width not in (len(order), len(in_use)):
        dropped = f", or {len(in_use):,} without those dropped" * (len(in_use) < len(order))
        raise InputError(
            f"The plans in {name} have {width:,} units, and do not name them. They cannot be "
            f"matched {how}, which has {len(order):,}{dropped}. The study must have the units that "
            "the plans were drawn on: choose them with `units.file`, `units.where` or `units.drop`."
        )
    ids = (order if width == len(order) else in_use).to_numpy()
    listed = ids if places is None else ids[places]
    return Match(_columns(list(listed), units, f"The order for {name}"), how, certain=False)


def _as_places(ids: list[str]) -> np.ndarray | None:
    """IDs that are only the numbers from 0 or 1 up, as a graph's nodes are, as places from 0."""
    if not all(unit.isdecimal() and len(unit) < 9 and unit == str(int(unit)) for unit in ids):
        return None
    numbers = np.array([int(unit) for unit in ids])
    places = numbers - min(numbers.min(), 1)
    return places if (np.sort(places) == np.arange(len(ids))).all() else None


def _order(
    plans: PlanFile, source: Source, settings: ImportedEnsemble, study: Inputs, units: StudyUnits
) -> tuple[pd.Series, str]:
    """The IDs in the order that is stated or implied, and words for that order."""
    order, beside = settings.order, order_beside(Path(local_path(source)))
    if order is None and beside.is_file():
        order = UnitOrder(file=str(beside), id=NODE_ID)
    if order == "id" or (order is None and plans.sorted_by_id):
        return pd.Series(units.known.sort_values()), "by the order of their IDs"
    file, own_id = study.unit_file()
    if isinstance(order, UnitOrder):
        file, ids = order.file, _listed(order.file, order, order.id, own_id)
    else:
        ids = _listed(file, study.units, own_id, None)
        ids = ids[ids.isin(units.known)]  # not a row of totals
    return ids, f"by the order of the rows of {file_name(file)}"


def _listed(file: Source, how: Reading, columns: Id | None, likely: Id | None) -> pd.Series:
    """A file's IDs. Unless `columns` names them, they are in `likely` if it is there."""
    table = read_rows(file, how, columns or likely)
    if columns is None and likely and all(spelled(c, table.columns) for c in as_list(likely)):
        columns = likely
    if columns is None and not spelled(NODE_ID, table.columns):
        raise InputError(
            f"`order.id` must name the ID column of {file_name(file)}. {suggestion('GEOID', table)}"
        )
    return build_ids(table, columns or NODE_ID, file_name(file))


def _columns(listed: list[str], units: StudyUnits, name: str) -> np.ndarray:
    ids = pd.Series(listed, dtype="str")
    found = match_ids(ids, units.known)
    if (unknown := found < 0).any():
        raise InputError(
            f"{name} has {unknown.sum():,} unit(s) that the study lacks: {some(ids[unknown])}. The "
            f"study's IDs look like {some(units.ids[:3])}. Remove what is not a unit, or give the "
            f"study the units and `units.id` that the plans were drawn on.{rounding_hint(ids)}"
        )
    if (repeated := pd.Series(found).duplicated()).any():
        raise InputError(
            f"{name} lists a unit twice: {some(ids[repeated].unique())}.{rounding_hint(ids)}"
        )
    columns = pd.Index(found).get_indexer(np.arange(len(units.ids)))
    if (absent := columns < 0).any():
        raise InputError(
            f"{name} lacks {absent.sum():,} of the study's units: {some(units.ids[absent])}. Check "
            "that it is whole. If the plans were drawn without them, list them in `units.drop`."
        )
    return columns
