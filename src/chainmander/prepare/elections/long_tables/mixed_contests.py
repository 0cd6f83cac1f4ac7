"""Refusing to add up two contests for one office, such as a regular and a special election."""

import pandas as pd

from chainmander.errors import InputError, some
from chainmander.prepare.elections.long_tables import keywords
from chainmander.prepare.elections.long_tables.rows import (
    LongRows,
    add_advice,
    quoted,
    where_advice,
)

SAME_GROUND = 0.9  # of a district's places: two districts that share so many are two seats
FEWEST_SHARED_PLACES = 3


def refuse_several_contests(rows: LongRows) -> None:
    """Raise an InputError if the `rows` of a race are labelled as several contests in a district.

    So it does if two districts cover the same places, and so seem to be two seats.
    """
    rows = rows[rows.votes.fillna(0) != 0]
    roles, seat = rows.roles, rows.group(["race"], rows.roles.district)
    usual_first = sorted(
        roles.contest,
        key=lambda c: not keywords.mentions(rows.labels[[c]], keywords.USUAL_CONTEST).any(),
    )
    for column in usual_first:
        # A blank beside a year or "general" says nothing. Beside "recount" it is the usual contest.
        ordinary = keywords.mentions(
            rows.labels[[column]], rf"{keywords.USUAL_CONTEST}|\d\d|^$"
        ).all()
        stated = rows.labels[column].mask((rows.labels[column] == "") & ordinary)
        if (stated.groupby(seat).nunique() > 1).any():
            raise InputError(_choose_one(rows, column))
    for column in (c for c in roles.mode + roles.place if c not in roles.added):
        # There are special precincts and special absentee ballots, but no special districts here.
        words = keywords.OTHER_CONTEST if column in roles.district else keywords.RECOUNT
        again = keywords.mentions(rows.text[[column]], words)
        if again.any() and not again.all():
            names = rows.text[column][again].unique().tolist()
            raise InputError(
                f"{rows.file} seems to have another contest, {some(map(repr, names))}, among the "
                f"votes of {_races(rows)}:{rows[again].listed()}Leave it out with "
                f"{where_advice(roles, column, names)}. If its voters are counted nowhere else, "
                f"set {add_advice(roles, [column])}."
            )
    for column in (c for c in roles.district if c not in roles.added):
        _refuse_seats_on_the_same_ground(rows, column)


def refuse_unexplained_rows(rows: LongRows) -> None:
    """Raise an InputError if a party's `rows` for one place and mode may not be safe to add.

    They may not be if they differ by candidate, or by a column that is not known to mark parts of
    one contest.
    """
    rows = rows[rows.votes.fillna(0) != 0]
    roles = rows.roles
    rivals = rows.group(["unit", "race", "title"], roles.parts)
    several = rows.facts["person"].groupby(rivals).transform("nunique") > 1
    several &= not set(roles.candidate) & set(roles.added)
    twins = rows.group(["unit", "race", "title", "person"], roles.parts + roles.party)
    clash = rivals.mask(~several, -1 - twins)
    # A row number or a percentage differs from row to row, and explains nothing.
    variety = rows.labels[roles.unknown + roles.contest].nunique()
    telling = variety[variety <= max(0.6 * len(rows), 2)].sort_values(kind="stable")
    for column in telling.index:
        if (differing := rows.labels[column].groupby(clash).transform("nunique") > 1).any():
            shown = rows[differing & (clash == clash[differing].iloc[0])].listed()
            raise InputError(_choose_one(rows, column, shown))
    if several.any():
        raise InputError(_choose_candidate(rows, rivals, several))


def _choose_candidate(rows: LongRows, rivals: pd.Series, several: pd.Series) -> str:
    """The message for a party that has several candidates in one place."""
    first, roles = rows[rivals == rivals[several].iloc[0]], rows.roles
    column = roles.candidate[-1]
    names = first.values(column)
    remedies = [
        f"If they are of different contests, leave one out, as with "
        f"{where_advice(roles, column, names[1:])}, or name candidates in the election, as "
        f"{quoted(first.facts['candidate'].iloc[0])}.",
        f"If their voters differ and all are to count, set {add_advice(roles, roles.candidate)}.",
    ]
    # The candidates of two districts meet only in a few split precincts.
    seldom = several.groupby(rows.facts["person"]).mean()[first.facts["person"]].max() < 0.5
    lines = first.labels[[c for c in roles.title if c in roles.party]]
    if seldom or keywords.mentions(lines, keywords.NO_PARTY).all():
        remedies.reverse()
    return (
        f"In {rows.file}, {first.facts['title'].iloc[0]!r} has several candidates in one place, so "
        f"it may be two contests: {some(map(repr, names))}:{first.listed()}{' '.join(remedies)}"
    )


def _choose_one(rows: LongRows, column: str, example: str | None = None) -> str:
    """The message for a column whose values may be contests. The likelier remedy comes first."""
    by_value = rows.facts.groupby(rows.labels[column], sort=False)
    found = pd.DataFrame({"units": by_value["unit"].nunique(), "votes": by_value["votes"].sum()})
    found["text"] = rows.values(column)
    found["usual"] = keywords.mentions(found[["text"]], f"{keywords.USUAL_CONTEST}|^$")
    found = found.sort_values(["usual", "units"], ascending=False, kind="stable")
    listed = some(f"{row.text!r} ({row.votes:,.0f} votes)" for row in found.itertuples())
    kept, *others = found["text"]
    choice = f"`where: {{{quoted(column)}: {quoted(kept)}}}`"
    remedies = [
        "If they are different contests, choose one, as with "
        f"{where_advice(rows.roles, column, others) if '' in found.index else choice}.",
        f"If they are parts of one contest, set {add_advice(rows.roles, [column])}.",
    ]
    # Contests are held in the same places. Parts are many, or each has places of its own.
    place = rows.group(["unit", "race"], rows.roles.place)
    overlap = (rows.labels[column].groupby(place).nunique() > 1).any()
    everywhere = found["units"].min() == rows.facts["unit"].nunique()
    called = keywords.mentions(found[["text"]], rf"{keywords.OTHER_CONTEST}|^(y|yes|true)$").any()
    many = column not in rows.roles.contest and len(found) > 3
    if many or not (overlap or everywhere or called):
        remedies.reverse()
    return (
        f"{rows.file} has rows of {_races(rows)} that differ in the column {column!r}, so they "
        f"may be different contests: {listed}.{example or ' '}{' '.join(remedies)}"
    )


def _refuse_seats_on_the_same_ground(rows: LongRows, column: str) -> None:
    """A precinct may be split between districts. Two that cover the same places are two seats."""
    place = rows.group(["unit", "race"], [c for c in rows.roles.place if c != column])
    ground = pd.DataFrame({"place": place, "seat": rows.labels[column]}).drop_duplicates()
    size = ground["seat"].value_counts()
    pairs = ground.merge(ground, on="place").query("seat_x < seat_y")
    for (first, second), shared in pairs.value_counts(["seat_x", "seat_y"]).items():
        # A county holds many whole districts, so without smaller places both must be alike.
        by_precinct = place.nunique() > rows.facts["unit"].nunique()
        extent = (min if by_precinct else max)(size[first], size[second])
        if shared >= max(SAME_GROUND * extent, min(FEWEST_SHARED_PLACES, place.nunique())):
            both = rows[rows.labels[column].isin([first, second])]
            one, other = both.values(column)
            raise InputError(
                f"In {rows.file}, {column} {one!r} and {other!r} of {_races(both)} cover the same "
                f"places, so they seem to be two contests. Choose one, as with "
                f"{where_advice(rows.roles, column, [other])}. If their voters differ, set "
                f"{add_advice(rows.roles, [column])}."
            )


def _races(rows: LongRows) -> str:
    names = rows.text[rows.roles.race].drop_duplicates().to_numpy()
    return some(repr(" ".join(name)) for name in names) if rows.roles.race else "the election"
