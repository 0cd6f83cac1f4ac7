"""Every contiguous, balanced plan of a small graph: first the districts, then their combinations.

Both searches count their steps, and give up when the steps or the room run out.
"""

from typing import NamedTuple

import numpy as np

from chainmander.jit import entry, inlined, kernel
from chainmander.model.kernels.arrays import Graph

GAVE_UP = -1
_FREE = -1


class Search(NamedTuple):
    """What is sought, and the searches' lists. Candidate c is members[starts[c]:starts[c + 1]]."""

    people: np.ndarray  # of each unit
    least: int  # people in a district
    most: int
    bounds: np.ndarray  # (size, 2): the same for each size of district
    districts: int
    steps_left: np.ndarray  # one number
    starts: np.ndarray
    members: np.ndarray
    place: np.ndarray  # at each depth of a search, the next choice to try
    end: np.ndarray  # and where that depth's choices end


def new_search(
    people: np.ndarray, bounds: np.ndarray, districts: int, steps: int, candidates: int
) -> Search:
    """Room for both searches.

    Args:
        people: Each unit's population, in whole numbers.
        bounds: The fewest and the most people in each size of district, shaped (size, 2).
        districts: How many districts a plan has.
        steps: The steps that the two searches may take together.
        candidates: The most candidate districts to list, of up to 32 units on average.
    """
    lists = np.zeros(candidates + 1, np.int64), np.zeros(32 * candidates, np.uint16)
    depths = np.zeros((2, len(people) + 2), np.int64)
    least, most = int(bounds.min()), int(bounds.max())
    return Search(people, least, most, bounds, districts, np.array([steps]), *lists, *depths)


@inlined
def _is_balanced(search: Search, people: int) -> bool:
    fits = False
    for size in range(len(search.bounds)):
        fits |= search.bounds[size, 0] <= people <= search.bounds[size, 1]
    return fits


@kernel
def _leaves_room(graph: Graph, search: Search, inside: np.ndarray, work: np.ndarray) -> bool:
    """Whether the pieces left outside a district have the people for the other districts."""
    reached, queue = work[0], work[1]
    for unit in range(len(inside)):
        reached[unit] = inside[unit]
    fewest = most = 0
    for start in range(len(inside)):
        if reached[start]:
            continue
        queue[0], reached[start], done, count, people = start, 1, 0, 1, 0
        while done < count:
            unit, done = queue[done], done + 1
            people += search.people[unit]
            for near in graph.head[graph.first[unit] : graph.first[unit + 1]]:
                if not reached[near]:
                    queue[count], reached[near], count = near, 1, count + 1
        low, high = max(1, -(-people // search.most)), people // search.least
        if low > high:
            return False
        fewest, most = fewest + low, most + high
    return fewest <= search.districts - 1 <= most


@entry
def list_districts(graph: Graph, search: Search, work: np.ndarray) -> int:
    """List in `search` the connected, balanced sets of units that leave room for other districts.

    By Redelmeier's method, each connected set is grown once, from its lowest unit.

    Args:
        search: From `new_search`.
        work: Zeros shaped (5, unit).

    Returns:
        The number of these candidates, or GAVE_UP.
    """
    inside, queued, queue, place, end = work[2], work[3], work[4], search.place, search.end
    found = 0
    for root in range(len(inside)):
        queue[0], queued[root], place[0], end[0], size, people = root, 1, 0, 1, 0, 0
        while size or place[0] < end[0]:
            if place[size] == end[size]:
                size -= 1
                for near in queue[end[size] : end[size + 1]]:
                    queued[near] = 0
                unit = queue[place[size] - 1]
                inside[unit], people = 0, people - search.people[unit]
                continue
            unit = queue[place[size]]
            place[size] += 1
            search.steps_left[0] -= 4
            if search.steps_left[0] < 0:
                return GAVE_UP
            if people + search.people[unit] > search.most:
                continue
            inside[unit], people, size = 1, people + search.people[unit], size + 1
            place[size], end[size] = place[size - 1], end[size - 1]
            for near in graph.head[graph.first[unit] : graph.first[unit + 1]]:
                if not queued[near]:
                    queue[end[size]], queued[near] = near, 1
                    end[size] += 1
            if not _is_balanced(search, people):
                continue
            search.steps_left[0] -= len(graph.head)
            if _leaves_room(graph, search, inside, work):
                start = search.starts[found]
                if found + 1 == len(search.starts) or start + size > len(search.members):
                    return GAVE_UP
                for depth in range(size):
                    search.members[start + depth] = queue[place[depth] - 1]
                found += 1
                search.starts[found] = start + size
    return found


@inlined
def _assign(search: Search, district: np.ndarray, candidate: int, label: int) -> int:
    """Give a candidate's units a label, and return their people."""
    people = 0
    for unit in search.members[search.starts[candidate] : search.starts[candidate + 1]]:
        district[unit], people = label, people + search.people[unit]
    return people


@kernel
def _keep_free(search: Search, district: np.ndarray, alive: np.ndarray, covers: np.ndarray) -> int:
    """Move to the front the candidates that hold only free units, and return their number.

    `covers` is set to how many of those hold each unit.
    """
    covers[:] = 0
    kept = 0
    for index, candidate in enumerate(alive):
        units = search.members[search.starts[candidate] : search.starts[candidate + 1]]
        for unit in units:
            if district[unit] != _FREE:
                break
        else:
            alive[index], alive[kept], kept = alive[kept], candidate, kept + 1
            for unit in units:
                covers[unit] += 1
    search.steps_left[0] -= 3 * len(alive) + 8 * kept + len(covers)
    return kept


@inlined
def _hardest(district: np.ndarray, covers: np.ndarray) -> int:
    """The free unit that the fewest candidates hold, or _FREE if the plan is complete."""
    hardest = _FREE
    for unit in range(len(district)):
        if district[unit] == _FREE and (hardest == _FREE or covers[unit] < covers[hardest]):
            hardest = unit
    return hardest


@entry
def list_covers(
    search: Search, alive: np.ndarray, choices: np.ndarray, work: np.ndarray, plans: np.ndarray
) -> int:
    """List every way to cover the units with candidate districts, by Knuth's Algorithm X.

    Args:
        search: As `list_districts` left it.
        alive: Each candidate's number, shaped (candidate,). It is reordered.
        choices: Scratch space of the same shape.
        work: Scratch space shaped (3, unit + 1).
        plans: Room for the plans, shaped (plan, unit).

    Returns:
        How many rows of `plans` were filled, or GAVE_UP.
    """
    units, place, end = len(search.people), search.place, search.end
    district, covers, living = work[0, :units], work[1, :units], work[2]
    district[:] = _FREE
    found, depth, left, descending = 0, 0, search.people.sum(), True
    while depth >= 0:
        if descending:  # `depth` districts are placed: list the choices for the next
            before = living[depth - 1] if depth else len(alive)
            living[depth] = _keep_free(search, district, alive[:before], covers)
            place[depth] = end[depth] = end[depth - 1] if depth else 0
            hardest = _hardest(district, covers)
            if search.steps_left[0] < 0 or (hardest == _FREE and found == len(plans)):
                return GAVE_UP
            if hardest == _FREE:
                for unit in range(units):
                    plans[found, unit] = district[unit]
                found += 1
            elif covers[hardest]:
                for candidate in alive[: living[depth]]:
                    for index in range(search.starts[candidate], search.starts[candidate + 1]):
                        if search.members[index] == hardest:
                            choices[end[depth]] = candidate
                            end[depth] += 1
        else:
            left += _assign(search, district, choices[place[depth] - 1], _FREE)
        if place[depth] == end[depth]:
            depth, descending = depth - 1, False
            continue
        left -= _assign(search, district, choices[place[depth]], depth)
        place[depth] += 1
        rest = search.districts - depth - 1
        descending = rest * search.least <= left <= rest * search.most
        depth += descending
    return found
