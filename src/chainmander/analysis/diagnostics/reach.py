"""The gate's checks that an ensemble's chains have not missed part of the target.

R-hat and effective sizes compare the chains with one another, so they pass chains that all keep
to the same corner. These checks set the chains against valid plans that were found in other ways.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from chainmander.analysis.diagnostics.coverage import DrawnPlans, novelty
from chainmander.analysis.diagnostics.probes import STARTS, Prober, Stray
from chainmander.analysis.diagnostics.usual_ranges import UsualRanges
from chainmander.analysis.inference import tails
from chainmander.analysis.inference.draws import ESS_LIMIT, FEWEST_DRAWS
from chainmander.analysis.inference.local_chain import valid_plan_near
from chainmander.analysis.inference.local_tests import LocalChain
from chainmander.analysis.tallies import fingerprints_of
from chainmander.sampling.adaptation.changes import REDRAW, can_count_trees, rules
from chainmander.sampling.dataset import Dataset
from chainmander.sampling.listing import Listing, list_plans
from chainmander.sampling.recipe import Recipe

NEGLIGIBLE = tails.OUTLIER / 10  # a share of the target that chains may miss
SURE = 0.999  # the confidence of the bounds on what chance could have done
# By the share of their draws that are new, chains are known to be going over the same plans, or
# to have run out of plans.
REPEATING, EXHAUSTED = 0.5, 0.1
MOST_WEIGHED = 50_000  # distinct plans
WEIGHED_FOR_A_BOUND = 1000  # where the chains do not repeat them, as on a real state
PLANS_FROM_A_START = 100

_UNCHECKED = "The gate did not check whether chains from other starts join the ensemble"


@dataclass
class Reach:
    """What the checks found, in sentences.

    Attributes:
        problems: Each one fails the gate.
        advice: What to change if the gate fails, where more plans would not be the cure.
        notes: What was seen but does no harm, and the checks that could not be made.
        complete: Whether a list of every valid plan shows that nothing that matters was missed.
    """

    problems: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    complete: bool = False


def too_short(lengths: np.ndarray) -> bool:
    """Whether chains of these `lengths`, in plans, are too short for any check to mean anything."""
    return bool(lengths.sum() < ESS_LIMIT or lengths.min() < FEWEST_DRAWS)


def check_reach(
    dataset: Dataset,
    fingerprints: np.ndarray,
    lengths: np.ndarray,
    effective: float,
    recipe: Recipe | None,
    usual: UsualRanges,
    local: Mapping[str, LocalChain],
) -> Reach:
    """Look for valid plans that an ensemble should have reached, and did not.

    This runs the sampler, for a small share of the ensemble's steps.

    Args:
        dataset: The stored ensemble.
        fingerprints: A number for each draw's plan, in the dataset's order.
        lengths: The draws in each chain.
        effective: The least effective size of the gated statistics; NaN when none varies.
        recipe: The ensemble's recipe. Without one, only the count of distinct plans is checked.
        usual: The study, with its given plans, and where the ensemble's plans lie.
        local: The chains of the tests that need no mixing, by given plan. Any may be missing.

    Returns:
        The problems, advice and notes for convergence.json.
    """
    if dataset.info["districts"] == 1:
        return Reach(complete=True)
    if too_short(lengths):
        return Reach(notes=[f"{_UNCHECKED}, since it has too few plans."])
    return _Survey(dataset, fingerprints, lengths, effective, recipe, usual, local).check()


class _Survey:
    """An ensemble's plans, and the other valid plans that are known or easy to find."""

    def __init__(
        self,
        dataset: Dataset,
        fingerprints: np.ndarray,
        lengths: np.ndarray,
        effective: float,
        recipe: Recipe | None,
        usual: UsualRanges,
        local: Mapping[str, LocalChain],
    ) -> None:
        self.info, self.recipe, self.usual, self.local = dataset.info, recipe, usual, local
        self.draws, self.effective = len(fingerprints), float(np.fmin(effective, len(fingerprints)))
        self.drawn, self.novelty = DrawnPlans(dataset, fingerprints), novelty(fingerprints, lengths)
        self.repeating = self.novelty <= REPEATING and len(self.drawn) <= MOST_WEIGHED
        self.found = Reach()

    def check(self) -> Reach:
        found = self.found
        if self.repeating:
            self._check_repeats()
        if not found.complete and not found.problems:
            self._check_probes()
        if found.problems or (self.repeating and self._listing):
            found.advice = self._advice()
        return found

    def _check_repeats(self) -> None:
        """Chains that keep to the same plans claim that those are all that matter."""
        found, distinct, listing = self.found, len(self.drawn), self._listing
        if self._can_weigh:
            others = self.drawn.lacking(listing.plans if listing else self._gathered())
            missed = self._share(others)
            if missed > tails.interval(self.novelty, self.effective, SURE)[1] + NEGLIGIBLE:
                found.problems.append(
                    f"The chains keep to {_plans(distinct)}, and never reach {len(others):,} other "
                    f"valid {'plan' if len(others) == 1 else 'plans'} with "
                    f"{'' if listing else 'at least '}{missed:.1%} of the target's probability."
                )
                return
            found.complete = bool(listing)
        elif listing:
            found.complete = len(listing) == distinct
        if found.complete:
            return
        if distinct < ESS_LIMIT and self.novelty <= EXHAUSTED:
            more = (
                f"The rules allow {len(listing):,}."
                if listing
                else "Where plans are so few, others often lie where no chain can go."
            )
            found.problems.append(f"The {self.draws:,} draws hold only {_plans(distinct)}. {more}")
        elif listing:
            found.notes.append(self._missed_by_approximation(listing))

    def _missed_by_approximation(self, listing: Listing) -> str:
        others, weight = self.drawn.lacking(listing.plans), ""
        if self.info["tree_weight"] is not None:
            weight = f", which have {self._share(others):.1%} of the target's probability"
        return (
            f"The rules allow {len(listing):,} plans, and the chains never drew {len(others):,} of "
            f"them{weight}. The sampler is not exact, so the gate cannot tell whether chance "
            "explains that. With `sampler: cycle_walk` and no `arguments`, the tails are exact."
        )

    def _share(self, others: np.ndarray) -> float:
        """The least share of the target that these plans, never drawn, and their like can have."""
        assert self.recipe
        return 1 - 1 / (1 + self.drawn.odds(others, self.recipe.target, MOST_WEIGHED))

    def _gathered(self) -> np.ndarray:
        """Valid plans: the local chains', and those near the given plans and random starts."""
        units, given = self.info["units"], [p for p in self._given.values() if p is not None]
        batches = [np.zeros((0, units), np.uint16)]
        for chain in self.local.values():
            batches += chain.batches(units) if chain.status["tested"] else []
        return np.concatenate([*batches, *self._prober.plans_near(given, PLANS_FROM_A_START)])

    def _check_probes(self) -> None:
        """A chain from any valid plan, even a gerrymander, joins the ensemble unless cut off."""
        if not self.recipe:
            self.found.notes.append(f"{_UNCHECKED}, since its target is not known.")
        elif self.effective < ESS_LIMIT:
            self.found.notes.append(f"{_UNCHECKED}, since its effective sample size is too small.")
        else:
            self._judge(self._strays())

    def _strays(self) -> Iterator[tuple[str, Stray]]:
        """The probes that stay apart, each with its start in words."""
        for name, plan in self._given.items():
            if plan is None:
                self.found.notes.append(
                    f"No valid plan was found near the plan {name!r}, so the gate did not check "
                    "whether a chain from it joins the ensemble."
                )
            elif stray := self._prober.from_given(name, plan):
                valid = np.array_equal(plan, self.usual.study.plans[name].assignment)
                yield f"the valid plan {name if valid else f'{name} (repaired)'!r}", stray
        for stray in self._prober.from_random_starts():
            yield "a random valid plan", stray
        if (starts := self._prober.starts) < STARTS:
            self.found.notes.append(
                f"The gate ran chains from {starts} of its {STARTS} random starts, since more "
                "would have taken too long."
            )

    def _judge(self, strays: Iterable[tuple[str, Stray]]) -> None:
        """Excuse probes that keep to a few plans, so long as all those together are negligible."""
        trapped, excused = np.zeros((0, self.info["units"]), np.uint16), {}
        for start, stray in strays:
            prints = fingerprints_of(stray.plans, self.info["districts"])
            count, few = _plans(len(np.unique(prints))), novelty(prints, [len(prints)]) <= EXHAUSTED
            trapped = self.drawn.lacking(np.concatenate([trapped, stray.plans]))
            if not (few and self._negligible(trapped)):
                self.found.problems.append(
                    f"A chain from {start} stays where the ensemble hardly goes: after "
                    f"{stray.steps:,} steps, most of its later plans are outside the ensemble's "
                    f"middle 98% on {stray.statistic}."
                    + f" It keeps to {count}, whose probability may be too large to ignore."
                    * few
                )
                return
            excused[start] = count
        self.found.notes += [
            f"A chain from {start} keeps to {count}, with too little of the target's probability "
            "to matter."
            for start, count in excused.items()
        ]

    def _negligible(self, others: np.ndarray) -> bool:
        """Whether these plans, never drawn, are shown to have hardly any probability.

        It is their odds against the drawn plans, times the most probability that those can have.
        """
        if not len(others):
            return True
        if not self.recipe or not self._can_weigh:
            return False
        most = MOST_WEIGHED if self.repeating else WEIGHED_FOR_A_BOUND
        drawn = tails.interval(1 - self.novelty, self.effective, SURE)[1]
        return bool(self.drawn.odds(others, self.recipe.target, most) * drawn < NEGLIGIBLE)

    @cached_property
    def _can_weigh(self) -> bool:
        if not self.recipe or not self.info["exact"]:
            return False
        return not self.info["tree_weight"] or can_count_trees(self.info)

    @cached_property
    def _prober(self) -> Prober:
        assert self.recipe
        return Prober(self.recipe, self.usual, self.draws, self.effective)

    @cached_property
    def _given(self) -> dict[str, np.ndarray | None]:
        """Each given plan if it is valid, and otherwise its repair or, with none, None."""
        assert self.recipe
        plans = {}
        for name, given in self.usual.study.plans.items():
            if name in self.local and self.info["reversible"]:  # the search has been made
                plans[name] = self.local[name].tested_plan(self.info["units"])
            else:
                seed = self.recipe.stream("local", name)
                plans[name] = valid_plan_near(self.recipe.target, given.assignment, seed)
        return plans

    @cached_property
    def _listing(self) -> Listing | None:
        return list_plans(self.recipe.target) if self.recipe else None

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
        if self.novelty <= EXHAUSTED or not self.recipe:
            return [ease]
        steps, burn_in = self.info["steps"], self.info["burn_in"]
        slow = (
            f"Raise `steps` from {steps} to {10 * steps}, and `burn_in` from {burn_in} to "
            f"{5 * self._prober.longest}, in case the way is only slow."
        )
        return [slow, ease]


def _plans(count: int) -> str:
    return f"{count:,} distinct plan{'s' * (count != 1)}"
