"""Small random towns, and the true verdicts on their plans. It imports nothing of chainmander."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from statistics import mean, median

import networkx as nx

Plan = frozenset[frozenset[int]]
Key = tuple[str, int]  # a statistic, and its rank or else 0

SHAPES = [(4, 4, 3), (4, 4, 4), (4, 5, 4), (4, 5, 5), (5, 5, 5), (4, 6, 6), (5, 6, 6)]
MOST_PLANS = 100


@dataclass
class Town:
    """A graph whose units have `pop`, `R` and `D`, an ensemble's settings, and every valid plan."""

    graph: nx.Graph
    districts: int
    ensemble: dict
    plans: list[Plan]
    probabilities: list[float]


def valid_plans(graph: nx.Graph, districts: int, tolerance: float) -> list[Plan]:
    """Take each possible district of the first unit, and divide the rest in the same way."""
    people = dict(graph.nodes("pop"))
    ideal = Fraction(sum(people.values()), districts)
    least, most = (ideal * (1 + sign * Fraction(str(tolerance))) for sign in (-1, 1))
    least, most = math.ceil(least), math.floor(most)

    def parts(left: frozenset[int]) -> Iterator[frozenset[int]]:
        layer = {frozenset([min(left)])}
        while layer := {part for part in layer if sum(map(people.get, part)) <= most}:
            yield from (part for part in layer if sum(map(people.get, part)) >= least)
            layer = {
                p | {v} for p in layer for u in p for v in graph[u] if v in left and v not in p
            }

    known: dict[tuple[frozenset[int], int], list[Plan]] = {}

    def divide(left: frozenset[int], count: int) -> list[Plan]:
        if not count * least <= sum(map(people.get, left)) <= count * most:
            return []
        if not left or not count:
            return [frozenset()] * (not left)
        if (left, count) not in known:
            known[left, count] = [
                rest | {part} for part in parts(left) for rest in divide(left - part, count - 1)
            ]
        return known[left, count]

    return sorted(divide(frozenset(graph), districts), key=lambda plan: sorted(map(sorted, plan)))


def weight(graph: nx.Graph, plan: Plan, ensemble: dict) -> float:
    """A plan's probability under an ensemble's settings, up to a constant."""
    trees = math.prod(round(nx.number_of_spanning_trees(graph.subgraph(part))) for part in plan)
    cuts = sum(nx.cut_size(graph, part) for part in plan) / 2
    score = ensemble.get("score", {}).get("cut_edges", 0) * cuts
    return trees ** ensemble.get("tree_weight", 1) * math.exp(-score)


def random_town(seed: int) -> Town:
    """A grid with some diagonals and uneven people, that has 1 to 100 valid plans."""
    rng = random.Random(seed)
    while True:
        rows, columns, districts = rng.choice(SHAPES)
        graph, diagonals = nx.grid_2d_graph(rows, columns), rng.choice([0, 0, 0.3])
        corners = [(r, c) for r in range(rows - 1) for c in range(columns - 1)]
        graph.add_edges_from(
            ((r, c), (r + 1, c + 1)) for r, c in corners if rng.random() < diagonals
        )
        graph, lean = nx.convert_node_labels_to_integers(graph), rng.uniform(-0.05, 0.05)
        for unit in graph:
            people = rng.randint(500, 1500)
            republicans = round(people * (rng.uniform(0.3, 0.7) + lean))
            graph.nodes[unit].update(pop=people, R=republicans, D=people - republicans)
        ensemble = {"tolerance": rng.choice([0.01, 0.02, 0.03, 0.05])}
        ensemble |= rng.choice([{}, {}, {}, {"tree_weight": 0}, {"score": {"cut_edges": 0.5}}])
        if 1 <= len(plans := valid_plans(graph, districts, ensemble["tolerance"])) <= MOST_PLANS:
            weights = [weight(graph, plan, ensemble) for plan in plans]
            return Town(graph, districts, ensemble, plans, [w / sum(weights) for w in weights])


def statistics(graph: nx.Graph, plan: Plan) -> dict[Key, float]:
    """A plan's statistics for the Republicans. The declination of a sweep is infinite."""
    votes = [[sum(graph.nodes[unit][party] for unit in part) for party in "RD"] for part in plan]
    shares, k = sorted(Fraction(r, r + d) for r, d in votes), len(votes)
    won, lost = [s for s in shares if s > 0.5], [s for s in shares if s < 0.5]
    wasted = [
        (d - (r + d) / 2 if d > r else d) - (r - (r + d) / 2 if r > d else r) for r, d in votes
    ]
    declination = math.inf if won else -math.inf
    if won and lost:
        rises = (1 - 2 * mean(lost)) * k / len(lost), (2 * mean(won) - 1) * k / len(won)
        declination = 2 / math.pi * (math.atan(rises[0]) - math.atan(rises[1]))
    return {
        ("seats", 0): len(won),
        ("efficiency_gap", 0): sum(wasted) / sum(map(sum, votes)),
        ("mean_median", 0): float(median(shares) - mean(shares)),
        ("declination", 0): declination,
        **{("share", rank): float(share) for rank, share in enumerate(shares, 1)},
    }


def true_tails(town: Town, plan: Plan) -> dict[Key, tuple[float, float] | None]:
    """The probabilities of a value at most and at least the plan's; None if it has none."""
    every = [statistics(town.graph, each) for each in town.plans]
    pairs = list(zip(every, town.probabilities, strict=True))
    return {
        key: (
            math.fsum(p for values, p in pairs if values[key] <= own + 1e-10),
            math.fsum(p for values, p in pairs if values[key] >= own - 1e-10),
        )
        if math.isfinite(own)
        else None
        for key, own in statistics(town.graph, plan).items()
    }


def true_verdict(tails: tuple[float, float] | None) -> str:
    """The word that docs/outputs.md gives for a pair of tails."""
    if tails is None:
        return "undefined"
    smaller = round(min(tails), 12)
    return "outlier" if smaller <= 0.025 else "unusual" if smaller <= 0.05 else "typical"
