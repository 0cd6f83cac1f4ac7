"""Whether the chains of an ensemble have converged."""
