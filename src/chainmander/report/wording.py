"""Tails and verdicts as the report words them. No share of plans is rounded to none or to all."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Any, NamedTuple

from chainmander.analysis.effective import PREFIX
from chainmander.analysis.results import StudyFiles
from chainmander.analysis.rule_criteria import rule_of
from chainmander.analysis.statistics import STATISTICS
from chainmander.config.titles import Kind
from chainmander.ensemble.ensemble import Ensemble
from chainmander.prose import LEAST_CHANCE, MISSING, TINY, amount, chance, number, percent, quoted

NO_VERDICT = ("withheld", "undefined")
FLAGGED = ("outlier", "unusual")
AS_EXTREME = {"high": "as many or more", "low": "as few or fewer"}
WORDS = {  # each verdict of the tables, to follow "the plan is"
    "outlier": "an outlier",
    "unusual": "unusual",
    "typical": "not an outlier",
    "withheld": "not judged",
    "undefined": "undefined",
}
_CRITERIA = {
    "population_range": "top-to-bottom range",
    "districts_in_pieces": "contiguity",
    "districts_in_pieces_on_ground": "contiguity on the ground",
    "polsby_popper": "compactness",
}
_RULES = {
    "freeze": "frozen districts",
    "within": "staying within {} boundaries",
    "zone_districts": "districts in each zone",
    "keep_whole": "keeping each {} whole",
}


@dataclass(frozen=True)
class Table:
    """A table of the report, whose cells are already worded.

    Attributes:
        caption: Its title.
        header: The heading of each column.
        rows: Each row's cells, as text or as `Cell`.
        text: How many of the first columns hold words, and so are aligned left.
    """

    caption: str
    header: list[str]
    rows: list[list[Any]]
    text: int = 1


class Cell(NamedTuple):
    """A cell of a report's table.

    Attributes:
        text: Its first line.
        detail: A smaller second line.
        strong: Whether it is emphasised, as a finding is.
    """

    text: str
    detail: str = ""
    strong: bool = False


def named(study: StudyFiles, kind: Kind, name: str) -> str:
    """The title, in quotation marks, of the part of `study` of this `kind` and `name`."""
    return quoted(study.title(kind, name))


def shown(statistic: str, value: float) -> str:
    """A `value` of the built-in `statistic` as text: a percentage if the statistic is a share."""
    return percent(value) if _is_share(statistic) else amount(value)


def _is_share(statistic: str) -> bool:
    return statistic in STATISTICS and STATISTICS[statistic].percent


def exactly(share: float, figures: int = 3, upwards: bool = False) -> str:
    """The `share` of some of the plans but not of all, as a percentage to so many `figures`.

    An upper bound is rounded `upwards`.
    """
    if upwards:
        return chance(max(share, LEAST_CHANCE), ROUND_CEILING, figures)
    return TINY[share > 0.5] if share in (0, 1) else chance(share, figures=figures)


def interval(low: float, high: float) -> str:
    """The Monte Carlo interval from `low` to `high` as percentages, rounded outwards."""
    top = exactly(high if high < 1 - LEAST_CHANCE else 1, 2, upwards=True)
    if low < LEAST_CHANCE:
        return f"at most {top}"
    return f"{chance(min(low, 1 - 2 * LEAST_CHANCE), ROUND_FLOOR)} to {top}"


def frequency(count: float, plans: float) -> str:
    """`count` out of `plans`, to stand before the word "plans": "0.2% of the 19,184"."""
    if count == plans:
        return f"all {number(plans)}"
    return f"{chance(count / plans) if count else 'none'} of the {number(plans)}"


def _singular(verb: str) -> str:
    return "is" if verb == "are" else f"{verb}s"


def of_the_list(count: float, plans: float, share: float, verb: str, rest: str) -> str:
    """A clause on some of the plans in a list of every valid one.

    Args:
        count: How many plans it is about.
        plans: How many valid plans there are.
        share: The probability of those that it is about.
        verb: What they do, in the plural, such as "give".
        rest: The words after the verb.

    Returns:
        Text such as "2 of the 5 valid plans, with 34.6% of the probability, give as many or more".
    """
    if plans == 1:
        denied = "is not" if verb == "are" else f"does not {verb}"
        return f"the only valid plan {_singular(verb) if count else denied} {rest}"
    if count in (0, plans):
        return f"{frequency(count, plans)} valid plans {verb if count else _singular(verb)} {rest}"
    return (
        f"{number(count)} of the {number(plans)} valid plans, with {exactly(share)} of the "
        f"probability, {_singular(verb) if count == 1 else verb} {rest}"
    )


class Tail(NamedTuple):
    """The plans that are at least as extreme as a given plan.

    Attributes:
        plans_in_tail: How many they are.
        plans: How many plans were compared.
        share: Their share, by weight or probability where plans have those.
        low: The lower end of that share's interval.
        high: The upper end. Over a list of every valid plan, both ends are the exact probability.
    """

    plans_in_tail: float
    plans: float
    share: float
    low: float
    high: float

    def cell(self, suffix: str = "") -> Cell:
        """A cell with the share and then `suffix`, such as "as high", and the interval beneath."""
        if self.plans_in_tail == self.plans:
            return Cell(f"all {number(self.plans)}")
        exact = self.low == self.high
        if self.plans_in_tail == 0:
            share, detail = f"none of {number(self.plans)}", "exact"
        else:
            share = exactly(self.share, 3 if exact else 2)
            detail = f"exact: {number(self.plans_in_tail)} of {number(self.plans)} plans"
        return Cell(f"{share} {suffix}".strip(), detail if exact else interval(self.low, self.high))


def of_the_plans(ensemble: Ensemble, tail: Tail, plans: str, verb: str, rest: str) -> str:
    """A clause on the plans in a tail, such as "3% of the 500 sampled plans give as many".

    Args:
        ensemble: The ensemble, whose plans may be weighted or listed.
        tail: The plans that the clause is about.
        plans: What to call them all.
        verb: What they do, in the plural.
        rest: The words after the verb.
    """
    count = tail.plans_in_tail
    if ensemble.listed:
        return of_the_list(count, tail.plans, tail.share, verb, rest)
    if ensemble.weights is not None and 0 < count < tail.plans:
        return f"by weight, {exactly(tail.share, 2)} of the {plans} {verb} {rest}"
    return f"{frequency(count, tail.plans)} {plans} {verb if count else _singular(verb)} {rest}"


def side(row: Any) -> str:
    """The side of the ensemble that the plan in `row` is on: "low", or else "high"."""
    return row.direction or "high"


def upper_tail(row: Any) -> Tail:
    """The plans with at least the value in a `row` of outliers.csv or criteria.csv."""
    return Tail(row.plans_at_least, row.plans, row.at_least, row.at_least_low, row.at_least_high)


def smaller_tail(row: Any) -> Tail:
    """The tail on the plan's side of the ensemble, from a `row` of outliers.csv or criteria.csv."""
    if side(row) == "high":
        return upper_tail(row)
    return Tail(row.plans_at_most, row.plans, row.at_most, row.at_most_low, row.at_most_high)


def tail_cell(row: Any) -> Cell:
    """A cell with the share of plans as extreme as the one in `row`, or a dash if no verdict."""
    return Cell(MISSING) if row.verdict in NO_VERDICT else smaller_tail(row).cell(f"as {side(row)}")


def is_constant(row: Any) -> bool:
    """Whether every sampled plan has the value in `row`, so that its test shows nothing."""
    return min(getattr(row, name, 0) for name in ("at_most", "at_least")) > 1 - 1e-9


def is_least(row: Any) -> bool:
    """Whether `row` has a count of 0 that is not flagged, as no count could be for being low."""
    counts = ("seats", "competitive_districts", "opportunity_districts", PREFIX)
    counted = getattr(row, "statistic", "").startswith(counts)
    return counted and row.verdict == "typical" and row.value == 0


def verdict_word(row: Any) -> str:
    """The verdict in `row` as a page gives it."""
    if is_constant(row):
        return "shows nothing"
    return WORDS["typical"] if row.verdict == "typical" else row.verdict


def effect(row: Any) -> str:
    """How far the value in a `row` of outliers.csv is from the ensemble's mean: "2.5 points"."""
    gap = abs(row.value - row.ensemble_mean)
    if _is_share(row.statistic):
        return f"{number(100 * gap, 1)} points" if gap >= 5e-4 else "under 0.1 points"
    size = number(gap, 1 if gap >= 0.95 else 2) if gap >= 0.005 else "under 0.01"
    return size + " seats" * (row.statistic in ("seats", "representativeness_index"))


def verdict_cell(row: Any) -> Cell:
    """A cell with the verdict in `row` and, if that flags the plan, its gap's size and side."""
    if row.verdict not in FLAGGED:
        why = "no plan could have fewer" if is_least(row) else ""
        return Cell(verdict_word(row), "the same in every plan" if is_constant(row) else why)
    favours = getattr(row, "favours", "")
    detail = f"favours {favours}" if favours else row.direction
    if hasattr(row, "statistic") and not math.isnan(row.ensemble_mean):
        detail += f" by {effect(row)}"
    return Cell(row.verdict, detail, strong=True)


def against_range(row: Any) -> str:
    """Where a district in `row` lies against the sampled ones: "above the range", and so on."""
    if row.verdict in NO_VERDICT:
        return row.verdict
    if row.verdict not in FLAGGED:
        return "within the range"
    return f"{'above' if row.direction == 'high' else 'below'} the range"


def criterion_name(criterion: str) -> str:
    """A short name for a `criterion` of criteria.csv: "county splits" for "splits_county"."""
    if rule := rule_of(criterion):
        return _RULES[rule[0]].format(quoted(rule[1]))
    kind, _, subject = criterion.partition("_")
    made = dict.fromkeys(["splits", "pieces"], f"{subject} {kind}")
    made["score"] = f"the term {quoted(subject)}"
    return _CRITERIA.get(criterion) or made.get(kind, criterion.replace("_", " "))


def quality(row: Any) -> str:
    """Whether the plan in a `row` of criteria.csv is "better" or "worse" than most plans."""
    return "better" if (side(row) == "high") == (row.better == "higher") else "worse"


def span(low: str, high: str) -> str:
    """The range from `low` to `high` in words, or one value if they are the same."""
    return low if low == high else f"{low} to {high}"
