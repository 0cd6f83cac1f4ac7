"""A whole search: its restarts, the trade-off, and the plans that it returns."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import ValidationError

from chainmander.analysis.matching import best_match, shared_people
from chainmander.config.searches import Effort
from chainmander.errors import InputError
from chainmander.model.numbering import canonical_numbering
from chainmander.model.problem import Problem
from chainmander.model.target import Target
from chainmander.prose import capital
from chainmander.sampling.initial_plans import check_possible
from chainmander.sampling.proposals import generator
from chainmander.search.objective import Candidate, Objective
from chainmander.search.restart import default_steps, restart
from chainmander.search.trade_off import explore, front
from chainmander.search.variety import difference, varied


@dataclass(frozen=True)
class Found:
    """The plans that a search found. Better ones may exist.

    Attributes:
        plans: The best plans that differ, best first. Each is a Series of districts by unit ID.
        table: A row for each, numbered from 1 in `plan`, with its value on every term, its
            `max_deviation` from the ideal population, and its `difference`: the share of the people
            who must change district to turn it into the nearest of the plans before it.
        trade_off_plans: Plans that no other found matches on both terms and beats on one, from the
            best by the optimised term to the best by the other. There are none without `against`.
        trade_off: A row for each of those, as in `table` but without `difference`.
        criteria: What the optimised term measures, and then the other, in words by name.
        restarts: The best value of the optimised term in each restart, or None if it found no plan.
        steps: The steps of each restart.
    """

    plans: list[pd.Series]
    table: pd.DataFrame
    trade_off_plans: list[pd.Series]
    trade_off: pd.DataFrame
    criteria: dict[str, str]
    restarts: list[float | None]
    steps: int


class Outcome(NamedTuple):
    """What one restart found: its best plans, best first, or else why it found none."""

    plans: list[Candidate]
    failure: str = ""


def run_restart(objective: Objective, effort: Effort, rng: random.Random) -> Outcome:
    """Run one restart for `objective` with the generator `rng`, and keep what `effort` needs."""
    check_possible(objective.target.problem)
    try:
        found = restart(objective, effort.steps or default_steps(objective), rng)
    except InputError as error:  # another restart may do better
        return Outcome([], str(error))
    return Outcome(varied(objective, found, effort.plans, effort.differ))


def conclude(
    objective: Objective, effort: Effort, outcomes: Sequence[Outcome], rng: random.Random
) -> Found:
    """Explore the trade-off from the restarts' best plan, and choose among all that was found.

    Args:
        objective: What was sought.
        effort: How many plans to choose, and how different.
        outcomes: What each restart gave.
        rng: The generator.

    Raises:
        InputError: No restart found a valid plan.
    """
    if not (found := [plan for outcome in outcomes for plan in outcome.plans]):
        raise InputError(outcomes[0].failure)
    name, steps, edge = objective.optimise, effort.steps or default_steps(objective), []
    if objective.against:
        found += explore(objective, min(found, key=objective.rank), steps, rng)
        edge = front(objective, found)
    best, problem = varied(objective, found, effort.plans, effort.differ), objective.target.problem
    apart = [
        min((difference(plan.codes, x.codes, problem.population) for x in best[:n]), default=np.nan)
        for n, plan in enumerate(best)
    ]
    criteria = [name, *filter(None, [objective.against])]
    return Found(
        plans=[_labelled(objective.target, plan.codes) for plan in best],
        table=_table(objective, criteria, best).assign(difference=apart),
        trade_off_plans=[_labelled(objective.target, plan.codes) for plan in edge],
        trade_off=_table(objective, criteria, edge),
        criteria={each: objective.target.terms[each].describe() for each in criteria},
        restarts=[each.plans[0].values[name] if each.plans else None for each in outcomes],
        steps=steps,
    )


def _table(objective: Objective, criteria: list[str], plans: list[Candidate]) -> pd.DataFrame:
    names = list(dict.fromkeys([*criteria, *objective.target.terms, "cut_edges"]))
    table = pd.DataFrame([plan.values for plan in plans], columns=names)
    table.insert(0, "plan", range(1, len(plans) + 1))
    deviations = objective.target.problem.deviations
    return table.assign(max_deviation=[np.abs(deviations(plan.codes)).max() for plan in plans])


def _labelled(target: Target, codes: np.ndarray) -> pd.Series:
    """A plan by unit ID, once the target has checked it afresh."""
    if faults := target.faults(codes):
        raise RuntimeError(f"The search returned a plan that breaks its rules. {' '.join(faults)}")
    codes = canonical_numbering(codes)
    labels = _district_labels(target.problem, codes)[codes]
    return pd.Series(labels, pd.Index(target.problem.units.ids, name="id"), name="district")


def _district_labels(problem: Problem, codes: np.ndarray) -> np.ndarray:
    """Numbers from 1 or, if a plan's districts are frozen, the labels of their matches in it."""
    if freeze := problem.rules.stated.freeze:
        named = problem.plans.get(freeze.plan)
        column = problem.units.column(freeze.plan).astype(str) if named is None else named
        old, labels = problem.encode(column.to_numpy() if named is None else column)
        if len(labels) == problem.districts:
            return labels[best_match(shared_people(codes, old, problem.population))]
    return np.arange(1, problem.districts + 1)


def optimise(
    target: Target,
    term: str,
    *,
    against: str | None = None,
    plans: int = 5,
    differ: float | str = 0.1,
    restarts: int | None = None,
    steps: int | None = None,
    rng: random.Random | int | None = 1,
) -> Found:
    """Search for the plans that are best by one term, by simulated annealing.

    Args:
        target: Every plan keeps its rules and limits. Its weights break ties.
        term: The name of a term in its score, or of one that needs no options, like "cut_edges".
        against: A second term, named in the same way, whose trade-off with the first is explored.
        plans: How many plans to return. There are fewer only if fewer were found.
        differ: The least share of the people who must change district to turn one into another.
        restarts: How many times to anneal from a new random plan. By default twice `plans`, and at
            least 4.
        steps: The steps of each restart. By default 10,000 for each district and at least 50,000,
            or a hundredth of that with a Python term.
        rng: A seed or a generator.

    Returns:
        The plans, with tables of their values.

    Raises:
        InputError: An argument is wrong, or no valid plan was found.
    """
    try:
        settings = {"plans": plans, "differ": differ, "restarts": restarts, "steps": steps}
        effort = Effort.model_validate(settings)
    except ValidationError as error:
        fault = error.errors()[0]
        message = capital(fault["msg"].removeprefix("Value error, "))
        raise InputError(f"There is a mistake in {fault['loc'][0]}. {message}.") from None
    objective, rng = Objective(target, term, against), generator(rng)
    outcomes = [run_restart(objective, effort, rng) for _ in range(effort.restart_count)]
    return conclude(objective, effort, outcomes, rng)
