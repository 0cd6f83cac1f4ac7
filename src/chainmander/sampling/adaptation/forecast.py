"""Before the chains start: refuse a run that cannot succeed, or say how long it will take."""

import logging
import random
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from chainmander.errors import InputError
from chainmander.sampling.adaptation.changes import Change, in_words, rules
from chainmander.sampling.adaptation.thinning import DRAWS, ENOUGH, duration, local_steps
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store.chain_store import ChainStore

log = logging.getLogger(__name__)

TIMED_SECONDS = 0.3
NEARLY = 30  # effective samples, from which the pilot's thinning is a fair guess


def forecast(
    recipe: Recipe, draws: Sequence[int], local_plans: int, exploratory: bool, store: str | Path
) -> None:
    """Log and print the time that an ensemble's sampling will take, or prevent it.

    Args:
        recipe: The ensemble, after its pilot.
        draws: The plans that each chain is to save.
        local_plans: The plans to be drawn around all the given plans.
        exploratory: Whether the ensemble's verdicts are withheld anyway.
        store: The store's folder.

    Raises:
        InputError: The pilot has not mixed, with changes that would help. It is not raised if the
            store has every plan, the ensemble is exploratory, or the config sets `steps`.
    """
    fitted, chains = recipe.fitted, []
    for number, wanted in enumerate(draws):
        stored = ChainStore.of(fitted, number, Path(store))
        stored.resume()
        lacking = max(0, wanted - stored.draws)
        burnt_in = stored.draws or recipe.is_burnt_in(number)
        chains.append(lacking * fitted["steps"] + (0 if burnt_in else fitted["burn_in"]))
    if not any(chains):
        log.info("The store has every plan of %s.", recipe.name)
        return
    pace = _seconds_per_step(recipe)
    seconds = pace * (sum(chains) + local_plans * local_steps(fitted))
    unmixed = not fitted["pilot"].get("mixed", True)
    if unmixed and not exploratory and recipe.method.steps is None:
        _say(f"{_unmixed(recipe)} Trying what would help.")
        raise InputError(_refusal(recipe, seconds))
    method = (
        f"from the list of all {fitted['listed']:,} valid plans"
        if fitted.get("listed")
        else f"by {fitted['sampler']}, {fitted['steps']:,} steps apart"
    )
    weight = "" if fitted["tree_weight"] is None else f"; `tree_weight` ({fitted['tree_weight']:g})"
    _say(
        f"Ensemble {recipe.name}: drawing {sum(draws):,} plans {method}, will take about "
        f"{duration(seconds)} of CPU time, and its longest chain {duration(pace * max(chains))}. "
        f"Its rules are: {'; '.join(rules(fitted))}{weight}."
    )
    if unmixed:
        _say(f"{_unmixed(recipe)} The ensemble is unlikely to converge.")


def _say(message: str) -> None:
    log.info("%s", message)
    print(message, file=sys.stderr)


def _seconds_per_step(recipe: Recipe) -> float:
    """Time a few calls of the sampler, on a random stream that no stored plan comes from."""
    target, seed = recipe.target, recipe.stream("forecast")
    steps = min(recipe.fitted["steps"], 8 * recipe.sampler_kind.shortest_call(target))
    propose, rng = recipe.proposal(steps), random.Random(seed)
    start = recipe.start(seed) if (end := recipe.pilot_end(0)) is None else end
    plan = propose(target.partition(start), rng=rng)  # which may have to compile
    target.measure(plan)
    began, calls = time.process_time(), 0
    while (seconds := time.process_time() - began) < TIMED_SECONDS:
        plan, calls = propose(plan, rng=rng), calls + 1
        plan.parent = None
        target.measure(plan)
    return seconds / (max(calls, 1) * steps)


def _unmixed(recipe: Recipe) -> str:
    pilot = recipe.fitted["pilot"]
    opening = f"The pilot of {recipe.name} has not mixed in {2 * pilot['burn_in']:,} steps a chain"
    if "slowest" not in pilot:  # release 0.2.0 kept no more
        return f"{opening}."
    return (
        f"{opening}: the effective sample size of {pilot['slowest']} is {pilot['least_ess']}, and "
        f"{ENOUGH} is needed."
    )


def _going_on(recipe: Recipe) -> Change:
    """The change that starts the chains as the pilot measured them.

    With both `steps` and `burn_in` set no effort is learnt, and steps that were measured with one
    would be too few.
    """
    change: Change = {("steps",): recipe.fitted["steps"]}
    if "effort" not in recipe.fitted:
        return change | {("burn_in",): recipe.fitted["burn_in"]}
    return change if recipe.method.burn_in is None else change | {("burn_in",): None}


def _refusal(recipe: Recipe, seconds: float) -> str:
    from chainmander.sampling.adaptation.remedies import remedies  # slow to import

    fitted, advice = recipe.fitted, remedies(recipe)
    if fitted["pilot"].get("least_ess", 0) >= NEARLY:
        go_on = in_words(_going_on(recipe))
        advice.append(f"The chains came near. {go_on} to go on, and let the gate judge them.")
    quick = recipe.sampler_kind.shortest_call(recipe.target)
    preview = in_words({("exploratory",): True, ("steps",): quick, ("burn_in",): quick * DRAWS})
    advice.append(f"{preview} for a quick preview of some plans, with no verdicts.")
    opening = (
        f"{_unmixed(recipe)} So no chain was started: the ensemble would take about "
        f"{duration(seconds)} of CPU time, and would probably fail the convergence gate."
    )
    return "\n".join(
        [opening, "  What holds it back, and what to change:", *(f"  - {a}" for a in advice)]
    )
