"""Changes to an ensemble's settings, in a form that can be both tried and put into words.

A change maps the path of a key in the ensemble's block to its new value, or to None to remove
it. `info` is an ensemble's description: ensemble.json, or the `fitted` of its recipe.
"""

import json
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from chainmander.config.sampling import SAMPLER_NAMES
from chainmander.config.shares import as_percentage
from chainmander.model.terms._spanning_trees import MOST_UNITS
from chainmander.releases import RELEASE

Change = dict[tuple[str, ...], Any]
Info = Mapping[str, Any]

REDRAW = (
    f'Set `redraw_before: "{RELEASE}"`. An earlier release piloted this ensemble, and this one '
    "lists all its plans and needs no chain. The target stays the same."
)


def changed(settings: Mapping[str, Any], change: Change) -> dict[str, Any]:
    """A copy of an ensemble's `settings`, with `change` made."""
    result = deepcopy(dict(settings))
    for (*path, key), value in change.items():
        block = result
        for name in path:
            if not isinstance(block.setdefault(name, {}), dict):
                block[name] = {"weight": block[name]}  # a term written as its weight alone
            block = block[name]
        if value is None:
            block.pop(key, None)
        else:
            block[key] = value
    return result


def in_words(change: Change) -> str:
    """`change` as an instruction, such as "Set `tree_weight: 0`, and remove `steps`"."""
    keys = {".".join(path): value for path, value in change.items()}
    new = ", ".join(f"`{key}: {_yaml(value)}`" for key, value in keys.items() if value is not None)
    gone = ", ".join(f"`{key}`" for key, value in keys.items() if value is None)
    if not new:
        return f"Remove {gone}"
    return f"Set {new}, and remove {gone}" if gone else f"Set {new}"


def _yaml(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12f}".rstrip("0").removesuffix(".")  # YAML reads 1e-05 as text
    return value if isinstance(value, str) else json.dumps(value)


def to_cycle_walk(info: Info) -> Change | None:
    """The change to the fastest sampler that keeps the target of `info`, or None if there is none.

    The tree weight is stated, since each sampler has its own default. Goals give way to the weights
    that were fitted for them, since another pilot would fit others.
    """
    if info["sampler"] == "cycle_walk" or info["sampler"] not in SAMPLER_NAMES:
        return None
    if info["tree_weight"] != 1 and not can_count_trees(info):
        return None
    change: Change = {("sampler",): "cycle_walk", ("tree_weight",): info["tree_weight"]}
    for term in (term for term in info["terms"] if term["goal"] is not None):
        change |= without(term, "goal", keep=bool(term["weight"]) or term["limit"] is not None)
        if term["weight"]:
            change["score", term["name"], "weight"] = term["weight"]
        change |= {("region_weights", name): w for name, w in info["region_weights"].items()}
    # A limit must not get a weight for its region under the new sampler, or lose the one it has.
    limited = [
        r for term in info["terms"] if term["limit"] is not None for r in term.get("regions", ())
    ]
    for region in limited if info["tree_weight"] == 1 else ():
        change["region_weights", region] = info["region_weights"].get(region, 1)
    if exempt := info.get("exempt_oversize"):
        change["exempt_oversize",] = exempt
    # Steps that the config set were of the other sampler's size.
    return change | {
        (key,): None for key in ("steps", "burn_in") if info["pilot"].get(key) != info[key]
    }


def without(term: Info, rule: str, keep: bool) -> Change:
    """The change that takes a rule from a term.

    Args:
        term: The term's entry in an ensemble's `terms`.
        rule: "weight", "limit" or "goal".
        keep: Whether the term stays in the score. If not, it is removed whole.
    """
    return {("score", term["name"], *[rule] * keep): None}


def can_count_trees(info: Info) -> bool:
    """Whether the districts of the ensemble `info` are small enough to count their trees."""
    return info.get("most_units", 0) <= MOST_UNITS


def rules(info: Info) -> list[str]:
    """Each rule of the ensemble `info` that can hold a chain back, in words, with its value."""
    found = [f"`tolerance` ({as_percentage(info['tolerance'])})"]
    stated = info.get("rules", {})
    found += [f"`{r}` ({', '.join(stated[r])})" for r in ("within", "keep_whole") if stated.get(r)]
    if freeze := stated.get("freeze"):
        found.append(f"`freeze` ({len(freeze['districts'])} districts of {freeze['plan']})")
    for term in info["terms"]:
        values = {"limit": term["limit"], "goal": term["goal"], "weight": term["weight"] or None}
        if said := [f"{rule} {value:.4g}" for rule, value in values.items() if value is not None]:
            found.append(f"`{term['name']}` ({', '.join(said)})")
    if region := info.get("hierarchy"):
        found.append(f"`hierarchy` ({region})")
    if regions := info.get("exempt_oversize"):
        found.append(f"`exempt_oversize` ({', '.join(regions)})")
    return found + [
        f"the edge weight of `{region}` ({weight:.4g})"
        for region, weight in info["region_weights"].items()
    ]
