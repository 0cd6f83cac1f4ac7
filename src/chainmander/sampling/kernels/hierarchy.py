"""Hierarchical trees: draw them one scale at a time, and join them by linking edges.

A piece is a connected part of one county, or other region, within one district. A district's tree
is hierarchical if it holds a spanning tree of each piece. Linking edges are cut edges that join all
the districts' trees into one.
"""

from typing import NamedTuple

import numpy as np

from chainmander.jit import inlined, kernel
from chainmander.model.kernels.arrays import (
    Forest,
    Graph,
    Plan,
    Work,
    directed_edge,
    head,
    new_forest,
    new_plan,
    reverse,
    tail,
)
from chainmander.model.kernels.districts import gather, is_cut
from chainmander.model.kernels.intrinsics import ONE, either, narrow, signed, unsigned
from chainmander.model.kernels.rng import pick, uniform
from chainmander.sampling.kernels.forests import draw_trees, reroot, resistance


class Hierarchy(NamedTuple):
    """A graph at the scale of its regions, the linking edges of its plan, and room to draw them."""

    region: np.ndarray  # of each unit
    inside: Graph  # with only the edges inside regions
    between: np.ndarray  # the other edges, packed
    linking: Graph  # with the weights that edges have as linking edges
    border_chance: float  # that one of `between` is tried, when it is drawn from all edges
    link: np.ndarray  # the edge from each district toward the root, whose own is a loop
    piece: np.ndarray  # of each unit
    coarse: Graph  # of pieces or districts. Its `edges` are the units' edges that its own stand for
    flat: Plan  # with every node in district 0
    tree: Forest  # on the coarse graph
    roots: np.ndarray


def new_hierarchy(inside: Graph, linking: Graph, border_chance: float, districts: int) -> Hierarchy:
    """Room for the hierarchical trees of a plan.

    Args:
        inside: The graph without the edges between regions.
        linking: The whole graph, weighted by that kind of region alone.
        border_chance: As `Hierarchy.border_chance`.
        districts: How many districts the plan has.
    """
    region, edges, units = linking.region[:, 0].copy(), linking.edges, len(linking.mass)
    coarse = linking._replace(
        first=np.zeros(units + 2, np.uint32),
        head=np.zeros(len(linking.head) + 1, np.uint32),
        edges=np.zeros(len(linking.head), np.uint64),
        relative_weight=np.ones(len(linking.head) + 1),
    )
    return Hierarchy(
        region=region,
        inside=inside._replace(  # a unit with no edge draws a step too, and never takes it
            head=np.append(inside.head, np.uint32(0)),
            relative_weight=np.append(inside.relative_weight, 0),
        ),
        between=edges[region[edges >> 32] != region[edges & 0xFFFFFFFF]],
        linking=linking,
        border_chance=border_chance,
        link=np.zeros(districts, np.uint64),
        piece=np.zeros(units, np.uint32),
        coarse=coarse,
        flat=new_plan(linking, 1),
        tree=new_forest(units),
        roots=np.zeros(units, np.uint32),
    )


@inlined
def chance_of_trying(scales: Hierarchy, u: int, v: int) -> float:
    """The chance that a cut edge between `u` and `v` is added, once it is drawn from all edges."""
    return either(scales.region[u] == scales.region[v], 1.0, scales.border_chance)


@inlined
def _degree(graph: Graph, node: int) -> int:
    return signed(graph.first[node + 1] - graph.first[node])


@kernel
def _span(
    graph: Graph,
    plan: Plan,
    trees: Forest,
    part: np.ndarray,
    roots: np.ndarray,
    work: Work,
    rng: np.ndarray,
) -> int:
    """Draw a tree on each connected part of a district, number them in `part`, and count them."""
    count, nodes = 0, len(part)
    part[:] = nodes
    for node in range(nodes):
        if part[node] == nodes:
            root = narrow(node)
            for member in work.members[: gather(graph, plan.district, work, root, signed(-1))]:
                part[member] = count
                root = either(_degree(graph, member) > _degree(graph, root), member, root)
            roots[count], count = root, count + 1
    for node in range(nodes):
        work.members[node] = node
    draw_trees(graph, plan, trees, work, work.members[:nodes], roots[:count], signed(0), rng)
    return count


@inlined
def _contract(coarse: Graph, edges: np.ndarray, node: np.ndarray, nodes: int) -> None:
    """Fill `coarse` with some `edges` of units, given each unit's `node`."""
    first = coarse.first
    first[: nodes + 2] = 0
    for edge in edges:
        first[node[tail(edge)] + 2] += 1
        first[node[head(edge)] + 2] += 1
    for index in range(nodes):
        first[index + 2] += first[index + 1]
    for edge in edges:
        for way in (edge, reverse(edge)):
            place = first[node[tail(way)] + 1]
            coarse.edges[place], coarse.head[place] = way, node[head(way)]
            first[node[tail(way)] + 1] += 1


@inlined
def _weigh(graph: Graph, coarse: Graph, nodes: int) -> None:
    """Give each edge of `coarse` its weight in `graph`, over the heaviest from the same node."""
    for node in range(nodes):
        start, stop, least = coarse.first[node], coarse.first[node + 1], np.inf
        weights = coarse.relative_weight[start:stop]
        for index, edge in enumerate(coarse.edges[start:stop]):
            weights[index] = resistance(graph, tail(edge), head(edge))
            least = min(least, weights[index])
        for index in range(len(weights)):
            weights[index] = least / weights[index]


@inlined
def _edge_between(coarse: Graph, node: int, other: int, rng: np.ndarray) -> int:
    """One of the units' edges from one coarse node to another, drawn by weight."""
    while True:
        edge = coarse.first[node] + pick(rng, _degree(coarse, node))
        if (coarse.head[edge] == other) & (uniform(rng) < coarse.relative_weight[edge]):
            return coarse.edges[edge]


@kernel
def _join(
    graph: Graph, plan: Plan, scales: Hierarchy, work: Work, nodes: int, cut: bool, rng: np.ndarray
) -> int:
    """Draw edges that join the nodes in `scales.piece` into trees, and count them.

    They are `cut` edges, or else edges between regions that are not. They are drawn by their
    weights in `graph`, and left in `work.candidates`, each directed toward its tree's root.
    """
    count, coarse = unsigned(0), scales.coarse
    for edge in graph.edges if cut else scales.between:
        work.candidates[count] = edge
        count += unsigned(is_cut(plan, edge) == cut)
    _contract(coarse, work.candidates[:count], scales.piece, nodes)
    _weigh(graph, coarse, nodes)
    _span(coarse, scales.flat, scales.tree, work.path[:nodes], scales.roots, work, rng)
    count = unsigned(0)
    for node, above in enumerate(scales.tree.parent[:nodes]):
        if above != node:
            work.candidates[count], count = _edge_between(coarse, node, above, rng), count + ONE
    return signed(count)


@inlined
def _hang(forest: Forest, edge: int) -> None:
    """Hang the tree that holds the tail of `edge` from its head."""
    parent, below = forest
    root = tail(edge)
    while parent[root] != root:
        root = parent[root]
    mass, unit = below[root], tail(edge)
    reroot(forest, unit, mass)
    parent[unit] = head(edge)
    while parent[unit] != unit:
        unit = parent[unit]
        below[unit] += mass


@inlined
def draw_hierarchy(
    graph: Graph, plan: Plan, forest: Forest, scales: Hierarchy, work: Work, rng: np.ndarray
) -> None:
    """Draw a hierarchical tree on every district of `plan`, and the linking edges.

    Each tree, and each set of linking edges, is as likely as the product of its edges' weights. The
    districts must all be in one zone.

    Args:
        forest: Where the trees are written.
        scales: Its `link` is written.
    """
    pieces = _span(scales.inside, plan, forest, scales.piece, scales.roots, work, rng)
    for edge in work.candidates[: _join(graph, plan, scales, work, pieces, False, rng)]:
        _hang(forest, edge)
    for unit, district in enumerate(plan.district):
        scales.piece[unit], scales.link[district] = district, directed_edge(unit, unit)
    links = _join(scales.linking, plan, scales, work, len(plan.mass), True, rng)
    for edge in work.candidates[:links]:
        scales.link[plan.district[tail(edge)]] = edge


@inlined
def stays_inside(forest: Forest, region: np.ndarray, edge: int) -> bool:
    """Whether the path in `forest` between the ends of `edge` keeps to their `region`."""
    u, v = tail(edge), head(edge)
    own = region[u]
    while (u != v) & (region[u] == own) & (region[v] == own):
        lighter = forest.below[u] < forest.below[v]
        u, v = either(lighter, forest.parent[u], u), either(lighter, v, forest.parent[v])
    return (u == v) & (region[u] == own)
