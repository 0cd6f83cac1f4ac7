"""The points under a report's first paragraph: what supports its finding, or seems not to."""

from collections import Counter
from typing import Any

from chainmander.analysis.inference.tails import NOT_MEASURED
from chainmander.analysis.results import records
from chainmander.analysis.statistics import STATISTICS
from chainmander.ensemble.ensemble import Ensemble
from chainmander.prose import capital, number, party_name, plural, quoted, series, setting
from chainmander.report import breaches, finding, ground, likeness, where
from chainmander.report.wording import (
    AS_EXTREME,
    FLAGGED,
    WORDS,
    criterion_name,
    is_constant,
    is_least,
    named,
    of_the_plans,
    smaller_tail,
)
from chainmander.study import Study


def points(study: Study) -> list[tuple[str, str, str]]:
    """What else in `study` bears on its first plan, such as its districts and other measures.

    Returns:
        For each point, the ID of its section on the page, its subject, and its sentences. There are
        none without a given plan and an ensemble whose verdicts stand.
    """
    if not (study.compared and study.main) or study.main.withheld:
        return []
    plan, main, found = study.compared[0], study.main, []
    if study.elections:
        shifts = "swing" if finding.over_shifts(study) else "finding"
        found = [
            ("shares", "Where it happens", where.in_brief(study, plan)),
            ("seats", "Seats alone", _on_seats(study, main, plan)),
            (shifts, "The other way", _other_way(study, finding.of(main, plan))),
            ("measures", "Other measures", _on_measures(study, main, plan)),
        ]
        if len(study.ensembles) > 1:
            found.append(("sensitivity", "Other ensembles", breaches.across_ensembles(study, plan)))
    found += [
        ("minorities", "Minority groups", _on_groups(study, plan)),
        ("minorities", "Effective districts", _on_effective(study, plan)),
        ("criteria", "Legal criteria", _on_criteria(study, main, plan)),
    ]
    return [point for point in found if point[-1]]


def _other_way(study: Study, row: Any) -> str:
    if not row.also_favours or finding.is_two_sided(row):
        return ""
    why = ""
    if row.also_swing > 0:
        why = " A shift that far would win them several seats at once."
    elif row.also_swing < 0:
        why = " Their own seats are safe enough to survive such a loss."
    return (
        f"{finding.other_way(study, row)}{why} The finding names {party_name(row.favours)}, who "
        "gain more with the votes as cast."
    )


def _tally(rows: list[Any], preposition: str, nouns: str) -> str:
    """Count verdicts. Those that favour different parties are kept apart."""
    counts: Counter[str] = Counter()
    for row in sorted(rows, key=lambda row: list(WORDS).index(row.verdict)):
        favours = getattr(row, "favours", "")
        counts[WORDS[row.verdict] + f" in favour of {party_name(favours)}" * bool(favours)] += 1
    if len(counts) == 1:
        every = "both" if len(rows) == 2 else f"all {len(rows)}"
        return next(iter(counts)) + f" {preposition} {every} {nouns}" * (len(rows) > 1)
    parts = [f"{words} {preposition} {count}" for words, count in counts.items()]
    return series([f"{parts[0]} of {len(rows)} {nouns}", *parts[1:]])


def _on_seats(study: Study, ensemble: Ensemble, plan: str) -> str:
    found, pooled = finding.of(ensemble, plan), finding.elections(study)
    key = {"plan": plan, "statistic": "seats", "party": found.party}
    rows = [ensemble.rows("outliers", election=election, **key)[0] for election in pooled]
    if all(map(is_constant, rows)):
        return "On the votes as cast, all sampled plans give its seats, so those show nothing."
    sentence = "Counting only the seats won as the votes were cast, it is "
    sentence += _tally(rows, "in", "elections")
    if len(rows) == 1 and rows[0].direction:
        alike = AS_EXTREME[rows[0].direction]
        sentence += (
            f": {of_the_plans(ensemble, smaller_tail(rows[0]), 'sampled plans', 'give', alike)}"
        )
    if found.verdict == "outlier" and any(row.verdict in ("typical", "unusual") for row in rows):
        return (
            f"{sentence}. That does not undo the finding: a count of seats moves in whole steps, "
            "and ignores how safe each one is."
        )
    return f"{sentence}.{_by_chance(found, rows)}"


def _by_chance(found: Any, rows: list[Any]) -> str:
    if found.verdict != "typical" or not any(row.verdict in FLAGGED for row in rows):
        return ""
    return (
        " Among many comparisons, even a plan drawn at random often stands out in some, which is "
        "why the finding rests on one test."
    )


def _on_measures(study: Study, ensemble: Ensemble, plan: str) -> str:
    found, election = finding.of(ensemble, plan), finding.elections(study)[0]
    values = ensemble.rows("outliers", plan=plan, election=election)
    rows = [row for row in values if not STATISTICS[row.statistic].each]
    unsigned = [row._replace(favours="") for row in rows]
    votes = study.title("election", election)
    sentence = f"With the votes of {votes}, it is {_tally(unsigned, 'on', 'measures')}."
    in_finding = [found.favours, found.also_favours * finding.is_two_sided(found)]
    for party in dict.fromkeys(row.favours for row in rows if row.favours):
        names = [STATISTICS[row.statistic].title for row in rows if row.favours == party]
        if found.favours and party not in in_finding:
            sentence += (
                f" Unlike the finding, {series(names)} point{'s' * (len(names) == 1)} to "
                f"{party_name(party)}: each measure looks at one feature of one election."
            )
    return sentence + _by_chance(found, rows)


def _standing(row: Any) -> str:
    if is_constant(row):
        return "as in every sampled plan, so that test shows nothing"
    if is_least(row):
        return "which is not an outlier, but no plan could have fewer"
    if row.verdict not in FLAGGED:
        return f"which is {WORDS[row.verdict]}"
    usual = number(row.ensemble_mean, 1)
    return f"which is {WORDS[row.verdict]} ({row.direction}, against {usual} on average)"


def _on_effective(study: Study, plan: str) -> str:
    parts = [
        f"{number(row.value)} by the definition {quoted(name)}, {_standing(row)}"
        for row in records(study.values(plan=plan))
        if (name := row.statistic.removeprefix("effective_")) != row.statistic
    ]
    return f"It has {'; and '.join(parts)}." if parts else ""


def _on_groups(study: Study, plan: str) -> str:
    alike: dict[str, list[str]] = {}
    for row in records(study.values(plan=plan, statistic="opportunity_districts")):
        count = f"{number(row.value)} for {named(study, 'group', row.group)}"
        alike.setdefault(_standing(row), []).append(count)
    parts = [f"{series(counts)}, {standing}" for standing, counts in alike.items()]
    line = setting(study.settings.analysis.opportunity_share)
    return f"Of districts where a group reaches {line}, it has {'; and '.join(parts)}." * bool(
        parts
    )


def _on_criteria(study: Study, ensemble: Ensemble, plan: str) -> str:
    rows = likeness.graded(ensemble, plan)
    sentence = _on_measured_criteria([row for row in rows if row.verdict != NOT_MEASURED])
    if faults := breaches.how(study, ensemble, plan):
        sentence = (
            f"It breaks the ensemble's rules: {faults}. As for the other criteria, {sentence}"
        )
    elif obeyed := [criterion_name(row.criterion) for row in breaches.rule_rows(ensemble, plan)]:
        sentence = (
            f"It obeys the ensemble's rules on {series(obeyed)}. As for the other criteria, "
            f"{sentence}"
        )
    sentence = capital(sentence) + _in_pieces(study, ensemble, plan)
    unmeasured = ensemble.rows("criteria", plan=plan, verdict=NOT_MEASURED)
    absent = [criterion_name(row.criterion) for row in unmeasured]
    return f"{sentence} Its {series(absent)} could not be measured." if absent else sentence


def _on_measured_criteria(rows: list[Any]) -> str:
    parts = [
        f"{word} than most sampled plans on {found}"
        for word in ("better", "worse")
        if (found := likeness.differences(rows, word))
    ]
    if parts:
        return (
            f"measured on this study's units, it does {', and '.join(parts)}. "
            "Such differences can affect the comparison."
        )
    return f"it is {_tally(rows, 'on', 'criteria')}."


def _in_pieces(study: Study, ensemble: Ensemble, plan: str) -> str:
    """A sentence on districts that are not connected, unless they have a point of their own."""
    (row,) = ensemble.rows("criteria", plan=plan, criterion=likeness.CONTIGUITY[0])
    if not row.value or ground.points(study):
        return ""
    return f" It has {plural(row.value, 'district')} in pieces. {likeness.ROUNDED}"
