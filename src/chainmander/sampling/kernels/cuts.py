"""Choose where to cut a cycle through two or three districts' trees.

Gap i is the edge just before the cycle's unit i. A cut is one gap for each district: the units
from one gap to the next, with all that hangs from them, make a district. The cycle is read from a
random origin, and the first gap of a cut after that is its anchor.
"""

from typing import NamedTuple

import numpy as np

from chainmander.jit import inlined
from chainmander.model.kernels.arrays import Plan, Work
from chainmander.model.kernels.districts import balanced_range
from chainmander.model.kernels.intrinsics import ONE, either, signed, unsigned
from chainmander.model.kernels.rng import uniform

Gaps = tuple[int, int]  # from the first, up to the second
STRIDE = 0.1  # a move of less than this share of a district's people is seldom tried


class Cycle(NamedTuple):
    """One turn of a cycle, from its origin. Both arrays end with their totals."""

    mass: np.ndarray  # of all that hangs before each gap
    resistance: np.ndarray  # of the gaps before each gap
    districts: int


@inlined
def _count_below(values: np.ndarray, bound: float) -> int:
    """How many of the rising values, less the last, are under `bound`."""
    base, size = unsigned(0), unsigned(len(values))
    while size > ONE:
        half = size >> ONE
        base = either(values[base + half - ONE] < bound, base + half, base)
        size -= half
    return base


@inlined
def _window(plan: Plan, cycle: Cycle, anchor: int, arc: int, before: Gaps) -> Gaps:
    """The gaps that can end an arc, counting from an anchor, if it starts at one of `before`."""
    mass, left = cycle.mass, cycle.districts - arc
    turn = mass[anchor] + mass[-1] - mass[0]
    low = max(mass[before[0]] + plan.low, turn - left * plan.high)
    high = min(mass[before[1] - ONE] + plan.high, turn - left * plan.low)
    first = _count_below(mass, low)
    return first, max(first, _count_below(mass, high + 1))


@inlined
def _list_anchors(plan: Plan, cycle: Cycle, work: Work) -> int:
    """List the gaps that start a balanced arc near the origin, and count them."""
    mass, count = cycle.mass, unsigned(0)
    low, high = balanced_range(plan, mass[-1] - mass[0], cycle.districts)
    ends = mass[_count_below(mass, mass[0] + low) : _count_below(mass, mass[0] + 2 * high) + ONE]
    for gap in range(_count_below(mass, mass[0] + high)):
        work.anchors[count] = gap
        count += unsigned(ends[_count_below(ends, mass[gap] + low)] <= mass[gap] + high)
    return signed(count)


@inlined
def _weight_of_cuts(plan: Plan, cycle: Cycle, anchor: int) -> float:
    """The product of a cut's resistances, summed over those that `_complete` may draw."""
    gaps, resistance = (anchor, anchor + ONE), cycle.resistance
    weight = resistance[gaps[1]] - resistance[gaps[0]]
    for arc in range(1, cycle.districts):
        gaps = _window(plan, cycle, anchor, arc, gaps)
        weight *= resistance[gaps[1]] - resistance[gaps[0]]
    return weight


@inlined
def _weigh_anchors(cycle: Cycle, work: Work, count: int, present: int, short: bool) -> float:
    """Add up in `work.running` the anchors' weights as seen from one of them.

    Unless `short`, each is multiplied by the square of the mass that would move: long moves repay
    their cost best. Staying counts as a STRIDE.
    """
    total, district = 0.0, (cycle.mass[-1] - cycle.mass[0]) / cycle.districts
    for index in range(count):
        shift = float(abs(cycle.mass[work.anchors[index]] - cycle.mass[present]))
        moving = either(shift == 0, STRIDE * district, min(shift, district - shift))
        total += work.weights[index] * (1.0 if short else moving * moving)
        work.running[index] = total
    return total


@inlined
def _complete(plan: Plan, cycle: Cycle, work: Work, anchor: int, rng: np.ndarray) -> bool:
    """Draw the rest of `work.new_cut` by resistance, and say whether it is balanced."""
    cut, resistance, balanced = work.new_cut, cycle.resistance, True
    cut[0], gaps = anchor, (unsigned(anchor), unsigned(anchor) + ONE)
    for arc in range(1, cycle.districts):
        first, stop = gaps = _window(plan, cycle, anchor, arc, gaps)
        point = resistance[first] + uniform(rng) * (resistance[stop] - resistance[first])
        cut[arc] = first + _count_below(resistance[first + ONE : stop + ONE], point)
        balanced &= plan.low <= cycle.mass[cut[arc]] - cycle.mass[cut[arc - 1]] <= plan.high
    return balanced


@inlined
def choose_cut(
    plan: Plan, cycle: Cycle, work: Work, present: int, short: bool, rng: np.ndarray
) -> bool:
    """Draw a cut of a cycle into `work.new_cut`, as gaps counted from the cycle's origin.

    Its anchor is put to a Metropolis test. The reverse move sees the same cycle, so the test is
    right as long as `work.weights` depend on the cycle and its origin alone, and two anchors weigh
    each other alike.

    Args:
        cycle: The cycle.
        present: The anchor of the present cut.
        short: Whether short moves have an equal chance. If not, long ones are favoured.

    Returns:
        Whether the cut is new, passed the test and is balanced.
    """
    count = _list_anchors(plan, cycle, work)
    for index in range(count):
        work.weights[index] = _weight_of_cuts(plan, cycle, unsigned(work.anchors[index]))
    forward = _weigh_anchors(cycle, work, count, present, short)
    anchor = signed(work.anchors[_count_below(work.running[:count], (1 - uniform(rng)) * forward)])
    if anchor == present:
        return False
    backward = _weigh_anchors(cycle, work, count, anchor, short)
    return uniform(rng) * backward < forward and _complete(plan, cycle, work, anchor, rng)
