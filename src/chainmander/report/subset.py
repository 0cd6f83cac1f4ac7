"""Sentences on a study whose `units.where` keeps only a part of the units file."""

from collections.abc import Mapping, Sequence
from typing import Any

from chainmander.config.sources import as_list
from chainmander.errors import some
from chainmander.prose import number, percent, plural, quoted, series

Check = Mapping[str, Any]

MOST_APART = 0.25  # between two ideals, beyond which a reference plan is of another chamber
ADVICE = (
    "If these districts are part of a larger plan, remove `units.where` and use `within` or "
    "`freeze`, which measure the tolerance from the whole's ideal. See docs/law.md#zones and "
    "docs/law.md#frozen-districts."
)


def left_out(graph: Check) -> str:
    """A sentence on the units and people left out, or "", from `graph`: checks/graph.json."""
    if not (beyond := graph.get("beyond")):
        return ""
    rules = [
        f"{name} is {'not ' * isinstance(rule, dict)}"
        + some(as_list(rule["not"] if isinstance(rule, dict) else rule))
        for name, rule in beyond["where"].items()
    ]
    people = "at least " * bool(beyond["uncounted"]) + plural(beyond["people"], "person", "people")
    if beyond["uncounted"] == beyond["units"]:
        people = "people whom the files do not count"
    return (
        f"The study keeps the units whose {series(rules)}. That leaves out "
        f"{plural(beyond['units'], 'unit')} with {people}."
    )


def own_ideal(graph: Check, members: Sequence[int], plans: Sequence[Check]) -> str:
    """A warning that the tolerance is measured from a subset's ideal, and not the whole file's.

    Args:
        graph: The contents of checks/graph.json.
        members: How many members each of the study's districts elects.
        plans: The contents of each given plan's file in checks/plans/.

    Returns:
        The sentences, or "" if nobody is left out, or the two ideals are known to be the same.
    """
    beyond = graph.get("beyond")
    if not beyond or not (beyond["people"] or beyond["uncounted"]):
        return ""
    ideal, everyone = graph["population"] / sum(members), graph["population"] + beyond["people"]
    each = "a district" if max(members) == 1 else "for each member"
    own = (
        "The study covers only a part of its units file, and the tolerance is measured from that "
        f"part's own ideal of {number(ideal)} people {each}"
    )
    if beyond["uncounted"]:
        return f"{own}, not from the ideal of the whole file."
    plan = _whole_plan(plans, everyone / ideal) if max(members) == 1 else None
    if plan is None:
        return f"{own}, not from the ideal of the whole file's {number(everyone)} people."
    districts = plan["beyond"]["districts"]
    if graph["population"] * districts == everyone * len(members):
        return ""
    gap = ideal * districts / everyone - 1
    size = percent(abs(gap), 2) if abs(gap) >= 1e-4 else "less than 0.01%"
    return (
        f"{own}. That is {size} {'above' if gap > 0 else 'below'} the whole file's ideal of "
        f"{number(everyone / districts)} ({number(everyone)} people in the {number(districts)} "
        f"districts of the plan {quoted(plan['plan'])}), so a plan within the tolerance here may "
        "be beyond it there."
    )


def _whole_plan(plans: Sequence[Check], expected: float) -> Check | None:
    """The first plan of the whole file. A reference plan must have about `expected` districts."""
    for plan in sorted(plans, key=lambda plan: plan["reference"]):
        districts = (plan.get("beyond") or {}).get("districts")
        if districts and not (plan["reference"] and abs(districts / expected - 1) > MOST_APART):
            return plan
    return None
