"""Tie the pieces of a scattered part together, so that any plan of the nodes is contiguous."""

from copy import copy
from heapq import heappop, heappush

import numpy as np

from chainmander.model.map_rules import NONE, first_of_each
from chainmander.model.node_graph import NodeGraph
from chainmander.model.numbering import canonical_numbering
from chainmander.model.problem import Problem
from chainmander.prepare.graph.edges import pieces

DETOUR = 5  # units that a path will go out of its way, to avoid one unit of another part


def tied(problem: Problem) -> Problem:
    """A stricter `problem`, in which each scattered part also keeps short paths between its pieces.

    Its plans are good starts for `problem`, if it has any.
    """
    rules, units = copy(problem.rules), problem.units
    piece, paths = units.pieces(rules.part), []
    shared = np.bincount(rules.part + 1)[rules.part + 1] > 1
    leads = first_of_each(rules.part)
    for unit in first_of_each(np.where(rules.part == NONE, NONE, piece)):
        if piece[unit] != piece[leads[rules.part[unit]]]:
            paths += [(unit, step) for step in _path_to_rest(problem, unit, piece, shared)]
    own = np.flatnonzero(rules.part != NONE)
    links = np.column_stack([own, leads[rules.part[own]]])
    joined = pieces(len(units), np.concatenate([links, np.array(paths, int).reshape(-1, 2)]))
    rules.part = canonical_numbering(np.where(rules.part == NONE, np.nan, joined))
    stricter = copy(problem)
    stricter.nodes = NodeGraph(rules, problem.zones, problem.integer_population)
    return stricter


def _path_to_rest(problem: Problem, start: int, piece: np.ndarray, shared: np.ndarray) -> list[int]:
    """The units on a short way, within its zone, from a piece of a part to an earlier piece.

    The way keeps out of other parts, whose units are `shared`, where it can.
    """
    rules, units = problem.rules, problem.units
    before, waiting = {start: start}, [(0, start)]
    while waiting:
        cost, unit = heappop(waiting)
        if rules.part[unit] == rules.part[start] and piece[unit] < piece[start]:
            path = [unit]
            while path[-1] != start:
                path.append(before[path[-1]])
            return path
        for other in units.head[units.first[unit] : units.first[unit + 1]].tolist():
            if other not in before and rules.zone[other] == rules.zone[start]:
                before[other] = unit
                foreign = shared[other] and rules.part[other] != rules.part[start]
                heappush(waiting, (cost + (DETOUR if foreign else 1), other))
    return []
