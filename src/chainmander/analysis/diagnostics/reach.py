"""Evidence that an ensemble's chains have missed part of the target.

R-hat and effective sizes compare the chains with one another, so they pass chains that all keep
to the same corner. These checks set the chains against valid plans that were found in other ways.
"""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import logsumexp

from chainmander.analysis.inference import tails
from chainmander.analysis.inference.draws import ESS_LIMIT
from chainmander.analysis.inference.local_tests import LocalChain
from chainmander.analysis.tallies import fingerprints_of
from chainmander.errors import InputError
from chainmander.sampling.adaptation.changes import REDRAW, can_count_trees, rules
from chainmander.sampling.dataset import Dataset

if TYPE_CHECKING:
    from chainmander.sampling.listing import Listing
    from chainmander.sampling.recipe import Recipe

NEGLIGIBLE = tails.OUTLIER / 10  # a share of the target that chains may miss
SURE = 0.999  # the confidence of the most that chance could have left unseen
# By the share of their draws that are new, chains are known to be going over the same plans, or
# to have run out of plans.
REPEATING, EXHAUSTED = 0.5, 0.1
MOST_WEIGHED = 50_000  # distinct plans
STARTS, PLANS_FROM_A_START = 20, 100
SETTLED_SAMPLES = 10  # the effective samples that a local chain needs to show where it stays


@dataclass
class Reach:
    """What is wrong, what to change, and what was seen but does no harm."""

    problems: list[str]
    advice: list[str]
    """What to change if the gate fails, where more plans or steps would not be the cure."""
    notes: list[str]
    complete: bool = False
    """Whether a list of every valid plan shows that the chains missed nothing that matters."""


def novelty(fingerprints: np.ndarray, lengths: Iterable[int]) -> float:
    """The share of draws whose plan is in no other half of any chain.

    It is Good and Turing's estimate of the probability of the plans that were never drawn, with
    half a chain in place of one draw, so that a plan which repeats at once still counts as new.
    """
    halves = [size for length in lengths for size in (length // 2, length - length // 2)]
    blocks = np.split(fingerprints, np.cumsum(halves)[:-1])
    plans, holders = np.unique(np.concatenate(list(map(np.unique, blocks))), return_counts=True)
    return float(np.isin(fingerprints, plans[holders == 1]).mean())


class Survey:
    """An ensemble's plans, and the other valid plans that are known or easy to find.

    `recipe` is the ensemble's recipe.json. Loading its target is slow for a large map, and is
    needed only if the chains repeat plans. `effective` is the ensemble's least effective size.
    """

    def __init__(
        self,
        dataset: Dataset,
        fingerprints: np.ndarray,
        lengths: np.ndarray,
        effective: float,
        recipe: str | Path | None,
    ) -> None:
        self.dataset, self.info, self._recipe_file = dataset, dataset.info, recipe
        self.draws, self.effective = len(fingerprints), np.fmin(effective, len(fingerprints))
        self.seen, self._first_draws = np.unique(fingerprints, return_index=True)
        self.novelty = novelty(fingerprints, lengths)
        self._can_weigh = bool(recipe) and self.info["exact"] and can_count_trees(self.info)

    def check(self, local: list[LocalChain]) -> Reach:
        """Weigh the evidence. `local` has the chain through each plan that was tested."""
        if self.info["districts"] == 1:
            return Reach([], [], [], complete=True)
        found = Reach([], [], [])
        if repeating := self.novelty <= REPEATING and len(self.seen) <= MOST_WEIGHED:
            self._check_repeats(found, local)
        for chain in local:
            self._check_local(found, chain)
        if found.problems or (repeating and self._listing):
            found.advice = self._advice()
        return found

    def _check_repeats(self, found: Reach, local: Iterable[LocalChain]) -> None:
        """Chains that keep to the same plans claim that those are all that matter."""
        distinct, listing = len(self.seen), self._listing
        if self._can_weigh:
            known = listing.plans if listing else np.concatenate([*self._found(local)])
            count, ratio = self._unseen(known)
            missed = 1 - 1 / (1 + ratio)  # at least this, whatever other plans there are
            if missed > tails.interval(self.novelty, self.effective, SURE)[1] + NEGLIGIBLE:
                found.problems.append(
                    f"The chains keep to {_plans(distinct)}, and never reach {count:,} other "
                    f"valid {'plan' if count == 1 else 'plans'} with "
                    f"{'' if listing else 'at least '}{missed:.1%} of the target's probability."
                )
                return
            found.complete = bool(listing)
        elif listing:
            found.complete = len(listing) == distinct
        if not found.complete and distinct < ESS_LIMIT and self.novelty <= EXHAUSTED:
            others = (
                f"The rules allow {len(listing):,}."
                if listing
                else "Where plans are so few, others often lie where no chain can go."
            )
            found.problems.append(
                f"The {self.draws:,} draws hold only {_plans(distinct)}. {others}"
            )

    def _found(self, local: Iterable[LocalChain]) -> Iterator[np.ndarray]:
        """Batches of valid plans: the local chains', and those near fresh random starts."""
        for chain in local:
            yield from chain.batches(self.info["units"])
        recipe = self._recipe
        propose, rng = recipe.proposal(), random.Random(recipe.stream("survey"))
        yield np.zeros((0, self.info["units"]), np.uint16)
        for _ in range(STARTS):
            try:
                plan = recipe.target.random_plan(rng)
            except InputError:  # starts are hard to find, and each failure is slow
                return
            for _ in range(PLANS_FROM_A_START):
                yield plan.assignment_vector[None].astype(np.uint16)
                plan = propose(plan, rng=rng)
                plan.parent = None

    def _check_local(self, found: Reach, chain: LocalChain) -> None:
        """A chain from a gerrymander soon joins the ensemble. One that does not is cut off."""
        steps_a_sample = self.info["steps"] * self.draws / self.effective
        settled = chain.settled(self.info["burn_in"])
        steps = settled.sum() * chain.status["steps"]
        if found.complete or not chain.apart or steps < SETTLED_SAMPLES * steps_a_sample:
            return
        tested = f"the plan {chain.status['tested']!r}"
        plans = np.concatenate([*chain.batches(self.info["units"])])
        prints = fingerprints_of(plans[settled], self.info["districts"])
        if novelty(prints, [len(prints)]) <= EXHAUSTED and self._negligible(plans):
            count = _plans(len(np.unique(prints)))
            found.notes.append(
                f"A chain from {tested} keeps to {count}, with too little of the target's "
                "probability to matter."
            )
            return
        found.problems.append(
            f"A chain from {tested}, which is valid, stays where the ensemble hardly goes: on "
            f"{chain.apart}, most of its later plans are outside the ensemble's middle 98%."
        )

    def _negligible(self, plans: np.ndarray) -> bool:
        """Whether those of these plans that the ensemble lacks have hardly any probability."""
        covered = 1 - self.novelty  # the probability of the plans that it has
        return not covered or (self._can_weigh and self._unseen(plans)[1] * covered < NEGLIGIBLE)

    def _unseen(self, plans: np.ndarray) -> tuple[int, float]:
        """How many of these plans were never drawn, and their probability over the drawn ones'."""
        prints, first = np.unique(fingerprints_of(plans, self.info["districts"]), return_index=True)
        unseen = plans[first[~np.isin(prints, self.seen)]]
        if not len(unseen):
            return 0, 0.0
        return len(unseen), float(np.exp(min(self._log_weight(unseen) - self._log_seen, 700)))

    def _log_weight(self, plans: Iterable[np.ndarray]) -> float:
        target = self._recipe.target
        return float(logsumexp([target.log_density(plan, target.measure(plan)) for plan in plans]))

    @cached_property
    def _log_seen(self) -> float:
        wanted = np.zeros(self.draws, bool)
        wanted[self._first_draws[:MOST_WEIGHED]] = True
        every = (plan for batch in self.dataset.batches() for plan in batch)
        return self._log_weight(plan for plan, keep in zip(every, wanted, strict=True) if keep)

    @cached_property
    def _recipe(self) -> "Recipe":
        assert self._recipe_file
        return load_recipe(self._recipe_file)

    @cached_property
    def _listing(self) -> "Listing | None":
        if not self._recipe_file:
            return None
        from chainmander.sampling.listing import list_plans

        return list_plans(self._recipe.target)

    def _advice(self) -> list[str]:
        if self._listing and self.info["exact"]:
            return [REDRAW]
        if self._listing:
            return [
                "Set `sampler: cycle_walk`, and remove any `arguments`. The plans are then listed, "
                "and the tails are exact at `tree_weight: 1`."
            ]
        ease = (
            "Ease a rule, or use smaller units, so that the chains can pass between more plans. "
            f"That is another target. The rules are: {'; '.join(rules(self.info))}."
        )
        if self.novelty <= EXHAUSTED:
            return [ease]
        steps = self.info["steps"]
        return [f"Raise `steps` from {steps} to {10 * steps}, in case the way is only slow.", ease]


def load_recipe(path: str | Path) -> "Recipe":
    """Read a recipe.json. Most analyses need none, and so never import the sampler."""
    from chainmander.sampling.recipe import Recipe

    return Recipe.load(path)


def _plans(count: int) -> str:
    return f"{count:,} distinct plan{'s' * (count != 1)}"
