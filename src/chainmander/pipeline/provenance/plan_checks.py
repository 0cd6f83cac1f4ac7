"""Check stored plans from the files alone. Nothing here uses the sampler's code."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from tqdm import tqdm

from chainmander.errors import some

_EDGES_AT_ONCE = 250_000


@dataclass(frozen=True)
class Rules:
    """A graph, and what its plans must satisfy."""

    population: np.ndarray
    edges: np.ndarray  # (edge, end), in order of the first end
    districts: int
    tolerance: float

    @classmethod
    def read(cls, graph: Path, districts: int, tolerance: float) -> "Rules":
        """The rules for so many `districts` within a `tolerance`, on the file `graph`."""
        data = json.loads(graph.read_bytes())
        place = {node["id"]: number for number, node in enumerate(data["nodes"])}
        links = [(a, place[to["id"]]) for a, row in enumerate(data["adjacency"]) for to in row]
        edges = np.array([(a, b) for a, b in links if a < b], np.int32).reshape(-1, 2)
        population = np.array([node["population"] for node in data["nodes"]], np.int64)
        return cls(population, edges, districts, tolerance)

    def faults(self, plans: np.ndarray, cut_edges: np.ndarray) -> dict[str, np.ndarray]:
        """For each rule, which of the (plan, unit) assignments break it."""
        count, k = len(plans), self.districts
        numbered = ((plans >= 0) & (plans < k)).all(axis=1)
        slots = (np.clip(plans, 0, k - 1) + k * np.arange(count)[:, None]).ravel()
        sizes = np.bincount(slots, minlength=count * k).reshape(count, k)
        people = np.bincount(slots, np.tile(self.population, count), count * k).reshape(count, k)
        ideal, slack = Fraction(int(self.population.sum()), k), Fraction(str(self.tolerance))
        least, most = math.ceil(ideal * (1 - slack)), math.floor(ideal * (1 + slack))
        inside = plans.take(self.edges[:, 0], axis=1) == plans.take(self.edges[:, 1], axis=1)
        return {
            f"not districts 0 to {k - 1}": ~numbered | (sizes == 0).any(axis=1),
            "not contiguous": self._pieces(inside) > (sizes > 0).sum(axis=1),
            "not balanced": ((people < least) | (people > most)).any(axis=1),
            "wrong count of cut edges": (~inside).sum(axis=1) != cut_edges,
        }

    def _pieces(self, inside: np.ndarray) -> np.ndarray:
        """Count each plan's connected pieces, in one graph that has a copy for every plan."""
        count, units = len(inside), len(self.population)
        # A cut edge becomes a loop, which joins nothing.
        heads = self.edges[:, 0] + inside * (self.edges[:, 1] - self.edges[:, 0])
        heads += units * np.arange(count, dtype=np.int32)[:, None]
        degrees = np.tile(np.bincount(self.edges[:, 0], minlength=units), count)
        starts = np.r_[0, degrees.cumsum()].astype(np.int32)
        graph = csr_array((np.ones(heads.size), heads.ravel(), starts), shape=(count * units,) * 2)
        pieces, piece = connected_components(graph, directed=False)
        owner = np.empty(pieces, np.int64)
        owner[piece] = np.arange(count).repeat(units)
        return np.bincount(owner, minlength=count)


def _batches(folder: Path, size: int) -> Iterator[tuple[np.ndarray, ...]]:
    """Chains, draws, cut edges and flattened plans, from every file that a reader would take."""
    for path in sorted(folder.glob("[!._]*")):
        columns = ["chain", "draw", "cut_edges", "assignment"]
        for batch in pq.ParquetFile(path).iter_batches(size, columns=columns, use_threads=False):
            arrays = [*(batch[name] for name in columns[:3]), batch["assignment"].flatten()]
            yield tuple(np.asarray(array) for array in arrays)


def _scan(folder: Path, rules: Rules, plans: int) -> tuple[Counter, dict[str, str], dict[int, int]]:
    """How many plans have each fault, a sentence on each that occurs, and each chain's length."""
    broken: dict[str, list[str]] = {}
    counts = Counter[str]()
    drawn: dict[int, int] = {}
    size = 1 + _EDGES_AT_ONCE // max(len(rules.edges), 1)
    with tqdm(desc=str(folder), total=plans, unit="plan", delay=5, leave=False) as progress:
        for chain, draw, cut_edges, flat in _batches(folder, size):
            assignments = flat.reshape(len(chain), len(rules.population)).astype(np.int32)
            faults = rules.faults(assignments, cut_edges)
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
    found = [sentence for fault, sentence in sentences.items() if fault not in allowed]
    found += [
        f"{folder}: {fault} in {counts[fault]:,} of the plans, but ensemble.json says {count:,}"
        for fault, count in allowed.items()
        if count is not None and count != counts[fault]
    ]
    if (sum(drawn.values()), sorted(drawn)) != (info["plans"], list(range(info["chains"]))):
        found.append(
            f"{folder} has {sum(drawn.values()):,} plans in {len(drawn)} chains; "
            f"ensemble.json says {info['plans']:,} in {info['chains']}"
        )
    return found
