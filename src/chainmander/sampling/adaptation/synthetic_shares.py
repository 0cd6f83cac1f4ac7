"""Synthetic vote shares, by which mixing is judged without any real vote."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

PATCHES_PER_DISTRICT = (0.5, 2, 8)


def synthetic_shares(edges: np.ndarray, units: int, districts: int) -> np.ndarray:
    """Three spatially smooth shares for each unit, from coarse to fine. They have a fixed seed.

    Args:
        edges: The two units of each edge of the graph, shaped (edge, 2).
        units: How many units there are.
        districts: How many districts a plan has, which sets the size of the patches.

    Returns:
        Shares from 0.2 to 0.8, shaped (electorate, unit).
    """
    rng = np.random.default_rng(0)
    near = sparse.coo_array((np.ones(len(edges)), edges.T), shape=(units, units))
    near = (near + near.T + sparse.eye_array(units)).tocsr()
    fields = []
    for density in PATCHES_PER_DISTRICT:
        centres = np.argsort(rng.random(units))[: max(3, round(density * districts))]
        patch = dijkstra(near, indices=centres, min_only=True, return_predecessors=True)[2]
        field = 0.2 + 0.6 * rng.random(units)[np.maximum(patch, 0)]
        for _ in range(2):
            field = near @ field / near.sum(axis=1)
        fields.append(field)
    return np.array(fields)
