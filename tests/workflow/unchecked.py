"""Print how well each sampler fits the enumerated distribution, in this process's environment.

It imports nothing from the dev extra, so that a plain install can run it.
"""

import json

import numba
import numpy as np

import chainmander
from tests.sampling.exact import HIGHER_IS_BETTER, TERMS, case, fit

STEPS = {"cycle_walk": 50, "merge_split": 50, "flip": 1000}


def p_values(sampler):
    """Against the target, with every term at once, and against two targets that are near it."""
    small, score, penalty = case(), {}, 0
    for name, settings in TERMS.items():
        values = small.values(name)
        weight = 0.1 / values.std()
        score[name] = settings | {"weight": weight}
        penalty += (-weight if name in HIGHER_IS_BETTER else weight) * (values - values.mean())
    target = small.target(score=score, tree_weight=0.5)
    counts = small.counts(target, getattr(chainmander, sampler)(target, STEPS[sampler]), 4000)
    return {
        "target": fit(counts, np.exp(-penalty) * small.tau**0.5),
        "half the score": fit(counts, np.exp(-penalty / 2) * small.tau**0.5),
        "half the tree weight": fit(counts, np.exp(-penalty) * small.tau**0.25),
    }


if __name__ == "__main__":
    fits = {sampler: p_values(sampler) for sampler in STEPS}
    print(json.dumps({"bounds_checks": numba.config.BOUNDSCHECK, "fits": fits}))
