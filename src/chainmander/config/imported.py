"""Settings of an ensemble that another tool drew."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from chainmander.config.files import Source, local_path
from chainmander.config.rules import Rules
from chainmander.config.sampling import EnsembleSettings
from chainmander.config.shares import SmallShare
from chainmander.config.sources import Id, Reading, as_list
from chainmander.config.titles import Titled


class UnitOrder(Reading):
    """A file whose rows are in the order in which imported plans list the units."""

    file: Source
    """The map, graph or table that the plans were drawn on."""
    id: Id | None = None
    """Its column of unit IDs. The default is the study's own `units.id`, or else `id`."""


class ImportedEnsemble(Titled, Rules):
    """Plans that another tool drew. See [Other tools](other-tools.md)."""

    file: Source | Annotated[list[Source], Field(min_length=1)]
    """A redist plans file, JSON lines, BEN, or a matrix in CSV or Parquet. In a list, each file is
    a chain of its own."""
    layer: str | None = None
    """Which file inside a zip or tar archive, when there are several."""
    order: UnitOrder | Literal["id"] | None = None
    """For plans without unit IDs: a file that lists the units in their order, or `id` if they are
    sorted by ID, as in the study's graph.json. The default is the order of the units file."""
    tolerance: Annotated[SmallShare, Field(ge=0, lt=1)] | None = None
    """Count the plans with a district further than this from the ideal population. With no
    tolerance, `score` or other rule, all are those of the study's first drawn ensemble."""
    score: dict[str, float | dict[str, Any]] = {}
    """[Terms](sampling.md#terms) to report. Plans beyond a `limit` are counted. Weights and goals
    do nothing."""
    exploratory: bool = False
    """Withhold this ensemble's verdicts, even if it has converged."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_sampling_keys(cls, block: Any) -> Any:
        for key in block if isinstance(block, dict) else ():
            if key in EnsembleSettings.model_fields and key not in cls.model_fields:
                raise ValueError(
                    f"`{key}` is for an ensemble that chainmander draws, and `file` for one that "
                    "another tool drew. Remove one of the two"
                )
        return block

    @field_validator("order", mode="before")
    @classmethod
    def _read_order(cls, order: Any) -> Any:
        if isinstance(order, str) and order != "id":
            raise ValueError(f"write `id`, or a file as {{file: {order}, id: its ID column}}")
        return UnitOrder.model_validate(order) if isinstance(order, dict) else order

    @model_validator(mode="after")
    def _refuse_repeated_files(self) -> Self:
        paths = [local_path(source) for source in as_list(self.file)]
        if repeated := [path for path in paths if paths.count(path) > 1]:
            raise ValueError(f"`file` lists {repeated[0]} twice, which would count its plans twice")
        return self

    def files(self) -> list[Source]:
        """The files of plans, and those that give the order of their units.

        A folder stands for the Parquet files in it. The study's units file is not included.
        """
        found: list[Source] = [self.order.file] if isinstance(self.order, UnitOrder) else []
        for source in as_list(self.file):
            path = Path(local_path(source))
            found += [str(part) for part in parquet_parts(path)] or [source]
            if isinstance(source, str) and order_beside(path).is_file():
                found.append(str(order_beside(path)))
        return found


class EnsembleRules(NamedTuple):
    """What an ensemble's plans are held to, besides contiguity."""

    of: str | None  # the ensemble whose settings these are
    tolerance: float | None
    score: dict[str, float | dict[str, Any]]
    others: dict[str, Any]  # the stated fields of `Rules`
    plans: list[str]  # which of the names in those are the study's given plans


def order_beside(plans: Path) -> Path:
    """Where `chainmander export` lists the units of the file `plans`, if that cannot hold IDs."""
    return plans.with_name(f"{plans.name}.units.csv")


def parquet_parts(folder: Path) -> list[Path]:
    """The files of the Parquet dataset in `folder`, in order; none if it is not such a folder."""
    return sorted(folder.glob("[!._]*.parquet")) if folder.is_dir() else []
