"""What makes a district effective for a minority group, for both the statistic and the term."""

import math
from fractions import Fraction
from typing import Self

from pydantic import Field, model_validator

from chainmander.config.base import Settings
from chainmander.config.shares import Share


class EffectiveDistricts(Settings):
    """Districts in which a group is large enough, and its preferred candidates win."""

    group: str
    """One of the study's groups."""
    share: Share = Field(ge=0, le=1)
    """The group's least share of the voting-age population: `40%` or `0.4`."""
    preferred: dict[str, str] = {}
    """For each election that counts, the party of the group's preferred candidate. With none,
    `share` alone decides."""
    wins: Share | None = Field(None, gt=0, le=1)
    """The least share of those elections in which that candidate has more votes than any other."""

    @model_validator(mode="after")
    def _wins_go_with_elections(self) -> Self:
        if bool(self.preferred) == (self.wins is None):
            raise ValueError(
                "`preferred` and `wins` go together: the candidates, and the share of their "
                "elections that they must win"
            )
        return self

    @property
    def least_wins(self) -> int:
        """The fewest elections that the preferred candidates must win."""
        return math.ceil(Fraction(str(self.wins or 0)) * len(self.preferred))
