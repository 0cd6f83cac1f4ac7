"""Random starting plans. They are valid and unlike each other, but not draws from the target."""

import random
from contextlib import suppress
from itertools import product

import numpy as np
from tqdm import tqdm

from chainmander.errors import InputError, some
from chainmander.model.partition import ArrayPartition
from chainmander.model.problem import Problem
from chainmander.model.target import Target
from chainmander.model.terms._stray_pieces import StrayPieces
from chainmander.model.tying import tied
from chainmander.prose import plural
from chainmander.sampling.annealing import recast, spreads, tidy_flips, unweighted
from chainmander.sampling.balancing import divide
from chainmander.sampling.proposals import cycle_walk, generator

# The search for a plan within hard limits anneals in so many rounds, again and again: each time
# with this share of the steps, and with flips or not. The first is nearly always enough.
ROUNDS, ANNEALINGS = 50, [(1 / 8, False), (1, True), (1, True)]
_JOINED = "(contiguity)"  # the search's own term


def refusal(problem: Problem, cause: str, zone: int | None = None) -> InputError:
    """The error for a tolerance that no plan was found to meet.

    Args:
        problem: The problem.
        cause: The opening sentence.
        zone: The position in `problem.nodes.zones` of the zone at fault, if there is one.
    """
    nodes, tolerance = problem.nodes, f"{problem.tolerance * 100:g}%"
    members = problem.members if zone is None else nodes.zones[zone].members
    largest = int((nodes.people * (True if zone is None else nodes.zone == zone)).argmax())
    needs = [
        ("each" if members[-1] == 1 else f"one of {plural(size, 'member')}")
        + f" needs {low:,.0f} to {high:,.0f} people"
        for size in np.unique(members)
        for low, high in [problem.people_bounds.of(size) / problem.scale]
    ]
    place = ""
    if zone is not None and (problem.rules.stated.within or problem.rules.stated.freeze):
        name, people, _ = nodes.zones[zone]
        average = float(people / problem.people_bounds.ideal / int(members.sum()) - 1)
        place = f" The districts of the zone {name!r} must average {average:+.2%} from the ideal."
    unit = nodes.first_unit[largest]
    name, remedy = f"unit, {problem.units.ids[unit]},", "use smaller units"
    if np.count_nonzero(nodes.node == largest) > 1:
        name = f"part that is kept whole, {problem.rules.part_name(problem.rules.part[unit])},"
        remedy = "let the largest parts be split, by leaving their labels blank"
    return InputError(
        f"{cause}{place} With {plural(len(members), 'district')} and a tolerance of {tolerance}, "
        f"{', '.join(needs)}; the largest {name} has {nodes.people[largest] / problem.scale:,.0f}. "
        f"Raise the tolerance, or {remedy}."
    )


def check_possible(problem: Problem) -> None:
    """Raise InputError if the populations alone rule out every plan of `problem`."""
    nodes, bounds = problem.nodes, problem.people_bounds
    for number, zone in enumerate(nodes.zones):
        people = nodes.people[nodes.starts[number, 2] : nodes.starts[number + 1, 2]]
        too_large = people.max() > bounds.of(zone.members[-1])[1]
        if (
            too_large
            or len(people) < len(zone.members)
            or bounds.room(zone.people, zone.members) < 0
        ):
            raise refusal(problem, "No valid plan exists.", number)


def balanced_plan(target: Target, rng: random.Random) -> np.ndarray:
    """A random plan of the problem's nodes, which may break the score's hard limits.

    Each zone is divided by itself, so a hard one does not undo the others.

    Args:
        target: Its problem and region weights are used.
        rng: The generator.

    Returns:
        Each unit's district, from 0.

    Raises:
        InputError: No plan was found in a few seconds' work.
    """
    check_possible(problem := target.problem)
    nodes = problem.nodes
    plan = np.zeros(len(nodes), np.uint16)
    for number, zone in enumerate(nodes.zones):
        found = divide(
            nodes.zone_arrays(target.trees.arrays, number), zone.members, problem.people_bounds, rng
        )
        if found is None:
            cause = "No valid plan was found: the search gave up, and one may still exist."
            raise refusal(problem, cause, number)
        plan[nodes.zone == number] = found + nodes.starts[number, 0]
    return nodes.expand(plan)


def _joined_if_easy(target: Target, rng: random.Random) -> np.ndarray:
    """A balanced plan in which any scattered parts are joined up, if short paths will do that."""
    if len(target.problem.rules.scattered):
        with suppress(InputError):
            return balanced_plan(
                Target(tied(target.problem), region_weights=target.region_weights), rng
            )
    return balanced_plan(target, rng)


def joining_parts(target: Target) -> Target:
    """`target`, with one more limit if parts that are kept whole must be joined up by others."""
    if not len(target.problem.rules.scattered):
        return target
    return target.changed(score=target.terms | {_JOINED: StrayPieces(limit=0)})


def balanced_start(target: Target, rng: random.Random) -> tuple[Target, ArrayPartition]:
    """Where an anneal toward the hard limits of `target` begins, drawn with `rng`.

    Returns:
        The target from `joining_parts`, and a balanced plan that may break its limits.
    """
    return joining_parts(target), target.partition(_joined_if_easy(target, rng))


def meet_limits(target: Target, plan: ArrayPartition, rng: random.Random) -> ArrayPartition:
    """A plan within the hard limits, reached from one that may break them.

    Args:
        target: A target from `balanced_start`.
        plan: A balanced plan. It is returned if it breaks no limit.
        rng: The generator.

    Raises:
        InputError: No plan within the limits was found.
    """
    return _within_limits(target, plan, rng) if target.beyond_limits(target.measure(plan)) else plan


def _within_limits(target: Target, plan: ArrayPartition, rng: random.Random) -> ArrayPartition:
    """Anneal on the broken limits' terms and their guides, and hold each limit once it is met."""
    limited = {name: term for name, term in target.terms.items() if term.limit is not None}
    aims = {
        f"{role} {name}": (name, aim)
        for name, term in limited.items()
        for role, aim in (("term", term), ("guide", term.guide()))
    }
    regions = [region for term in limited.values() for region in term.regions()]
    free = unweighted(target, {key: aim for key, (_, aim) in aims.items()}, regions)
    spread = spreads(free, plan, rng)
    most_steps = min(2 * len(target.problem.units), 1000 * target.problem.districts)
    rounds = list(product(ANNEALINGS, range(ROUNDS)))
    for (share, flips), turn in tqdm(rounds, "starting plan", delay=20, leave=False):
        broken = target.beyond_limits(target.measure(plan))
        if not broken:
            return plan
        pressure, steps = 0.2 * 2000 ** (turn / ROUNDS), max(1000, round(share * most_steps))
        score = {
            name: recast(term, limit=term.limit)
            for name, term in limited.items()
            if name not in broken
        } | {
            key: recast(aim, pressure / spread[key])
            for key, (name, aim) in aims.items()
            if name in broken
        }
        plan = target.partition(cycle_walk(free.changed(score=score), steps)(plan, rng=rng))
        if flips:
            plan = target.partition(tidy_flips(free, score, steps)(plan, rng=rng))
    if target.beyond_limits(target.measure(plan)):
        raise _beyond_limits(target, plan)
    return plan


def rules_at_play(problem: Problem) -> str:
    """A sentence on the rules of `problem` that may put a limit or goal out of reach, or ""."""
    stated = problem.rules.stated
    if stated.freeze:
        return (
            "A term measures the whole map, so the districts in `freeze` count toward it, and may "
            "alone put it out of reach: allow for them, or freeze fewer. "
        )
    names = [f"`{rule}`" for rule in ("within", "keep_whole") if getattr(stated, rule)]
    return f"The rule {' or '.join(names)} may put it out of reach. " * bool(names)


def _beyond_limits(target: Target, plan: ArrayPartition) -> InputError:
    if _JOINED not in target.beyond_limits(target.measure(plan)):
        return InputError(
            "No plan within the hard limits was found, though one may exist. The search ended on "
            f"this one. {' '.join(target.faults(plan))} {rules_at_play(target.problem)}Loosen the "
            "limit, or make it a weight. In an ensemble it can also be a goal."
        )
    rules, units = target.problem.rules, target.problem.units
    piece = units.pieces(plan.codes)
    apart = [part for part in rules.scattered if np.ptp(piece[rules.part == part])]
    links = [link for part in rules.scattered for link in rules.links(rules.part == part)]
    return InputError(
        "No valid plan was found, though one may exist. `keep_whole` has parts that are in several "
        f"pieces, and the search could not join up {some(map(rules.part_name, apart))} within a "
        "district. Rounding a plan to whole units can leave such pieces. Correct their labels, or "
        f"count each part's pieces as neighbours: add [{', '.join(links)}] to `units.add_edges`."
    )


def random_plan(target: Target, rng: random.Random | int | None) -> np.ndarray:
    """A random plan that meets every rule of a target, hard limits included.

    Args:
        target: The target.
        rng: A seed or a generator.

    Returns:
        Each unit's district, from 0.

    Raises:
        InputError: No such plan was found.
    """
    rng = generator(rng)
    return meet_limits(*balanced_start(target, rng), rng).codes.astype(np.int64)
