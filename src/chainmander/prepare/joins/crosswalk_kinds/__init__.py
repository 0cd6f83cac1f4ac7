"""Crosswalks: which units the rows of a table lie in, when its IDs are not the units'.

Each module makes the table of pairs that `links.id_link` takes.
"""

import numpy as np
import pandas as pd

from chainmander.config.sources import Table
from chainmander.prepare.graph.unit_table import Units
from chainmander.prepare.joins.crosswalk_kinds.listed import listed_crosswalk
from chainmander.prepare.joins.crosswalk_kinds.wisconsin import ward_crosswalk
from chainmander.prepare.joins.source_table import Sheet


def crosswalk_for(
    sheet: Sheet, settings: Table, known: pd.Index, units: Units, population: np.ndarray | None
) -> pd.DataFrame | None:
    """The crosswalk that a table's settings ask for, if any. `known` are the IDs of the units."""
    if settings.crosswalk:
        return listed_crosswalk(sheet.ids(), settings.crosswalk, known, population)
    if settings.wisconsin_wards:
        return ward_crosswalk(sheet, settings.wisconsin_wards, units, population)
    return None
