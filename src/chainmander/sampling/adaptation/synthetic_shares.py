"""Synthetic vote shares, by which mixing is judged without any real vote."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

PATCHES_PER_DISTRICT = (0.5, 2, 8)


def neighbourhoods(edges: np.ndarray, units: int) -> sparse.csr_array:
    """A matrix that joins each of some `units` to itself, and both ways along the `edges`."""
    near = sparse.coo_array((np.ones(len(edges)), edges.T), shape=(units, units))
    return (near + near.T + sparse.eye_array(units)).tocsr()


def nearest(near: sparse.csr_array, centres: np.ndarray) -> np.ndarray:
    """The closest of some `centres` to each unit, in steps through the `neighbourhoods` `near`."""
    return np.maximum(
        dijkstra(near, indices=centres, min_only=True, return_predecessors=True)[2], 0
    )


def synthetic_shares(edges: np.ndarray, units: int, districts: int, seed: int = 0) -> np.ndarray:
    """Three spatially smooth shares for each unit, from coarse to fine.

    Args:
        edges: The two units of each edge of the graph, shaped (edge, 2).
        units: How many units there are.
        districts: How many districts a plan has, which sets the size of the patches.
        seed: Mixing is judged on the shares of seed 0, whatever the config's.

    Returns:
        Shares from 0.2 to 0.8, shaped (electorate, unit).
    """
    rng, near, fields = np.random.default_rng(seed), neighbourhoods(edges, units), []
    for density in PATCHES_PER_DISTRICT:
        centres = np.argsort(rng.random(units))[: max(3, round(density * districts))]
        field = 0.2 + 0.6 * rng.random(units)[nearest(near, centres)]
        for _ in range(2):
            field = near @ field / near.sum(axis=1)
        fields.append(field)
    return np.array(fields)


def district_shares(district: np.ndarray, people: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Each district's share in each electorate, shaped (electorate, district).

    Args:
        district: Each unit's district, from 0.
        people: Each unit's population.
        votes: Each unit's share times its people, shaped (electorate, unit).
    """
    totals = np.maximum(np.bincount(district, people), 1)
    return np.array([np.bincount(district, field) for field in votes]) / totals
