"""Settings of an ensemble."""

from typing import Any, Literal, Self

from packaging.version import Version
from pydantic import Field, field_validator, model_validator

from chainmander.config.rules import Names, Rules
from chainmander.config.shares import Share, SmallShare
from chainmander.config.titles import Titled
from chainmander.errors import suggestion
from chainmander.releases import RELEASE

OWN_TREE_WEIGHTS = {"cycle_walk": 1, "merge_split": 1, "flip": 0, "recom": 1}
"""Each built-in sampler, with the tree weight that its moves have by themselves."""
SAMPLER_NAMES = tuple(OWN_TREE_WEIGHTS)
PILOT_CHAINS = 4


def resolve_tree_weight(sampler: str, stated: float | None) -> float | None:
    """The tree weight at which a sampler draws.

    Args:
        sampler: A built-in sampler's name, or an import path.
        stated: The tree weight of the config or the target, if it has one.

    Returns:
        `stated`, or else the sampler's own. A sampler named by import path has none.
    """
    return OWN_TREE_WEIGHTS.get(sampler) if stated is None else stated


class Method(Rules):
    """All that decides which plans a chain draws."""

    tolerance: Share = Field(ge=0, lt=1)
    """How far a district's population may be from the ideal."""
    sampler: str = "cycle_walk"
    """`cycle_walk`, `merge_split`, `flip`, `recom` (approximate), or the import path of any
    GerryChain proposal, such as `gerrychain.proposals:ReCom.cut_edges_mst`."""
    arguments: dict[str, Any] = {}
    """Keyword arguments for a sampler named by import path. `pop_col`, `pop_target` and `epsilon`
    are filled in."""
    score: dict[str, float | dict[str, Any]] = {}
    """The terms of M(R) by name: each a weight, or a block of [options](sampling.md#terms)."""
    tree_weight: float | None = Field(None, ge=0, le=1)
    """The power of the spanning-tree count in the target. By default 0 for `flip`, else 1."""
    region_weights: dict[str, float] = {}
    """For a region, the weight of an edge inside one. Above 1 keeps the regions whole. By default
    the pilot sets it for a goal or a tight limit on `splits`."""
    hierarchy: str | Literal[False] | None = None
    """A region in which the trees are [hierarchical](sampling.md#hierarchical-trees), or `false`.
    By default the pilot chooses one for a goal or limit on `splits` at a tight tolerance."""
    exempt_oversize: Names | None = None
    """A region, or several. Those with more people than a district may have, which every plan
    splits, get [no edge weight](sampling.md#oversize-regions). By default the pilot may choose
    some, if two kinds of region have goals or limits. `[]` exempts none."""
    steps: int | None = Field(None, ge=1)
    """Steps between saved plans. By default the pilot measures it."""
    burn_in: int | None = Field(None, ge=0)
    """Steps discarded at the start of each chain. By default the pilot measures it, and its own
    chains may go on."""

    @field_validator("sampler")
    @classmethod
    def _known_sampler(cls, name: str) -> str:
        if name not in SAMPLER_NAMES and not {".", ":"} & set(name):
            raise ValueError(f"there is no sampler {name!r}. {suggestion(name, SAMPLER_NAMES)}")
        return name

    @model_validator(mode="after")
    def _settings_apply(self) -> Self:
        if self.sampler in SAMPLER_NAMES and self.arguments:
            raise ValueError("`arguments` is only for a sampler named by import path")
        if self.sampler not in SAMPLER_NAMES and (
            self.tree_weight is not None or self.region_weights
        ):
            raise ValueError(
                "a sampler named by import path takes no tree_weight or region_weights"
            )
        if self.sampler not in SAMPLER_NAMES and self.names_in_rules:
            raise ValueError(
                "a sampler named by import path knows nothing of `within`, `keep_whole` or "
                "`freeze`. The built-in samplers, `recom` among them, obey those"
            )
        if self.region_weights and not resolve_tree_weight(self.sampler, self.tree_weight):
            raise ValueError(
                "region_weights do nothing at tree_weight 0, which is flip's default. "
                "Use a `splits` term in the score"
            )
        if self.exempt_oversize and not resolve_tree_weight(self.sampler, self.tree_weight):
            raise ValueError(
                "`exempt_oversize` does nothing here: edge weights need a built-in sampler, and a "
                "`tree_weight` above 0. Remove it"
            )
        if self.hierarchy and (
            self.sampler not in ("cycle_walk", "merge_split") or self.tree_weight not in (None, 1)
        ):
            raise ValueError("`hierarchy` needs cycle_walk or merge_split, at `tree_weight: 1`")
        return self


class EnsembleSettings(Titled, Method):
    """A set of plans drawn from one target."""

    tolerance: SmallShare = Field(ge=0, lt=1)
    """How far a district's population may be from the ideal: `0.5%`, or the fraction `0.005`.
    Above 20% it needs the % sign."""
    plans: int = Field(10_000, ge=1, le=100_000_000)
    """How many plans to save, over all chains."""
    chains: int = Field(4, ge=1, le=1_000)
    """How many independent chains to run, each as one job."""
    exploratory: bool = False
    """Withhold this ensemble's verdicts, and do not fail the run if it has not converged."""
    redraw_before: str | None = None
    """A release, such as "0.3.0". Plans that an earlier one drew are drawn again. Without this an
    upgrade keeps them."""

    @field_validator("redraw_before")
    @classmethod
    def _released(cls, release: str | None) -> str | None:
        if release is not None and Version(release) > Version(RELEASE):
            raise ValueError(f"this is chainmander {RELEASE}. Name it, or upgrade to {release}")
        return release

    @model_validator(mode="after")
    def _every_chain_has_plans(self) -> Self:
        if self.plans < self.chains:
            raise ValueError(f"{self.plans} plans are too few for {self.chains} chains")
        return self

    @property
    def method(self) -> Method:
        """The settings that decide which plans are drawn, without those that say how many."""
        return Method.model_validate(self.model_dump(include=set(Method.model_fields)))

    def draws(self, chain: int) -> int:
        """How many of the plans one chain saves."""
        return self.plans // self.chains + (chain < self.plans % self.chains)
