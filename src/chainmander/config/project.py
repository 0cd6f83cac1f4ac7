"""The whole config, and its check."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Discriminator, Tag, ValidationError, field_validator, model_validator

from chainmander.config.analysis import Analysis
from chainmander.config.base import Name, Settings, require_named
from chainmander.config.decoding import Corpus, Message
from chainmander.config.extends import extended
from chainmander.config.files import Remote, local_path, remotes
from chainmander.config.geography import Geography, Inputs
from chainmander.config.imported import EnsembleRules, ImportedEnsemble
from chainmander.config.rules import Rules
from chainmander.config.sampling import EnsembleSettings
from chainmander.config.searches import RefinementSettings, SearchSettings
from chainmander.errors import InputError

_GROUP = "group of `units.groups`"


def _ensemble_kind(block: Any) -> str:
    """Which model checks an ensemble, so that only its complaints are shown."""
    named = isinstance(block, dict) and block.keys() & {"file", "files", "order"}
    return "(imported)" if named or isinstance(block, ImportedEnsemble) else "(drawn)"


AnyEnsemble = Annotated[
    Annotated[EnsembleSettings, Tag("(drawn)")] | Annotated[ImportedEnsemble, Tag("(imported)")],
    Discriminator(_ensemble_kind),
]


class StudySettings(Geography):
    """One state, chamber and census."""

    extends: str | None = None
    """A study to start from. Mappings merge key by key, and null removes a key. A list, a file, an
    election and a plan are each replaced whole. The study's own `title` is not inherited."""
    ensembles: dict[Name, AnyEnsemble] = {}
    """The ensembles to draw, or to read from another tool's `file`, by name."""
    searches: dict[Name, SearchSettings] = {}
    """[Searches](search.md) for the best plans by some measure, by name."""
    refinements: dict[Name, RefinementSettings] = {}
    """Plans to [refine onto blocks](search.md#to-the-last-person), by name."""
    analysis: Analysis = Analysis.model_validate({})
    """How plans are compared with the ensembles."""

    @field_validator("ensembles")
    @classmethod
    def _refuse_taken_folders(cls, ensembles: dict[str, AnyEnsemble]) -> dict[str, AnyEnsemble]:
        folders = [name.lower() for name in ensembles]  # some disks ignore letter case
        for name, folder in zip(ensembles, folders, strict=True):
            if folder in ("given", "checks") or "." in folder or folders.count(folder) > 1:
                raise ValueError(
                    f"{name!r} would be a folder beside the study's own files. An ensemble's name "
                    "has no '.', is not given or checks, and differs from the others' by more "
                    "than letter case"
                )
        return ensembles

    @model_validator(mode="after")
    def _check_search_folders(self) -> Self:
        for section in ("searches", "refinements"):
            folders = [name.lower() for name in getattr(self, section)]
            if len(set(folders)) < len(folders):
                raise ValueError(f"the names of `{section}` must differ by more than letter case")
            if folders and section in map(str.lower, self.ensembles):
                raise ValueError(f"the study's {section} need that folder: rename the ensemble")
        return self

    @model_validator(mode="after")
    def _check_refinements(self) -> Self:
        for name, refinement in self.refinements.items():
            place = f"refinements.{name}"
            if not (self.blocks or (self.census and self.census.blocks)):
                raise ValueError(f"`{place}` needs block polygons: add `blocks` or `census.blocks`")
            if self.members[-1] > 1:
                raise ValueError(f"`{place}`: only districts of one member each can be refined")
            for group in refinement.groups:
                require_named(_GROUP, group, self.units.groups, place)
            if refinement.search is None:
                require_named("plan", str(refinement.plan), self.plans, place)
                continue
            require_named("search", refinement.search, self.searches, place)
            if refinement.rank > (found := self.searches[refinement.search].plans):
                raise ValueError(f"`{place}` has rank {refinement.rank}, of only {found} plan(s)")
        return self

    @model_validator(mode="after")
    def _check_effective(self) -> Self:
        for name, definition in self.analysis.effective.items():
            place = f"analysis.effective.{name}"
            require_named(_GROUP, definition.group, self.units.groups, place)
            for held, party in definition.preferred.items():
                require_named("election", held, self.elections, place)
                election = self.elections[held]
                parties = election.parties or self.elections[election.average[0]].parties
                require_named(f"party in {held}", party, parties, place)
        return self

    @model_validator(mode="after")
    def _check_finding(self) -> Self:
        cast = {
            n: self.elections[e.average[0]] if e.average else e for n, e in self.elections.items()
        }
        self.analysis.finding.pooled({name: list(each.parties) for name, each in cast.items()})
        return self

    @property
    def drawn_ensembles(self) -> dict[str, EnsembleSettings]:
        """The ensembles that chainmander draws, by name."""
        return {n: e for n, e in self.ensembles.items() if isinstance(e, EnsembleSettings)}

    @property
    def imported_ensembles(self) -> dict[str, ImportedEnsemble]:
        """The ensembles that other tools drew, by name."""
        return {n: e for n, e in self.ensembles.items() if isinstance(e, ImportedEnsemble)}

    def rules_for(self, name: str) -> EnsembleRules:
        """The rules that the plans of the ensemble `name` are held to.

        Returns:
            The name of the ensemble whose rules they are, and the rules. That is the ensemble
            itself if it states any, or else the first drawn one. With none, the name is None.
        """
        for owner in (name, *self.drawn_ensembles):
            ensemble = self.ensembles[owner]
            others = ensemble.stated_rules
            if ensemble.tolerance is not None or ensemble.score or others:
                plans = [plan for plan in ensemble.names_in_rules if plan in self.plans]
                return EnsembleRules(owner, ensemble.tolerance, ensemble.score, others, plans)
        return EnsembleRules(None, None, {}, {}, [])

    def import_json(self, name: str) -> str:
        """The study as JSON, with only the settings that importing the ensemble `name` reads."""
        rules = {"tolerance", "score", *Rules.model_fields}
        ensembles: dict[Any, Any] = {self.rules_for(name).of or name: rules}
        ensembles[name] = set(ImportedEnsemble.model_fields) - {"exploratory"}
        fields: dict[str, Any] = dict.fromkeys([*Inputs.model_fields, "districts"], True)
        fields |= {"ensembles": ensembles, "plans": set(self.rules_for(name).plans)}
        return self.model_dump_json(include=fields)


class Config(Settings):
    """A chainmander config. Any section may be left out."""

    seed: int = 1
    """Every random stream comes from this number and the stream's own name."""
    corpora: dict[Name, Corpus] = {}
    """Texts to build language models from, by name."""
    messages: dict[Name, Message] = {}
    """Ciphertexts to decode, by name."""
    studies: dict[Name, StudySettings] = {}
    """Redistricting studies, by name."""

    def downloads(self) -> dict[str, Remote]:
        """Every file to download, by the path where it is kept."""
        implied = [study.graph_files() + study.block_files() for study in self.studies.values()]
        return {local_path(remote): remote for remote in remotes([self, implied])}


def load_config(raw: Mapping[str, Any]) -> Config:
    """Check a parsed config, naming every mistake by its place."""
    config = dict(raw)
    if isinstance(config.get("studies"), dict):
        config["studies"] = extended(config["studies"])
    try:
        return Config.model_validate(config)
    except ValidationError as error:
        raise InputError("\n".join(["The config has mistakes:", *_faults(error, config)])) from None


def _faults(error: ValidationError, config: dict[str, Any]) -> list[str]:
    """One line for each place. Where a setting has several forms, the nearest miss speaks."""
    found: dict[tuple[str, ...], str] = {}
    for fault in sorted(error.errors(), key=lambda fault: fault["type"].endswith("_type")):
        missing = fault["type"] == "missing"
        place = _place(fault["loc"], config) + ((str(fault["loc"][-1]),) if missing else ())
        message = fault["msg"].removeprefix("Value error, ")
        if isinstance(fault["input"], bool) and fault["type"] == "string_type":
            message = "YAML reads yes, no, on and off as true or false: put this text in quotes"
        deeper = any(other[: len(place)] == place for other in found)
        if not (deeper and fault["type"].endswith("_type")):
            found.setdefault(place, message)
    return [f"  {'.'.join(place) or 'top level'}: {message}" for place, message in found.items()]


def _place(location: tuple[int | str, ...], block: Any) -> tuple[str, ...]:
    """The keys that the user typed, without the names that pydantic gives to a union's forms."""
    place = []
    for key in location:
        entries = dict(enumerate(block)) if isinstance(block, list) else block
        if isinstance(entries, dict) and key in entries:
            place.append(str(key))
            block = entries[key]
    return tuple(place)
