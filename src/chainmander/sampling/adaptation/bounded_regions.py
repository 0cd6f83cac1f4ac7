"""The kinds of region that the pilot may weigh, and those whose oversize regions it leaves out.

A county with more people than a district is split in every plan, so a count of split counties
takes no notice of it. An edge weight there would still fix where districts cross its border, since
many districts must shift together to move a crossing. In a large chamber that sets the pace.
"""

from chainmander.model.target import Target
from chainmander.model.terms.splits import Splits
from chainmander.model.weighted_trees import oversize
from chainmander.sampling.samplers import SamplerKind

TIGHT = 0.02  # tolerance. Beyond it whole regions often add up to a district, and chains move on


def bounded_splits(target: Target) -> dict[str, str]:
    """The names of the terms of `target` whose region the pilot may weigh, each with that region.

    They have a goal, or a limit and no weight.
    """
    return {
        name: region
        for name, term in target.terms.items()
        if term.goal is not None or (term.limit is not None and not term.weight)
        for region in term.regions()
        if region not in target.region_weights
    }


def is_mostly_split_anyway(target: Target, region: str) -> bool:
    """Whether most people live in oversize regions of a kind, and no rule counts their pieces."""
    rules = [term for term in target.terms.values() if term.acts or term.goal is not None]
    if any(isinstance(t, Splits) and t.region == region and t.form != "split" for t in rules):
        return False
    people = target.problem.population
    return bool(people[oversize(target.problem, region)].sum() > people.sum() / 2)


def choose_exemptions(target: Target, kind: SamplerKind) -> Target:
    """Set `exempt_oversize` for two kinds of region at a tight tolerance, unless it is stated.

    A kind is exempted if it is mostly split anyway, and is not the hierarchy's. With one kind, or
    more room, chains mix without an exemption, so the regions' borders keep their weight.

    Args:
        target: The target, with any hierarchy that it is to have.
        kind: Its sampler. Regions get no edge weights unless that follows trees.
    """
    weighed = [r for r in dict.fromkeys(bounded_splits(target).values()) if r != target.hierarchy]
    hard = len(weighed) + bool(target.hierarchy) > 1 and target.problem.tolerance <= TIGHT
    if target.exempt_oversize is not None or not (hard and kind.follows_trees(target)):
        return target
    exempt = [region for region in weighed if is_mostly_split_anyway(target, region)]
    return target.changed(exempt_oversize=exempt) if exempt else target
