"""Check stored plans from the files alone. Nothing here uses the sampler's code."""

import json
import math
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from tqdm import tqdm

from chainmander.config.districts import as_members
from chainmander.errors import some
from chainmander.pipeline.provenance.limits import Limit, read_limits
from chainmander.pipeline.provenance.map_checks import FAULTS, Places, read_places
from chainmander.pipeline.provenance.term_values import StudyMap

_EDGES_AT_ONCE = 250_000


@dataclass(frozen=True)
class Rules:
    """A graph, and what its plans must satisfy."""

    population: np.ndarray
    edges: np.ndarray  # (edge, end), in order of the first end
    districts: int | Mapping[Any, int]  # as in the config
    tolerance: float
    places: Places = field(default_factory=Places)
    zone_members: Mapping[str, list[int]] = field(default_factory=dict)  # of each district, sorted
    limits: Sequence[Limit] = ()

    @classmethod
    def read(
        cls,
        graph: Path,
        districts: int | Mapping[Any, int],
        tolerance: float,
        ensemble: Mapping[str, Any] | None = None,
        plans: Container[str] = (),
        info: Mapping[str, Any] | None = None,
    ) -> Rules:
        """The rules of an ensemble, on its study's graph.

        Args:
            graph: The study's graph.json, beside its folder of given plans.
            districts: The study's, as in the config.
            tolerance: The ensemble's, as a fraction.
            ensemble: Its settings in the manifest, for any other rules.
            plans: The names of the study's given plans.
            info: The ensemble's ensemble.json, as `read_limits` takes it.
        """
        data = json.loads(graph.read_bytes())
        place = {node["id"]: number for number, node in enumerate(data["nodes"])}
        rows = enumerate(data["adjacency"])
        links = [(a, to) for a, row in rows for to in row if a < place[to["id"]]]
        edges = np.array([(a, place[to["id"]]) for a, to in links], np.int32).reshape(-1, 2)
        borders = np.array([to.get("shared_perim") for _, to in links], float)
        nodes = pd.DataFrame(data["nodes"])
        places = read_places(graph.parent, nodes, edges, plans, ensemble or {})
        population = nodes["population"].to_numpy(np.int64)
        study = StudyMap(graph.parent, nodes, edges, borders, as_members(districts))
        limits = read_limits(study, ensemble or {}, info or {})
        return cls(population, edges, districts, tolerance, places, limits=limits)

    @cached_property
    def members(self) -> np.ndarray:
        """How many members each district elects, fewest first."""
        return np.array(as_members(self.districts))

    @cached_property
    def _ideal(self) -> Fraction:
        return Fraction(int(self.population.sum()), int(self.members.sum()))

    def deviation(self, people: np.ndarray, members: np.ndarray | int) -> np.ndarray:
        """How far so many `people` are from the ideal for so many `members`, as a signed share."""
        return people / (members * float(self._ideal)) - 1

    def nearest_members(self, people: np.ndarray) -> np.ndarray:
        """The members with which each district of so many `people` deviates least."""
        sizes = np.unique(self.members)
        return sizes[np.abs(self.deviation(people[..., None], sizes)).argmin(axis=-1)]

    def fits(self, people: np.ndarray, members: np.ndarray) -> np.ndarray:
        """Whether districts of so many `people` and `members` are within the tolerance, exactly."""
        slack, sizes = Fraction(str(self.tolerance)), range(self.members[-1] + 1)
        least = np.array([math.ceil(size * self._ideal * (1 - slack)) for size in sizes])
        most = np.array([math.floor(size * self._ideal * (1 + slack)) for size in sizes])
        return (least[members] <= people) & (people <= most[members])

    def faults(self, plans: np.ndarray, cut_edges: np.ndarray) -> dict[str, np.ndarray]:
        """For each rule, which of the (plan, unit) assignments break it."""
        count, k = len(plans), len(self.members)
        numbered, plans = ((plans >= 0) & (plans < k)).all(axis=1), np.clip(plans, 0, k - 1)
        slots = (plans + k * np.arange(count)[:, None]).ravel()
        sizes = np.bincount(slots, minlength=count * k).reshape(count, k)
        people = np.bincount(slots, np.tile(self.population, count), count * k).reshape(count, k)
        frozen = self.places.equal_to_frozen(plans, sizes)
        members = self.members[people.argsort(kind="stable").argsort()]  # the larger elect more
        found = {
            f"not districts 0 to {k - 1}": ~numbered | (sizes == 0).any(axis=1),
            "not contiguous": ((self.pieces(plans, k) > 1) & ~frozen).any(axis=1),
            "not balanced": ~(self.fits(people, members) | frozen).all(axis=1),
            "wrong count of cut edges": (~self._inside(plans)).sum(axis=1) != cut_edges,
            **self.places.faults(plans, frozen),
        }
        if self.zone_members:
            misallotted = self._misallotted(plans, members)
            found[FAULTS["within"]] = found.get(FAULTS["within"], False) | misallotted
        return found

    def beyond_limits(
        self, plans: np.ndarray, stored: Mapping[str, np.ndarray]
    ) -> dict[str, np.ndarray]:
        """For each limit, which `plans` break it. `stored` has their columns."""
        plans = np.clip(plans, 0, len(self.members) - 1)
        return {limit.fault: limit.broken(plans, stored) for limit in self.limits}

    def _misallotted(self, plans: np.ndarray, members: np.ndarray) -> np.ndarray:
        """Whether the districts of some zone do not have the members that they should.

        A district is of the zone that has its first unit.
        """
        wrong, rows = np.zeros(len(plans), dtype=bool), np.arange(len(plans))[:, None]
        first = np.full(members.shape, len(self.population))
        np.minimum.at(first, (rows, plans), np.arange(len(self.population)))
        for name in self.zone_members.keys() & self.places.zones.keys():
            own = np.isin(first, self.places.zones[name])
            wanted = Counter(self.zone_members[name])
            for size in {*wanted, *self.members.tolist()}:
                wrong |= (own & (members == size)).sum(axis=1) != wanted[size]
        return wrong

    def _inside(self, plans: np.ndarray) -> np.ndarray:
        return plans.take(self.edges[:, 0], axis=1) == plans.take(self.edges[:, 1], axis=1)

    def pieces(self, plans: np.ndarray, districts: int) -> np.ndarray:
        """Count the connected pieces of so many `districts` in `plans`, shaped (plan, district)."""
        count, units = plans.shape
        # One graph has a copy for every plan. A cut edge becomes a loop, which joins nothing.
        heads = self.edges[:, 0] + self._inside(plans) * (self.edges[:, 1] - self.edges[:, 0])
        heads += units * np.arange(count, dtype=np.int32)[:, None]
        degrees = np.tile(np.bincount(self.edges[:, 0], minlength=units), count)
        starts = np.r_[0, degrees.cumsum()].astype(np.int32)
        graph = csr_array((np.ones(heads.size), heads.ravel(), starts), shape=(count * units,) * 2)
        pieces, piece = connected_components(graph, directed=False)
        owner = np.empty(pieces, np.int64)
        owner[piece] = (plans + districts * np.arange(count)[:, None]).ravel()
        return np.bincount(owner, minlength=count * districts).reshape(count, districts)


def _batches(folder: Path, size: int) -> Iterator[dict[str, np.ndarray]]:
    """The columns of every file that a reader would take, with `assignment` flattened."""
    for path in sorted(folder.glob("[!._]*")):
        for batch in pq.ParquetFile(path).iter_batches(size, use_threads=False):
            columns = dict(zip(batch.column_names, batch.columns, strict=True))
            columns["assignment"] = batch["assignment"].flatten()
            yield {name: np.asarray(column) for name, column in columns.items()}


def _scan(folder: Path, rules: Rules, plans: int) -> tuple[Counter, dict[str, str], dict[int, int]]:
    """How many plans have each fault, a sentence on each that occurs, and each chain's length."""
    broken: dict[str, list[str]] = {}
    counts = Counter[str]()
    drawn: dict[int, int] = {}
    size = 1 + _EDGES_AT_ONCE // max(len(rules.edges), 1)
    with tqdm(desc=str(folder), total=plans, unit="plan", delay=5, leave=False) as progress:
        for stored in _batches(folder, size):
            chain, draw, flat = stored["chain"], stored["draw"], stored["assignment"]
            assignments = flat.reshape(len(chain), len(rules.population)).astype(np.int32)
            faults = rules.faults(assignments, stored["cut_edges"])
            faults |= rules.beyond_limits(assignments, stored)
            first = drawn.get(int(chain[0]), 0)
            faults["out of sequence"] = (chain != chain[0]) | (draw != first + np.arange(len(draw)))
            drawn[int(chain[0])] = first + len(draw)
            for fault, rows in faults.items():
                counts[fault] += int(rows.sum())
                examples = broken.setdefault(fault, [])
                for row in np.flatnonzero(rows)[: 3 - len(examples)]:
                    examples.append(f"chain {chain[row]} draw {draw[row]}")
            progress.update(len(chain))
    sentences = {
        fault: f"{folder}: {fault} in {counts[fault]:,} of the plans, such as {some(examples)}"
        for fault, examples in broken.items()
        if examples
    }
    return counts, sentences, drawn


def check_plans(folder: Path, rules: Rules, plans: int, chains: int) -> list[str]:
    """What is wrong with the dataset in `folder`, which should hold so many plans and chains."""
    _, sentences, drawn = _scan(folder, rules, plans)
    found = list(sentences.values())
    if drawn != {chain: plans // chains + (chain < plans % chains) for chain in range(chains)}:
        found.append(
            f"{folder} has {sum(drawn.values()):,} plans in {len(drawn)} chains; "
            f"the config asks for {plans:,}, shared evenly among {chains}"
        )
    return found


def check_imported_plans(folder: Path, rules: Rules, info: Mapping[str, Any]) -> list[str]:
    """What is wrong with the plans in `folder`, which another tool drew.

    They may break `rules`, but only as many of them as their ensemble.json, `info`, says.
    """
    counts, sentences, drawn = _scan(folder, rules, info["plans"])
    stated = info["imported"]["broken"]
    allowed = {"not contiguous": stated["contiguity"], "not balanced": stated["tolerance"]}
    allowed |= {fault: stated.get(rule, 0) for rule, fault in FAULTS.items()}
    allowed |= {limit.fault: stated["limits"][limit.term] for limit in rules.limits}
    if not rules.places.borders:  # `zone_districts` under `freeze` alone has no count of its own
        allowed[FAULTS["within"]] = stated.get("within")
    found = [sentence for fault, sentence in sentences.items() if fault not in allowed]
    found += [
        f"{folder}: {fault} in {counts[fault]:,} of the plans, but ensemble.json says {count:,}"
        for fault, count in allowed.items()
        if count is not None and count != counts[fault]
    ]
    unasked = ["not balanced"] if stated["tolerance"] is None else []
    if stated["any"] < (most := max(counts[f] for f in allowed if f not in unasked)):
        found.append(
            f"{folder}: {most:,} plans break a rule, but ensemble.json says {stated['any']:,}"
        )
    if (sum(drawn.values()), sorted(drawn)) != (info["plans"], list(range(info["chains"]))):
        found.append(
            f"{folder} has {sum(drawn.values()):,} plans in {len(drawn)} chains; "
            f"ensemble.json says {info['plans']:,} in {info['chains']}"
        )
    return found
