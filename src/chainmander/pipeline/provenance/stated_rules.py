"""Check that what ensemble.json says of an ensemble's rules is what the config and files say."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from chainmander.config.districts import as_members
from chainmander.errors import some
from chainmander.pipeline.provenance.limits import stated_limits, terms_of
from chainmander.pipeline.provenance.plan_checks import Rules

Block = Mapping[str, Any]

_ROUNDING = 1e-6  # of a deviation, as ensemble.json gives it


def rule_faults(info: Block, ensemble: Block, rules: Rules) -> list[str]:
    """Where a drawn ensemble's account of its rules is wrong.

    Args:
        info: Its ensemble.json.
        ensemble: Its settings in the manifest.
        rules: Those settings, laid out on the graph.
    """
    stated, asked = info.get("rules") or {}, ensemble
    pairs = {
        "members": (
            dict(Counter(as_members(info.get("members") or info["districts"]))),
            dict(Counter(rules.members.tolist())),
        ),
        **{key: (stated.get(key) or [], asked.get(key, [])) for key in ("within", "keep_whole")},
        "freeze": (_frozen(stated), _frozen(asked)),
    }
    faults = [
        f"drawn with {key} {ours or 'unset'}, but the config has {theirs or 'none'}"
        for key, (ours, theirs) in pairs.items()
        if ours != theirs
    ]
    if not faults:
        faults += _frozen_faults(stated.get("freeze"), rules)
        faults += _zone_faults(stated.get("zones") or [], ensemble, rules)
        faults += _kept_faults(stated.get("kept"), ensemble, rules)
    faults += _hierarchy_faults(info.get("hierarchy"), ensemble)
    faults += _exemption_faults(info, ensemble)
    return [*faults, *limit_faults(info, rules), *_vote_faults(info, ensemble)]


def limit_faults(info: Block, rules: Rules) -> Iterator[str]:
    """Where the limits in an ensemble.json, `info`, are not those of `rules`."""
    stated = stated_limits(info)
    for limit in rules.limits:
        if (value := stated.pop(limit.term, None)) is None or abs(limit.excess(value)) > 1:
            own = "no limit" if value is None else f"a limit of {value:.9g}"
            yield f"ensemble.json has {own} on {limit.term}, but the config gives {limit.value:.9g}"
    for name in stated:
        yield f"ensemble.json has a limit on {name}, but the config has none"


def _hierarchy_faults(drawn: str | None, ensemble: Block) -> Iterator[str]:
    """Where the config is silent, the pilot may choose a region whose splits are bounded."""
    if (asked := ensemble.get("hierarchy")) is not None:
        if (drawn or False) != asked:
            yield f"drawn with hierarchy {drawn or 'unset'}, but the config has {asked or 'false'}"
    elif drawn and drawn not in _bounded_regions(ensemble):
        yield f"drawn with hierarchy {drawn}, but the config has no goal or limit on its splits"


def _exemption_faults(info: Block, ensemble: Block) -> Iterator[str]:
    """Where the config is silent, the pilot may exempt regions whose splits are bounded."""
    drawn, asked = set(info.get("exempt_oversize", ())), ensemble.get("exempt_oversize")
    weighted = {region for region, weight in info.get("region_weights", {}).items() if weight != 1}
    needed = set(asked or ()) & (weighted | {info.get("hierarchy")})
    if not (drawn <= _bounded_regions(ensemble) if asked is None else drawn == needed):
        ours, theirs = (", ".join(sorted(each)) for each in (drawn, asked or ()))
        yield f"drawn with exempt_oversize {ours or 'unset'}, but the config has {theirs or 'none'}"


def _bounded_regions(ensemble: Block) -> set[str]:
    return {
        str(options["region"])
        for _, kind, options in terms_of(ensemble)
        if kind == "splits" and (options.get("goal"), options.get("limit")) != (None, None)
    }


def zone_members(info: Block, ensemble: Block) -> dict[str, list[int]]:
    """The members of each zone's districts, by the `ensemble`'s settings or else by its `info`."""
    zones = (info.get("rules") or {}).get("zones") or []
    stated = {zone["name"]: sorted(zone["members"]) for zone in zones}
    return stated | {name: as_members(n) for name, n in ensemble.get("zone_districts", {}).items()}


def _frozen(rules: Block) -> str:
    freeze = rules.get("freeze")
    return f"{sorted(set(freeze['districts']))} of {freeze['plan']}" if freeze else ""


def _frozen_faults(stated: Block | None, rules: Rules) -> Iterator[str]:
    """A frozen district may be in pieces or out of balance, if the report is told so."""
    if not stated:
        return
    frozen = rules.places.frozen
    labels, plan = np.array(list(frozen)), np.full((1, len(rules.population)), len(frozen))
    for number, units in enumerate(frozen.values()):
        plan[0, units] = number
    people = np.array([rules.population[units].sum() for units in frozen.values()])
    members = rules.nearest_members(people)
    found = {
        "in_pieces": rules.pieces(plan, len(frozen) + 1)[0, :-1] > 1,
        "beyond_tolerance": ~rules.fits(people, members),
    }
    for key, which in found.items():
        if set(stated[key]) != set(labels[which]):
            yield (
                f"ensemble.json has {some(stated[key]) or 'no frozen district'} "
                f"{key.replace('_', ' ')}, but the files have {some(labels[which]) or 'none'}"
            )
    if not _is_near(stated["deviation"], np.abs(rules.deviation(people, members)).max()):
        yield "ensemble.json misstates the largest deviation of a frozen district"


def _zone_faults(stated: list[Block], ensemble: Block, rules: Rules) -> Iterator[str]:
    zones = rules.places.zones
    names = [zone["name"] for zone in stated]
    if unknown := sorted(set(ensemble.get("zone_districts", {})) - set(zones)):
        yield f"`zone_districts` names {some(unknown)}, which the files do not make a zone"
    if sorted(names) != sorted(zones):
        yield f"ensemble.json has the zones [{some(names)}], but the files make [{some(zones)}]"
        return
    members = zone_members({"rules": {"zones": stated}}, ensemble)
    wrong = [
        zone["name"]
        for zone in stated
        if zone["population"] != (people := rules.population[zones[zone["name"]]].sum())
        or sorted(zone["members"]) != members[zone["name"]]
        or not _is_near(zone["deviation"], rules.deviation(people, sum(zone["members"])))
    ]
    if wrong:
        yield f"ensemble.json misstates the people or districts of the zones {some(wrong)}"


def _kept_faults(stated: Block | None, ensemble: Block, rules: Rules) -> Iterator[str]:
    """The counts of what `keep_whole` covers and leaves out, where ensemble.json has them."""
    if not stated:
        return
    for name, parts in zip(ensemble.get("keep_whole", []), rules.places.parts, strict=True):
        unlabelled = parts < 0
        for units in rules.places.frozen.values():
            unlabelled[units] = False
        found = {
            "regions": parts.max() + 1,
            "unlabelled_units": unlabelled.sum(),
            "unlabelled_people": rules.population[unlabelled].sum(),
        }
        if any(stated.get(name, {}).get(key) != count for key, count in found.items()):
            yield f"ensemble.json misstates what `keep_whole: {name}` covers"


def _is_near(stated: float, found: Any) -> bool:
    return math.isclose(stated, found, abs_tol=_ROUNDING)


def _vote_faults(info: Block, ensemble: Block) -> Iterator[str]:
    """A term names the elections that it reads as its `election`, or in its `preferred`."""
    declared, reported = ensemble.get("reads_votes", []), info.get("read", {}).get("votes", [])
    for name, _, options in terms_of(ensemble):
        for election in filter(None, [options.get("election"), *(options.get("preferred") or ())]):
            reads = f"the term {name} reads the votes of {election}"
            if str(election) not in declared:
                yield f"{reads}, which `reads_votes` does not declare"
            elif str(election) not in reported:
                yield f"{reads}, which ensemble.json does not report"
    if undeclared := [election for election in reported if election not in declared]:
        yield f"drawn with the votes of {some(undeclared)}, which `reads_votes` does not declare"
