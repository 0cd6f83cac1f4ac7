"""Divide one zone into contiguous districts of the right populations, at random."""

import random
from typing import NamedTuple

import numpy as np

from chainmander.model.bounds import Bounds
from chainmander.model.kernels.arrays import (
    COUNT_BITS,
    Graph,
    as_masses,
    new_boundary_edges,
    new_forest,
    new_plan,
    new_work,
)
from chainmander.model.kernels.scoring import ScoreState, TermData
from chainmander.model.score import Summand, build_score
from chainmander.model.terms._base import TermKernel, add_columns
from chainmander.sampling.kernels.bipartition import split_region
from chainmander.sampling.kernels.walks import INNER, OUTER, PAIRS, SHORT, Mix, Zones, run_walk

TREES_PER_SPLIT = 20
PATIENCE = 6_000_000  # units put in trees before one tolerance is given up: a fraction of a second
STAGES, STEPS = 2000, 4000  # of tightening, and of the cycle walk in each: a few seconds in all
LARGE = 200  # nodes in a district; beyond that a step costs more, so there are fewer stages
STALLED = 12  # stages without a gain, after which the bounds are widened again
PRESSURE = 3.0  # the score of a district that is as far beyond the true bounds as any may be
_MIX = Mix(np.array([OUTER | SHORT, PAIRS | SHORT, INNER, PAIRS | SHORT, OUTER | SHORT]), 0.002)


class Task(NamedTuple):
    """A zone to divide.

    Attributes:
        graph: Its nodes.
        sizes: The numbers of members that a district may have.
        counts: How many districts of each size it is to have.
        bounds: The least and the most people of each size, shaped (size, 2).
    """

    graph: Graph
    sizes: np.ndarray
    counts: np.ndarray
    bounds: np.ndarray


def divide(
    graph: Graph, members: np.ndarray, bounds: Bounds, rng: random.Random
) -> np.ndarray | None:
    """A random balanced plan of a zone, or None if a few seconds' search finds none.

    Where splitting fails at the true bounds, it is done at wider ones, which are then tightened.

    Args:
        graph: The zone's nodes.
        members: The members of each of its districts.
        bounds: The populations that they may have.
        rng: The generator.

    Returns:
        Each node's district, from 0.
    """
    task = Task(graph, bounds.sizes, bounds.counts(members), bounds.table)
    if (plan := _split(task, rng)) is not None:
        return plan
    gaps = np.append(bounds.table[1:, 0] - bounds.table[:-1, 1], bounds.table[0, 0])
    widest = (gaps.min() - 1) // 2  # which keeps the sizes apart
    slack = max(bounds.table[0, 1] - bounds.table[0, 0], bounds.table[0, 1] // 200, 1)
    while plan is None:
        slack = min(3 * slack, widest)
        plan = _split(task._replace(bounds=_widened(task.bounds, slack)), rng)
        if plan is None and slack == widest:
            return None
    return _tighten(task, plan, slack, rng)


def _widened(bounds: np.ndarray, slack: int) -> np.ndarray:
    return bounds + np.array([-slack, slack])


def _split(task: Task, rng: random.Random) -> np.ndarray | None:
    """Split regions along random trees until each is one district.

    One that will not split is merged with a neighbour, and the two are split again.
    """
    graph, districts = task.graph, int(task.counts.sum())
    plan, work, tree = new_plan(graph, districts), new_work(graph), new_forest(len(graph.mass))
    tail = np.arange(len(graph.mass)).repeat(np.diff(graph.first))
    state, effort = np.array([rng.getrandbits(64)], np.uint64), 0
    holds = np.zeros((districts, len(task.sizes)), int)  # the districts that each region is to hold
    holds[0] = task.counts
    while (totals := holds.sum(axis=1)).max() > 1:
        region, label = int(totals.argmax()), int(totals.argmin())
        inside, shares = plan.district == region, _shares(task.sizes, holds[region], rng)
        needs = np.stack([_needs(task, shares), _needs(task, holds[region] - shares)], axis=1)
        if members := split_region(
            graph, plan, work, tree, int(inside.argmax()), needs, label, TREES_PER_SPLIT, state
        ):
            holds[region], holds[label] = holds[region] - shares[members], shares[members]
            continue
        effort += TREES_PER_SPLIT * (inside.sum() + 100) + len(graph.head) // 5
        if effort > PATIENCE + 100 * len(graph.head):
            return None
        across = graph.head[inside[tail] & ~inside[graph.head]]
        if len(across):
            other = plan.district[across[rng.randrange(len(across))]]
            plan.district[plan.district == other] = region
            holds[region], holds[other] = holds[region] + holds[other], 0
    return plan.district


def _shares(sizes: np.ndarray, counts: np.ndarray, rng: random.Random) -> np.ndarray:
    """For each number of members, some of the districts that have so many together, or none.

    The result is counts by size, shaped (members + 1, size).
    """
    shares = np.zeros((counts @ sizes + 1, len(sizes)), int)
    if len(sizes) == 1:
        shares[:: sizes[0], 0] = np.arange(counts[0] + 1)
        return shares
    districts, reached = np.arange(len(sizes)).repeat(counts).tolist(), np.arange(len(shares)) == 0
    for size in rng.sample(districts, len(districts)):
        new = np.flatnonzero(reached[: -sizes[size]] & ~reached[sizes[size] :])
        shares[new + sizes[size]] = shares[new] + np.eye(len(sizes), dtype=int)[size]
        reached[new + sizes[size]] = True
    return shares


def _needs(task: Task, shares: np.ndarray) -> np.ndarray:
    """The least and most people, and the least nodes, of a region for each row of `shares`.

    A region of several districts keeps some slack for the splits to come.
    """
    people, members = task.graph.mass.sum() >> COUNT_BITS, task.counts @ task.sizes
    low, high = task.counts @ task.bounds
    room = min((high - low) / 2, people - low + members, high - people + members) / members
    districts, (least, most) = shares.sum(axis=1), (shares @ task.bounds).T
    spare = room * (shares @ task.sizes) * (1 - 1 / np.sqrt(np.maximum(districts, 1)))
    return np.column_stack([least + spare, most - spare, np.where(districts, districts, np.inf)])


def _excess(data: TermData, state: ScoreState, district: int) -> float:
    """How many people a district has beyond the nearest bounds."""
    people, least = data.table[district, 0], np.inf
    for size in range(0, len(data.constants), 2):
        least = min(least, max(data.constants[size] - people, people - data.constants[size + 1]))
    return max(least, 0.0)


def _tighten(task: Task, start: np.ndarray, widest: int, rng: random.Random) -> np.ndarray | None:
    """Run the cycle walk in stages, each with bounds that only just hold its worst district.

    A score on the people beyond the true bounds draws in the other districts meanwhile.
    """
    graph, nodes, districts = task.graph, len(task.graph.mass), int(task.counts.sum())
    columns = (graph.mass >> COUNT_BITS,)
    excess = TermKernel(
        add_columns, _excess, units=columns, constants=task.bounds.ravel(), table_columns=1
    )
    plan, work = new_plan(graph, districts), new_work(graph)
    score = build_score(graph, districts, [Summand(excess)])
    zones = Zones(np.array([[0, 0, 0], [districts, len(graph.edges), nodes]]), np.ones(1))
    trees = _MIX, zones, new_forest(nodes), new_forest(nodes), new_boundary_edges(graph, districts)
    plan.district[:], state = start, np.array([rng.getrandbits(64)], np.uint64)
    slack, best, stalled = widest, np.inf, 0
    for _ in range(1 + STAGES * LARGE // max(LARGE, nodes // districts)):
        plan = plan._replace(bounds=as_masses(_widened(task.bounds, slack)))
        score.weights[0] = PRESSURE / slack
        run_walk(graph, plan, score, work, STEPS + 20 * districts, state, *trees)
        if not (worst := int(score.by_district.max())):
            return plan.district
        best, stalled = (score.values[0], 0) if score.values[0] < best else (best, stalled + 1)
        slack = worst
        if stalled == STALLED:
            slack, best, stalled = min(4 * worst, widest), np.inf, 0
    return None
