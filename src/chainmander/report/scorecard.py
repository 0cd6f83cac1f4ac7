"""Write a study's scorecard: its table, and a page that shows it a few measures at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from chainmander.analysis.contest import Key
from chainmander.analysis.criteria import ON_GROUND, PLAIN
from chainmander.analysis.effective import effective_statistics
from chainmander.analysis.results import records
from chainmander.analysis.statistics import STATISTICS
from chainmander.analysis.yardstick import Yardstick, column_of
from chainmander.ensemble.ensemble import Ensemble
from chainmander.ensemble.scorecard import NAMING, Scorecard, study_entries
from chainmander.io.spreadsheet import write_spreadsheet
from chainmander.model.terms._base import Term
from chainmander.prose import MISSING, amount, capital, number, percent, quoted, setting
from chainmander.report import finding
from chainmander.report.pages import render
from chainmander.report.wording import FLAGGED, WORDS, Cell, named, shown
from chainmander.study import Study

_SHAPES = {
    "polsby_popper": ("Polsby-Popper", "a circle with the same perimeter"),
    "schwartzberg": ("Schwartzberg", ""),
    "reock": ("Reock", "the smallest circle around it"),
    "convex_hull": ("Convex hull", "the shape that a rubber band would make around it"),
}
_SCHWARTZBERG = "The perimeter of a circle with a district's area, over the district's perimeter."
_DEVIATION_AS_DRAWN = "The largest deviation on census blocks, before rounding to whole units."
_RANGE_AS_DRAWN = "The most people for each member in a district less the fewest, on census blocks."


class Column(NamedTuple):
    """A measure on the page: its `name` in the table, `heading`, `meaning` and format, `show`."""

    name: str
    heading: str
    meaning: str
    show: Callable[[float], str] = amount


class Section(NamedTuple):
    """Some `columns` that share a table, under a `title` that has the link `anchor`."""

    anchor: str
    title: str
    columns: list[Column]


def write_scorecard(study: Study) -> None:
    """Write scorecard.csv and scorecard.html in the folder of `study`."""
    if not (entries := list(study_entries(study))):  # and so no need to load the graph
        write_spreadsheet(pd.DataFrame(columns=NAMING), study.path / "scorecard.csv")
        render("scorecard_empty.html", study.path / "scorecard.html", study=study)
        return
    card = Scorecard(study, entries, study.main)
    write_spreadsheet(card.table, study.path / "scorecard.csv")
    table = card.table.assign(plan=[_title(study, row) for row in records(card.table)])
    scored = table[table["fault"] == ""]
    judged = records(scored[scored["ensemble"] != ""])
    sections = list(_sections(study, card.yardstick, scored)) if len(scored) else []
    render(
        "scorecard.html",
        study.path / "scorecard.html",
        study=study,
        scored=scored,
        faulty=records(table[table["fault"] != ""]),
        judged=judged,
        findings=[_finding(study.main, row) for row in judged if study.main],
        test=finding.explanation(study) if judged and study.elections else "",
        rounded=_rounded(scored),
        sections=[section for section in sections if section.columns],
        unmeasured=_unmeasured(card.yardstick),
        rows=partial(_rows, scored),
        spread=partial(_spread, scored),
    )


def _title(study: Study, row: Any) -> str:
    return study.title("plan", row.plan) if row.source == "given" else row.plan


def _rows(scored: pd.DataFrame, columns: list[Column]) -> list[list[Any]]:
    """A row of cells for each plan. Under a mean compactness stands the worst district's."""
    cells: list[list[Any]] = [scored["plan"].tolist()]
    for name, _, _, show in columns:
        text = [show(value) for value in scored[name]]
        worst = [f"worst {show(v)}" for v in scored[f"{name}_worst"]] if name in _SHAPES else []
        cells.append(list(map(Cell, text, worst, strict=True)) if worst else text)
    return [list(row) for row in zip(*cells, strict=True)]


def _spread(scored: pd.DataFrame, columns: list[Column]) -> list[list[Any]]:
    """A row for each measure: its lowest, middle and highest value, and which plans have those."""
    rows = []
    for name, heading, _, show in columns:
        values, ends = scored[name], []
        for end in (values.min(), values.max()):
            names = scored["plan"][(values - end).abs() < 1e-12].tolist()
            ends.append(Cell(show(end), f"{len(names):,} plans" if names[1:] else "".join(names)))
        rows.append([heading, ends[0], show(values.dropna().median()), ends[1]])
    return rows


def _finding(ensemble: Ensemble, row: Any) -> list[Any]:
    breaks = Cell("No", row.breaks, strong=True) if row.breaks else "Yes"
    if not row.verdict:
        return [row.plan, breaks]
    if row.verdict == "withheld":
        return [row.plan, Cell("Withheld"), breaks, MISSING, MISSING]
    gained = Cell(number(finding.gain(row), 1, signed=True), row.party)
    return [row.plan, _verdict(row), breaks, gained, finding.tail(ensemble, row).cell()]


def _verdict(row: Any) -> Cell:
    if finding.is_empty(row):
        return Cell("Cannot tell", "no plan could be an outlier")
    if row.verdict in FLAGGED:
        return Cell(capital(WORDS[row.verdict]), f"in favour of {finding.whom(row)}", strong=True)
    return Cell(capital(finding.standing(row)))


def _rounded(scored: pd.DataFrame) -> list[list[str]]:
    changed = (scored[["split_units", "moved_people", "filled_people"]] > 0).any(axis="columns")
    return [
        [
            row.plan,
            row.read_as,
            *map(number, (row.split_units, row.moved_people, row.filled_people)),
        ]
        for row in records(scored[changed])
    ]


def _unmeasured(yardstick: Yardstick) -> dict[str, list[str]]:
    """The measures that cannot be taken, under the reason."""
    found: dict[str, list[str]] = {}
    for name, reason in yardstick.unmeasured.items():
        heading = "contiguity on the ground" if name == ON_GROUND else _SHAPES[name][0]
        found.setdefault(reason, []).append(heading)
    return found


def _sections(study: Study, yardstick: Yardstick, scored: pd.DataFrame) -> Iterator[Section]:
    def measured(columns: list[Column]) -> list[Column]:
        return [column for column in columns if column.name not in yardstick.unmeasured]

    share = partial(percent, digits=3)
    balance = [
        _plain("population_deviation", "Largest deviation", share),
        _plain("population_range", "Range", share),
        _plain("districts_in_pieces", "Districts in pieces"),
        _plain(ON_GROUND, "In pieces on the ground"),
    ]
    if scored["deviation_as_drawn"].notna().any():
        balance[2:2] = [
            Column("deviation_as_drawn", "Deviation as drawn", _DEVIATION_AS_DRAWN, share),
            Column("people_range_as_drawn", "Range as drawn, in people", _RANGE_AS_DRAWN),
        ]
    yield Section("population", "Population and contiguity", measured(balance))
    shapes = [*map(_shape, _SHAPES), _plain("cut_edges", "Cut edges")]
    yield Section("compactness", "Compactness", measured(shapes))
    terms = [_term(study, name, term) for name, term in yardstick.terms.items()]
    splits = [column for column in terms if column.name.startswith(("splits_", "pieces_"))]
    yield Section("splits", "Splits", splits)
    yield Section("minorities", "Minority districts", list(_minorities(study)))
    yield Section("other", "Other criteria", [column for column in terms if column not in splits])
    for place, election in enumerate(study.elections, start=1):
        title = f"Votes of {study.title('election', election)}"
        yield Section(f"election-{place}", title, list(_partisan(study, election)))


def _plain(name: str, heading: str, show: Callable[[float], str] = amount) -> Column:
    return Column(name, heading, f"{capital(PLAIN[name])}.", show)


def _shape(name: str) -> Column:
    heading, other = _SHAPES[name]
    meaning = f"A district's area, over that of {other}." if other else _SCHWARTZBERG
    return Column(name, heading, meaning, partial(number, digits=3))


def _term(study: Study, name: str, term: Term) -> Column:
    kind, _, rest = name.partition("_")
    heading = {"splits": f"Split: {rest}", "pieces": f"Pieces: {rest}", "score": rest}.get(kind)
    if kind == "core":
        heading = f"Core kept from {named(study, 'plan', term.plans()[0])}"
    heading = heading or name.replace("incumbents", "Incumbents paired").replace("_", " ")
    meaning = f"{capital(term.describe())}."
    return Column(name, heading, meaning, percent if kind == "core" else amount)


def _minorities(study: Study) -> Iterator[Column]:
    share = setting(study.settings.analysis.opportunity_share)
    for group in study.groups:
        title = study.title("group", group)
        meaning = f"Districts in which the group is at least {share} of the voting-age population."
        key = Key(group=group, statistic="opportunity_districts")
        yield Column(column_of(key), f"At least {share} {title}", meaning)
    for each in effective_statistics(study.data, study.settings.analysis):
        meaning = "Districts in which the group is large enough, and its preferred candidates win."
        yield Column(column_of(each.key), f"Effective: {quoted(each.name)}", meaning)


def _partisan(study: Study, election: str) -> Iterator[Column]:
    parties = study.parties(election)
    for party in parties:
        key = Key(election, party, statistic="seats")
        yield Column(column_of(key), f"{party} seats", STATISTICS["seats"].meaning)
    for name, each in study.data.elections[election].statistics.items():
        if not (each.each or each.from_mean):
            meaning = each.meaning + f" Above zero favours {quoted(parties[0])}." * each.signed
            key = Key(election, statistic=name)
            yield Column(column_of(key), each.title, meaning, partial(shown, name))
