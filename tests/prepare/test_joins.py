"""Joining tables to the units by ID."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainmander import InputError
from chainmander.prepare.joins.ids import match_ids
from tests.prepare.studies import Built, grid

VOTES = pd.DataFrame(grid()[["ID", "R", "D"]]).set_axis(["KEY", "REP", "DEM"], axis=1)
EXPECTED = VOTES[["REP", "DEM"]].to_numpy().tolist()


def joined(table, parties=("REP", "DEM"), files=None, **settings):
    return Built(
        {"v.csv": table, **(files or {})},
        tables=[{"file": "v.csv", "id": "KEY", **settings}],
        elections={"E": dict(zip("RD", parties, strict=True))},
    )


def edited(row, **cells):
    table = VOTES.astype(object)
    table.loc[row, list(cells)] = list(cells.values())
    return table


@pytest.mark.parametrize(
    "spoil", [int, float, lambda id_: f"'{id_}", lambda id_: f'="{id_}"', lambda id_: f" {id_} "]
)
def test_join__restores_ids_that_a_spreadsheet_altered(spoil):
    table = VOTES.assign(KEY=VOTES["KEY"].map(spoil)).sample(frac=1, random_state=0)
    assert joined(table).votes().to_numpy().tolist() == EXPECTED


@given(st.lists(st.integers(0, 10**15 - 1), min_size=1, max_size=20, unique=True))
def test_match_ids__finds_any_ids_that_became_numbers(numbers):
    known = pd.Index([f"{number:015}" for number in numbers])
    for spoil in (str, "{}.0".format, "{:.14E}".format):
        assert match_ids([spoil(n) for n in numbers], known).tolist() == list(range(len(numbers)))


def test_match_ids__does_not_take_one_list_for_another_of_the_same_length():
    for known, expected in [(["01", "02"], 0), (["02", "01"], 1), (["01", "02"], 0)]:
        assert match_ids(["1"], pd.Index(known)).tolist() == [expected]


def test_match_ids__does_not_guess_between_two():
    assert match_ids(["1", "01", "2"], pd.Index(["01", "001", "02"])).tolist() == [-1, 0, 2]


@pytest.mark.parametrize("columns", [["X", "Y"], {"X": 2, "Y": 1}])
def test_join__builds_an_id_from_columns(columns):
    table = VOTES.assign(X=VOTES["KEY"].str[1], Y=VOTES["KEY"].str[2]).drop(columns="KEY")
    assert joined(table, id=columns).votes().to_numpy().tolist() == EXPECTED


def test_join__matches_another_column_of_the_units():
    files = {"units.parquet": grid().assign(NAME="Ward " + grid()["ID"])}
    built = joined(VOTES.assign(KEY="WARD " + VOTES["KEY"]), files=files, unit_id="NAME")
    assert built.votes().to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.concat([VOTES, VOTES[:1]]), "several rows for one unit, holding 40: 000"),
        (edited(16, KEY="0", REP=5, DEM=5), "several rows for one unit, holding 25: 0, 000"),
        (edited(16, KEY="099", REP=7, DEM=1), "7 would be lost from 1 row.*: 099"),
        (edited(16, KEY="Total", REP=7, DEM=1), "7 would be lost"),
        (VOTES[1:], "with 100 people, have a blank or no row: 000"),
        (edited(3, REP=None), "with 100 people, have a blank or no row: 003"),
        (edited(3, REP=-2), r"negative for 003 \(-2\)"),
        (edited(3, REP="12*"), r"not a number for 003 \(12\*\)"),
        (VOTES.assign(KEY="1.9E+14"), "spreadsheet rounded"),
        (VOTES.rename(columns={"REP": "REPS"}), "column 'REP'.*Did you mean 'REPS'"),
    ],
)
def test_join__stops_and_names_what_is_at_stake(table, message):
    with pytest.raises(InputError, match=message):
        joined(table)


def test_join__passes_over_a_true_total_and_empty_rows():
    table = edited(16, KEY="Total", REP=VOTES["REP"].sum(), DEM=VOTES["DEM"].sum())
    table.loc[17] = ["099", 0, 0]
    built = joined(table)
    assert built.votes().to_numpy().tolist() == EXPECTED
    assert built.check("votes")["joins"][0]["unused_rows"] == ["099", "Total"]


def test_join__zeroes_and_ignores_only_on_request_and_records_it():
    built = joined(edited(0, KEY="stray"), missing="zero", ignore=["stray"])
    assert built.check("votes")["joins"][0]["columns"]["REP"] == {
        "in": VOTES["REP"].sum(),
        "out": VOTES["REP"].sum() - 20,
        "beyond": 0,
        "blank_rows": 0,
        "zero_filled": ["000"],
        "zero_filled_people": 100,
    }


def test_join__refuses_a_column_that_two_files_disagree_on():
    table = VOTES.assign(R=1, D=VOTES["DEM"])
    with pytest.raises(InputError, match=r"'R', which differs between units.parquet, v.csv"):
        joined(table, ("R", "D"))
    assert joined(table, ("new R", "D"), prefix="new ").votes()["R"].tolist() == [1] * 16


def long_table():
    table = VOTES.assign(SIDE=grid()["HALF"]).melt(
        ["KEY", "SIDE"], var_name="party", value_name="n"
    )
    return pd.concat([table.assign(office="President"), table.assign(office="Mayor", n="*")])


def long_join(table, **settings):
    long = {"columns": ["office", "party"], "values": "n"}
    return joined(table, ("President REP", "president dem"), long=long, **settings)


def test_long_table__adds_ways_of_voting():
    table = long_table().query("office == 'President'")
    table = pd.concat([table.assign(mode="early", n=7), table.assign(mode="day", n=table["n"] - 7)])
    assert long_join(table).votes().to_numpy().tolist() == EXPECTED


def test_long_table__tells_a_party_with_no_row_from_a_race_with_none():
    table = long_table().query("not (KEY == '000' and party == 'REP')")
    assert long_join(table).votes().loc["000"].tolist() == [0, 60]
    with pytest.raises(InputError, match="blank or no row: 000"):
        long_join(long_table().query("not (KEY == '000' and office == 'President')"))


@pytest.mark.parametrize(
    "spelling",
    [*(["President", party] for party in ("R", "Rep.", "Republican", "", "GOP")), ["Pres.", "REP"]],
)
def test_long_table__loses_no_votes_to_another_spelling(spelling):
    table = long_table().query("office == 'President'")
    table.loc[(table["KEY"] == "000") & (table["party"] == "REP"), ["office", "party"]] = spelling
    other = " ".join(spelling).strip()
    with pytest.raises(InputError, match=f"'{other}' may be another spelling of 'President REP'"):
        long_join(table)
    long = {"columns": ["office", "party"], "values": "n"}
    both = joined(table, (["President REP", other], "President DEM"), long=long)
    assert both.votes().to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize("minor", ["GREEN", ""])
def test_long_table__takes_a_minor_party_in_anothers_place_for_what_it_is(minor):
    table = long_table().query("office == 'President'")
    table.loc[(table["KEY"] == "000") & (table["party"] == "REP"), ["party", "n"]] = minor, 1
    assert long_join(table).votes().to_numpy().tolist() == [[0, EXPECTED[0][1]], *EXPECTED[1:]]


def test_long_table__accepts_listed_parties_that_never_meet():
    table = long_table().query("office == 'President'")
    table.loc[(table["KEY"] == "000") & (table["party"] == "REP"), "party"] = "IND"
    long = {"columns": ["office", "party"], "values": "n"}
    study = joined(table, ("President REP", ["President DEM", "President IND"]), long=long)
    assert study.votes().loc["000"].tolist() == [0, sum(EXPECTED[0])]


def test_long_table__takes_parties_that_stand_side_by_side_for_two():
    reform = pd.DataFrame({"KEY": ["000"], "office": "President", "party": "REPEAL", "n": 3})
    assert long_join(pd.concat([long_table(), reform])).votes().to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize(("cell", "message"), [("", "blank or withheld"), (-1, "negative")])
def test_long_table__refuses_a_faulty_count_beside_a_good_one(cell, message):
    late = long_table().head(1).assign(n=cell)
    with pytest.raises(InputError, match=message):
        long_join(pd.concat([long_table(), late]))


def test_long_table__counts_a_total_and_its_only_part_once():
    table = pd.concat([long_table().assign(mode=mode) for mode in ("early", "TOTAL")])
    assert long_join(table).votes().to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize("modes", ["aa", "ab"])
def test_long_table__refuses_to_count_twice(modes):
    with pytest.raises(InputError, match="seems to give 1,304 votes twice"):
        long_join(pd.concat([long_table().assign(mode=mode) for mode in modes]))


def test_spread__shares_absentee_votes_by_population_within_each_region():
    absentee = pd.DataFrame({"KEY": "ABSENTEE", "SIDE": ["W", "E"], "n": [90, 16]})
    table = pd.concat([long_table(), absentee.assign(office="President", party="REP")])
    files = {"units.parquet": grid().assign(POP=[200] + [100] * 15)}
    extra = long_join(table, files=files, spread={"HALF": "SIDE"}).votes()["R"] - VOTES["REP"].array
    assert extra.tolist() == pytest.approx([20] + [10] * 7 + [2] * 8)


def test_spread__never_shares_out_a_region_s_total():
    total = pd.DataFrame({"KEY": ["County total"], "SIDE": "W", "n": 212})
    table = pd.concat([long_table(), total.assign(office="President", party="REP")])
    with pytest.raises(InputError, match=r"212 would be lost.*County total"):
        long_join(table, spread={"HALF": "SIDE"})
