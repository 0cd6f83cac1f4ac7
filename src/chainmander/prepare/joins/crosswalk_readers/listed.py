"""Reading a crosswalk file, in which each row has an ID, a unit and perhaps a weight."""

import re

import numpy as np
import pandas as pd

from chainmander.config.files import file_name
from chainmander.config.sources import Crosswalk
from chainmander.errors import InputError, some
from chainmander.io.columns import as_text, get_column
from chainmander.prepare.joins.counts import SHARE_NAME, read_counts
from chainmander.prepare.joins.crosswalk import OWN
from chainmander.prepare.joins.ids import build_ids, match_ids, rounding_hint
from chainmander.prepare.joins.source_table import read_rows

ROUNDING = 0.02  # how far an ID's shares may be from adding up to the whole


def listed_pairs(
    ids: pd.Series, settings: Crosswalk, known: pd.Index, population: np.ndarray | None
) -> pd.DataFrame:
    """Pair a table's rows with units, as a crosswalk file lists them.

    Args:
        ids: The ID of each row of the table.
        settings: The crosswalk file, and its columns.
        known: The units' IDs.
        population: The people of each unit, if known. Without it, a split ID needs weights.

    Returns:
        The `given_pairs` for `id_crosswalk`. Their `key` is a number for each distinct ID.

    Raises:
        InputError: The file names units that the study lacks, or its weights are blank, incomplete,
            or needed and not given.
    """
    name, table = file_name(settings.file), read_rows(settings.file, settings, settings.id)
    listed = pd.DataFrame(
        {side: build_ids(table, getattr(settings, side), name) for side in ("id", "unit")}
    )
    if settings.weight:
        listed["weight"] = _weights(table, listed["id"], settings, name)
    # Rows of the table and of the crosswalk may each have lost their zeros.
    distinct = pd.Index(ids.unique())
    listed["key"] = match_ids(listed["id"], distinct)
    listed = listed.rename(columns={"unit": "name"}).assign(unit=match_ids(listed["unit"], known))
    listed = listed[listed["id"] != ""]
    unreported = listed[(listed["key"] < 0) & (listed["unit"] >= 0) & (listed.get("weight", 1) > 0)]
    listed = listed[listed["key"] >= 0]
    if settings.weight:
        listed["people"] = not _are_shares(listed, settings.weight, name)
    else:
        listed = listed.drop_duplicates(["key", "unit"])
    _refuse_unweighable(listed, settings, name, population)
    rows = pd.DataFrame({"row": range(len(ids)), "key": distinct.get_indexer(ids)})
    pairs = rows.merge(listed.drop(columns=["id", "name"])).assign(way=OWN)
    pairs = pairs.sort_values(list(pairs))
    return pd.concat([pairs, unreported[["id", "unit"]].assign(row=-1)], ignore_index=True)


def _weights(table: pd.DataFrame, ids: pd.Series, settings: Crosswalk, name: str) -> np.ndarray:
    assert settings.weight is not None
    what, cells = f"{settings.weight} in {name}", get_column(table, settings.weight, name)
    weights = read_counts(as_text(cells).str.removesuffix("%"), ids, what, settings.decimal)
    if (blank := np.isnan(weights) & (ids != "").to_numpy()).any():
        raise InputError(f"{what} is blank for {some(ids[blank].unique())}. Give every weight.")
    return weights


def _are_shares(listed: pd.DataFrame, column: str, name: str) -> bool:
    """Whether the weights are shares of each ID, as opposed to counts. Shares must be complete."""
    by_id = listed.groupby("id")["weight"].sum()
    for whole in (1, 100):
        full = np.isclose(by_id, whole, rtol=ROUNDING, atol=0)
        if listed["weight"].max() > whole * (1 + ROUNDING):
            continue
        if whole == 100 and full.mean() < 0.5 and not re.search(SHARE_NAME, column):
            return False
        if len(wrong := by_id[~full & (by_id > 0)]):
            raise InputError(
                f"{column} in {name} seems to hold shares, but they do not add up to {whole} for "
                f"{some(f'{id_} ({total:g})' for id_, total in wrong.items())}. Each must be the "
                "share of that ID which lies in the unit, not the share of the unit, and every "
                "unit of the ID must be listed. Or name a column of people."
            )
        return True
    return False


def _refuse_unweighable(
    listed: pd.DataFrame, settings: Crosswalk, name: str, population: np.ndarray | None
) -> None:
    outside = (listed["unit"] < 0) & (listed.get("weight", 1) != 0)
    if outside.any() and settings.outside == "stop":
        unknown_ids = listed["name"][outside]
        raise InputError(
            f"{name} sends counts to {unknown_ids.nunique():,} unit(s) that the study lacks: "
            f"{some(unknown_ids.replace('', '(blank)').unique())}. Correct them or, to leave out "
            f"their share, set the crosswalk's `outside: drop`.{rounding_hint(unknown_ids)}"
        )
    split = listed["key"].duplicated(keep=False)
    unknown = listed["key"].isin(listed["key"][outside]) | (population is None)
    if not settings.weight and (split & unknown).any():
        raise InputError(
            f"{name} splits {some(listed['id'][split & unknown].unique())} among units whose "
            "population is not known. Give the crosswalk a `weight`."
        )
