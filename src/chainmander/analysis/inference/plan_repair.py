"""Repair a plan that breaks the rules, by a local search that sees people and never votes."""

from collections import deque
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from chainmander.analysis.inference.nearest_nodes import NodePlan, on_nodes
from chainmander.model.problem import Problem

ROUNDS = 400
FRESH_ROUNDS = 6
# Ways tried of linking one stray piece to its district.
ROUTES = 12
# Moves of one unit, in one round and in all.
ROUND_MOVES = 4000
MOVES = 12_000


def repair(
    problem: Problem, given: np.ndarray, allowed: Callable[[np.ndarray], bool], seed: int
) -> np.ndarray | None:
    """Find a valid plan that moves few people from their districts in a given one.

    The first rounds join up the districts and balance them. Later ones disturb the best plan
    a little and balance it again. A round is kept when it ends with fewer people moved.

    Args:
        problem: Which plans are allowed.
        given: Each unit's district, from 0. Every district must have a unit.
        allowed: Says whether a contiguous and balanced plan also meets the hard limits.
        seed: The seed of the search.

    Returns:
        Each unit's district, numbered as in `given`; None if no valid plan is found.
    """
    if (start := on_nodes(problem, given)) is None:
        return None

    def by_unit(plan: np.ndarray) -> np.ndarray:
        return start.numbers[problem.nodes.expand(plan)]

    if not len(start.district):  # the rules leave one plan
        return only if allowed(only := by_unit(start.district)) else None
    search = _Search(problem, start, np.random.default_rng(seed))
    best = None
    for round_ in range(ROUNDS):
        if best is None or round_ < FRESH_ROUNDS:
            search.start(search.joined())
        else:
            search.start(best)
            search.shake()
        if search.balance():
            search.restore()
            nearer = best is None or search.cost(search.plan) < search.cost(best)
            if nearer and allowed(by_unit(search.plan)):
                best = search.plan.copy()
        if search.moves >= MOVES:
            break
    return None if best is None else by_unit(best)


class _Search:
    """A plan under repair, with its districts' populations and the units that may not move yet.

    Its units are the problem's nodes.
    """

    def __init__(self, problem: Problem, start: NodePlan, rng: np.random.Generator) -> None:
        self.units, self.people, self.rng = problem.nodes, problem.nodes.people, rng
        self.given = start.district.astype(np.intp)
        self.least, self.most = problem.people_bounds.of(start.members).T
        rows = np.split(self.units.head, self.units.first[1:-1])
        self.neighbours = [row.tolist() for row in rows]
        # Between repairs that move as many people, the one that moves fewer units is nearer.
        self.weight = self.people + 1 / (len(self.given) + 1)
        self.moves = 0

    def cost(self, plan: np.ndarray) -> float:
        """The people whom `plan` moves, plus a fraction of one for each unit."""
        return float(self.weight[plan != self.given].sum())

    def joined(self) -> np.ndarray:
        """The given plan with each stray piece linked to its district, or given to a neighbour."""
        plan = self.given.copy()
        self.refill = self.rng.uniform(0, 2)  # people moved for each one that a district lacks
        for _ in range(2):  # a link may cut a new piece from another district
            pieces, stray = self._strays(plan)
            masses = np.bincount(pieces, self.weight * stray)
            for piece in np.argsort(-masses, kind="stable")[: np.count_nonzero(masses)]:
                plan = self._linked(plan, int(np.argmax(pieces == piece)))
        return self._absorbed(plan)

    def _strays(self, plan: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each unit's piece, and whether it lies outside its district's most populous one."""
        pieces = self.units.pieces(plan)
        masses = np.bincount(pieces, self.weight)
        owners = plan[np.unique(pieces, return_index=True)[1]]
        order = np.argsort(-masses, kind="stable")
        main = order[np.unique(owners[order], return_index=True)[1]]
        return pieces, ~np.isin(pieces, main)

    def _linked(self, plan: np.ndarray, unit: int) -> np.ndarray:
        """Link the piece that holds `unit` to its district, if that is cheaper than losing it.

        The cheapest route may cut another district in two, so it is made dearer and others tried.
        """
        pieces, stray = self._strays(plan)
        if not stray[unit]:
            return plan
        own, at_stake = plan == plan[unit], self.weight[pieces == pieces[unit]].sum()
        tolls = np.where(own, 1e-12, self.weight)
        best, least = plan, self._loss(plan, stray)
        for _ in range(ROUTES):
            route = self._route(tolls, unit, own & ~stray, 2 * at_stake)
            if not len(route := route[~own[route]]):
                break
            trial = plan.copy()
            trial[route] = plan[unit]
            left = self._strays(trial)[1]
            loss = self._loss(trial, left)
            if loss < least and np.bincount(trial, minlength=len(self.least)).all():
                best, least = trial, loss
            if not (left & ~stray).any():
                break
            tolls[route] += self.rng.exponential(self.weight.mean(), len(route))
        return best

    def _loss(self, plan: np.ndarray, stray: np.ndarray) -> float:
        """People moved so far, and an estimate of those whom giving up the strays will move."""
        kept = np.bincount(plan, self.people * ~stray, len(self.least))
        short = np.maximum(self.least - kept, 0).sum()
        return self.weight[stray | (plan != self.given)].sum() + self.refill * short

    def _route(self, tolls: np.ndarray, unit: int, goal: np.ndarray, limit: float) -> np.ndarray:
        """The units on the cheapest way from `unit` to `goal`; none if it costs over `limit`."""
        head, first = self.units.head, self.units.first
        roads = csr_array((tolls[head], head, first), shape=(len(tolls),) * 2)
        cost, previous = dijkstra(roads, indices=unit, return_predecessors=True, limit=limit)
        cost[~goal] = np.inf
        route = [cost.argmin()] if np.isfinite(cost.min()) else []
        while route and route[-1] != unit:
            route.append(previous[route[-1]])
        return np.array(route, np.intp)

    def _absorbed(self, plan: np.ndarray) -> np.ndarray:
        """Give stray units, from the outside in, to the least populous district beside them."""
        stray = self._strays(plan)[1]
        totals = np.bincount(plan, self.people * ~stray)
        waiting = deque(np.flatnonzero(stray).tolist())
        while waiting:
            unit = waiting.popleft()
            beside = [plan[other] for other in self.neighbours[unit] if not stray[other]]
            if stray[unit] and beside:
                plan[unit], stray[unit] = min(beside, key=totals.__getitem__), False
                totals[plan[unit]] += self.people[unit]
                waiting.extend(other for other in self.neighbours[unit] if stray[other])
        return plan

    def start(self, plan: np.ndarray) -> None:
        """Begin a round from a copy of `plan`."""
        self.plan = plan.copy()
        self.totals = np.bincount(plan, self.people).astype(np.int64)
        self.resting_until = np.zeros(len(plan), np.int64)

    def shake(self) -> None:
        """Whatever it does to the balance, send a few moved units home, or move one beside them."""
        moved = self._moved()
        for unit in moved[: self.rng.integers(1, 4)]:
            if self.rng.random() < 0.5:
                unit = self.rng.choice([unit, *self.neighbours[unit]])
                district = self.plan[self.rng.choice(self.neighbours[unit])]
            else:
                district = self.given[unit]
            if district in self.plan[self.neighbours[unit]] and self._may_leave(unit):
                self._move(unit, district)
                self.resting_until[unit] = self.moves + self.rng.integers(1, 6)

    def balance(self) -> bool:
        """Tabu search: move a unit out of a district that is too large or into one too small."""
        for _ in range(ROUND_MOVES):
            if not self._excess(self.totals).any():
                return True
            self.moves += 1
            for unit, district in self._candidates():
                if self._may_leave(unit):
                    self._move(unit, district)
                    self.resting_until[unit] = self.moves + self.rng.integers(3, 12)
                    break
        return False

    def _candidates(self) -> np.ndarray:
        """Rows of a unit and a district for it: those that gain most for least come first."""
        plan, totals = self.plan, self.totals
        source, destination = plan[self.units.tail], plan[self.units.head]
        cut = np.flatnonzero(source != destination)
        unit, source, destination = self.units.tail[cut], source[cut], destination[cut]
        useful = (totals > self.most)[source] | (totals < self.least)[destination]
        useful &= self.resting_until[unit] < self.moves
        unit, source, destination = unit[useful], source[useful], destination[useful]
        people, home, excess = self.people[unit], self.given[unit], self._excess(totals)
        gain = excess[source] - self._excess(totals[source] - people, source)
        gain += excess[destination] - self._excess(totals[destination] + people, destination)
        moved = self.weight[unit] * ((source == home).astype(int) - (destination == home))
        worth = (gain - moved / 2) * self.rng.lognormal(0, 0.5, len(unit))
        return np.column_stack([unit, destination])[np.argsort(-worth, kind="stable")]

    def restore(self) -> None:
        """Send home every unit that the plan stays valid without moving."""
        changed = True
        while changed:
            changed = False
            for unit in self._moved():
                ends = np.array([self.plan[unit], self.given[unit]])
                after = self.totals[ends] + self.people[unit] * np.array([-1, 1])
                fits = not self._excess(after, ends).any()
                if fits and self._may_go_home(unit):
                    self._move(unit, self.given[unit])
                    changed = True

    def _moved(self) -> list[int]:
        return self.rng.permutation(np.flatnonzero(self.plan != self.given)).tolist()

    def _excess(self, totals: np.ndarray, of: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.maximum(np.maximum(totals - self.most[of], self.least[of] - totals), 0)

    def _move(self, unit: int, district: int) -> None:
        self.totals[self.plan[unit]] -= self.people[unit]
        self.totals[district] += self.people[unit]
        self.plan[unit] = district

    def _may_go_home(self, unit: int) -> bool:
        return self.given[unit] in self.plan[self.neighbours[unit]] and self._may_leave(unit)

    def _may_leave(self, unit: int) -> bool:
        """Whether the unit's district is left in one piece without it."""
        plan, district = self.plan, self.plan[unit]
        sought = {other for other in self.neighbours[unit] if plan[other] == district}
        if not sought:
            return False
        waiting = deque([sought.pop()])
        seen = {unit, waiting[0]}
        while waiting and sought:
            for other in self.neighbours[waiting.popleft()]:
                if other not in seen and plan[other] == district:
                    seen.add(other)
                    sought.discard(other)
                    waiting.append(other)
        return not sought
