"""Inputs that every join would accept, and that would give wrong numbers."""

import pandas as pd
import pytest

from chainmander import InputError
from tests.prepare.studies import Built, box, frame, grid
from tests.prepare.test_joins import VOTES, joined
from tests.prepare.test_overlay import moved
from tests.prepare.test_plans import OUTLINES, given
from tests.prepare.test_votes import IMPUTE, built, house


def test_votes__refuses_a_race_that_was_left_off_the_ballot():
    cells = house()
    cells.loc[cells["SEAT"] == "a", ["HR", "HD"]] = 0
    with pytest.raises(InputError, match=r"no votes at all in 4 unit\(s\) of 400 people"):
        built(cells)
    estimated = built(cells, impute=IMPUTE).votes().to_numpy()
    assert estimated == pytest.approx(house()[["HR", "HD"]].to_numpy())


def test_votes__allows_a_unit_where_nobody_voted():
    cells = house()
    cells.loc[5, ["HR", "HD"]] = 0
    assert built(cells).votes().loc["011"].tolist() == [0, 0]


@pytest.mark.parametrize("whole", [1, 100])
def test_votes__refuses_shares(whole):
    cells = house().assign(POP=range(100, 1700, 100), HR=0.52 * whole, HD=0.45 * whole)
    with pytest.raises(InputError, match="seem to be shares"):
        built(cells)


def test_spread__knows_a_region_s_total_by_its_sum():
    table = VOTES.assign(SIDE=grid()["HALF"])
    total = table[table["SIDE"] == "W"][["REP", "DEM"]].sum()
    table.loc[16] = ["West County", total["REP"], total["DEM"], "W"]
    with pytest.raises(InputError, match="'West County' in W is the total"):
        joined(table, spread={"HALF": "SIDE"})
    table.loc[16, "DEM"] += 1
    with pytest.raises(InputError, match="'West County' in W is the total"):
        joined(table, spread={"HALF": "SIDE"})
    table.loc[16, ["REP", "DEM"]] = [60, 70]
    assert joined(table, spread={"HALF": "SIDE"}).votes()["R"].sum() == table["REP"].sum()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["Countywide", 220, 450]], r'`ignore: \["Countywide"\]`'),
        ([["9999", 220, 450]], "'9999' in W is the total"),
        ([["Absentee", 61, 73], ["Counting board", 61, 73]], "or a copy of other rows"),
    ],
)
def test_spread__shares_out_no_rough_total_and_no_copy(rows, message):
    extra = pd.DataFrame(rows, columns=list(VOTES)).assign(SIDE="W")
    with pytest.raises(InputError, match=message):
        joined(pd.concat([VOTES.assign(SIDE=grid()["HALF"]), extra]), spread={"HALF": "SIDE"})


def test_regions__are_one_whatever_their_spelling_and_none_where_r_wrote_na():
    towns = ["Adams", "ADAMS", "NA", "", "007", "7", "7.0", "8"] * 2
    files = {"units.parquet": grid().assign(TOWN=towns)}
    found = Built(files, units={"regions": {"town": "TOWN"}}).units["town"].fillna("none")
    assert found.tolist() == ["ADAMS", "ADAMS", "none", "none", "007", "007", "007", "8"] * 2


PARTS = [box(0, 0, 0.5, 1), box(0.5, 0, 1, 1), box(1, 0, 2, 1)]


@pytest.mark.parametrize(
    ("precincts", "overlay"),
    [
        (frame(PARTS, X=[9, 9, 4], NAME=["p", "p", "q"]), None),
        (frame(PARTS, X=[9, 9, 4], NAME=["p", "p", "q"], FID=[1, 2, 3]), {"id": "NAME"}),
        (frame([box(0, 0, 2, 1)] * 2, X=[9, 9]), None),
    ],
)
def test_overlay__refuses_a_precinct_that_is_there_twice(precincts, overlay):
    with pytest.raises(InputError, match="repeated polygons, holding 18"):
        moved(precincts, overlay=overlay)


def test_overlay__allows_two_precincts_with_the_same_votes():
    assert moved(frame(PARTS, X=[9, 9, 4], STATE="WI")).votes()["X"].tolist() == [18, 4]


@pytest.mark.parametrize("west", [1.999, 2, 3])
def test_overlay__refuses_the_next_county_s_votes(west):
    with pytest.raises(InputError, match="40 in polygons that lie outside the units: row 2"):
        moved(frame([box(0, 0, 2, 1), box(west, 0, 4, 1)], X=[9, 40]))


def test_overlay__does_not_take_a_sliver_for_a_missing_precinct():
    with pytest.raises(InputError, match="covers 100 people, in the units b"):
        moved(frame([box(0, 0, 1.001, 1)], X=[9]))


def test_plan__refuses_two_plans_in_one_file():
    other = frame([box(0, 0, 4, 2), box(0, 2, 4, 4)], NAME=["W", "E"], MEMBER="z")
    both = pd.concat([OUTLINES, other], ignore_index=True)
    with pytest.raises(InputError, match="in two districts at once"):
        given(both, "p.parquet", column="NAME")
    assert given(both, "p.parquet", column="NAME", where={"MEMBER": "z"}).plan()["033"] == "E"


def test_units__refuses_a_crs_that_was_meant_as_a_projection():
    with pytest.raises(InputError, match="does not choose a projection"):
        Built({"units.parquet": grid().to_crs(4326)}, units={"crs": "EPSG:32615"})
