"""Population deviation: how far each district is from its equal share of the people."""

import numpy as np


def deviations(people: np.ndarray) -> np.ndarray:
    """Each district's distance from the ideal population, as a signed share of the ideal.

    Args:
        people: The population of each district of a whole plan, along the last axis.

    Returns:
        An array of the same shape, in which 0.01 is a district with 1% too many people.
    """
    return people / people.mean(axis=-1, keepdims=True) - 1
