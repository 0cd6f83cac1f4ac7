"""Sentences for the data check on people or votes that were lost between files and units."""

from typing import Any

from chainmander.errors import some
from chainmander.prose import number, plural
from chainmander.report.subset import left_out


def losses(graph: dict[str, Any], joins: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Say which counts did not reach a study's units, and which were missing from its files.

    Args:
        graph: The contents of checks/graph.json.
        joins: The record of each file that was joined to the units.

    Returns:
        Sentences under "lost", on counts that were left out, and under "unknown", on those that
        were taken as 0.
    """
    lost, unknown = [], []
    if subset := left_out(graph):
        lost.append(subset)
    if people := graph["dropped_people"]:
        lost.append(f"Dropped units hold {plural(people, 'person', 'people')}.")
    for join in joins:
        file, columns = join["file"], join["columns"]
        lost += [line for line in [_beyond(join)] if line]
        gaps = {name: sums["in"] - sums["out"] - sums["beyond"] for name, sums in columns.items()}
        if left := [f"{number(gap)} of {name}" for name, gap in gaps.items() if abs(gap) >= 0.5]:
            lost.append(f"From {file}, these counts reach no unit in use: {some(left)}.")
        worst = max(columns.values(), key=lambda sums: sums["zero_filled_people"], default=None)
        if worst and worst["zero_filled"]:
            unknown.append(
                f"{file} has no count for {plural(len(worst['zero_filled']), 'unit')} with "
                f"{plural(worst['zero_filled_people'], 'person', 'people')}, and 0 is used."
            )
        elif blanks := max((sums["blank_rows"] for sums in columns.values()), default=0):
            unknown.append(f"{file} has a blank count in {plural(blanks, 'row')}, and 0 is used.")
        if ids := join["unreported"]:
            unknown.append(f"{file} has no row for its crosswalk's {some(ids)}, and 0 is used.")
        for setting, notes in join["notes"].items():
            name = setting.rpartition("elections.")[2]
            unknown += [line for note in notes if (line := _unknown(note, file, name))]
            lost += [line for note in notes if (line := _set_aside(note, file, name))]
    return {"lost": lost, "unknown": unknown}


def _beyond(join: dict[str, Any]) -> str | None:
    """What a file holds for the units that `units.where` leaves out."""
    sums = {name: own["beyond"] for name, own in join["columns"].items()}
    counts = some(f"{number(total)} of {name}" for name, total in sums.items() if total >= 0.5)
    if join["kind"] == "units" or not (join["rows_beyond"] or counts):
        return None
    unread = sum(n["votes"] for own in join["notes"].values() for n in own if n["kind"] == "unread")
    held = [counts] if counts else []
    held += [f"unchecked counts that add up to {number(unread)}"] if unread else []
    noun = "polygon" if join["kind"] == "overlay" else "ID" if join["long"] else "row"
    return (
        f"Left out with them, from {join['file']}: {number(join['rows_beyond'])} of "
        f"{plural(join['rows'], noun)}{', and ' * bool(held)}{', and '.join(held)}."
    )


def _unknown(note: dict[str, Any], file: str, name: str) -> str | None:
    if note["kind"] == "withheld":
        return f"{file} withholds {plural(note['rows'], 'count')} of {name}, and 0 is used."
    if note["kind"] == "absent":
        return f"{file} has no row of {name} for {note['party']} in {note['of']}, and 0 is used."
    return None


def _set_aside(note: dict[str, Any], file: str, name: str) -> str | None:
    if note["kind"] == "repeats":
        return f"In {file}, {plural(note['votes'], 'vote')} of {name} are taken for repeats."
    if note["kind"].startswith("unequal"):
        used = note["kind"].split()[1]
        return f"In {file}, some totals of {name} differ from their parts, and the {used} are used."
    return None
