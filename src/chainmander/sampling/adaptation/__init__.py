"""The pilot: short chains that choose the weights, burn-in and thinning of a run."""
