"""Reading which units a table's rows lie in, when its IDs are not the units' own.

- `listed` reads a crosswalk file, for the setting `crosswalk`.
- `wisconsin` matches wards by name, for the setting `wisconsin_wards`.

Each makes the pairs of a row and a unit that `joins.crosswalk.id_crosswalk` takes.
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
    """Read the crosswalk that a table's settings ask for.

    Args:
        table: The table's rows.
        settings: Its settings.
        known: The IDs by which a crosswalk file names the units, in the order of `units.known`.
        units: The study's units.
        population: As `ColumnCatalog.known_people`.

    Returns:
        The `given_pairs` for `id_crosswalk`, or None if the table is joined by ID.
    """
    if settings.crosswalk:
        return listed_pairs(table.ids(), settings.crosswalk, known, population)
    if settings.wisconsin_wards:
        return ward_pairs(table, settings.wisconsin_wards, units, population)
    return None
