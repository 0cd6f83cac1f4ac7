"""The flip sampler, which is the article's chain: move one end of a cut edge across it."""

import numpy as np

from chainmander.jit import entry, inlined
from chainmander.model.kernels.arrays import HIGH, LOW, Graph, Move, Plan, Work, head, tail
from chainmander.model.kernels.districts import bounds_for, pick_cut
from chainmander.model.kernels.intrinsics import ONE, narrow, signed, unsigned
from chainmander.model.kernels.rng import uniform
from chainmander.model.kernels.scoring import Score, decide, start_score


@inlined
def _join(work: Work, reached: int, base: int, kept: int, ended: int) -> None:
    """Make two searches one."""
    for unit in work.members[:reached]:
        work.visit[unit] = kept if work.visit[unit] == ended else work.visit[unit]
    work.pending[kept - base] += work.pending[ended - base]


@inlined
def _searches_meet(graph: Graph, plan: Plan, work: Work, searches: int, base: int) -> bool:
    """Whether the units `work.members[:searches]` are connected inside their trial district.

    One search starts from each. They advance in turn and join when they touch, so the answer
    comes after a few steps or when the smallest cut-off piece is exhausted. `work.visit` holds
    `base` plus the search that reached a unit, and less than `base` where none has.
    """
    queue, visit, pending = work.members, work.visit, work.pending
    for search in range(searches):
        visit[queue[search]], pending[search] = base + search, 1
    own, apart, done, count = plan.trial[queue[0]], searches, unsigned(0), unsigned(searches)
    while apart > 1:
        here, before, done = queue[done], count, done + ONE
        mark, edge, stop = visit[here], graph.first[here], graph.first[here + 1]
        while edge != stop:
            near, edge = graph.head[edge], narrow(edge + 1)
            inside, seen = signed(plan.trial[near] == own), visit[near]
            fresh = inside & signed(seen < base)
            queue[count], visit[near] = near, seen + fresh * (mark - seen)
            count += unsigned(fresh)
            if (inside - fresh) * (seen - mark) != 0:
                _join(work, signed(count), base, mark, seen)
                apart -= 1
        pending[mark - base] += signed(count - before) - 1
        if pending[mark - base] == 0 and apart > 1:
            return False
    return True


@inlined
def _flip(graph: Graph, plan: Plan, score: Score, work: Work, base: int, rng: np.ndarray) -> int:
    """One step. Returns the next unused `base` for `work.visit`."""
    edge = pick_cut(graph, plan, rng)
    unit = tail(edge)
    old, new, mass = plan.district[unit], plan.district[head(edge)], graph.mass[unit]
    low, high = plan.bounds[0, LOW], plan.bounds[0, HIGH]
    if len(plan.bounds) > 1:  # a flip is so quick that the search for a size would show
        low, high = bounds_for(plan, plan.mass[old])[LOW], bounds_for(plan, plan.mass[new])[HIGH]
    if (plan.mass[old] - mass < low) | (plan.mass[new] + mass > high):
        return base
    m_old, m_new = 0, 0
    for near in graph.head[graph.first[unit] : graph.first[unit + 1]]:
        work.members[m_old] = near
        m_old += plan.district[near] == old
        m_new += plan.district[near] == new
    cuts, work.moved[0] = plan.cuts[0] + m_old - m_new, unit
    hastings = (plan.cuts[0] / cuts) * (m_old / m_new)
    if len(score.weights) == 0:  # with no score to undo, the cheaper test can come first
        if not uniform(rng) < hastings:
            return base
        hastings = 1.0
    plan.trial[unit], work.districts[0], work.districts[1] = new, old, new
    if not _searches_meet(graph, plan, work, m_old, base):
        plan.trial[unit] = old
    elif decide(score, plan, Move(work.moved[:1], work.districts[:2], cuts), hastings, rng):
        plan.mass[old] -= mass
        plan.mass[new] += mass
    return base + m_old


@entry
def run_flips(
    graph: Graph, plan: Plan, score: Score, work: Work, steps: int, rng: np.ndarray
) -> None:
    """Try `steps` flips from the valid plan in `plan.district`, which is updated."""
    start_score(graph, plan, score)
    if plan.cuts[0] == 0:
        return
    work.visit[:] = 0
    base = 1
    for _ in range(steps):
        base = _flip(graph, plan, score, work, base, rng)
