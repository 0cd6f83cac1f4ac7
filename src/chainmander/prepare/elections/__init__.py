"""Counting the votes of each election in each unit, and checking the totals."""
