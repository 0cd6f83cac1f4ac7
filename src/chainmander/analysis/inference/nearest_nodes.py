"""Lay a given plan on the nodes that a sampler divides, as the first step in repairing it."""

from typing import NamedTuple

import numpy as np
import scipy  # which loads a subpackage only when it is used

from chainmander.model.problem import Problem
from chainmander.prepare.geometry.overlaps import plurality
from chainmander.prepare.plans.balance import members_by_rank

FAR = 0.05  # a plan that must move a larger share of the people was drawn under other rules


class NodePlan(NamedTuple):
    """A plan of a problem's nodes, which may be neither contiguous nor balanced.

    Attributes:
        district: Each node's district, from 0.
        members: The members of each of those districts.
        numbers: The given plan's number for each district, the fixed ones included.
    """

    district: np.ndarray
    members: np.ndarray
    numbers: np.ndarray


def on_nodes(problem: Problem, given: np.ndarray) -> NodePlan | None:
    """The plan nearest to a given one that obeys the zones, frozen districts and whole parts.

    Args:
        problem: The rules.
        given: Each unit's district, from 0.

    Returns:
        The plan, or None if it is far from the given one.
    """
    nodes, count = problem.nodes, problem.districts
    weight = problem.integer_population + 1 / (len(given) + 1)
    people = np.bincount(given, problem.integer_population)
    if nodes.is_dual_graph:
        return NodePlan(given, members_by_rank(people, problem.members), np.arange(count))
    # Each district has a place: its zone or, if it is fixed, one of its own.
    places = np.arange(len(nodes.zones)).repeat(np.diff(nodes.starts[:, 0]))
    places = np.append(places, len(nodes.zones) + np.arange(count - nodes.districts))
    place = places[nodes.expand(nodes.starts[nodes.zone, 0])]
    shared = np.bincount(place * count + given, weight, (places[-1] + 1) * count)
    shared = shared.reshape(-1, count)[places]
    numbers = scipy.optimize.linear_sum_assignment(shared, maximize=True)[1]
    numbers = numbers[np.lexsort((people[numbers], places))]  # as a zone lists its members
    own = np.argsort(numbers)[given]
    fits = (places[own] == place) & (nodes.node >= 0)
    district = plurality(len(nodes), nodes.node[fits], own[fits], weight[fits])
    district = np.where(district < 0, nodes.starts[nodes.zone, 0], district)
    moved = weight[nodes.expand(district, numbers) != given].sum() / weight.sum()
    if moved > FAR or len(np.unique(district)) < nodes.districts:
        return None
    members = np.concatenate([np.zeros(0, int), *(zone.members for zone in nodes.zones)])
    return NodePlan(district, members, numbers)
