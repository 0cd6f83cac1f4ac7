"""Each plan's finding, as the sentences with which a report opens."""

import math
from typing import Any

from chainmander.analysis.finding import POINT, is_empty, is_judged, pooled_elections
from chainmander.analysis.inference import tails
from chainmander.analysis.statistics import STATISTICS
from chainmander.config.analysis import Analysis
from chainmander.ensemble.ensemble import Ensemble
from chainmander.prose import amount, number, party_name, percent, plural, quoted, series
from chainmander.report.rules import chamber
from chainmander.report.wording import (
    FLAGGED,
    NO_VERDICT,
    Tail,
    exactly,
    named,
    of_the_plans,
    shown,
    upper_tail,
)
from chainmander.study import Study


def of(ensemble: Ensemble, plan: str) -> Any:
    """The row for `plan` in the findings.csv of `ensemble`."""
    return ensemble.rows("findings", plan=plan)[0]


def elections(study: Study) -> list[str]:
    """The names of the elections that the test of `study` pools."""
    return [each.name for each in pooled_elections(study.data, study.settings.analysis)]


def over_shifts(study: Study) -> bool:
    """Whether the test of `study` shifts the vote."""
    return study.settings.analysis.finding.test == "swing" and bool(study.settings.analysis.swing)


def _is_standard(study: Study) -> bool:
    """Whether the config leaves alone all that defines the test, which includes its reach."""
    own, usual = study.settings.analysis, Analysis.model_validate({})
    return (own.finding, own.swing) == (usual.finding, usual.swing)


def verdict(study: Study, ensemble: Ensemble, plan: str) -> str:
    """A sentence on whether `plan` is an outlier in `ensemble`, of `study`, and for whom."""
    row, subject = of(ensemble, plan), f"plan {named(study, 'plan', plan)}"
    favoured = whom(row)
    if row.verdict == "withheld":
        flaw = ensemble.flaw if ensemble.withheld else "has not converged on the test"
        return (
            f"No verdict is given on the {subject}: the ensemble {quoted(ensemble.title)} {flaw}."
        )
    if is_empty(row):
        return f"The test cannot tell whether the {subject} is an outlier."
    return {
        "outlier": f"The {subject} is an outlier that favours {favoured}.",
        "unusual": f"The {subject} leans unusually to {favoured}; it is not clearly an outlier.",
        "typical": f"The {subject} is not an outlier.",
    }[row.verdict]


def whom(row: Any) -> str:
    """The party that the finding in `row` favours; and when, if to name it alone would mislead."""
    party, other = party_name(row.favours), party_name(row.also_favours)
    if is_two_sided(row) and (row.peak_swing or row.also_swing):
        return f"{party} at some shares of the vote, and {other} at others"
    if is_two_sided(row):
        return f"{party} in one respect, and {other} in another"
    if row.favours and gain(row) <= 0:
        when = "if the vote shifts" if row.peak_swing else "in one respect"
        return f"{party} {when}, though not in seats as the votes were cast"
    return party


def size(study: Study, ensemble: Ensemble, plan: str) -> str:
    """Sentences on the seats that `plan` gains, against an `ensemble` of `study`."""
    row = of(ensemble, plan)
    if row.verdict == "withheld":
        return f"{_seats(study, row)}."
    plans = "imported" if ensemble.imported else "valid" if ensemble.listed else "computer-drawn"
    usual = f"the {number(row.ensemble_mean, 1)} that {plans} plans give on average"
    sentences = [f"{_seats(study, row)}, {_gain(row)} {usual}.", _peak(study, row)]
    return " ".join(filter(None, [*sentences, other_way(study, row) * is_two_sided(row)]))


def rarity(study: Study, ensemble: Ensemble, plan: str) -> str:
    """Sentences on how rare the finding on `plan` is, in an `ensemble` of `study`."""
    row = of(ensemble, plan)
    if row.verdict == "withheld":
        return ""
    sentences = [_test(study, ensemble, row), _own_rarity(row), _not_of_seats(study, ensemble, row)]
    return " ".join(filter(None, [*sentences, _limit(ensemble, row)]))


def is_two_sided(row: Any) -> bool:
    """Whether the plan in `row` is extreme for two parties, and neither is plainly the one.

    That is so if the party named gains under half a seat, or if the plan is an outlier only on
    account of the other.
    """
    borrowed = row.verdict == "outlier" and row.party_p_high > 2 * tails.OUTLIER
    return bool(row.also_favours) and (row.seats_gained < 0.5 or borrowed)


def other_way(study: Study, row: Any) -> str:
    """A sentence on where the plan in `row`, of `study`, is extreme for a second party, or ""."""
    if not row.also_favours:
        return ""
    where, value = _point(study, row, "also")
    verb = "would be" if row.also_swing else "is also"
    return f"It {verb} unusually good for {party_name(row.also_favours)}{where}: {value}."


def seat_count(row: Any) -> str:
    """The seats in the finding `row`: whole for one election, and else an average."""
    return number(row.seats, int(row.elections > 1))


def _seats(study: Study, row: Any) -> str:
    votes = f"Averaged over the votes of {row.elections} elections"
    if row.elections == 1:
        votes = f"With the votes of {study.title('election', elections(study)[0])}"
    return f"{votes}, it gives {party_name(row.party)} {seat_count(row)} of {chamber(study)}"


def gain(row: Any) -> float:
    """The seats gained in the finding `row`, to the one decimal place that pages show."""
    return round(row.seats_gained, 1)


def _gain(row: Any) -> str:
    if not (gained := gain(row)):
        return "about the same as"
    return f"{number(abs(gained), 1)} {'more' if gained > 0 else 'fewer'} than"


def _peak(study: Study, row: Any) -> str:
    """Where the advantage stands out most, unless that is the count of seats already given."""
    as_cast = row.test in ("swing", "seats") and not row.peak_swing
    if row.verdict not in FLAGGED or (as_cast and row.elections == 1):
        return ""
    where, value = _point(study, row, "peak")
    if not where:
        return f"For them, it has {value}."
    as_well = gain(row) > 0 or row.test not in ("swing", "seats")
    return f"Their advantage {'is clearest' if as_well else 'shows instead'}{where}: {value}."


def point(row: Any, prefix: str) -> list[Any]:
    """The values in `POINT` of the finding `row`, whose `prefix` is "peak" or "also"."""
    return [getattr(row, f"{prefix}_{name}") for name in POINT]


def _point(study: Study, row: Any, prefix: str) -> tuple[str, str]:
    """Words for where a plan is most extreme for a party, and for its value there."""
    election, swing, share, own, usual = point(row, prefix)
    where = f" in {study.title('election', election)}" * (row.elections > 1)
    if swing:
        change = f"from {percent(share - swing)} to {percent(share)}"
        where = f" if their vote{where} {'fell' if swing < 0 else 'rose'} {change}"
    if row.test in ("swing", "seats"):
        return where, f"{plural(own, 'seat')}, against {number(usual, 1)}"
    if STATISTICS[row.test].from_mean:
        own, usual = own - usual, 0
    value = STATISTICS[row.test].off_scale if math.isnan(own) else shown(row.test, own)
    return where, f"{value} for its {_statistic(row.test)}, against {shown(row.test, usual)}"


def _statistic(name: str) -> str:
    title = STATISTICS[name].title
    return title if title.endswith("Index") else title.lower()


def reach(study: Study) -> str:
    """The largest swing that `study` tries: "10 points"."""
    points = round(100 * study.settings.analysis.swing, 6)
    return f"{amount(points)} point{'s' * (points != 1)}"


def subject(study: Study) -> str:
    """What the test of `study` compares, to follow "a test of"."""
    if over_shifts(study):
        return f"seats as the vote shifts by up to {reach(study)}"
    test = study.settings.analysis.finding.test
    return "seats" if test in ("swing", "seats") else f"the {_statistic(test)}"


def tail(ensemble: Ensemble, row: Any) -> Tail:
    """The plans of `ensemble` that are as extreme as the plan in the finding `row`."""
    alike = ensemble.weights is None and not ensemble.listed
    share = row.plans_as_extreme / row.plans if alike else row.p
    low = min(row.p_low, share) if row.plans_as_extreme else 0
    return Tail(row.plans_as_extreme, row.plans, share, low, row.p_high)


def seats_tail(study: Study, ensemble: Ensemble, row: Any) -> Tail | None:
    """The plans of `ensemble` that give as many seats as the finding `row`, as the votes were cast.

    There is no such tail if the test of `study` pools several elections, or if it is withheld.
    """
    key = {"plan": row.plan, "statistic": "seats", "party": row.party}
    (seats,) = ensemble.rows("outliers", election=elections(study)[0], **key)
    return None if row.elections > 1 or seats.verdict in NO_VERDICT else upper_tail(seats)


def _as_extreme(ensemble: Ensemble, row: Any) -> str:
    return of_the_plans(ensemble, tail(ensemble, row), "sampled plans", "are", "as extreme")


def _test(study: Study, ensemble: Ensemble, row: Any) -> str:
    clause = _as_extreme(ensemble, row)
    if row.verdict in FLAGGED and not ensemble.listed:
        clause += f" (at most {exactly(row.p_high, 2, upwards=True)}, allowing for sampling error)"
    chosen = "fixed in advance" if _is_standard(study) else "set by this study's config"
    return f"The finding rests on a single test, {chosen}, of {subject(study)}: {clause}."


def _own_rarity(row: Any) -> str:
    if not (row.also_favours and row.party_p > row.p):
        return ""
    return (
        "That figure counts what the plan does for any party; for its advantage to "
        f"{party_name(row.favours)} alone it is {exactly(row.party_p, 2)}."
    )


def _not_of_seats(study: Study, ensemble: Ensemble, row: Any) -> str:
    """Keep the test's rarity from being read as that of the seats gained."""
    of_seats = row.test in ("swing", "seats") and not over_shifts(study)
    if row.verdict not in FLAGGED or of_seats:
        return ""
    sentence = "The test's figure is not the rarity of its seats as the votes were cast"
    if seats := seats_tail(study, ensemble, row):
        sentence += f": {of_the_plans(ensemble, seats, 'plans', 'give', 'as many or more')}"
    return f"{sentence}."


def _limit(ensemble: Ensemble, row: Any) -> str:
    if row.could_be_outlier:
        unsure = row.verdict == "unusual" and row.p <= 2 * tails.OUTLIER
        return "Sampling more plans could settle it." * unsure
    plans = "valid" if ensemble.listed else "sampled"
    ending = ", so this is no reassurance" * is_empty(row)
    return f"The {plans} plans are too few or too alike for any to be an outlier{ending}."


def standing(row: Any) -> str:
    """The finding in `row` as a few words, to follow "the plan is"."""
    if row.verdict in FLAGGED:
        kind = "an outlier" if row.verdict == "outlier" else "unusual"
        return f"{kind} in favour of {whom(row)}"
    return "not an outlier" if is_judged(row) else "not judged"


def agreement(study: Study, plan: str) -> str:
    """A sentence on whether the other ensembles of `study` give the same finding on `plan`."""
    others = [each for each in study.ensembles.values() if each is not study.main]
    if study.main is None or not _verdicts(study, plan):
        return ""
    if not others:
        return "The study tests no other set of rules."
    own = standing(of(study.main, plan))
    groups: dict[str, list[str]] = {own: []}
    for ensemble in others:
        groups.setdefault(standing(of(ensemble, plan)), []).append(quoted(ensemble.title))
    clauses = []
    for words, names in filter(lambda group: group[1], groups.items()):
        one = len(names) == 1
        who = series(names) + "," * (len(others) == 1)
        if words == "not judged":
            clauses.append(f"{who} give{'s' * one} no verdict")
        else:
            clauses.append(f"{who} {'agree' if words == own else 'find'}{'s' * one}")
            clauses[-1] += f" it {words}" * (words != own)
    opening = "Of the other ensembles," if others[1:] else "The other ensemble,"
    return f"{opening} {'; '.join(clauses)}."


def _verdicts(study: Study, plan: str) -> set[str]:
    """The different findings on `plan`, among the ensembles that give one."""
    rows = [of(ensemble, plan) for ensemble in study.ensembles.values()]
    return {standing(row) for row in rows if is_judged(row)}


def other_plans(study: Study, ensemble: Ensemble) -> list[str]:
    """Sentences on each plan of `study` but the first, in `ensemble`; past five, only a count."""
    if ensemble.withheld:
        return []
    sentences = []
    for plan in study.shown[1:]:
        sentences.append(verdict(study, ensemble, plan))
        if is_judged(row := of(ensemble, plan)):
            seats = f"{seat_count(row)} seat{'s' * (seat_count(row) != '1')}"
            sentences.append(
                f"It gives {party_name(row.party)} {seats}, against {number(row.ensemble_mean, 1)}"
                f"; in the test, {_as_extreme(ensemble, row)}."
            )
        if _verdicts(study, plan) - {standing(row)}:
            sentences.append(agreement(study, plan))
    if rest := [of(ensemble, plan) for plan in study.compared[len(study.shown) :]]:
        count = sum(row.verdict == "outlier" for row in rest)
        found = "are outliers" if count > 1 else "is an outlier"
        plans = plural(len(rest), "further plan")
        sentences.append(f"Of {plans}, {number(count) if count else 'none'} {found}.")
    return sentences


def explanation(study: Study) -> str:
    """Sentences on the test of `study`: what it compares, in which elections, and who chose it."""
    settings, pooled = study.settings.analysis.finding, elections(study)
    titles = [study.title("election", name) for name in pooled]
    whose = "chainmander's standard test, which is the same for every study"
    if not _is_standard(study):
        whose = "the test that this study's config names, which is fair only if it was chosen first"
    sentences = [
        f"Each finding comes from {whose}. It compares {subject(study)}, with the votes of "
        f"{series(titles)}, and looks for an advantage to {_any_party(study, pooled[0])}."
    ]
    if left := [study.title("election", name) for name in study.elections if name not in pooled]:
        why = "" if settings.elections else ", as the parties differ"
        sentences.append(f"It leaves out {series(left)}{why}.")
    return " ".join(sentences)


def _any_party(study: Study, election: str) -> str:
    return "either party" if len(study.parties(election)) == 2 else "any party"
