"""Settings of all a study's data, with the checks that span its parts."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_serializer, model_validator
from pydantic.json_schema import SkipJsonSchema

from chainmander.config.base import require_named
from chainmander.config.districts import Districts, as_members
from chainmander.config.files import Source
from chainmander.config.geography.elections import Election
from chainmander.config.geography.inputs import Inputs
from chainmander.config.geography.plans import Plan
from chainmander.config.plan_folders import PlanFolder, is_folder
from chainmander.config.titles import Kind, Titled, refuse_shared_titles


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
