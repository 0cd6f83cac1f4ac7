"""Crosswalks: which units the rows of a table lie in, when its IDs are not the units'.

Each module makes the table of pairs that `links.id_link` takes.
"""

import numpy as np
import pandas as pd

from chainmander.config.sources import Table
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.joins.crosswalk_readers.listed import listed_pairs
from chainmander.prepare.joins.crosswalk_readers.wisconsin import ward_pairs
from chainmander.prepare.joins.source_table import SourceTable


def crosswalk_pairs(
    table: SourceTable,
    settings: Table,
    known: pd.Index,
    units: StudyUnits,
    population: np.ndarray | None,
) -> pd.DataFrame | None:
    """The crosswalk that a table's settings ask for, if any. `known` are the IDs of the units."""
    if settings.crosswalk:
        return listed_pairs(table.ids(), settings.crosswalk, known, population)
    if settings.wisconsin_wards:
        return ward_pairs(table, settings.wisconsin_wards, units, population)
    return None
