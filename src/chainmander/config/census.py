"""Settings for using the Census Bureau's files as units, and where each census keeps them."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import field_validator

from chainmander.config.base import Settings
from chainmander.config.files import Remote, Source
from chainmander.errors import some, suggestion

Level = Literal["block", "block_group", "tract", "vtd"]

_STATES = """AL 01 Alabama, AK 02 Alaska, AZ 04 Arizona, AR 05 Arkansas, CA 06 California,
CO 08 Colorado, CT 09 Connecticut, DE 10 Delaware, DC 11 District of Columbia, FL 12 Florida,
GA 13 Georgia, HI 15 Hawaii, ID 16 Idaho, IL 17 Illinois, IN 18 Indiana, IA 19 Iowa, KS 20 Kansas,
KY 21 Kentucky, LA 22 Louisiana, ME 23 Maine, MD 24 Maryland, MA 25 Massachusetts, MI 26 Michigan,
MN 27 Minnesota, MS 28 Mississippi, MO 29 Missouri, MT 30 Montana, NE 31 Nebraska, NV 32 Nevada,
NH 33 New Hampshire, NJ 34 New Jersey, NM 35 New Mexico, NY 36 New York, NC 37 North Carolina,
ND 38 North Dakota, OH 39 Ohio, OK 40 Oklahoma, OR 41 Oregon, PA 42 Pennsylvania,
RI 44 Rhode Island, SC 45 South Carolina, SD 46 South Dakota, TN 47 Tennessee, TX 48 Texas,
UT 49 Utah, VT 50 Vermont, VA 51 Virginia, WA 53 Washington, WV 54 West Virginia, WI 55 Wisconsin,
WY 56 Wyoming, PR 72 Puerto Rico"""
STATES = {
    postal: (fips, name)
    for postal, fips, name in (entry.split(maxsplit=2) for entry in _STATES.split(","))
}


@dataclass(frozen=True)
class Vintage:
    """Where one census keeps its files, and how they are laid out."""

    boundaries: dict[str, tuple[str, str]]  # level: path under geo/tiger/, and its ID column
    counts: str  # path of the PL 94-171 file
    delimiter: str  # of the segments that hold the counts
    # Fields of the geographic header, from 0: a span of characters, or a field's position.
    header: dict[str, tuple[int, int]] | dict[str, int]


VINTAGES = {
    2010: Vintage(
        boundaries={
            "block": ("TIGER2010/TABBLOCK/2010/tl_2010_{fips}_tabblock10.zip", "GEOID10"),
            "block_group": ("TIGER2010/BG/2010/tl_2010_{fips}_bg10.zip", "GEOID10"),
            "tract": ("TIGER2010/TRACT/2010/tl_2010_{fips}_tract10.zip", "GEOID10"),
            "vtd": ("TIGER2012/VTD/tl_2012_{fips}_vtd10.zip", "GEOID10"),
        },
        counts="census_2010/01-Redistricting_File--PL_94-171/{name}/{postal}2010.pl.zip",
        delimiter=",",
        header={
            "SUMLEV": (8, 11),
            "LOGRECNO": (18, 25),
            "STATE": (27, 29),
            "COUNTY": (29, 32),
            "TRACT": (54, 60),
            "BLKGRP": (60, 61),
            "BLOCK": (61, 65),
            "VTD": (161, 167),
        },
    ),
    2020: Vintage(
        boundaries={
            "block": ("TIGER2020/TABBLOCK20/tl_2020_{fips}_tabblock20.zip", "GEOID20"),
            "block_group": ("TIGER2020/BG/tl_2020_{fips}_bg.zip", "GEOID"),
            "tract": ("TIGER2020/TRACT/tl_2020_{fips}_tract.zip", "GEOID"),
            "vtd": ("TIGER2020PL/LAYER/VTD/2020/tl_2020_{fips}_vtd20.zip", "GEOID20"),
        },
        counts="programs-surveys/decennial/2020/data/01-Redistricting_File--PL_94-171/"
        "{name}/{postal}2020.pl.zip",
        delimiter="|",
        header={
            "SUMLEV": 2,
            "LOGRECNO": 7,
            "STATE": 12,
            "COUNTY": 14,
            "TRACT": 32,
            "BLKGRP": 33,
            "BLOCK": 34,
            "VTD": 77,
        },
    ),
}


class Census(Settings):
    """The Census Bureau's boundaries and redistricting counts, in place of a units file."""

    state: str
    """The state's postal code, name or FIPS code."""
    year: int
    """The census: 2010 or 2020."""
    level: Level
    """The units: block, block_group, tract or vtd (voting districts, which a few states lack)."""
    blocks: bool = False
    """Also fetch the blocks' polygons, to weight overlays and district outlines by population."""
    boundaries: Source | None = None
    """A copy of the level's TIGER/Line file, to use instead of the Bureau's."""
    counts: Source | None = None
    """A copy of the state's zipped PL 94-171 file, to use instead of the Bureau's."""
    server: str = "https://www2.census.gov"
    """Where the Bureau's folders are served."""

    @field_validator("state")
    @classmethod
    def _postal_code(cls, state: str) -> str:
        for postal, (fips, name) in STATES.items():
            if state.casefold().zfill(2) in (postal.casefold(), fips, name.casefold()):
                return postal
        names = [name for _, name in STATES.values()]
        raise ValueError(f"no state is called {state!r}. {suggestion(state, [*STATES, *names])}")

    @field_validator("year")
    @classmethod
    def _known_year(cls, year: int) -> int:
        if year not in VINTAGES:
            raise ValueError(f"the censuses known are {some(VINTAGES)}")
        return year

    @field_validator("level", mode="before")
    @classmethod
    def _plain_level(cls, level: Any) -> str:
        return str(level).lower().replace(" ", "_").replace("-", "_")

    @property
    def vintage(self) -> Vintage:
        """The addresses and layouts of this year's files."""
        return VINTAGES[self.year]

    def boundary_file(self, level: str) -> tuple[Source, str]:
        """Return the file of polygons for `level`, such as "block", and its ID column."""
        path, id_column = self.vintage.boundaries[level]
        own = self.boundaries if level == self.level else None
        return own or self._published(f"geo/tiger/{path}"), id_column

    def count_file(self) -> Source:
        """The zipped PL 94-171 file."""
        return self.counts or self._published(self.vintage.counts)

    def _published(self, path: str) -> Remote:
        fips, name = STATES[self.state]
        path = path.format(fips=fips, name=name.replace(" ", "_"), postal=self.state.lower())
        return Remote(url=f"{self.server.rstrip('/')}/{path}", credit="US Census Bureau")
