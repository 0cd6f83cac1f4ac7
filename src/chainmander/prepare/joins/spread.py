"""Checking that rows shared over a region by `spread` do not repeat votes of its other rows."""

import numpy as np
import pandas as pd

from chainmander.config.sources import Table
from chainmander.errors import InputError, some
from chainmander.io.columns import as_text
from chainmander.prepare.elections.long_tables import subtotal_search
from chainmander.prepare.elections.long_tables.keywords import is_way_of_voting
from chainmander.prepare.joins.crosswalk import UnitCrosswalk
from chainmander.prepare.joins.ids import plain
from chainmander.prepare.joins.source_table import SourceTable, VoteCounts

LIKE_A_TOTAL = 0.9, 1.15  # times the votes of the rest of its region, for every party


def spread_once(
    counts: pd.DataFrame, table: SourceTable, crosswalk: UnitCrosswalk, settings: Table
) -> VoteCounts:
    """Refuse or zero each row to be spread that is a total, or a copy, of its region's other rows.

    Args:
        counts: Columns of votes or other counts, with a row for each row of `table`.
        table: The file's rows.
        crosswalk: How they reach the units, which marks the rows that are spread.
        settings: The table's settings. `long.repeats` says what to do, and the default is to stop.

    Returns:
        The counts, with any such rows set to 0, and notes on those rows.

    Raises:
        InputError: There is such a row, and the settings say to stop.
    """
    repeats, notes = settings.long.repeats if settings.long else "stop", []
    for column in settings.spread.values() if repeats != "add" else ():
        ids, region = table.ids(), as_text(table.column(column))
        twice = _counted_twice(counts, ids, pd.factorize(plain(region))[0], crosswalk)
        if not twice.any():
            continue
        rows = some(
            f"{id_!r} in {name}" for id_, name in zip(ids[twice], region[twice], strict=True)
        )
        votes = float(counts[twice].sum(axis=None))
        if repeats == "stop":
            remedy = (
                "To count them once, set `long: {repeats: once}`. If they are different votes, set "
                "`long: {repeats: add}`."
                if settings.long
                else "Delete it from the file or, if no other row has its ID, list it in `ignore`."
            )
            raise InputError(
                f"In {table.name}, {rows} is the total or a copy of other rows of its region, and "
                f"`spread` would count {votes:,.0f} votes twice. {remedy}"
            )
        counts = counts.mask(pd.Series(twice, counts.index), 0, axis=0)
        notes.append({"kind": "repeats", "rows": int(twice.sum()), "votes": votes, "of": rows})
    return VoteCounts(counts, notes)


def _counted_twice(
    counts: pd.DataFrame, ids: pd.Series, region: np.ndarray, crosswalk: UnitCrosswalk
) -> np.ndarray:
    votes, labels = np.where(crosswalk.reached[:, None], counts, np.nan), plain(ids).to_frame()
    spread = np.broadcast_to(crosswalk.spread, len(ids))
    # Among rows of equal counts the searches suspect first the one that is "named".
    parts = subtotal_search.Parts(votes, region, region, labels, named=spread)
    found = subtotal_search.find_surplus(parts, subtotal_search.SUMS_AND_COPIES, spread)
    twice = spread & (found.cells.any(axis=1) | found.unequal)
    # No precinct is spread, so one that is about half of its region needs no exact match.
    left = pd.DataFrame(votes).mask(pd.Series(twice), axis=0)
    ratio = left / (left.groupby(region).transform("sum") - left)
    alike = (ratio.ge(LIKE_A_TOTAL[0]) & ratio.le(LIKE_A_TOTAL[1])).all(axis=1).to_numpy()
    return twice | (spread & alike & ~is_way_of_voting(labels))
