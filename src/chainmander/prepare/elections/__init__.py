"""Counting the votes of each election in each unit, and checking that they are plausible.

- `votes` is the entry point, and writes votes.parquet.
- `turnout` compares votes with people, and `uncontested` notices and imputes unopposed races.
- `long_tables` adds up returns that have a row for each place and candidate.
"""
