"""The sentences with which a study's report opens: its headline, and what else bears on that."""

from collections import Counter
from typing import Any

from chainmander.analysis.inference.tails import NOT_MEASURED
from chainmander.analysis.results import records
from chainmander.analysis.rule_criteria import rule_of
from chainmander.analysis.statistics import STATISTICS
from chainmander.ensemble.ensemble import Ensemble
from chainmander.prose import capital, number, party_name, percent, plural, quoted, series, setting
from chainmander.report import breaches
from chainmander.report.disclosure import disclosures
from chainmander.report.reading import drawn
from chainmander.report.rules import chamber, in_brief, winner_takes_all
from chainmander.report.wording import (
    FLAGGED,
    NO_VERDICT,
    criterion_name,
    exactly,
    frequency,
    interval,
    of_the_list,
    quality,
    side,
    smaller_tail,
    span,
)
from chainmander.study import Study

_AS_EXTREME = {"high": "as many or more", "low": "as few or fewer"}
_WORDS = {
    "outlier": "an outlier",
    "unusual": "unusual",
    "typical": "typical",
    "withheld": "not judged",
    "undefined": "undefined",
}
_VERDICTS = {
    "outlier": "In seats, the plan is an outlier.",
    "unusual": "In seats, the plan is unusual, but not clearly an outlier.",
    "typical": "In seats, the plan is typical.",
}


def headline(study: Study) -> str:
    """The first paragraph of the report on `study`, which the index repeats.

    It has the finding, any rules beyond the usual ones, each compared plan that breaks an
    ensemble's, and every use of votes or race in sampling.
    """
    rules = in_brief(study, study.main) if study.main else ""
    seats = winner_takes_all(study) if study.compared or study.main else ""
    sentences = [_finding(study), seats, breaches.in_brief(study), rules, *disclosures(study)]
    return " ".join(filter(None, sentences))


def _finding(study: Study) -> str:
    """What a study found, in a sentence or two: if it can, of its first plan and first election."""
    if study.compared and study.elections:
        return seats_finding(study, study.compared[0], study.elections[0])
    if study.main and study.main.withheld:
        return f"The ensemble {quoted(study.main.name)} {study.main.flaw}, so nothing is concluded."
    if study.main and study.elections:
        return _ensemble_finding(study, study.main)
    if study.main:
        return _criteria_finding(study, study.main)
    return (
        f"This study divides {plural(len(study.population), 'unit')} into "
        f"{plural(study.districts, 'district')}. It has no ensemble, so nothing is compared."
    )


def seats_finding(study: Study, plan: str, election: str) -> str:
    """Say how many seats a plan gives the first party, and how often the ensemble does the same.

    Args:
        study: An opened study, whose main ensemble is used.
        plan: The given plan's name.
        election: The election whose votes decide the seats.

    Returns:
        Two sentences. The second is the verdict, or says why there is none.
    """
    party = study.parties(election)[0]
    (row,) = records(study.values(plan=plan, election=election, party=party, statistic="seats"))
    opening = (
        f"With the votes of {election}, the plan {quoted(plan)} gives {party_name(party)} "
        f"{number(row.value)} of {chamber(study)}"
    )
    if study.main is None:
        return f"{opening}. The study has no ensemble to compare it with."
    if row.verdict in NO_VERDICT:
        flaw = study.main.flaw if study.main.withheld else "has not converged on seats"
        return f"{opening}. No verdict is given: the ensemble {quoted(study.main.name)} {flaw}."
    count, share = (
        row.plans_at_least + row.plans_at_most - row.plans,
        row.at_least + row.at_most - 1,
    )
    if round(share, 10) >= 0.5:
        alike = "the same number"
    else:
        count, share = smaller_tail(row).plans_in_tail, min(row.at_least, row.at_most)
        alike = _AS_EXTREME[side(row)]
    if study.main.listed:
        clause = of_the_list(count, row.plans, share, "give", alike)
    elif study.main.weights is not None and 0 < count < row.plans:
        clause = f"by weight, {exactly(share, 2)} of the {drawn(study)} give {alike}"
    else:
        clause = f"{frequency(count, row.plans)} {drawn(study)} give{'s' * (count <= 1)} {alike}"
    verdict = _VERDICTS[row.verdict]
    if len(study.parties(election)) > 2:
        verdict = verdict.replace("In seats", f"In seats for {party_name(party)}")
    return f"{opening}; {clause}. {verdict}"


def precision(study: Study) -> str:
    """Sentences on the mean seats in the main ensemble of `study`, and the headline's precision.

    The result is "" without a given plan, an election and an ensemble whose verdicts stand.
    """
    if not (study.compared and study.elections and study.main) or study.main.withheld:
        return ""
    row = _seat_rows(study, study.compared[0])[0]
    totals = study.totals[row.election]
    plans = drawn(study) if study.main.listed else f"the {number(row.plans)} sampled plans"
    sentence = (
        f"On {percent(totals[row.party] / sum(totals.values()))} of the votes, {plans} give "
        f"{party_name(row.party)} {number(row.ensemble_mean, 1)} seats on average."
    )
    if row.verdict in FLAGGED and not study.main.listed:
        extreme = smaller_tail(row)
        sentence += (
            " Allowing for sampling error, the share of plans as extreme as this one is "
            f"{interval(extreme.low, extreme.high)}."
        )
    return sentence


def corroboration(study: Study) -> list[tuple[str, str, str]]:
    """What else in `study` bears on its first plan, such as other elections and measures.

    Returns:
        For each point, the ID of its section on the page, its subject, and a sentence. There are
        none without a given plan and an ensemble whose verdicts stand.
    """
    if not (study.compared and study.main) or study.main.withheld:
        return []
    plan, points = study.compared[0], []
    if study.elections:
        election, seats = study.elections[0], _seat_rows(study, plan)
        if len(seats) > 1:
            points.append(("seats", "Across elections", f"In seats it is {_tally(seats, 'in')}."))
        values = study.values(plan=plan, election=election)
        others = [row for row in records(values) if not STATISTICS[row.statistic].each]
        sentence = f"With the votes of {election}, it is {_tally(others, 'on')}."
        points.append(("measures", "Other measures", sentence))
        if study.settings.analysis.swing:
            (swing,) = study.main.rows("swing-test", plan=plan, election=election)
            points.append(("swing", "If the vote shifted", _on_swing(swing)))
        if len(study.ensembles) > 1:
            key = {"election": election, "party": seats[0].party, "statistic": "seats"}
            sentence = (
                f"In seats it is {_tally(study.rows('sensitivity', plan=plan, **key), 'under')}."
            )
            sentence = f"{sentence} {breaches.across_ensembles(study, plan)}".strip()
            points.append(("sensitivity", "Across ensembles", sentence))
    if groups := records(study.values(plan=plan, statistic="opportunity_districts")):
        points.append(("minorities", "Minority groups", _on_groups(study, groups)))
    if effective := _on_effective(study, plan):
        points.append(("minorities", "Effective districts", effective))
    return [*points, ("criteria", "Legal criteria", _on_criteria(study, study.main, plan))]


def _seat_rows(study: Study, plan: str) -> list[Any]:
    """The first party's seats in each election."""
    seats = study.values(plan=plan, statistic="seats")
    return [records(seats, election=election)[0] for election in study.elections]


def _tally(rows: list[Any], preposition: str) -> str:
    """Count verdicts. For seats, those that favour different parties are kept apart."""
    counts: Counter[str] = Counter()
    for row in sorted(rows, key=lambda row: list(_WORDS).index(row.verdict)):
        leans = row.verdict in FLAGGED and row.statistic == "seats"
        lean = f" ({row.direction} for {party_name(row.party)})" if leans else ""
        counts[_WORDS[row.verdict] + lean] += 1
    if len(counts) == 1:
        every = "both" if len(rows) == 2 else f"all {len(rows)}"
        return f"{next(iter(counts))} {preposition} {every}"
    parts = [f"{words} {preposition} {count}" for words, count in counts.items()]
    return series([f"{parts[0]} of {len(rows)}", *parts[1:]])


def _on_swing(row: Any) -> str:
    sentence = f"Over all the shifts of {row.election} tried, it is {_WORDS[row.verdict]}."
    if row.verdict in FLAGGED:
        sentence += (
            f" On {percent(row.vote_share)} of the votes it gives {party_name(row.party)} "
            f"{plural(row.seats, 'seat')}, against an average of {number(row.ensemble_mean, 1)}."
        )
    return sentence


def _standing(row: Any) -> str:
    return _WORDS[row.verdict] + (f" ({row.direction})" if row.verdict in FLAGGED else "")


def _on_effective(study: Study, plan: str) -> str:
    parts = [
        f"{number(row.value)} by the definition {quoted(name)}, which is {_standing(row)}"
        for row in records(study.values(plan=plan))
        if (name := row.statistic.removeprefix("effective_")) != row.statistic
    ]
    return f"It has {'; and '.join(parts)}." if parts else ""


def _on_groups(study: Study, rows: list[Any]) -> str:
    parts = [f"{_standing(row)} for {quoted(row.group)}" for row in rows]
    line = setting(study.settings.analysis.opportunity_share)
    return f"Its number of districts where a group reaches {line} is {series(parts)}."


def _on_criteria(study: Study, ensemble: Ensemble, plan: str) -> str:
    rows = [row for row in ensemble.rows("criteria", plan=plan) if not rule_of(row.criterion)]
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
    sentence = capital(sentence)
    absent = [criterion_name(row.criterion) for row in rows if row.verdict == NOT_MEASURED]
    return f"{sentence} Its {series(absent)} could not be measured." if absent else sentence


def _on_measured_criteria(rows: list[Any]) -> str:
    parts = []
    for word in ("better", "worse"):
        found = [row for row in rows if row.verdict in FLAGGED and quality(row) == word]
        if names := [criterion_name(row.criterion) for row in found]:
            parts.append(f"{word} than most sampled plans on {series(names)}")
    if parts:
        return (
            f"measured on this study's units, it does {', and '.join(parts)}. "
            "Such differences can affect the comparison."
        )
    return f"it is {_tally(rows, 'on')}."


def _ensemble_finding(study: Study, ensemble: Ensemble) -> str:
    election = study.elections[0]
    party = study.parties(election)[0]
    (row,) = ensemble.rows("summary", election=election, party=party, statistic="seats")
    return (
        f"With the votes of {election}, {drawn(study)} give {party_name(party)} "
        f"{number(row.mean, 1)} of {chamber(study)} on average; at least nine in "
        f"ten give {span(number(row.q05), number(row.q95))}."
    )


def _criteria_finding(study: Study, ensemble: Ensemble) -> str:
    row = ensemble.rows("criteria", criterion="cut_edges")[0]
    if not study.compared:
        return (
            f"This study has {plural(ensemble.convergence['plans'], 'plan')} of "
            f"{plural(study.districts, 'district')}. It has no election and no plan to compare."
        )
    opening = (
        f"The plan {quoted(row.plan)} separates {plural(row.value, 'pair')} of neighbouring units, "
        "a measure of how long its boundaries are"
    )
    if row.verdict in NO_VERDICT:
        return f"{opening}. The study has no election."
    tail, alike = smaller_tail(row), _AS_EXTREME[side(row)]
    if ensemble.listed:
        clause = of_the_list(tail.plans_in_tail, row.plans, tail.low, "separate", alike)
    elif ensemble.weights is not None and 0 < tail.plans_in_tail < row.plans:
        clause = f"by weight, {exactly(tail.share, 2)} of the sampled plans separate {alike}"
    else:
        clause = f"{frequency(tail.plans_in_tail, row.plans)} sampled plans separate {alike}"
    verdict = f"In this, the plan is {_WORDS[row.verdict]}. The study has no election."
    return f"{opening}; {clause}. {verdict}"
