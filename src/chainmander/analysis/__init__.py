"""The analysis: statistics of plans, how unusual a given plan is, and convergence checks."""
