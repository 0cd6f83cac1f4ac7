"""Matching Wisconsin's wards by name, as the legislature's IDs are not the Census Bureau's."""

import numpy as np
import pandas as pd

from chainmander.config.files import Source, file_name
from chainmander.config.sources import Reading
from chainmander.errors import InputError, some
from chainmander.io.columns import as_text, get_column
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.joins.counts import read_counts
from chainmander.prepare.joins.crosswalk import OWN, Keys, key_pairs, with_regions
from chainmander.prepare.joins.ids import build_ids, match_ids, plain
from chainmander.prepare.joins.source_table import SourceTable, read_rows

KINDS = {"25": "C", "43": "T", "47": "V"}  # city, town and village, by their LSAD code
_ID = {"STATEFP": 2, "COUNTYFP": 3, "DISTRICT": 6}
_NAME = r"^(?P<name>.+?)\s*-\s*(?P<kind>[CTV])\s*(?P<ward>\w+)$"  # Adams - C 0001


def ward_pairs(
    table: SourceTable, names_file: Source, units: StudyUnits, population: np.ndarray | None
) -> pd.DataFrame:
    """Match county, municipality and ward number; share the rest by municipality, then county.

    Args:
        table: One of the legislature's ward tables.
        names_file: The Census Bureau's list of the wards' names.
        units: The study's units, which are the Bureau's wards.
        population: As `ColumnCatalog.known_people`. It lets the rows of a municipality
            that no longer exists go to its county's new wards.

    Returns:
        The `given_pairs` for `id_crosswalk`.

    Raises:
        InputError: `names_file` lacks one of the units.
    """
    name, names = file_name(names_file), read_rows(names_file, Reading(), _ID)
    row = match_ids(list(units.known), pd.Index(build_ids(names, _ID, name)))
    if (unnamed := row[: len(units.ids)] < 0).any():
        raise InputError(f"{name} does not name the wards {some(units.ids[unnamed])}.")
    row[len(units.ids) : units.first_beyond] = -1  # a dropped ward gets no row
    names = names.iloc[row].reset_index(drop=True)
    parts = as_text(get_column(names, "NAME", name)).str.extract(_NAME).fillna("")
    county = as_text(get_column(names, "COUNTYFP", name))
    of_units = _keys(county, parts["name"], parts["kind"], parts["ward"])
    of_units.loc[row < 0] = ""
    county, place, kind, ward = (
        as_text(table.column(column)) for column in ("CNTY_FIPS", "NAME", "LSAD", "STR_WARDS")
    )
    of_rows = _keys(county, place, kind.map(KINDS).fillna(""), ward)
    own = key_pairs(of_rows["ward"], of_units["ward"]).assign(way=OWN)
    regions = {"municipality": (of_rows["municipality"], of_units["municipality"])}
    if population is not None:
        people = read_counts(table.column("PERSONS"), table.ids(), f"PERSONS in {table.name}", ".")
        regions["county's new wards"] = _successors(of_rows, people, of_units, population)
    regions["county"] = (of_rows["county"], of_units["county"])
    return with_regions(own, regions, units.first_beyond)


def _successors(
    rows: pd.DataFrame, row_people: np.ndarray, units: pd.DataFrame, unit_people: np.ndarray
) -> Keys:
    """A town that became a village leaves rows with no municipality, and wards with no row.

    They are taken for each other in counties where the wards hold at least half as many people.
    """
    gone = ~rows["municipality"].isin(units["municipality"])
    new = ~units["municipality"].isin(rows["municipality"])
    lost = (gone * row_people).groupby(rows["county"]).sum()
    found = (new * unit_people).groupby(units["county"]).sum().reindex(lost.index, fill_value=0)
    fitting = rows["county"].isin(lost.index[(found > 0) & (found >= lost / 2)])
    return rows["county"].where(fitting, ""), units["county"].where(new, "")


def _keys(county: pd.Series, name: pd.Series, kind: pd.Series, ward: pd.Series) -> pd.DataFrame:
    county = plain(county.str[-3:])
    letters = name.str.lower().str.replace(r"[^a-z]", "", regex=True)
    municipality = county + " " + letters + " " + kind
    ward = municipality + " " + plain(ward)
    return pd.DataFrame({"county": county, "municipality": municipality, "ward": ward})
