"""Building the table of votes, with uncontested races refused or imputed."""

import numpy as np
import pandas as pd
import pytest

from chainmander import InputError
from tests.prepare.studies import Built, grid

IMPUTE = {"using": "TOP", "districts": {"column": "SEAT"}}


def house():
    """Races by column of the grid, 5 points to the right of the top race and on 90% turnout."""
    cells = grid().assign(SEAT=np.repeat(list("abcd"), 4))
    cast = cells["R"] + cells["D"]
    cells["HR"] = 0.9 * (cells["R"] + 0.05 * cast)
    return cells.assign(HD=0.9 * cast - cells["HR"])


def unopposed(write_ins=0):
    cells = house()
    cells.loc[cells["SEAT"] == "a", ["HR", "HD"]] = [write_ins, 70]
    return cells


def built(cells, **options):
    elections = {"E": {"Rep": "HR", "Dem": "HD", **options}, "TOP": {"Dem": "D", "Rep": "R"}}
    return Built({"units.parquet": cells}, elections=elections)


def test_votes__are_long_and_in_the_config_s_order():
    built(house())
    table = pd.read_parquet("out/votes.parquet")
    assert list(table) == ["id", "election", "party", "votes"]
    assert table[["election", "party"]][::16].to_numpy().tolist() == [
        ["E", "Rep"], ["E", "Dem"], ["TOP", "Dem"], ["TOP", "Rep"]
    ]  # fmt: skip
    assert table["id"].tolist() == grid()["ID"].tolist() * 4


def test_votes__refuses_an_uncontested_election_until_told_what_to_do():
    with pytest.raises(InputError, match=r"'E', Rep has no votes in 4 unit.* 280 were cast"):
        built(unopposed())
    assert built(unopposed(), as_cast=True).votes().loc["000"].tolist() == [0, 70]


def test_votes__allows_a_shut_out_precinct_and_a_minor_party():
    cells = house().assign(G=[3] + [0] * 15)
    cells.loc[5, "HR"] = 0
    assert built(cells, Green="G").votes()["Green"].sum() == 3


@pytest.mark.parametrize("write_ins", [0, 2])
def test_impute__recovers_the_votes_that_a_candidate_would_have_had(write_ins):
    study = built(unopposed(write_ins), impute=IMPUTE)
    assert study.votes().to_numpy() == pytest.approx(house()[["HR", "HD"]].to_numpy())
    record = study.check("votes")["elections"][0]["imputation"]
    assert [race["district"] for race in record["races"]] == ["a"]
    assert [record[key] for key in ("intercept", "slope", "turnout")] == pytest.approx(
        [0.05, 1, 0.9]
    )


def test_impute__is_not_misled_by_a_unit_rounded_into_the_race():
    cells = unopposed()
    cells.loc[0, ["HR", "HD"]] = [30, 30]
    assert built(cells, impute=IMPUTE).check("votes")["elections"][0]["imputation"]["units"] == 4


def test_impute__with_the_wrong_districts_is_still_refused():
    with pytest.raises(InputError, match="Rep has no votes"):
        built(unopposed(), impute=IMPUTE | {"districts": {"column": "HALF"}})


def test_impute__raises_when_nothing_was_contested():
    with pytest.raises(InputError, match="too few contested units"):
        built(house().assign(HR=0), impute=IMPUTE)


def test_average__pairs_parties_by_name():
    elections = {
        "E": {"average": ["A", "B"]},
        "A": {"Rep": "R", "Dem": "D"},
        "B": {"Dem": ["HD", "D"], "Rep": "HR", "check_turnout": False},
    }
    cells = house()
    votes = Built({"units.parquet": cells}, elections=elections).votes()
    assert list(votes) == ["Rep", "Dem"]
    assert votes["Dem"].tolist() == pytest.approx((cells["D"] + cells["HD"] / 2).tolist())


@pytest.mark.parametrize(("elsewhere", "kept"), [(0, 0), (0.05, 0.05 * 0.9 * 326)])
def test_impute__does_not_hand_an_uncontested_race_to_a_minor_party(elsewhere, kept):
    cells = house().assign(G=lambda table: elsewhere * (table["HR"] + table["HD"]))
    cells.loc[cells["SEAT"] == "a", ["HR", "HD", "G"]] = [0, 54, 44]
    study = built(cells, Green="G", impute=IMPUTE)
    race = study.votes()[:4].sum()
    assert race.tolist() == pytest.approx([*house()[["HR", "HD"]][:4].sum(), kept])
    assert study.votes()["Green"][4:].tolist() == cells["G"][4:].tolist()
    record = study.check("votes")["elections"][0]["imputation"]["races"][0]
    assert record["before"] == [0, 216, 176]
