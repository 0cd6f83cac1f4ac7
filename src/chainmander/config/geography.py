"""Settings that turn a study's files into a dual graph, votes and given plans."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_serializer, model_validator
from pydantic.json_schema import SkipJsonSchema

from chainmander.config.base import Settings, require_named
from chainmander.config.census import Census
from chainmander.config.districts import Districts, as_members
from chainmander.config.files import Source
from chainmander.config.plan_folders import PlanFolder, is_folder
from chainmander.config.shares import Share
from chainmander.config.sources import (
    Blocks,
    Columns,
    Exclusion,
    Id,
    Overlay,
    Prefix,
    Reading,
    Table,
    as_list,
)
from chainmander.config.titles import Kind, Titled, refuse_shared_titles
from chainmander.errors import some, suggestion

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


class Plan(Titled, Reading):
    """A given plan: a column, an assignment file by unit or by block, or district outlines."""

    file: Source | list[Source] | None = None
    """An assignment file, or outlines in one file or several. Without it, `column` is a column of
    the units or of a table."""
    column: str | None = None
    """The column of districts. A file of two columns, or of one district, needs none."""
    id: Id | None = None
    """The file's column of unit or block IDs. The default is the column that matches them."""
    ignore: list[str] = []
    """IDs in the file that are not among the units, and are to be left out."""
    fill: Plan | Literal["nearest"] | None = None
    """For populated units that the plan leaves out: another plan to take their districts from, or
    `nearest` for a neighbour's district."""

    reference: bool = False
    """An earlier plan that only score terms and imputation use. It is not compared with the
    ensembles, and may have any number of districts."""

    @model_validator(mode="after")
    def _needs_a_source(self) -> Self:
        if not self.file and self.column is None:
            raise ValueError("a plan needs a `file` or a `column`")
        return self

    def with_fills(self) -> list[Plan]:
        """A list of this plan, then the plan that is its `fill`, then that one's, and so on."""
        return [self, *(self.fill.with_fills() if isinstance(self.fill, Plan) else [])]


class Imputation(Settings):
    """How to estimate the votes of races that a party did not contest."""

    using: str
    """The statewide election, among this study's, that predicts the missing votes."""
    districts: Plan | str
    """The districts in which the races were run: a plan's name, or a plan written out."""
    threshold: Share = Field(default=0.05, gt=0, lt=0.5)
    """A race is uncontested when a party has less than this share of the two-party vote, or has
    none in the units that cast three quarters of it."""


class Election(Titled):
    """Each party's name and its column of votes, or a list of columns to add. In a `long` table
    these name party lines or candidates. Signed statistics are positive when they favour the party
    listed first."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Columns]

    impute: Imputation | None = None
    """Estimate uncontested races. An election that has some is refused without this."""
    as_cast: bool = False
    """Use the votes as they are, even where a party has none."""
    check_turnout: bool = True
    """Refuse votes far beyond the people, or that look like percentages. Turn it off where each
    voter has several votes, or where a place has grown greatly since the census."""
    average: list[str] = []
    """In place of parties: elections whose votes are averaged, unit by unit."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, block: Any) -> Any:
        """Any key may be a party, but only a setting holds a mapping or a yes or no."""
        for key, value in block.items() if isinstance(block, dict) else ():
            if key not in cls.model_fields and isinstance(value, dict | bool):
                raise ValueError(f"unknown key {key!r}. {suggestion(key, cls.model_fields)}")
        return block

    @model_validator(mode="after")
    def _parties_or_average(self) -> Self:
        if self.average and (self.parties or self.impute):
            raise ValueError("an `average` takes its parties and imputation from its elections")
        if not self.average and len(self.parties) < 2:
            raise ValueError("an election needs two or more parties, or an `average` of elections")
        columns = [column.casefold() for names in self.parties.values() for column in names]
        if len(set(columns)) < len(columns):
            raise ValueError("the same column of votes is named twice")
        return self

    @property
    def parties(self) -> dict[str, list[str]]:
        """Each party's columns of votes, by the party's name, in the config's order."""
        return {party: as_list(columns) for party, columns in self.__pydantic_extra__.items()}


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


def _single_plans(plans: Any) -> Any:
    if not isinstance(plans, dict):
        return plans
    return {name: block for name, block in plans.items() if not is_folder(block)}


def _folders(plans: Any) -> Any:
    blocks = plans.items() if isinstance(plans, dict) else ()
    return {name: block for name, block in blocks if is_folder(block)}


class Geography(Inputs, Titled):
    """The data of a study."""

    districts: Districts
    """The number of districts. Where some elect several members: how many districts have each
    number of members, as in {1: 29, 2: 11, 3: 30}."""
    elections: dict[str, Election] = {}
    """Elections, by name."""
    plans: Annotated[
        dict[str, Plan],
        BeforeValidator(_single_plans, json_schema_input_type=dict[str, Plan | PlanFolder]),
    ] = {}
    """Plans to compare with the ensembles, or folders of plans for the scorecard, by name."""
    # A config has these under `plans`. They are kept apart, as no rule or report can name one.
    folders: SkipJsonSchema[Annotated[dict[str, PlanFolder], BeforeValidator(_folders)]] = Field(
        default={}, validation_alias="plans"
    )
    scorecard: dict[str, dict[str, Any] | None] = {}
    """More [terms](sampling.md#terms) for the [scorecard](scorecard.md) to measure, by name, such
    as `incumbents: {column: HOMES}`."""

    @model_serializer(mode="wrap")
    def _folders_among_plans(self, dump: Any) -> Any:
        raw = dump(self)
        if folders := raw.pop("folders", None):
            raw["plans"] = raw.get("plans", {}) | folders
        return raw

    @model_validator(mode="after")
    def _check_elections(self) -> Self:
        attributes = self.units.attributes().values()
        in_graph = {column.casefold() for columns in attributes for column in columns}
        plain = {name: e for name, e in self.elections.items() if not e.average}
        for name, election in self.elections.items():
            place = f"elections.{name}"
            for column in (c for columns in election.parties.values() for c in columns):
                if column.casefold() in in_graph:
                    raise ValueError(
                        f"{column!r} holds votes of {name}, so `units` cannot use it: "
                        "the sampler must not see votes"
                    )
            for other in election.average:
                require_named("election with its own parties", other, plain, f"{place}.average")
                if set(plain[other].parties) != set(plain[election.average[0]].parties):
                    raise ValueError(f"the elections that {name} averages need the same parties")
            if impute := election.impute:
                cast = {n: e for n, e in plain.items() if not e.impute}
                kind = "election that is neither averaged nor imputed"
                require_named(kind, impute.using, cast, f"{place}.impute.using")
                if isinstance(impute.districts, str):
                    require_named("plan", impute.districts, self.plans, f"{place}.impute.districts")
        return self

    @model_validator(mode="after")
    def _check_titles(self) -> Self:
        for kind, blocks in self.titled().items():
            refuse_shared_titles(kind, blocks)
        return self

    def titled(self) -> dict[Kind, Mapping[str, Titled]]:
        """The parts of the study that may have titles, by kind and name."""
        return {
            "plan": {**self.plans, **self.folders},
            "election": self.elections,
            "group": self.units.groups,
            "ensemble": getattr(self, "ensembles", {}),  # which a whole study's settings add
        }

    def dump_with_titles(self) -> dict[str, Any]:
        """All the settings as JSON values, with the titles that other dumps leave out."""
        raw: dict[str, Any] = self.model_dump(mode="json") | {"title": self.title}
        for kind, blocks in self.titled().items():
            section = (raw["units"] if kind == "group" else raw).get(f"{kind}s", {})
            for name, block in section.items():
                block["title"] = blocks[name].title
        return raw

    @property
    def members(self) -> list[int]:
        """How many members each district elects, fewest first."""
        return as_members(self.districts)

    @property
    def district_count(self) -> int:
        """The number of districts, whatever their members."""
        return len(self.members)

    @property
    def compared_plans(self) -> dict[str, Plan]:
        """The plans that are compared with the ensembles."""
        return {name: plan for name, plan in self.plans.items() if not plan.reference}

    @property
    def has_unnamed_plans(self) -> bool:
        """Whether a folder or a search gives the scorecard plans that the report does not have."""
        return bool(self.folders or getattr(self, "searches", None))

    def races(self) -> dict[str, Plan]:
        """The plan in whose districts each imputed election was run, by the election's name."""
        named = {name: e.impute.districts for name, e in self.elections.items() if e.impute}
        return {name: self.plans[p] if isinstance(p, str) else p for name, p in named.items()}

    def vote_files(self) -> list[Source]:
        """The files from which the votes are read."""
        plans = self.races().values()
        return self.column_files() + [file for plan in plans for file in self.plan_files(plan)]

    def inputs_json(self) -> str:
        """The settings that `Inputs` holds, as JSON. No election or plan changes them."""
        return self.model_dump_json(include=set(Inputs.model_fields))

    def votes_json(self) -> str:
        """The settings that the votes depend on, as JSON: all but plans that no election names."""
        named = {
            e.impute.districts
            for e in self.elections.values()
            if e.impute and isinstance(e.impute.districts, str)
        }
        fields: dict[str, Any] = dict.fromkeys(Geography.model_fields, True)
        del fields["folders"], fields["scorecard"]
        return self.model_dump_json(include=fields | {"plans": named})
