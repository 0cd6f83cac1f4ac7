"""Settings for the rules that a law may add to contiguity and equal population."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from chainmander.config.base import Settings
from chainmander.config.districts import Districts


def _listed(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's numbers and arrays
    names = [] if value is None else [value] if isinstance(value, str | int | float) else value
    if not isinstance(names, list | tuple | set | range):
        return names
    return [name.item() if hasattr(name, "item") else name for name in names]


Names = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=str | list[str])]


class Freeze(Settings):
    """Districts of a given plan that every plan keeps."""

    plan: str
    """The plan's name."""
    districts: Names = Field(min_length=1)
    """The districts to keep, as that plan labels them."""


class Rules(Settings):
    """Hard rules beyond the tolerance, and the votes that a score may read."""

    within: Names = []
    """A region or a given plan, or several. No district crosses their borders, which divide the map
    into [zones](law.md#zones)."""
    zone_districts: dict[str, Districts] = {}
    """The districts of a zone, by its name, in the form of the study's `districts`. It is needed
    only where the populations allow more than one answer."""
    keep_whole: Names = []
    """A region or a given plan, or several. None of their parts is split."""
    freeze: Freeze | None = None
    """Districts to keep exactly as given. The other rules apply to the rest of the map."""
    reads_votes: Names = []
    """The elections that the score's terms may read. The report says so in its first paragraph."""

    @model_validator(mode="after")
    def _zones_exist(self) -> Self:
        if self.zone_districts and not (self.within or self.freeze):
            raise ValueError("`zone_districts` needs zones, which `within` or `freeze` makes")
        return self

    @property
    def stated_rules(self) -> dict[str, Any]:
        """Those of these settings that are stated, as plain data."""
        return self.model_dump(mode="json", include=set(Rules.model_fields), exclude_defaults=True)

    @property
    def names_in_rules(self) -> list[str]:
        """The regions and given plans that the rules name."""
        return [*self.within, *self.keep_whole, *([self.freeze.plan] if self.freeze else [])]
