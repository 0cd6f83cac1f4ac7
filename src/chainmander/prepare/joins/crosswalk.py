"""Crosswalks, which say what share of each of a file's rows goes to each unit.

A row reaches units by its ID, through a crosswalk file, or by being spread over a region.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from chainmander.prepare.elections.long_tables.keywords import is_total
from chainmander.prepare.geometry.overlaps import plurality
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.joins.ids import listed_in, match_ids

Keys = tuple[pd.Series, pd.Series]  # of the rows, and of the units
OWN = ""  # the `way` of a pair whose row belongs to its unit, and is not merely spread over it


@dataclass(frozen=True)
class UnitCrosswalk:
    """How one file's rows are shared among the units.

    The units are those of `StudyUnits.known`: first those in use, then those left out. Multiplying
    `shares` by a column of counts gives the units' counts. Text, such as a county's name, is taken
    from `own_row`. `record` is for the data check.
    """

    shares: csr_array  # (units, rows): the part of each row that each unit gets
    own_row: np.ndarray  # (units,) the row that stands for the unit, or -1
    record: dict[str, Any] = field(default_factory=dict)
    ignored: np.ndarray | np.bool_ = np.False_  # (rows,) left out on purpose
    repeated: np.ndarray | np.bool_ = np.False_  # (rows,) claiming a unit that another claims
    outside: np.ndarray | np.bool_ = np.False_  # (rows,) polygons that barely meet the units
    spread: np.ndarray | np.bool_ = np.False_  # (rows,) shared over a region
    unreported: pd.DataFrame | None = None  # a crosswalk's pairs whose `id` has no row
    tied: pd.DataFrame | None = None  # pairs with as good a claim to be a unit's `own_row`
    uncounted: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # see `_shared_out`

    @property
    def reached(self) -> np.ndarray:
        """Whether each row reaches a unit."""
        return self.shares.sum(axis=0) > 0

    def beyond(self, units: StudyUnits) -> np.ndarray:
        """Whether each row goes only to those of `units` that `units.where` leaves out."""
        return self.reached & (self.shares[: units.first_beyond].sum(axis=0) == 0)


def row_shares(
    unit: np.ndarray, row: np.ndarray, weight: np.ndarray, shape: tuple[int, int]
) -> csr_array:
    """Share each row among its units, in proportion to weights.

    Args:
        unit: The unit's position, for each pair of a unit and a row.
        row: The row's position, for each pair.
        weight: Each pair's weight. Every row that is named needs a positive one.
        shape: How many units and rows there are.

    Returns:
        The part of each row that each unit gets, shaped (unit, row).
    """
    total = np.bincount(row, weight, shape[1])
    return coo_array((weight / total[row], (unit, row)), shape=shape).tocsr()


def id_crosswalk(
    ids: pd.Series,
    known: pd.Index,
    ignore: list[str] | None = None,
    regions: dict[str, Keys] | None = None,
    population: np.ndarray | None = None,
    given_pairs: pd.DataFrame | None = None,
    first_beyond: int | None = None,
) -> UnitCrosswalk:
    """Send each row to the unit with its ID, or else spread it over the units of its region.

    Args:
        ids: Each row's ID.
        known: The units' IDs, in the order of `StudyUnits.known`.
        ignore: IDs of rows to leave out.
        regions: For each kind of region, smallest first: that of each row, and of each unit.
        population: As `ColumnCatalog.known_people`. A row with several units and no weights is
            shared by it, or else equally.
        given_pairs: A table that takes the place of matching IDs. It has the positions `row` and
            `unit`, the `way` in which each pair was found (`OWN`, or the kind of region), and
            perhaps a `weight` and whether that is `people`. A unit of -1 is outside the study, and
            a row of -1 is an `id` that the table lacks.
        first_beyond: As in `StudyUnits`, if `units.where` leaves any units out.

    Returns:
        The crosswalk.
    """
    first_beyond = len(known) if first_beyond is None else first_beyond
    ignored, record, unreported = listed_in(ids, ignore or [], "ignore"), {}, None
    if given_pairs is None:
        unit = np.where(ignored, -1, match_ids(ids, known))
        pairs = pd.DataFrame({"row": range(len(ids)), "unit": unit, "way": OWN})[unit >= 0]
        record["restored"] = int((known[pairs["unit"]] != ids.to_numpy()[pairs["row"]]).sum())
        repeated = (unit >= 0) & pd.Series(unit).duplicated(keep=False).to_numpy()
    else:
        unreported, pairs = (
            given_pairs[given_pairs["row"] < 0],
            given_pairs[given_pairs["row"] >= 0],
        )
        pairs = pairs[~ignored[pairs["row"]]]
        repeated = np.zeros(len(ids), dtype=bool)
        if "key" in pairs:
            repeated[pairs["row"][pairs.groupby("key")["row"].transform("nunique") > 1]] = True
    # A county's line of totals matches no unit either, and sharing it out would double its votes.
    unshared = ignored | is_total(ids.to_frame())
    regions = {name: (rows.mask(unshared, ""), of) for name, (rows, of) in (regions or {}).items()}
    shared = with_regions(pairs, regions, first_beyond)
    crosswalk = _shared_out(shared, population, (len(known), len(ids)), first_beyond)
    ignored = ignored | (np.isin(np.arange(len(ids)), pairs["row"]) & ~crosswalk.reached)
    return replace(
        crosswalk,
        record=crosswalk.record | record,
        ignored=ignored,
        repeated=repeated,
        unreported=unreported,
    )


def with_regions(pairs: pd.DataFrame, regions: dict[str, Keys], first_beyond: int) -> pd.DataFrame:
    """Pair each row that has no unit yet with every unit of the first region that it is in.

    Args:
        pairs: The pairs so far, as `row`, `unit` and `way`.
        regions: For each kind of region, in the order to try: that of each row, and of each unit.
        first_beyond: As in `StudyUnits`. The units from there on take their share, unless the
            pairs show that the table is of the study's units alone.

    Returns:
        The old pairs and the new, whose `way` is the kind of region.
    """
    end = first_beyond if 0 <= pairs["unit"].max() < first_beyond else None
    for region, (row_keys, unit_keys) in regions.items():
        left = ~np.isin(np.arange(len(row_keys)), pairs["row"])
        pairs = pd.concat(
            [pairs, key_pairs(row_keys.where(left, ""), unit_keys.iloc[:end]).assign(way=region)]
        )
    return pairs.reset_index(drop=True)


def _shared_out(
    pairs: pd.DataFrame, population: np.ndarray | None, shape: tuple[int, int], first_beyond: int
) -> UnitCrosswalk:
    """A row goes to its units by the first that it has any of: weights, population, equal parts.

    Units are `uncounted` if the study's share of a row depends on their unknown population.
    """
    unit, row = pairs["unit"].to_numpy(int), pairs["row"].to_numpy(int)
    people = np.zeros(shape[0] + 1)  # the last is for all that lies outside
    if population is not None:
        people[: len(population)] = population
    weight = np.ones(len(pairs))
    stated = pairs.get("weight", 0 * pairs["row"]).fillna(0).to_numpy(float)
    by_people = np.bincount(row, stated, shape[1])[row] == 0
    in_study = np.isin(row, row[(unit >= 0) & (unit < first_beyond)])
    uncounted = unit[np.isnan(people[unit]) & by_people & in_study]
    for better in (np.nan_to_num(people[unit]), stated):
        weight = np.where(np.bincount(row, better, shape[1])[row] > 0, better, weight)
    shares = row_shares(unit % len(people), row, weight, (len(people), shape[1]))[:-1]
    is_own = (pairs["way"] == OWN).to_numpy()
    own = pairs[is_own & (unit >= 0)]
    counted = "people" in own and own["people"].all()
    priority = own["weight"].to_numpy(float) if counted else np.ones(len(own))
    own_row = plurality(shape[0], own["unit"].to_numpy(int), own["row"].to_numpy(int), priority)
    record = {
        "matched": own["row"].nunique(),
        "spread": pairs[~is_own].groupby("way", sort=False)["row"].nunique().to_dict(),
    }
    spread = np.isin(np.arange(shape[1]), row[~is_own])
    tied = None
    if "key" in own and not counted:
        tied = own[(shares[own["unit"], own["row"]] > 0) & (own["unit"] < first_beyond)]
    return UnitCrosswalk(shares, own_row, record, spread=spread, tied=tied, uncounted=uncounted)


def key_pairs(row_keys: pd.Series, unit_keys: pd.Series) -> pd.DataFrame:
    """Return the positions `row` and `unit` of every pair whose `row_keys` and `unit_keys` agree.

    A blank key matches none.
    """
    rows = pd.DataFrame({"key": row_keys.to_numpy(), "row": range(len(row_keys))})
    units = pd.DataFrame({"key": unit_keys.to_numpy(), "unit": range(len(unit_keys))})
    return rows[rows["key"] != ""].merge(units)[["row", "unit"]]
