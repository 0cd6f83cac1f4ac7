"""The arrays that the kernels share.

A dart is an edge seen from one of its ends: one word that holds its tail and its head. A mass
holds people in its high bits and a count of units in its low ones, so one sum gives both, and
even an unpopulated unit has some mass.
"""

from typing import NamedTuple

import numpy as np

from chainmander.jit import inlined
from chainmander.model.kernels.intrinsics import narrow, unsigned

COUNT_BITS = 24
COUNT_MASK = (1 << COUNT_BITS) - 1
LARGEST_RING = 3  # the most districts that one move changes


class Graph(NamedTuple):
    """The dual graph. Unit u's darts are first[u] to first[u + 1] - 1."""

    first: np.ndarray
    head: np.ndarray  # of each dart
    edges: np.ndarray  # one dart of each
    mass: np.ndarray
    region: np.ndarray  # (unit, weighted kind of region)
    region_resistance: np.ndarray  # 1 / weight of an edge inside a region of each kind
    relative_weight: np.ndarray  # of each dart, to its unit's heaviest


class Plan(NamedTuple):
    """The current plan, and the least and most mass that a district may have."""

    district: np.ndarray
    trial: np.ndarray  # the same, but for the units of a move that is being tried
    mass: np.ndarray
    cuts: np.ndarray  # one number: the count of cut edges
    moves: np.ndarray  # one number: the count of moves accepted
    low: int
    high: int


class Move(NamedTuple):
    """How a plan's trial differs from it."""

    units: np.ndarray  # those that would change district
    ring: np.ndarray  # the districts that would change
    cuts: int  # the number of cut edges that there would be


class Forest(NamedTuple):
    """Rooted trees. A root is its own parent; `below` is the mass of a unit's subtree."""

    parent: np.ndarray
    below: np.ndarray


class Rims(NamedTuple):
    """Each district's outgoing darts, darts[start:stop], with room until the next start."""

    start: np.ndarray
    stop: np.ndarray
    darts: np.ndarray


class Work(NamedTuple):
    """Scratch space, sized from the graph. The drawing of trees borrows some under other names."""

    members: np.ndarray  # units of a region
    order: np.ndarray  # the same units, parents before children
    moved: np.ndarray  # units that a move would hand to another district
    marked: np.ndarray  # all zero between uses
    path: np.ndarray  # units along a cycle
    side: np.ndarray
    ring: np.ndarray  # the districts that a move changes
    doors: np.ndarray  # a dart from each of them into the next
    old_cut: np.ndarray
    new_cut: np.ndarray
    prefix: np.ndarray  # running mass along the cycle, for two turns; it starts at zero
    resistance: np.ndarray  # running resistance along the cycle
    anchors: np.ndarray  # gaps at which a cut may begin
    weights: np.ndarray  # of each anchor's cuts
    running: np.ndarray  # running weight of the anchors, as seen from one of them
    candidates: np.ndarray  # darts that a move may cut
    rims: np.ndarray  # (place in the ring, dart): the rims that a move would leave
    rim_lengths: np.ndarray
    visit: np.ndarray  # which of a flip's searches has reached each unit
    pending: np.ndarray  # how many units each search has yet to look round


@inlined
def dart_from(u: int, v: int) -> int:
    return unsigned(u) << unsigned(32) | unsigned(v)


@inlined
def tail(dart: int) -> int:
    return narrow(dart >> unsigned(32))


@inlined
def head(dart: int) -> int:
    return narrow(dart)


@inlined
def reverse(dart: int) -> int:
    return dart_from(head(dart), tail(dart))


def new_rims(graph: Graph, districts: int) -> Rims:
    """Room for the rims of any plan."""
    darts = np.zeros(3 * len(graph.head), np.uint64)
    return Rims(np.zeros(districts + 1, np.uint32), np.zeros(districts, np.uint32), darts)


def new_forest(units: int) -> Forest:
    """Room for trees on `units` units."""
    return Forest(np.zeros(units, np.uint32), np.zeros(units, np.int64))


def new_work(graph: Graph) -> Work:
    """Scratch space. Lists get a spare slot, since kernels write an item before keeping it."""
    units, darts = len(graph.mass) + 1, len(graph.head) + 1
    return Work(
        members=np.zeros(units, np.uint32),
        order=np.zeros(units, np.uint32),
        moved=np.zeros(units, np.uint32),
        marked=np.zeros(units, np.bool_),
        path=np.zeros(units, np.uint32),
        side=np.zeros(units, np.bool_),
        ring=np.zeros(LARGEST_RING, np.uint16),
        doors=np.zeros(LARGEST_RING, np.uint64),
        old_cut=np.zeros(LARGEST_RING, np.int64),
        new_cut=np.zeros(LARGEST_RING, np.int64),
        prefix=np.zeros(2 * units, np.int64),
        resistance=np.arange(units, dtype=float),
        anchors=np.zeros(units, np.uint32),
        weights=np.zeros(units),
        running=np.zeros(units),
        candidates=np.zeros(darts, np.uint64),
        rims=np.zeros((LARGEST_RING, darts), np.uint64),
        rim_lengths=np.zeros(LARGEST_RING, np.int64),
        visit=np.zeros(units, np.int64),
        pending=np.zeros(units, np.int64),
    )
