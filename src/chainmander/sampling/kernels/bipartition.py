"""One split of a region, on the way to a random starting plan."""

import numpy as np

from chainmander.jit import entry, inlined
from chainmander.model.kernels.arrays import COUNT_BITS, COUNT_MASK, Forest, Graph, Plan, Work
from chainmander.model.kernels.districts import gather
from chainmander.model.kernels.intrinsics import narrow, signed
from chainmander.model.kernels.rng import uniform
from chainmander.sampling.kernels.forests import draw_trees
from chainmander.sampling.kernels.merges import mark_subtree


@inlined
def _fits(needs: np.ndarray, mass: int) -> bool:
    return needs[0] <= mass >> COUNT_BITS <= needs[1] and mass & COUNT_MASK >= needs[2]


@entry
def split_region(
    graph: Graph,
    plan: Plan,
    work: Work,
    tree: Forest,
    unit: int,
    needs: np.ndarray,
    label: int,
    tries: int,
    rng: np.ndarray,
) -> int:
    """Cut a region in two along a random spanning tree, so that each part can hold whole districts.

    Args:
        plan: Its `district` gives each unit's region, and is updated.
        tree: Room for the tree.
        unit: A unit of the region.
        needs: For each number of members that the part cut off might have, from none to all: the
            least and most people and the least units, of that part and of the rest. It is shaped
            (members + 1, 2, 3).
        label: The number to give the part that is cut off.
        tries: The most trees to draw.

    Returns:
        How many members that part is to hold, or 0 if no tree had a fitting edge.
    """
    own, seats = signed(plan.district[unit]), len(needs) - 1
    size = gather(graph, plan.district, work, narrow(unit), own)
    for _ in range(tries):
        draw_trees(graph, plan, tree, work, work.members[:size], work.members[:1], signed(0), rng)
        total, best, top, share = tree.below[unit], 0.0, unit, 0
        for member in work.members[1:size]:
            mass = tree.below[member]
            part = min(max(round(seats * (mass / total)), 1), seats - 1)
            if _fits(needs[part, 0], mass) and _fits(needs[part, 1], total - mass):
                merit = min(part, seats - part) + uniform(rng)  # even splits finish sooner
                if merit > best:
                    best, top, share = merit, signed(member), part
        if share:
            mark_subtree(tree, work, size, top)
            for member in work.members[:size]:
                if work.side[member]:
                    plan.district[member] = label
            return share
    return 0
