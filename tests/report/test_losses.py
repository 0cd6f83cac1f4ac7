"""The data check's sentences on counts that were left out, or taken as 0."""

import pytest

from chainmander.report.losses import losses

SUMS = {"in": 100, "out": 100, "beyond": 0, "zero_filled": [], "zero_filled_people": 0}
JOIN = {"file": "v.csv", "kind": "table", "long": False, "rows": 9, "rows_beyond": 0}


def said(sums=None, note=None, dropped=0, **join):
    columns = {"D": SUMS | {"blank_rows": 0} | (sums or {})}
    notes = {"elections.E": [note] if note else []}
    join = JOIN | {"columns": columns, "notes": notes, "unreported": []} | join
    return losses({"dropped_people": dropped}, [join])


def test_a_whole_join__has_nothing_to_say():
    assert said({"out": 99.6}) == {"lost": [], "unknown": []}


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        ({"dropped": 1}, "Dropped units hold 1 person."),
        ({"sums": {"out": 93}}, "From v.csv, these counts reach no unit in use: 7 of D."),
        (
            {"sums": {"out": 60, "beyond": 40}, "rows_beyond": 2},
            "Left out with them, from v.csv: 2 of 9 rows, and 40 of D.",
        ),
        (
            {"note": {"kind": "unread", "votes": 5}, "rows_beyond": 2, "long": True},
            "Left out with them, from v.csv: 2 of 9 IDs, and unchecked counts that add up to 5.",
        ),
        (
            {"note": {"kind": "repeats", "votes": 5}},
            "In v.csv, 5 votes of E are taken for repeats.",
        ),
        (
            {"note": {"kind": "unequal totals"}},
            "In v.csv, some totals of E differ from their parts, and the totals are used.",
        ),
    ],
)
def test_counts_left_out__are_lost(change, sentence):
    assert said(**change) == {"lost": [sentence], "unknown": []}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (
            {"sums": {"zero_filled": ["a", "b"], "zero_filled_people": 30}},
            "has no count for 2 units with 30 people",
        ),
        ({"sums": {"blank_rows": 1}}, "has a blank count in 1 row"),
        ({"unreported": ["p7"]}, "has no row for its crosswalk's p7"),
        ({"note": {"kind": "withheld", "rows": 2}}, "withholds 2 counts of E"),
        ({"note": {"kind": "absent", "party": "D", "of": "Ada"}}, "has no row of E for D in Ada"),
    ],
)
def test_counts_taken_as_zero__are_unknown(change, fault):
    assert said(**change) == {"lost": [], "unknown": [f"v.csv {fault}, and 0 is used."]}
