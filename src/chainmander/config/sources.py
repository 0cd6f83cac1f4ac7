"""Settings of the files that bring columns to a study's units."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from chainmander.config.base import Settings
from chainmander.config.files import Source

Columns = str | Annotated[list[str], Field(min_length=1)]
Id = Columns | Annotated[dict[str, Annotated[int, Field(ge=0, le=64)]], Field(min_length=1)]
Exclusion = Annotated[dict[Literal["not"], Columns], Field(min_length=1)]


def as_list(value: object) -> list:
    """Return `value`, a setting that takes one item or several, as a list.

    None gives an empty list, and a mapping gives its keys.
    """
    if value is None:
        return []
    return list(value) if isinstance(value, list | dict) else [value]


class Reading(Settings):
    """How to read a file."""

    layer: str | None = None
    """Which layer, sheet, R object or file inside a zip, when there are several."""
    crs: str | None = None
    """The coordinate system, such as EPSG:4326, of a map or graph that states none, or errs."""
    where: dict[str, Columns | Exclusion] = {}
    """Keep only the rows with these values, such as {STATEFP: "26"}, or without them, such as
    {stage: {not: RECOUNT}}."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. It is needed only where 1.234 could be one thousand, or about one."""


class Prefix(Settings):
    """The start of a column's text, as a county's code is the start of a census ID."""

    column: str
    """The column."""
    first: int = Field(ge=1)
    """How many characters to take."""
    width: int | None = Field(default=None, ge=1, le=64)
    """The column's full width in digits, if a spreadsheet has dropped its leading zeros."""


class Long(Settings):
    """A table with a row for each place and candidate. Only `columns` and `values` are usually
    needed: when the file leaves a doubt, the run stops and names the setting that settles it."""

    columns: Columns
    """The columns that name a count, party last. With [office, party] an election can name
    "President DEM", or a candidate as "President Jane Doe"."""
    values: str
    """The column of votes."""
    candidate: Columns | None = None
    """The column of candidates, if it has an unusual name; several are strung together."""
    fusion: bool = True
    """Give a party its candidate's votes on every party line. With false, only its own line's."""
    add: Columns | None = None
    """Columns whose values are parts of one contest, beyond the usual places and ways of voting."""
    namesakes: bool = False
    """Add rows that differ only in their counts, as two precincts with one name do."""
    repeats: Literal["stop", "once", "add"] = "stop"
    """What to do about a row that equals another, or the sum of others, and is not called a total:
    count those votes `once`, or `add` it as a coincidence."""
    unequal_totals: Literal["stop", "parts", "totals", "add"] = "stop"
    """What to count where a total is not the sum of its parts: the `parts`, the `totals`, or both
    if it is no total."""
    adjustments: bool = False
    """Add negative counts, as corrections of other rows. Those called adjustments always are."""


class Crosswalk(Reading):
    """A table with a row for each pair of an ID and a unit that gets some of its counts."""

    file: Source
    """Any table file."""
    id: Id
    """The column that matches the `id` of the table to be joined."""
    unit: Id
    """The column of unit IDs."""
    weight: str | None = None
    """The column of each pair's people, or of its share of the ID. The default is the unit's
    population."""
    outside: Literal["stop", "drop"] = "stop"
    """What to do about the share of a unit that is not in the study."""


class Table(Reading):
    """A table joined to the units by ID."""

    file: Source
    """CSV, TSV, xlsx, dbf, Parquet, R data or any polygon file's attributes, zipped or not."""
    id: Id
    """The column of unit IDs, or a list of columns to string together, or a mapping from each such
    column to its width in digits."""
    unit_id: Id | None = None
    """What `id` matches in the units file, if not the units' own ID."""
    prefix: str = ""
    """Put before each column's name, to tell apart tables whose columns share names."""
    long: Long | None = None
    """For a table with a row for each unit and candidate, as OpenElections and MEDSL publish."""
    missing: Literal["stop", "zero"] = "stop"
    """What to do about a blank or withheld count, or a populated unit with no row."""
    withheld: Columns | None = None
    """What the file prints in place of a withheld count, such as "-1". `*`, `<10`, `redacted` and
    the like need no listing."""
    ignore: list[str] = []
    """IDs of rows to leave out. The data check lists what they held."""
    spread: dict[str, str] = {}
    """Share each row that matches no unit, such as absentee votes, over a region's units by
    population. It maps the units file's region columns, smallest first, to this table's."""
    crosswalk: Crosswalk | None = None
    """For a table whose IDs are not the units': which units each ID lies in."""
    wisconsin_wards: Source | None = None
    """For the Wisconsin legislature's ward tables: the Census Bureau's NAMES_ST55_WI_VTD.txt,
    from which a crosswalk is made by matching names."""

    @model_validator(mode="after")
    def _one_crosswalk(self) -> Self:
        if self.crosswalk and self.wisconsin_wards:
            raise ValueError("`wisconsin_wards` makes a crosswalk, so give only one of the two")
        return self

    def files(self) -> list[Source]:
        """The table's file, and any that its crosswalk comes from."""
        files = [self.file, self.crosswalk and self.crosswalk.file, self.wisconsin_wards]
        return [file for file in files if file]


class Overlay(Reading):
    """Polygons other than the units, whose counts are moved onto the units."""

    file: Source
    """Any polygon file."""
    id: Id | None = None
    """A column that names the polygons, each once. The default is the row number."""
    prefix: str = ""
    """Put before each column's name, to tell apart files whose columns share names."""
    missing: Literal["stop", "zero"] = "stop"
    """What to do about a blank count, or polygons that leave over 1% of the people uncovered."""


class Blocks(Reading):
    """Census blocks, which weight overlays and outlines, and place block equivalency files."""

    file: Source
    """Block polygons, or a table that gives each block's unit."""
    id: Id
    """The column of block IDs."""
    population: Columns
    """The column of people in each block."""
    unit: Id | None = None
    """The column of each block's unit. Without it, blocks are placed by their polygons."""
