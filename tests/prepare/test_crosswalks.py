"""Tables that reach the units through a crosswalk."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chainmander import InputError
from tests.prepare.studies import Built, grid
from tests.prepare.test_data_check import page

IDS = grid()["ID"]
# Precinct p covers the first column of units, and so on. Precinct q has half of unit 003 too.
PAIRS = pd.DataFrame({"FROM": np.repeat(list("pqrs"), 4), "TO": IDS, "N": 100})
PAIRS.loc[3, "N"], PAIRS.loc[16] = 60, ["q", "003", 40]
VOTES = pd.DataFrame({"P": list("pqrs"), "A": [180, 110, 100, 60], "B": [36, 220, 200, 120]})
BY_PEOPLE = [50, 50, 50, 30 + 10] + [25] * 8 + [15] * 4


def crossed(pairs=PAIRS, votes=VOTES, plans=None, table=None, **crosswalk):
    crosswalk = {"file": "x.csv", "id": "FROM", "unit": "TO", "weight": "N"} | crosswalk
    return Built(
        {"v.csv": votes, "x.csv": pairs},
        tables=[{"file": "v.csv", "id": "P", "crosswalk": crosswalk, **(table or {})}],
        elections={"E": {"A": "A", "B": "B", "check_turnout": False}},
        plans=plans or {},
    )


def shares(by, whole=1):
    return PAIRS.assign(N=whole * PAIRS["N"] / PAIRS.groupby(by)["N"].transform("sum"))


@pytest.mark.parametrize(
    "pairs",
    [
        PAIRS,
        shares("FROM"),
        shares("FROM", 100),
        shares("FROM", 100).assign(N=lambda t: t["N"].astype(str) + "%"),
        pd.concat([PAIRS.assign(N=PAIRS["N"] * k) for k in (3, 7)]),
        PAIRS.assign(TO=PAIRS["TO"].astype(int), FROM=PAIRS["FROM"].str.upper())[::-1],
    ],
)
def test_crosswalk__shares_by_people_or_by_shares(pairs):
    assert crossed(pairs).votes()["A"].tolist() == pytest.approx(BY_PEOPLE)


def test_crosswalk__shares_by_population_without_weights():
    assert crossed(weight=None).votes()["A"].tolist()[2:5] == pytest.approx([45, 45 + 22, 22])


@settings(max_examples=10)
@given(st.lists(st.integers(101, 5000), min_size=17, max_size=17))
def test_crosswalk__loses_no_vote(weights):
    assert crossed(PAIRS.assign(N=weights)).votes().sum().tolist() == pytest.approx([450, 576])


def test_crosswalk__takes_a_long_table():
    votes = VOTES.melt("P", var_name="party")
    table = {"long": {"columns": "party", "values": "value"}}
    assert crossed(votes=votes, table=table).votes()["A"].tolist() == pytest.approx(BY_PEOPLE)


def test_crosswalk__does_not_pool_precincts_of_one_name_in_two_counties():
    votes = VOTES.melt("P", var_name="party")
    votes = pd.concat([votes.assign(county="Ada"), votes[:1].assign(county="Bly", value=9)])
    with pytest.raises(InputError, match="IDs p are each in more than one county"):
        crossed(votes=votes, table={"long": {"columns": "party", "values": "value"}})


@pytest.mark.parametrize(
    ("pairs", "votes", "message"),
    [
        (shares("TO"), VOTES, r"do not add up to 1 for p \(3.6\)"),
        (shares("FROM")[:-1], VOTES, r"do not add up to 1 for q \(0.909"),
        (PAIRS.query("FROM != 's'"), VOTES, "60 would be lost from 1 row.*: s"),
        (pd.concat([PAIRS, PAIRS[:1].assign(FROM="t")]), VOTES, "no row for 1 ID.*: t.*missing"),
        (PAIRS[1:], VOTES, "have a blank or no row: 000"),
        (PAIRS.replace({"TO": {"000": "999"}}), VOTES, "lacks: 999.*outside: drop"),
        (PAIRS.assign(N=[None] + [5] * 16), VOTES, "N in x.csv is blank for p"),
        (PAIRS, pd.concat([VOTES, VOTES[:1]]), "several rows for one unit, holding 360: p"),
    ],
)
def test_crosswalk__stops_and_names_what_is_at_stake(pairs, votes, message):
    with pytest.raises(InputError, match=message):
        crossed(pairs, votes)


def test_crosswalk__drops_the_share_outside_on_request_and_says_so():
    built = crossed(pd.concat([PAIRS, PAIRS[:1].assign(TO="999", N=360)]), outside="drop")
    assert built.votes()["A"].tolist()[:3] == pytest.approx([25] * 3)
    assert "was left out, as the config asks. From v.csv" in page(built)
    assert "90 of A, 18 of B" in page(built)


def test_crosswalk__gives_a_unit_the_district_of_most_of_its_people():
    votes, plans = VOTES.assign(CD=[2, 1, 1, 1]), {"p": {"column": "CD"}}
    assert crossed(votes=votes, plans=plans).plan().tolist() == ["2"] * 4 + ["1"] * 12
    with pytest.raises(InputError, match=r"CD in v.csv differs among .* 003"):
        crossed(shares("FROM"), votes, plans)
