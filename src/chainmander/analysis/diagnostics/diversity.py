"""How different an ensemble's plans are from one another."""

import numpy as np
import pandas as pd

from chainmander.analysis.matching import best_match, shared_people
from chainmander.analysis.sample import Sample
from chainmander.analysis.study_data import StudyData

# About this many plans are set against each other to measure distances.
COMPARED = 100


def distance(first: np.ndarray, second: np.ndarray, population: np.ndarray) -> float:
    """The share of people who must change district to turn one plan into another.

    Args:
        first: Each unit's district in one plan, from 0.
        second: The same for the other plan.
        population: Each unit's people.

    Returns:
        The share, from 0 to 1, with the two plans' districts paired so as to make it least.
    """
    shared = shared_people(first, second, population)
    return 1 - shared[np.arange(len(shared)), best_match(shared)].sum() / population.sum()


def diversity(
    chains: np.ndarray, fingerprints: np.ndarray, sample: Sample, study: StudyData
) -> pd.DataFrame:
    """The table diversity.csv: how many plans are distinct, and how far apart they are.

    Args:
        chains: Each stored plan's chain.
        fingerprints: Each stored plan's hash, from `TallyFiles`.
        sample: The thinned plans, between which distances are measured.
        study: The study, for its populations.

    Returns:
        A row for each chain, and a last one for them all.
    """
    sampled_chains = sample.chains()
    wanted = np.arange(len(sampled_chains)) % max(1, len(sampled_chains) // COMPARED) == 0
    every = (plan for batch in sample.batches() for plan in batch)
    plans = np.array([plan.copy() for plan, keep in zip(every, wanted, strict=True) if keep])

    def describe(name: object, own: np.ndarray, own_plans: np.ndarray) -> dict[str, object]:
        prints, owners = fingerprints[own], chains[own]
        changes = (prints[1:] != prints[:-1])[owners[1:] == owners[:-1]]
        half = len(own_plans) // 2
        pairs = zip(own_plans[:half], own_plans[half:], strict=False)
        distances = [distance(first, second, study.population) for first, second in pairs]
        return {
            "chain": str(name),
            "plans": len(prints),
            "distinct_plans": len(np.unique(prints)),
            "changed": changes.mean() if len(changes) else np.nan,
            "distance": np.mean(distances) if distances else np.nan,
        }

    owners = sampled_chains[wanted]
    rows = [describe(c, chains == c, plans[owners == c]) for c in np.unique(chains)]
    return pd.DataFrame([*rows, describe("all", np.full(len(chains), True), plans)])
