"""Settings of a given plan."""

from typing import Literal, Self

from pydantic import model_validator

from chainmander.config.files import Source
from chainmander.config.sources import (
    Id,
    Reading,
)
from chainmander.config.titles import Titled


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
