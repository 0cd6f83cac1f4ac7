"""Where a given plan falls in an ensemble: tails, intervals, verdicts and tests."""
