"""What a step of a tree sampler is made of, and the arrays that its kernel works in."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chainmander.errors import InputError
from chainmander.model.hierarchical_trees import fineness
from chainmander.model.kernels.arrays import Graph, new_boundary_edges, new_forest
from chainmander.model.problem import Problem
from chainmander.model.target import Target
from chainmander.sampling.kernels.hierarchy import new_hierarchy
from chainmander.sampling.kernels.linked_walks import COARSE, SLIDE, SWAP, TRIPLES
from chainmander.sampling.kernels.walks import INNER, OUTER, PAIRS, SHORT, Mix, Zones

USUAL_DISTRICT = 250  # units, as with precincts and congressional districts
# How much likelier to be dropped an edge between counties of precincts is than one inside. That is
# enough for a move to undo a split where it can, and any more would only cost tries.
BORDER_PREFERENCE = 12
MOST_EFFORT = 30  # how many times as often a cramped zone is tried as a roomy one
AIMED_PER_NODE = 7  # places in an aim that follow the effort, for each that does not


class LinkedMix(NamedTuple):
    """A step of the cycle walk on hierarchical trees, and the most between two draws of them."""

    moves: np.ndarray  # a palindrome
    longest_run: int


def _is_scored(target: Target) -> bool:
    return any(term.acts for term in target.terms.values())


def _palindrome(half: list[int]) -> np.ndarray:
    return np.array(half + half[::-1])


def cycle_moves(target: Target, counts_trees: bool) -> np.ndarray:
    """A step of the cycle walk on `target`, in the proportions that were measured to mix fastest.

    Args:
        counts_trees: Whether each move that is tried needs a determinant.
    """
    # Cycles through two districts turn up six times as often as those through three, and are
    # needed about equally.
    outer = [OUTER] * 5 + [OUTER | PAIRS]
    # A strong score rejects most long moves. Short ones pay if they need no determinant.
    short = SHORT if _is_scored(target) and not counts_trees else 0
    # Heavy edges hold trees in place, so that few cycles offer a cut.
    heavy = target.region_weights or target.problem.nodes.merges
    extra = [OUTER | PAIRS, INNER, INNER] if heavy else []
    return _palindrome([move | short for move in outer] + outer + [INNER] + extra)


def aim_for(problem: Problem, effort: ArrayLike) -> np.ndarray:
    """The `Mix.aim` that tries each district in proportion to the mean `effort` of its people.

    Every node is listed once besides, so that no district goes untried.

    Raises:
        InputError: `effort` is not one positive number for each unit.
    """
    nodes, effort = problem.nodes, np.asarray(effort)
    numbers = effort.shape == (len(problem.units),) and effort.dtype.kind in "iuf"
    if not (numbers and (effort > 0).all() and np.isfinite(effort).all()):
        raise InputError(
            f"effort must be a positive number for each of the {len(problem.units):,} units, in "
            "the order of the graph's nodes."
        )
    chances = effort[nodes.first_unit] / effort.max() * nodes.people
    aimed = evenly_spaced(chances, AIMED_PER_NODE * len(nodes))
    return np.concatenate([aimed, np.arange(len(nodes))]).astype(np.uint32)


def evenly_spaced(weights: np.ndarray, count: int) -> np.ndarray:
    """`count` indices into `weights`, each repeated about in proportion to its weight."""
    running = np.cumsum(weights)
    points = (np.arange(count) + 0.5) * running.max(initial=0) / max(count, 1)
    return np.searchsorted(running, points)


def _district_size(target: Target) -> float:
    """The units of an average district."""
    return len(target.problem.nodes) / target.problem.nodes.districts


def linked_mix(target: Target) -> LinkedMix:
    """The cycle walk on the hierarchical trees of `target`, as it was measured to mix fastest."""
    ring, short = PAIRS | TRIPLES, SHORT * _is_scored(target)
    coarse = [ring | INNER] * 3 + [TRIPLES | INNER] * 2 + [TRIPLES] * 5 + [ring | short]
    regions = np.unique(target.trees.linking_arrays.region)
    coarse *= len(regions) > 1  # or there is no such edge to draw
    # Other regions' weights make trees slow to draw, so moves inside districts renew them.
    fine = [ring | short, ring | INNER * (target.trees.contrast > 1), TRIPLES, TRIPLES, TRIPLES]
    fine *= round(_district_size(target) ** 0.5 / 2)  # the finer the units, the fewer edges are cut
    half = [move | COARSE for move in coarse] + [SWAP] * 2 + fine + [SWAP] * 2
    return LinkedMix(_palindrome([*half, ring | INNER, SLIDE]), steps_between_draws(target))


def steps_between_draws(target: Target) -> int:
    """The steps on the hierarchical trees of `target` that take a few times as long as a draw."""
    weighted = target.trees.contrast > 1
    slowness = max(1, _district_size(target) / USUAL_DISTRICT) ** 0.25 * (1 + weighted)
    return round(10 * max(target.problem.nodes.districts, 5) * slowness)


def _zones(problem: Problem) -> Zones:
    """Share the steps among the zones, so that all mix about as soon.

    A zone needs steps for each district but one, and more the less room its population leaves.
    """
    zones = problem.nodes.zones
    room = np.array([problem.people_bounds.room(zone.people, zone.members) + 1 for zone in zones])
    cramped = np.minimum(room.max(initial=1) / np.maximum(room, 1), MOST_EFFORT)
    effort = np.cumsum(cramped * [max(len(zone.members) - 1, 1) for zone in zones])
    return Zones(problem.nodes.starts, effort / effort.max(initial=1))


def walk_arguments(target: Target, mix: Mix) -> tuple[Any, ...]:
    """The last arguments of `run_walk` on `target`, from `mix` on."""
    nodes = target.problem.nodes
    forests = new_forest(len(nodes)), new_forest(len(nodes))
    boundary = new_boundary_edges(target.trees.arrays, nodes.districts)
    return mix, _zones(target.problem), *forests, boundary


def _without_borders(graph: Graph, tail: np.ndarray, region: np.ndarray) -> Graph:
    """`graph` for drawing trees inside regions. `tail` is that of each directed edge."""
    inside = region[tail] == region[graph.head]
    first = np.searchsorted(tail[inside], np.arange(len(region) + 1)).astype(np.uint32)
    return graph._replace(
        first=first, head=graph.head[inside], relative_weight=graph.relative_weight[inside]
    )


def linked_walk_arguments(target: Target, mix: LinkedMix) -> tuple[Any, ...]:
    """The last arguments of `run_linked_walk` on `target`, from those in `mix` on."""
    nodes, linking = target.problem.nodes, target.trees.linking_arrays
    inside = _without_borders(target.trees.arrays, nodes.tail, linking.region[:, 0])
    region = str(target.hierarchy)
    preference = BORDER_PREFERENCE * fineness(target.problem, region)
    border_chance = min(1.0, preference / target.region_weights.get(region, 1))
    scales = new_hierarchy(inside, linking, border_chance, nodes.districts)
    return *mix, new_forest(len(nodes)), scales
