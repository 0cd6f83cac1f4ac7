"""Everything that decides an ensemble's plans, written down once the pilot has run."""

import json
import random
import sys
import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import geopandas
import gerrychain
import numpy as np
import pandas as pd

from chainmander.config.sampling import Method
from chainmander.digests import stream_seed
from chainmander.errors import InputError
from chainmander.io.spreadsheet import read_spreadsheet
from chainmander.model.target import Target
from chainmander.model.terms import make_term
from chainmander.sampling.listing import Listing, list_plans
from chainmander.sampling.samplers import SamplerKind, sampler_kind


@dataclass(frozen=True)
class Recipe:
    """An ensemble's inputs and settings, and what the pilot made of them.

    Attributes:
        name: The study and the ensemble, as `study/ensemble`. A search's is `study/searches/name`.
        seed: The config's seed.
        districts: The study's `districts`: a number, or how many have each number of members.
        settings: The fields of a `config.sampling.Method`.
        graph: The path of the study's graph.json.
        units: The path of its units.parquet, which is read only for polygons.
        plans: The path of each given plan that the rules or the score refer to, by name.
        fitted: What the pilot's `fit` and `describe` gave. It is empty before the pilot.
    """

    name: str
    seed: int
    districts: int | dict[Any, int]
    settings: dict[str, Any]
    graph: str
    units: str
    plans: dict[str, str]
    fitted: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | Path) -> Recipe:
        """The recipe in the file `path`. In a study's folder, it uses that folder's files."""
        stored = json.loads(Path(path).read_text(encoding="utf-8"))
        then, now = Path(stored["graph"]).parent, Path(path).parent.parent
        if (now / "graph.json").exists():
            plans = {name: _moved(file, then, now) for name, file in stored["plans"].items()}
            stored |= {key: _moved(stored[key], then, now) for key in ("graph", "units")}
            stored["plans"] = plans
        return cls(**stored)

    @classmethod
    def from_json(cls, fields: str, graph: str, units: str) -> Recipe:
        """The recipe that has the paths `graph` and `units`, and the other `fields` in JSON."""
        return cls(**json.loads(fields), graph=graph, units=units)

    @cached_property
    def method(self) -> Method:
        """The settings, checked and with their defaults."""
        return Method.model_validate(self.settings)

    @cached_property
    def sampler_kind(self) -> SamplerKind:
        """The sampler that the config names or, where the pilot listed the plans, the list."""
        named = sampler_kind(self.method.sampler, self.method.arguments)
        return self.listing.sampler_kind(named) if self.listing else named

    @cached_property
    def listing(self) -> Listing | None:
        """Every valid plan, if the pilot listed them."""
        if not (count := self.fitted.get("listed")):
            return None
        listing = list_plans(self.stated)
        if listing is None or len(listing) != count:
            raise InputError(f"The valid plans of {self.name} changed after its pilot. Run again.")
        return listing

    @cached_property
    def stated(self) -> Target:
        """The target as the config states it, goals and all."""
        method, graph = self.method, gerrychain.Graph.from_json(self.graph)
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))  # for the user's own terms and proposals
        terms = {name: make_term(name, entry) for name, entry in method.score.items()}
        if any(term.needs_outlines for term in terms.values()):
            graph.get_nx_graph().geometry = _outlines(self.units)
        plans = {
            name: read_spreadsheet(path, text=["id", "district"]).set_index("id")["district"]
            for name, path in self.plans.items()
        }
        rules = method.tolerance, terms, method.tree_weight, method.region_weights, plans
        names = {"hierarchy", "exempt_oversize", "within", "zone_districts", "keep_whole", "freeze"}
        more = method.model_dump(include=names)
        return Target(graph, "population", self.districts, *rules, votes=self._votes(), **more)

    def _votes(self) -> dict[str, pd.DataFrame]:
        """The elections in `reads_votes`. With none, the file of votes is never opened."""
        if not self.method.reads_votes:
            return {}
        votes = pd.read_parquet(Path(self.graph).with_name("votes.parquet"))
        return {
            str(name): rows.pivot(index="id", columns="party", values="votes")[
                list(rows["party"].unique())
            ]
            for name, rows in votes.groupby("election", observed=True)
            if name in self.method.reads_votes
        }

    @cached_property
    def target(self) -> Target:
        """The target that is sampled, with the pilot's weights and a stated tree weight."""
        return self.stated.with_weights(
            self.fitted["weights"],
            region_weights=self.fitted["region_weights"],
            hierarchy=self.fitted.get("hierarchy", False),
            exempt_oversize=self.fitted.get("exempt_oversize", ()),
            tree_weight=self.sampler_kind.tree_weight_for(self.stated),
        )

    @property
    def referred_plans(self) -> list[str]:
        """The names of the given plans that a rule, term, limit or goal refers to."""
        terms = [make_term(name, entry) for name, entry in self.method.score.items()]
        names = [name for name in self.method.names_in_rules if name in self.plans]
        return list(dict.fromkeys([*names, *(plan for term in terms for plan in term.plans())]))

    def start(self, seed: int) -> np.ndarray:
        """Each unit's district in a random valid plan, drawn with `seed`, to start a chain from."""
        return self.sampler_kind.start(self.target, random.Random(seed))

    def pilot_end(self, chain: int) -> np.ndarray | None:
        """The plan at which the pilot chain numbered `chain` ended, if one may go on from it."""
        if chain >= len(ends := self.fitted.get("ends", ())):
            return None
        return unpack(ends[chain])

    def is_burnt_in(self, chain: int) -> bool:
        """Whether the pilot's steps have been the burn-in of the chain numbered `chain`."""
        return self.pilot_end(chain) is not None and self.method.burn_in is None

    def proposal(self, steps: int | None = None) -> Any:
        """A GerryChain proposal that takes `steps` steps: by default those between saved plans."""
        effort = unpack(self.fitted["effort"]) if "effort" in self.fitted else None
        build = self.sampler_kind.aimed(effort).build
        return build(self.target, steps or self.fitted["steps"], self.fitted["burst"])

    def stream(self, *names: object) -> int:
        """The seed of the ensemble's random stream that `names` identify, as in ("chain", 0)."""
        return stream_seed(self.seed, self.name, *names)


def pack(numbers: np.ndarray) -> str:
    """Some small whole `numbers`, such as each unit's district, as the text that `unpack` reads."""
    return b64encode(zlib.compress(numbers.astype("<u2").tobytes())).decode()


def unpack(text: str) -> np.ndarray:
    """The numbers that `pack` turned into `text`."""
    return np.frombuffer(zlib.decompress(b64decode(text)), "<u2")


def _moved(file: str, then: Path, now: Path) -> str:
    return str(now / Path(file).relative_to(then)) if Path(file).is_relative_to(then) else file


def _outlines(units: str) -> geopandas.GeoSeries | None:
    try:
        return geopandas.read_parquet(units, columns=["id", "geometry"]).set_index("id").geometry
    except ValueError:
        return None
