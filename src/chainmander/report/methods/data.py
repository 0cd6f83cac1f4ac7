"""What the methods section says of a study's units, votes, given plans and sources."""

from collections import Counter
from typing import Any

from chainmander.config.base import slug
from chainmander.config.files import file_name
from chainmander.config.sources import as_list
from chainmander.prose import number, percent, plural, series
from chainmander.report import subset
from chainmander.report.rules import winner_takes_all
from chainmander.report.wording import Cell, Table
from chainmander.study import Study


def ideal(study: Study) -> str:
    """The districts of `study` and their ideal population, to follow "divides the units into"."""
    districts = plural(study.districts, "district")
    people = plural(study.population.sum() / study.seats, "person", "people")
    if study.seats == study.districts:
        return f"{districts}, so an ideal district has {people}."
    sizes = [
        f"{number(count)} with {plural(members, 'member')}"
        for members, count in Counter(study.settings.members).items()
    ]
    return (
        f"{districts} that elect {plural(study.seats, 'member')}: {series(sizes)}. The ideal is "
        f"{people} for each member. {winner_takes_all(study)}"
    )


def part_of_file(study: Study) -> str:
    """Sentences on the units that `units.where` leaves out of `study`, and on its ideal, or ""."""
    graph = study.json("checks/graph")
    own_ideal = subset.own_ideal(graph, study.settings.members, _plan_checks(study))
    return f"{subset.left_out(graph)} {own_ideal}".strip()


def elections(study: Study) -> Table:
    """A table of each election of `study`: its totals, and how its votes were arrived at."""
    rows = [
        [
            study.title("election", election),
            "; ".join(f"{party} {number(votes)}" for party, votes in totals.items()),
            adjustment(study, election) or "As cast.",
        ]
        for election, totals in study.totals.items()
    ]
    return Table("Elections", ["Election", "Votes counted", "Origin"], rows, text=3)


def adjustment(study: Study, name: str) -> str:
    """A sentence on how the votes of the election `name` in `study` were arrived at.

    Returns:
        That they are an average, are partly estimated, or make no allowance for uncontested races.
        For any other election, "".
    """
    (election,) = (e for e in study.json("checks/votes")["elections"] if e["election"] == name)
    fit = election["imputation"]
    if election["average"]:
        titles = [study.title("election", each) for each in election["average"]]
        return f"The votes are the average of {series(titles)}."
    if fit and fit["races"]:
        return (
            f"Votes in {plural(len(fit['races']), 'uncontested race')} are estimated from "
            f"{study.title('election', fit['using'])}, which moves the {fit['party']} share from "
            f"{percent(fit['share_before'])} to {percent(fit['share_after'])}."
        )
    return "No allowance is made for uncontested races." if election["as_cast"] else ""


def preparation(study: Study) -> str:
    """A sentence on what was changed between the files of `study` and its graph, or ""."""
    graph = study.json("checks/graph")
    repairs = graph["repairs"] or {"invalid": [], "refitted": []}
    repaired = {unit["id"] for unit in repairs["invalid"] + repairs["refitted"]}
    counts = [
        (len(repaired), "repaired", "polygon"),
        (len(graph["bridges"]), "built", "bridge"),
        (len(graph["added_edges"]), "added", "connection"),
        (len(graph["removed_edges"]), "removed", "connection"),
        (len(graph["dropped"]), "left out", "unit"),
    ]
    done = [f"{verb} {plural(count, noun)}" for count, verb, noun in counts if count]
    if graph["dropped"]:
        done[-1] += f" with {plural(graph['dropped_people'], 'person', 'people')}"
    return f"Preparing the map {series(done)}." if done else ""


def _plan_checks(study: Study) -> list[dict[str, Any]]:
    return [study.json(f"checks/plans/{slug(plan)}") for plan in study.settings.plans]


def given_plans(study: Study) -> Table:
    """A table of each given plan's population balance and contiguity on the units of `study`."""
    rows = []
    for plan in _plan_checks(study):
        deviations = [district["deviation"] for district in plan["districts"]]
        rows.append(
            [
                Cell(
                    study.title("plan", plan["plan"]),
                    "for reference only" if plan["reference"] else "",
                ),
                percent(plan["max_deviation"], 2),
                percent(max(deviations) - min(deviations), 2),
                number(plan["in_pieces"]),
                number(plan["moved_people"]),
            ]
        )
    header = ["Plan", "Largest deviation", "Top-to-bottom range", "Districts in pieces"]
    return Table("Given plans, on these units", [*header, "People moved to fit the units"], rows)


def sources(study: Study) -> dict[str, list[str]]:
    """The names of the files that `study` read, by their credit, or under "" if they have none."""
    checks = [study.json("checks/graph"), study.json("checks/votes"), *_plan_checks(study)]
    files = {source["sha256"]: source for check in checks for source in check["sources"]}
    credited: dict[str, list[str]] = {}
    for source in files.values():
        credited.setdefault(source["credit"] or "", []).append(source["name"])
    for ensemble in study.settings.imported_ensembles.values():
        for file in as_list(ensemble.file):
            credited.setdefault(getattr(file, "credit", None) or "", []).append(file_name(file))
    return credited
