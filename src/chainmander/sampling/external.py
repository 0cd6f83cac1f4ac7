"""External proposals: any GerryChain proposal, made to obey a target's rules."""

import inspect
import math
import random
from collections.abc import Mapping
from typing import Any

import gerrychain
from gerrychain.updaters import Tally, cut_edges_by_part

from chainmander.errors import InputError
from chainmander.model.target import Target
from chainmander.model.terms.python import imported
from chainmander.sampling.proposals import generator


def _bind(path: str, target: Target, arguments: Mapping[str, Any]) -> Any:
    """The proposal that `path` names, or that the builder which it names returns."""
    function = imported(path)
    signature = inspect.signature(function)
    known = {
        "pop_col": target.problem.population_column,
        "pop_target": target.problem.ideal,
        "epsilon": target.problem.tolerance,
    }
    keywords = {key: known[key] for key in known if key in signature.parameters} | dict(arguments)
    if "pop_target" in keywords.keys() - arguments.keys() and target.problem.members[-1] > 1:
        raise InputError(
            f"The sampler {path} aims every district at one `pop_target`, but these districts "
            "elect several members. The built-in samplers, `recom` among them, allow for that."
        )
    proposes = "rng" in signature.parameters
    try:
        signature.bind(*[None] * proposes, **keywords, **({"rng": None} if proposes else {}))
    except TypeError as error:
        raise InputError(
            f"Cannot call the sampler {path}: {error}. It must be a proposal that takes a "
            "partition and `rng`, or a function that returns one. Check `arguments`."
        ) from None
    if proposes:
        return lambda partition, *, rng: function(partition, rng=rng, **keywords)
    return function(**keywords)


class ExternalProposal:
    """Takes several steps of a GerryChain proposal, with a Metropolis test on the score after each.

    An invalid plan is a step that stays put. The proposal's own Hastings factor is unknown, so the
    plans follow the target only as far as the proposal is symmetric.

    Args:
        target: The rules and the score to apply.
        steps: The steps in one call.
        path: The import path of the proposal, or of a function that returns one.
        arguments: Its keyword arguments. `pop_col`, `pop_target` and `epsilon` are filled in.
    """

    def __init__(self, target: Target, steps: int, path: str, arguments: Mapping[str, Any]) -> None:
        self.target, self.steps, self._propose = target, steps, _bind(path, target, arguments)
        self._updaters: dict[str, Any] = {
            "population": Tally(target.problem.population_column, alias="population"),
            "cut_edges_by_part": cut_edges_by_part,
        }

    def __call__(
        self, partition: gerrychain.Partition, *, rng: random.Random | int | None = None
    ) -> gerrychain.Partition:
        """The plan that the steps reach from `partition`, with the seed or generator `rng`."""
        target, rng = self.target, generator(rng)
        # Built anew, since the order of GerryChain's sets depends on a partition's history.
        plan: gerrychain.Partition = target.partition(partition, self._updaters)
        penalty = target.penalty(target.measure(plan))
        for _ in range(self.steps):
            trial = self._propose(plan, rng=rng)
            plan.parent = None
            trial_penalty = (
                math.inf if target.faults(trial) else target.penalty(target.measure(trial))
            )
            if rng.random() < math.exp(min(penalty - trial_penalty, 0)):
                plan, penalty = trial, trial_penalty
        return target.partition(plan)
