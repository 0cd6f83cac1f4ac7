"""The base class of every block of settings, and names that are safe for files and folders."""

import re
from collections.abc import Collection
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from chainmander.digests import digest
from chainmander.errors import InputError, suggestion

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]*"


class Settings(BaseModel):
    """A block of the config. The docstring under a field is its entry in the reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, block: Any) -> Any:
        if block is None:
            return {}
        if isinstance(block, dict):
            for key in block:
                if key not in cls.model_fields:
                    raise ValueError(f"unknown key {key!r}. {suggestion(key, cls.model_fields)}")
            # A section whose entries are all commented out is null in YAML.
            empty = [key for key, field in cls.model_fields.items() if field.default in ([], {})]
            return {key: v for key, v in block.items() if v is not None or key not in empty}
        return block


def require_named(kind: str, name: str, known: Collection[str], setting: str = "") -> None:
    """Raise an InputError unless a name that the config refers to is one that it defines.

    Args:
        kind: What is named, such as "plan".
        name: The name.
        known: The names of that kind.
        setting: Where in a study it is referred to, unless the caller reports that.
    """
    if name not in known:
        place = f"In `{setting}`, no" if setting else "No"
        raise InputError(f"{place} {kind} is named {name!r}. {suggestion(name, known)}")


def _folder_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError("this name becomes a folder: use letters, digits, '-', '_' and '.'")
    return name


Name = Annotated[str, AfterValidator(_folder_name)]


def slug(label: str) -> str:
    """Return a file name for the free text `label`, such as a plan's name.

    Different labels get different names, even on a file system that ignores case.
    """
    plain = re.sub(r"[^a-z0-9]+", "-", label.lower()).strip("-")[:40]
    return plain if plain == label and plain else f"{plain or 'x'}-{digest(label)[:6]}"
