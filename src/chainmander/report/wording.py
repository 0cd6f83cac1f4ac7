"""Tails and verdicts as the report words them. No share of plans is rounded to none or to all."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Any, NamedTuple

from chainmander.analysis.rule_criteria import rule_of
from chainmander.prose import MISSING, chance, number, quoted

NO_VERDICT = ("withheld", "undefined")
FLAGGED = ("outlier", "unusual")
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


def exactly(share: float, figures: int = 3) -> str:
    """The `share` of some of the plans but not of all, as a percentage to so many `figures`."""
    if min(share, 1 - share) < 1e-6:
        return "under 0.0001%" if share < 0.5 else "over 99.9999%"
    return chance(share, figures=figures)


def interval(low: float, high: float) -> str:
    """The Monte Carlo interval from `low` to `high` as percentages, rounded outwards."""
    if low <= 0:
        return f"at most {chance(high, ROUND_CEILING)}"
    return f"{chance(low, ROUND_FLOOR)} to {chance(high, ROUND_CEILING)}"


def frequency(count: float, plans: float) -> str:
    """`count` out of `plans`, to stand before the word "plans": "2 in 1,000", "none of the 500"."""
    rest = plans - count
    if count == 0:
        return f"none of the {number(plans)}"
    if rest == 0:
        return f"all {number(plans)}"
    gap = min(count, rest) / plans
    base = 100 if gap >= 0.1 else 1000
    if gap >= 0.001 and plans >= base:
        return f"{number(count / plans * base)} in {number(base)}"
    few = number(count) if count <= rest else f"all but {number(rest)}"
    return f"{few} of the {number(plans)}"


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
        return f"the only valid plan {f'{verb}s' if count else f'does not {verb}'} {rest}"
    if count in (0, plans):
        return f"{frequency(count, plans)} valid plans {verb}{'' if count else 's'} {rest}"
    return (
        f"{number(count)} of the {number(plans)} valid plans, with {exactly(share)} of the "
        f"probability, {verb}{'s' * (count == 1)} {rest}"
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


def side(row: Any) -> str:
    """The side of the ensemble that the plan in `row` is on: "low", or else "high"."""
    return row.direction or "high"


def smaller_tail(row: Any) -> Tail:
    """The tail on the plan's side of the ensemble, from a `row` of outliers.csv or criteria.csv."""
    if side(row) == "high":
        return Tail(
            row.plans_at_least, row.plans, row.at_least, row.at_least_low, row.at_least_high
        )
    return Tail(row.plans_at_most, row.plans, row.at_most, row.at_most_low, row.at_most_high)


def tail_cell(row: Any) -> Cell:
    """A cell with the share of plans as extreme as the one in `row`, or a dash if no verdict."""
    return Cell(MISSING) if row.verdict in NO_VERDICT else smaller_tail(row).cell(f"as {side(row)}")


def verdict_cell(row: Any) -> Cell:
    """A cell with the verdict in `row` and, for a finding, whom the plan favours or its side."""
    if row.verdict not in FLAGGED:
        return Cell(row.verdict)
    favours = getattr(row, "favours", "")
    return Cell(row.verdict, f"favours {favours}" if favours else row.direction, strong=True)


def criterion_name(criterion: str) -> str:
    """A short name for a `criterion` of criteria.csv: "county splits" for "splits_county"."""
    if rule := rule_of(criterion):
        return _RULES[rule[0]].format(quoted(rule[1]))
    kind, _, subject = criterion.partition("_")
    made = {"splits": f"{subject} splits", "score": f"the term {quoted(subject)}"}
    return _CRITERIA.get(criterion) or made.get(kind, criterion.replace("_", " "))


def quality(row: Any) -> str:
    """Whether the plan in a `row` of criteria.csv is "better" or "worse" than most plans."""
    return "better" if (side(row) == "high") == (row.better == "higher") else "worse"


def span(low: str, high: str) -> str:
    """The range from `low` to `high` in words, or one value if they are the same."""
    return low if low == high else f"{low} to {high}"
