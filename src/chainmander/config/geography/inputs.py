"""Settings of a study's files, and which of them each job reads."""

from typing import Any, Self

from pydantic import model_validator

from chainmander.config.base import Settings
from chainmander.config.census import Census
from chainmander.config.files import Source
from chainmander.config.geography.plans import Plan
from chainmander.config.geography.units import Units
from chainmander.config.sources import (
    Blocks,
    Id,
    Overlay,
    Table,
    as_list,
)


class Inputs(Settings):
    """The files of a study."""

    units: Units = Units()
    """The pieces from which districts are built."""
    census: Census | None = None
    """The Census Bureau's files, in place of `units.file`."""
    tables: list[Table] = []
    """Tables joined to the units by ID. Their columns can be named anywhere in the study."""
    overlays: list[Overlay] = []
    """Other polygons, such as precincts, whose counts are moved onto the units."""
    blocks: Blocks | None = None
    """Blocks with their population, for overlays, outlines and block equivalency files."""

    @model_validator(mode="before")
    @classmethod
    def _fill_from_census(cls, block: Any) -> Any:
        if not isinstance(block, dict) or not block.get("census"):
            return block
        groups = {n: {"count": f"{n}_vap", "total": "vap"} for n in ("black", "hispanic")}
        units = {"population": "population", "regions": {"county": "county"}, "groups": groups}
        own = block.get("units") or {}
        return block | {"units": units | own} if isinstance(own, dict) else block

    @model_validator(mode="after")
    def _check_units(self) -> Self:
        if (self.units.file is None) == (self.census is None):
            raise ValueError("a study needs either `units.file` or `census`, and not both")
        if self.units.population is None:
            raise ValueError("`units.population` must name the column of people")
        return self

    def unit_file(self) -> tuple[Source, Id | None]:
        """The file of units, and its ID column or columns (None if the config names none)."""
        if self.census:
            return self.census.boundary_file(self.census.level)
        assert self.units.file is not None
        return self.units.file, self.units.id

    def column_files(self) -> list[Source]:
        """Every file that finding and reading a column may need."""
        files = [self.unit_file()[0], self.census and self.census.count_file()]
        files += [file for table in self.tables for file in table.files()]
        files += [overlay.file for overlay in self.overlays]
        return [file for file in files if file] + (self.block_files() if self.overlays else [])

    def block_files(self) -> list[Source]:
        """The files that give the blocks' populations and polygons; none if there are no blocks."""
        if self.blocks:
            return [self.blocks.file]
        if not self.census:
            return []
        polygons = [self.census.boundary_file("block")[0]] if self.census.blocks else []
        return [self.census.count_file(), *polygons]

    def graph_files(self) -> list[Source]:
        """The files from which the graph is built."""
        return self.column_files() + as_list(self.units.edges)

    def plan_files(self, plan: Plan) -> list[Source]:
        """The files from which `plan`, and any plans that fill it, are read."""
        beyond = [self.unit_file()[0]] if self.units.where else []  # for the polygons left out
        return beyond + [
            file
            for part in plan.with_fills()
            for file in (
                as_list(part.file) + self.block_files() if part.file else self.column_files()
            )
        ]
