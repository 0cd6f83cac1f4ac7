"""Settings of the pieces from which districts are built, and of their minority groups."""

from typing import Self

from pydantic import Field, model_validator

from chainmander.config.files import Source
from chainmander.config.sources import (
    Columns,
    Exclusion,
    Id,
    Prefix,
    Reading,
    as_list,
)
from chainmander.config.titles import Titled
from chainmander.errors import some

BUILT_IN_ATTRIBUTES = ("id", "population", "area", "boundary_node", "boundary_perim", "geometry")


class Group(Titled):
    """A minority group."""

    count: Columns
    """The column of the group's voting-age members; several are added."""
    total: Columns
    """The column of everyone of voting age."""


class Units(Reading):
    """The pieces from which districts are built."""

    where: dict[str, Columns | Exclusion] = {}
    """Keep only the units with these values, in a column of this file or of a table, or in a
    region. Other files' rows for the rest are [left out too](inputs.md#part-of-a-state). The ideal
    population is then that of the units kept."""
    file: Source | None = None
    """Polygons, a GerryChain graph JSON, or a table that goes with `edges`."""
    id: Id | None = None
    """The column of IDs, or several as in a table's `id`. A graph's default is its node IDs."""
    population: Columns | None = None
    """The column of people, here or in any table or overlay; several are added."""
    regions: dict[str, Prefix | Id] = {}
    """Columns of counties, towns and the like, by the name that score terms and reports use.
    {column: GEOID, first: 5} takes the start of an ID."""
    groups: dict[str, Group] = {}
    """Minority groups, by name."""
    columns: list[str] = []
    """Other columns to carry into the graph, for score terms. An election's are refused."""
    area: Columns | None = None
    """For units without polygons: the column of square metres; several are added."""
    edges: Source | None = None
    """A table of neighbours: two columns of IDs, and optionally `shared_perim` in metres."""
    add_edges: list[tuple[str, str]] = []
    """Pairs of IDs to make neighbours, such as the ends of a ferry."""
    remove_edges: list[tuple[str, str]] = []
    """Pairs of IDs that are not to be neighbours."""
    drop: list[str] = []
    """IDs of units to leave out, with their people and votes."""
    drop_water: bool = False
    """Leave out unpopulated water: units whose ID ends in ZZ, or whose ALAND column is 0."""
    gap_width: float | None = Field(default=None, ge=0)
    """Enclosed gaps between polygons are closed if narrower than this many metres, and open ones if
    narrower than a tenth of it. The default is 1% of the median unit's width, and at most 10."""

    def attributes(self) -> dict[str, list[str]]:
        """The input columns behind each of the graph's node attributes, by the attribute's name."""
        found = {"population": as_list(self.population), "area": as_list(self.area)}
        for name, region in self.regions.items():
            found[name] = [region.column] if isinstance(region, Prefix) else as_list(region)
        for name, group in self.groups.items():
            found |= {name: as_list(group.count), f"{name}_total": as_list(group.total)}
        return found | {column: [column] for column in self.columns}

    @model_validator(mode="after")
    def _refuse_clashes(self) -> Self:
        totals = [f"{name}_total" for name in self.groups]
        names = [*BUILT_IN_ATTRIBUTES, *self.regions, *self.groups, *totals, *self.columns]
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(
                f"{some(repeated)} would name two things in the graph. Regions, groups and columns "
                f"need names of their own, other than {some(BUILT_IN_ATTRIBUTES)}"
            )
        return self
