"""Finite Markov chains as matrices, and measures of how well a sampled chain has mixed."""

from chainmander.markov.finite import after, metropolis_hastings, stationary

__all__ = ["after", "metropolis_hastings", "stationary"]
