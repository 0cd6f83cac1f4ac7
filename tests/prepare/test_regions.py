"""Reading each unit's county or other region."""

import pandas as pd
import pytest

from chainmander import InputError
from tests.prepare.studies import Built, grid

TRACTS = [f"09{county:03}{tract:06}" for county in (1, 3, 5, 11) for tract in (100, 200, 300, 400)]
COUNTIES = [tract[:5] for tract in TRACTS]


def counties(region, ids=TRACTS):
    files = {"units.parquet": grid().assign(GEOID=ids)}
    return Built(files, units={"regions": {"county": region}}).units["county"].tolist()


def test_region__can_be_the_start_of_an_id():
    assert counties({"column": "GEOID", "first": 5}) == COUNTIES


def test_region__refuses_a_value_wider_than_its_width():
    with pytest.raises(InputError, match=r"5 wide, but holds 09001000100.*column: GEOID, first: 5"):
        counties({"GEOID": 5})


def test_region__does_not_cut_ids_that_lost_their_zero():
    numbers = list(map(int, TRACTS))
    with pytest.raises(InputError, match=r"lost a leading zero. If so, add `width: 11`"):
        counties({"column": "GEOID", "first": 5}, numbers)
    assert counties({"column": "GEOID", "first": 5, "width": 11}, numbers) == COUNTIES


@pytest.mark.parametrize(
    ("ids", "message"),
    [(["090", *TRACTS[1:]], "shorter"), ([f"1400000US{t}" for t in TRACTS], "summary level")],
)
def test_region__refuses_a_start_that_is_no_region(ids, message):
    with pytest.raises(InputError, match=message):
        counties({"column": "GEOID", "first": 5}, ids)


def test_id__refuses_a_number_wider_than_its_width():
    with pytest.raises(InputError, match=r"POP in units.parquet is stated to be 2 wide.*make it 3"):
        Built(units={"id": {"ID": 3, "POP": 2}})


def test_units__pass_over_a_line_of_totals_but_not_a_large_unit():
    def people(last):
        files = {"u.csv": f"ID,POP\na,1\nb,2\n{last},3\n", "e.csv": "a,b\n"}
        files["e.csv"] += f"b,{last}\n" * (last != "Total")
        return Built(files, units={"file": "u.csv", "edges": "e.csv"}).units["population"]

    pd.testing.assert_series_equal(people("Total"), people("Marshall").loc[["a", "b"]])


@pytest.mark.parametrize("other", ["St Clair", "Saint Clair", "St. Cláir", "St.Clair."])
def test_region__spelled_in_two_ways_is_one_unless_a_larger_one_tells_them_apart(other):
    names = ["St. Clair"] * 4 + [other] * 4 + ["Ward 1.5"] * 4 + ["Ward 15"] * 4
    assert pd.factorize(pd.Series(counties("GEOID", names)))[0].tolist()[::4] == [0, 0, 1, 2]
    files = {"units.parquet": grid().assign(NAME=names, COUNTY=COUNTIES)}
    units = Built(files, units={"regions": {"town": ["COUNTY", "NAME"]}}).units
    assert units["town"].nunique() == 4


def test_spellings_taken_for_one_region__are_recorded_for_the_data_check():
    names = ["Lake View"] * 4 + ["Lakeview"] * 3 + ["LAKEVIEW", "", "NA"] + ["Ames"] * 6
    files = {"units.parquet": grid().assign(NAME=names, COUNTY=COUNTIES)}
    built = Built(files, units={"regions": {"town": "NAME", "county": "COUNTY"}})
    assert built.check("graph")["spellings"] == {"town": [["LAKEVIEW", "Lake View", "Lakeview"]]}
    assert built.units["town"].isna().sum() == 2
