"""The whole config, and its check."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError, field_validator

from chainmander.config.analysis import Analysis
from chainmander.config.base import Name, Settings
from chainmander.config.decoding import Corpus, Message
from chainmander.config.extends import extended
from chainmander.config.files import Remote, local_path, remotes
from chainmander.config.geography import Geography
from chainmander.config.sampling import EnsembleSettings
from chainmander.errors import InputError


class StudySettings(Geography):
    """One state, chamber and census."""

    extends: str | None = None
    """A study to start from. Mappings merge key by key, and null removes a key. A list, a file, an
    election and a plan are each replaced whole."""
    ensembles: dict[Name, EnsembleSettings] = {}
    """The ensembles to draw, by name."""
    analysis: Analysis = Analysis.model_validate({})
    """How plans are compared with the ensembles."""

    @field_validator("ensembles")
    @classmethod
    def _refuse_taken_folders(
        cls, ensembles: dict[str, EnsembleSettings]
    ) -> dict[str, EnsembleSettings]:
        folders = [name.lower() for name in ensembles]  # some disks ignore letter case
        for name, folder in zip(ensembles, folders, strict=True):
            if folder in ("given", "checks") or "." in folder or folders.count(folder) > 1:
                raise ValueError(
                    f"{name!r} would be a folder beside the study's own files. An ensemble's name "
                    "has no '.', is not given or checks, and differs from the others' by more "
                    "than letter case"
                )
        return ensembles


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
