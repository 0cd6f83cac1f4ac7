"""Where a plan meets its limits. Those on kinds of district can often be met in several places.

A second majority district may lie in the north or in the south, and a chain seldom goes from one
to the other. So the pilot starts its chains in different places, and measures how they mix on that.
"""

import numpy as np

from chainmander.model.partition import ArrayPartition
from chainmander.model.target import Target


def placed_terms(target: Target) -> list[str]:
    """The names of the limited terms of `target` that give each district a value."""
    limited = [name for name, term in target.terms.items() if term.limit is not None]
    return [name for name in limited if name in target.kernels and target.kernels[name].district]


def district_values(target: Target, plan: ArrayPartition) -> np.ndarray:
    """Each district's value in `plan` on the `placed_terms`, shaped (term, district)."""
    names = placed_terms(target)
    values = target.measure_districts(plan) if names else {}
    return np.array([values[name] for name in names]).reshape(-1, len(plan))


def places(target: Target, plan: ArrayPartition) -> np.ndarray:
    """The value of each unit's district in `plan` on the `placed_terms`, shaped (term, unit)."""
    return district_values(target, plan)[:, plan.codes]


def most_unlike(target: Target, plans: list[np.ndarray], count: int) -> list[np.ndarray]:
    """`count` of some `plans` of `target`, each in turn the furthest in its `places` from the rest.

    The first is kept as it comes.
    """
    seen = np.array([places(target, target.partition(plan)) for plan in plans])
    seen /= np.maximum(seen.std(axis=(0, 2), keepdims=True), 1e-12)
    chosen, nearest = [0], np.full(len(plans), np.inf)
    while len(chosen) < count:
        apart = ((seen - seen[chosen[-1]]) ** 2).sum(axis=1) @ target.problem.population
        nearest = np.minimum(nearest, apart)
        nearest[chosen] = -1
        chosen.append(int(nearest.argmax()))
    return [plans[index] for index in chosen]
