"""What makes a district effective for a minority group, for both the statistic and the term."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Self

from pydantic import Field, model_validator

from chainmander.config.base import Settings
from chainmander.config.shares import Share, as_percentage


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

    @model_validator(mode="after")
    def _refuse_a_fraction_rounded_up(self) -> Self:
        """Two of three elections fall short of 67%, which is seldom what its writer means."""
        if not (self.wins and self.preferred):
            return self
        elections, fewer = len(self.preferred), self.least_wins - 1
        written = Decimal(str(self.wins))
        places = max(2, -int(written.as_tuple().exponent))
        if self.wins in (round(fewer / elections, places), fewer / elections):
            low, high = (100 * wins // elections for wins in (fewer, fewer + 1))
            raise ValueError(
                f"`wins` of {as_percentage(self.wins)} is just over {fewer} of {elections} "
                f"elections. Write {low}% for {fewer} of them, or {high}% for {fewer + 1}"
            )
        return self

    @property
    def least_wins(self) -> int:
        """The fewest elections that the preferred candidates must win."""
        return math.ceil(Fraction(str(self.wins or 0)) * len(self.preferred))
