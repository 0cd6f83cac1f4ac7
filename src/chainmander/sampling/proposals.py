"""The samplers, as GerryChain proposal functions.

One call takes many compiled Metropolis-Hastings steps and returns the plan reached. It depends
only on the plan and the generator that it is given, and is reversible with respect to the target
(except for `recom`), so a chain needs no constraints and no acceptance function.
"""

import math
import random
from collections.abc import Callable
from numbers import Integral

import gerrychain
import numpy as np
from numpy.typing import ArrayLike

from chainmander.config.sampling import OWN_TREE_WEIGHTS, resolve_tree_weight
from chainmander.errors import InputError
from chainmander.model.kernels.arrays import new_plan, new_work
from chainmander.model.kernels.districts import is_valid
from chainmander.model.kernels.scoring import Score
from chainmander.model.partition import ArrayPartition
from chainmander.model.score import Summand, allowed_values, build_score
from chainmander.model.target import Target
from chainmander.model.terms._spanning_trees import log_trees, loss_per_cut
from chainmander.model.terms._stray_pieces import StrayPieces
from chainmander.model.terms.cut_edges import CutEdges
from chainmander.model.terms.python import Python
from chainmander.sampling.kernels.flips import run_flips
from chainmander.sampling.kernels.linked_walks import run_linked_walk
from chainmander.sampling.kernels.walks import NO_AIM, Mix, run_walk
from chainmander.sampling.mixes import (
    LinkedMix,
    aim_for,
    cycle_moves,
    linked_mix,
    linked_walk_arguments,
    walk_arguments,
)


def generator(rng: random.Random | int | None) -> random.Random:
    """A generator from the seed `rng`. A `random.Random` is returned as it is."""
    if isinstance(rng, random.Random):
        return rng
    if not isinstance(rng, Integral | None):
        raise InputError("rng must be a whole number or a random.Random, as in GerryChain.")
    return random.Random(None if rng is None else int(rng))


def _excess_tree_weight(sampler: str, target: Target) -> float:
    """The tree weight at which a built-in sampler draws, less that which its moves supply."""
    tree_weight = resolve_tree_weight(sampler, target.tree_weight)
    assert tree_weight is not None
    return tree_weight - OWN_TREE_WEIGHTS[sampler]


def _must_join_parts(target: Target) -> bool:
    """Whether the nodes do not show contiguity, and no term of `target` sees to it."""
    own = any(isinstance(term, StrayPieces) for term in target.terms.values())
    return len(target.problem.rules.scattered) > 0 and not own


def _score(target: Target, excess: float) -> Score:
    """The compiled terms that matter, and log tau where the moves leave some of it to the score."""
    problem, late = target.problem, []
    early = [
        Summand(target.kernels[name], term.sign * term.weight, allowed_values(term))
        for name, term in target.terms.items()
        if name in target.kernels and term.acts
    ]
    if _must_join_parts(target):
        early.append(Summand(StrayPieces().kernel(problem), allowed=(0, 0)))
    if excess:
        # The early test estimates log tau from the cut edges and the late one takes the estimate
        # back, so most determinants are computed for moves that then pass.
        slope, cuts = loss_per_cut(problem) * (not problem.nodes.merges), CutEdges().kernel(problem)
        trees = log_trees(problem, target.trees.edge_weights)
        early.append(Summand(cuts, excess * slope))
        late = [Summand(trees, -excess), Summand(cuts, -excess * slope)]
    return build_score(problem.arrays, problem.districts, early, late, problem.nodes.node)


def _kernel(target: Target, mix: Mix | LinkedMix | None) -> tuple[Callable[..., None], tuple]:
    """The kernel that takes the steps of a `mix`, and its own last arguments."""
    if isinstance(mix, LinkedMix):
        return run_linked_walk, linked_walk_arguments(target, mix)
    return (run_flips, ()) if mix is None else (run_walk, walk_arguments(target, mix))


class Sampler:
    """A GerryChain proposal: `sampler(partition, rng=rng)` returns the plan after `steps` steps.

    Make one with `cycle_walk`, `merge_split`, `flip` or `recom`. Its buffers are its own, so each
    thread needs its own sampler.

    Args:
        name: Which of those four it is, which sets its default tree weight.
        target: The distribution to draw from, with no goals left in it.
        steps: The steps in one call.
        burst: The compiled steps between two Metropolis tests of the target's Python terms.
        mix: The moves of a tree sampler's step, or None for flips.

    Attributes:
        bursts, accepted_bursts: How many bursts the Python terms have tested, and accepted.
    """

    def __init__(
        self, name: str, target: Target, steps: int, burst: int, mix: Mix | LinkedMix | None
    ) -> None:
        if steps < 1 or burst < 1:
            raise InputError(f"steps and burst must be 1 or more, not {steps} and {burst}.")
        if unmet := [key for key, term in target.terms.items() if term.goal is not None]:
            raise InputError(f"Term {unmet[0]!r} has a goal: call chainmander.meet_goals first.")
        self.target, self.steps, self.burst = target, int(steps), int(burst)
        self.bursts = self.accepted_bursts = 0
        # Other moves know nothing of a hierarchy, so the test of each burst supplies it.
        self._compiled = compiled = target if isinstance(mix, LinkedMix) else target.plain
        graph, nodes = compiled.trees.arrays, target.problem.nodes
        self._plan = new_plan(graph, nodes.districts, target.problem.people_bounds.table)
        self._work = new_work(graph)
        self._score = _score(compiled, _excess_tree_weight(name, target))
        self._python = {
            key: term
            for key, term in target.terms.items()
            if isinstance(term, Python) and term.acts
        }
        self._last: ArrayPartition | None = None
        self._run, self._arguments = _kernel(compiled, mix)

    @property
    def moves(self) -> int:
        """How many moves between districts the compiled steps have accepted, over all calls."""
        return int(self._plan.moves[0])

    def __call__(
        self, partition: gerrychain.Partition, *, rng: random.Random | int | None = None
    ) -> ArrayPartition:
        """The plan that the steps reach from `partition`, with the seed or generator `rng`.

        Raises:
            InputError: The target does not allow `partition`.
        """
        rng = generator(rng)
        last = self._last
        codes, labels = (last.codes, last.labels) if partition is last else self._admit(partition)

        def as_plan(codes: np.ndarray) -> ArrayPartition:
            return ArrayPartition.of(self.target.problem.units, codes, labels, parent=partition)

        if not self._python and self._compiled is self.target:
            self._last = as_plan(self._advance(codes, self.steps, rng))
            return self._last
        # Equal bursts of a reversible chain, each put to a Metropolis test, are again reversible.
        plan, bursts = as_plan(codes), math.ceil(self.steps / self.burst)
        penalty = self._python_penalty(plan)
        for _ in range(bursts):
            trial = as_plan(self._advance(plan.codes, math.ceil(self.steps / bursts), rng))
            trial_penalty = self._python_penalty(trial)
            self.bursts += 1
            if rng.random() < math.exp(min(penalty - trial_penalty, 0)):
                plan, penalty = trial, trial_penalty
                self.accepted_bursts += 1
        self._last = plan
        return plan

    def _python_penalty(self, plan: ArrayPartition) -> float:
        target, values = (
            self.target,
            {name: term.value(plan) for name, term in self._python.items()},
        )
        if self._compiled is target:
            return target.penalty(values)
        excess = self._compiled.trees.log_count(plan.codes) - target.trees.log_count(plan.codes)
        return target.penalty(values) + excess

    def _admit(self, partition: gerrychain.Partition) -> tuple[np.ndarray, np.ndarray]:
        """Check a plan that comes from outside: kernels trust theirs."""
        target = self.target
        codes, labels = target.problem.encode(partition)
        fits = len(labels) == target.problem.districts and self._obeys_problem(codes)
        limited = any(term.limit is not None for term in target.terms.values())
        if not fits or (limited and target.beyond_limits(target.measure(partition))):
            faults = " ".join(target.faults(partition))
            raise InputError(f"A chain cannot start from this plan. {faults}")
        return codes, labels

    def _obeys_problem(self, codes: np.ndarray) -> bool:
        problem = self.target.problem
        if not problem.is_plain and problem.broken_rules(codes, not _must_join_parts(self.target)):
            return False
        self._plan.district[:] = problem.nodes.contract(codes)[0]
        return is_valid(self.target.trees.arrays, self._plan, self._work)

    def _advance(self, codes: np.ndarray, steps: int, rng: random.Random) -> np.ndarray:
        graph, plan, nodes = self._compiled.trees.arrays, self._plan, self.target.problem.nodes
        plan.district[:], numbers = nodes.contract(codes)
        state = np.array([rng.getrandbits(64)], np.uint64)
        self._run(graph, plan, self._score, self._work, steps, state, *self._arguments)
        return nodes.expand(plan.district, numbers)


def flip(target: Target, steps: int = 100_000, burst: int = 50) -> Sampler:
    """The article's chain. A step tries to move one unit across a cut edge.

    Args:
        target: The distribution to draw from. Its tree weight is 0 unless it states one.
        steps: The steps in one call.
        burst: The steps between two tests of the target's Python terms, if it has any.

    Returns:
        An exact proposal for `gerrychain.MarkovChain`.
    """
    if (target.region_weights or target.hierarchy) and target.tree_weight is None:
        raise InputError(
            "region_weights do nothing at tree_weight 0, which is flip's default. Give the target "
            "tree_weight=1 to sample what the other samplers do."
        )
    return Sampler("flip", target, steps, burst, None)


def _tree_sampler(
    name: str,
    target: Target,
    steps: int,
    burst: int,
    merge_share: float,
    exact: bool = True,
    aim: np.ndarray = NO_AIM,
) -> Sampler:
    moves = cycle_moves(target, bool(_excess_tree_weight(name, target)))
    return Sampler(name, target, steps, burst, Mix(moves, merge_share, exact, aim))


def cycle_walk(
    target: Target, steps: int = 1000, burst: int = 1, effort: ArrayLike | None = None
) -> Sampler:
    """The cycle walk (DeFord, Herschlag and Mattingly, arXiv 2509.08629), which mixes fastest.

    A step tries some two dozen moves between districts, and a few inside them. Now and then it is a
    merge-split, which reaches plans that cycles alone may not. Those cost more, and are needed
    less, the more units a district has. Under a `hierarchy` there is none.

    Args:
        target: The distribution to draw from. Its tree weight is 1 unless it states one.
        steps: The steps in one call.
        burst: The steps between two tests of the target's Python terms, if it has any.
        effort: A positive number for each unit, in the order of the graph's nodes. Moves are tried
            more often where it is higher, which leaves the distribution as it is.

    Returns:
        An exact proposal for `gerrychain.MarkovChain`.
    """
    if target.hierarchy:
        if effort is not None:
            raise InputError("effort cannot be used with a `hierarchy`. Leave one of them out.")
        return Sampler("cycle_walk", target, steps, burst, linked_mix(target))
    nodes = target.problem.nodes
    merge_share = min(0.1, 4 * (nodes.districts / max(len(nodes), 1)) ** 2)
    aim = NO_AIM if effort is None else aim_for(target.problem, effort)
    return _tree_sampler("cycle_walk", target, steps, burst, merge_share, aim=aim)


def merge_split(target: Target, steps: int = 100, burst: int = 1) -> Sampler:
    """Merge-split. A step draws two neighbouring districts anew.

    Args:
        target: The distribution to draw from. Its tree weight is 1 unless it states one.
        steps: The steps in one call.
        burst: The steps between two tests of the target's Python terms, if it has any.

    Returns:
        An exact proposal for `gerrychain.MarkovChain`.
    """
    return _tree_sampler("merge_split", target, steps, burst, 1.0)


def recom(target: Target, steps: int = 100, burst: int = 1) -> Sampler:
    """ReCom, which is merge-split without its Hastings factor.

    Args:
        target: The distribution to approximate. It may state no tree weight but 1.
        steps: The steps in one call.
        burst: The steps between two tests of the target's Python terms, if it has any.

    Returns:
        A proposal for `gerrychain.MarkovChain` that comes close to the target, but is not exact.
    """
    if _excess_tree_weight("recom", target):
        raise InputError("recom approximates tree_weight 1 only. Use cycle_walk or merge_split.")
    return _tree_sampler("recom", target, steps, burst, 1.0, exact=False)
