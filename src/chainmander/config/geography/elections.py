"""Settings of an election, and of the estimates for its uncontested races."""

from typing import Any, Self

from pydantic import ConfigDict, Field, model_validator

from chainmander.config.base import Settings
from chainmander.config.geography.plans import Plan
from chainmander.config.shares import Share
from chainmander.config.sources import (
    Columns,
    as_list,
)
from chainmander.config.titles import Titled
from chainmander.errors import suggestion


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
