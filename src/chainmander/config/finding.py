"""Settings of the one test from which each given plan's finding comes."""

from collections.abc import Mapping, Sequence
from typing import Literal

from chainmander.config.base import Settings, require_named
from chainmander.errors import InputError, some

FOR_TWO_PARTIES = ("efficiency_gap", "declination", "representativeness_index")


class FindingTest(Settings):
    """The test behind each plan's finding. Choose it before seeing any result."""

    test: Literal[
        "swing",
        "seats",
        "efficiency_gap",
        "mean_median",
        "partisan_bias",
        "declination",
        "representativeness_index",
    ] = "swing"
    """What is compared: seats at every uniform swing, or one signed statistic of the votes as
    cast."""
    elections: list[str] = []
    """The elections to pool. The default is all that have the same parties as the first."""

    def pooled(self, parties: Mapping[str, Sequence[str]]) -> list[str]:
        """The elections that the test uses.

        Args:
            parties: The parties of each of the study's elections, by the election's name.

        Raises:
            InputError: If an election is unknown, or the test cannot be made on those chosen.
        """
        for name in self.elections:
            require_named("election", name, parties, "analysis.finding.elections")
        chosen = list(dict.fromkeys(self.elections or parties))
        alike = [name for name in chosen if set(parties[name]) == set(parties[chosen[0]])]
        if self.elections and alike != chosen:
            raise InputError(
                "`analysis.finding.elections` must all have the same parties. Those of "
                f"{some([name for name in chosen if name not in alike])} differ from {chosen[0]}'s."
            )
        if alike and self.test in FOR_TWO_PARTIES and len(parties[alike[0]]) > 2:
            raise InputError(
                f"`analysis.finding.test` is {self.test}, which needs two parties, but {alike[0]} "
                "has more. Use `swing` or `seats`, or name other `elections`."
            )
        return alike
