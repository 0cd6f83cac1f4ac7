"""Reading population by race and age from the Census Bureau's PL 94-171 redistricting file."""

import zipfile
from functools import cache
from itertools import combinations
from typing import IO

import pandas as pd

from chainmander.config.census import STATES, Census
from chainmander.config.files import file_name, local_path
from chainmander.errors import InputError, some
from chainmander.io.archive import members
from chainmander.prepare.joins.source_table import SourceTable

# Each level's summary level, and the fields of the header that make up its ID.
LEVELS = {
    "block": ("750", ("STATE", "COUNTY", "TRACT", "BLOCK")),
    "block_group": ("150", ("STATE", "COUNTY", "TRACT", "BLKGRP")),
    "tract": ("140", ("STATE", "COUNTY", "TRACT")),
    "vtd": ("700", ("STATE", "COUNTY", "VTD")),
}
RACES = ("white", "black", "native", "asian", "pacific", "other")
LOGRECNO_FIELD = 4  # a segment's cells follow it
RACE_CELLS = 71


def any_part(race: str) -> list[int]:
    """Return the cells of table P1 or P3, from 1, that count `race` alone or in combination."""
    cells, cell = [], 1
    for size in range(1, len(RACES) + 1):
        cell += 2 if size == 2 else 1  # subtotals: of this many races, and of "two or more"
        for mix in combinations(RACES, size):
            cell += 1
            if race in mix:
                cells.append(cell)
    return cells


# Segment 1 holds P1 (race) then P2 (Hispanic origin); segment 2 holds the same for adults.
_GROUPS = {
    "hispanic": [RACE_CELLS + 2],
    "white": [RACE_CELLS + 5],  # alone, and not Hispanic
    **{race: any_part(race) for race in RACES[1:-1]},
}
_SEGMENTS = {
    "00001": {"population": [1], **_GROUPS},
    "00002": {"vap": [1], **{f"{group}_vap": cells for group, cells in _GROUPS.items()}},
}


def census_table(census: Census, level: str) -> SourceTable:
    """Open a state's counts. The file is read when a value is first asked for.

    Args:
        census: The state, the year and the level of the study's units.
        level: The level to read, such as "block".

    Returns:
        A table of `population`, `vap` (voting-age population), each group's part of both, and
        `county`. It also gives `unit`, which for a block is the ID of the unit that holds it.
    """
    counts = [column for segment in _SEGMENTS.values() for column in segment]
    table = cache(lambda: _read(census, level))
    return SourceTable(
        file_name(census.count_file()),
        [*counts, "county"],
        lambda: table()["id"],
        lambda column: table()[column],
    )


def _read(census: Census, level: str) -> pd.DataFrame:
    name = file_name(census.count_file())
    try:
        with zipfile.ZipFile(local_path(census.count_file())) as archive:
            with _member(archive, "geo", name) as file:
                header = _header(file, census, level)
            if header.empty or set(header["STATE"]) != {STATES[census.state][0]}:
                raise InputError(
                    f"{name} has no {level} records of {census.state} in the layout of "
                    f"{census.year}. Check the file, or choose another `level`."
                )
            table = pd.DataFrame({"county": header["STATE"] + header["COUNTY"]})
            for column, of in (("id", level), ("unit", census.level)):
                table[column] = sum((header[f] for f in LEVELS[of][1][1:]), start=header["STATE"])
            for segment, columns in _SEGMENTS.items():
                with _member(archive, segment, name) as file:
                    table = table.join(_counts(file, census.vintage.delimiter, columns))
    except InputError:
        raise
    except (zipfile.BadZipFile, ValueError, IndexError) as error:
        raise InputError(
            f"{name} is not a zipped PL 94-171 file of {census.year}: {error}"
        ) from None
    if (absent := table.isna().any(axis=1)).any():
        raise InputError(f"{name} is cut short: it has no counts for {some(table['id'][absent])}.")
    return table.reset_index(drop=True)


def _member(archive: zipfile.ZipFile, part: str, name: str) -> IO[bytes]:
    found = [member for member in members(archive) if member.name.lower()[2:].startswith(part)]
    if len(found) != 1:
        raise InputError(
            f"{name} should hold one file named like xx{part}2020.pl, and has {len(found)}."
        )
    return archive.open(str(found[0]))


def _header(file: IO[bytes], census: Census, level: str) -> pd.DataFrame:
    """The header's records of one level, by LOGRECNO. Widths count bytes, and so does this."""
    fields = census.vintage.header

    def cut(line: bytes) -> list[str]:
        cells = line.split(b"|")
        return [
            (cells[at] if isinstance(at, int) else line[at[0] : at[1]]).strip().decode("latin-1")
            for at in fields.values()
        ]

    header = pd.DataFrame([cut(line) for line in file if line.strip()], columns=list(fields))
    header = header[header["SUMLEV"] == LEVELS[level][0]]
    return header.set_axis(header["LOGRECNO"].astype(int))


def _counts(file: IO[bytes], delimiter: str, columns: dict[str, list[int]]) -> pd.DataFrame:
    cells = {0, *(cell for cells in columns.values() for cell in cells)}
    fields = [LOGRECNO_FIELD + cell for cell in sorted(cells)]
    segment = pd.read_csv(file, sep=delimiter, header=None, usecols=fields, dtype="int32")
    segment = segment.rename(columns=lambda field: field - LOGRECNO_FIELD).set_index(0)
    return pd.DataFrame({column: segment[cells].sum(axis=1) for column, cells in columns.items()})
