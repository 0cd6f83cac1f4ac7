"""The report's methods section: what was done, worded from the settings that were really used."""

from chainmander.report.methods.caveats import cautions
from chainmander.report.methods.data import (
    adjustment,
    elections,
    given_plans,
    ideal,
    part_of_file,
    preparation,
    sources,
)
from chainmander.report.methods.drawing import rules, sampling, zones
from chainmander.report.methods.score import terms

__all__ = [
    "adjustment",
    "cautions",
    "elections",
    "given_plans",
    "ideal",
    "part_of_file",
    "preparation",
    "rules",
    "sampling",
    "sources",
    "terms",
    "zones",
]
