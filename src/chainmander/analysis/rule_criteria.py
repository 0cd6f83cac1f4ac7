"""The rows of criteria.csv that count a plan's breaches of zones, frozen districts and the like."""

import numpy as np

from chainmander.model.problem import Problem
from chainmander.prepare.plans.balance import members_by_rank

_UNNAMED = ("freeze", "zone_districts")
_NAMED = ("within", "keep_whole")  # each has a row for every region or plan that it lists


def rule_of(criterion: str) -> tuple[str, str] | None:
    """The setting whose breaches a `criterion` counts, and its region or plan, if any; or None."""
    for rule in _NAMED:
        if criterion.startswith(f"{rule}_"):
            return rule, criterion.removeprefix(f"{rule}_")
    return (criterion, "") if criterion in _UNNAMED else None


def rule_descriptions(problem: Problem) -> dict[str, str]:
    """In words, the criterion for each rule that `problem` has."""
    stated, found = problem.rules.stated, {}
    rest = ", outside the frozen districts" * bool(stated.freeze)
    if stated.freeze:
        found["freeze"] = "the number of frozen districts that are altered"
    for name in stated.within:
        found[f"within_{name}"] = f"the number of districts that cross any {name} boundary{rest}"
    if stated.zone_districts:
        found["zone_districts"] = "the number of zones that do not have their stated districts"
    for name in stated.keep_whole:
        kind = "districts" if name in problem.plans else "regions"
        found[f"keep_whole_{name}"] = f"the number of {name} {kind} that are split{rest}"
    return found


def count_breaches(problem: Problem, codes: np.ndarray) -> dict[str, int]:
    """A plan's value on each criterion of `rule_descriptions`. It obeys a rule where that is 0.

    Args:
        problem: The rules.
        codes: Each unit's district, from 0.
    """
    rules = problem.rules
    found = {f"within_{name}": len(each) for name, each in rules.crossing(codes).items()}
    found |= {f"keep_whole_{name}": len(each) for name, each in rules.split(codes).items()}
    if rules.stated.freeze:
        found["freeze"] = len(rules.altered(codes))
    if rules.stated.zone_districts:
        members = members_by_rank(np.bincount(codes, problem.population), problem.members)
        found["zone_districts"] = len(rules.misallotted(codes, members))
    return found
