"""Moving the counts of other polygons onto the units."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chainmander import InputError
from chainmander.io.formats import read_table
from chainmander.prepare.joins.counts import whole_numbers
from tests.prepare.studies import Built, box, frame, grid

PAIR = frame([box(0, 0, 1, 1), box(1, 0, 2, 1)], ID=["a", "b"], POP=[300, 100])
BLOCKS = {"file": "blocks.parquet", "id": "B", "population": "N"}


def moved(precincts, units=PAIR, blocks=None, overlay=None, **settings):
    files = {"units.parquet": units, "o.parquet": precincts.assign(Y=precincts.get("Y", 1))}
    if blocks is not None:
        files["blocks.parquet"], settings["blocks"] = blocks, BLOCKS
    return Built(
        files,
        overlays=[{"file": "o.parquet", **(overlay or {})}],
        elections={"E": {"X": "X", "Y": "Y", "as_cast": True, "check_turnout": False}},
        **settings,
    )


def test_overlay__shares_by_population_in_any_projection():
    precincts = frame([box(0, 0, 1.5, 1), box(1.5, 0, 2, 1)], X=[70, 5]).to_crs(4326)
    assert moved(precincts).votes()["X"].tolist() == pytest.approx([60, 15], abs=1e-3)


def test_overlay__shares_by_blocks_where_given():
    blocks = frame(
        [box(x / 2, 0, x / 2 + 0.5, 1) for x in range(4)], B=list("wxyz"), N=[300, 0, 100, 0]
    )
    precincts = frame([box(0, 0, 1.5, 1), box(1.5, 0, 2, 1)], X=[80, 5])
    built = moved(precincts, blocks=blocks)
    assert built.votes()["X"].tolist() == [60, 25]
    assert built.check("votes")["joins"][0]["weights"]["blocks"] == 1


def test_overlay__breaks_ties_for_a_block_under_two_precincts_or_none():
    blocks = frame(
        [box(0, 0, 0.4, 1), box(0.4, 0, 1, 1), box(1, 0, 1.9, 1), box(1.9, 0, 2, 1)],
        B=list("wxyz"),
        N=[100, 200, 99, 1],
    )
    precincts = frame([box(0, 0, 1, 1), box(0.4, 0, 1.9, 1)], X=[30, 90])
    built = moved(precincts, blocks=blocks)
    assert built.votes()["X"].tolist() in ([30, 90], [90, 30])
    assert moved(precincts[::-1], blocks=blocks, folder="b").contents() == built.contents()
    assert built.check("votes")["joins"][0]["uncovered_people"] == 1


corners = st.floats(-0.05, 3.5)  # each polygon meets the units, and may reach beyond them


@settings(max_examples=5)
@given(
    st.lists(
        st.tuples(corners, corners, st.floats(0.1, 3), st.integers(1, 999)), min_size=1, max_size=6
    )
)
def test_overlay__loses_no_vote_whatever_the_polygons(shapes):
    precincts = frame(
        [box(x, y, x + s, y + s) for x, y, s, _ in shapes] + [box(1, 1, 2, 2)],
        X=[n for *_, n in shapes] + [1],
        ROW=range(len(shapes) + 1),
    )
    units = grid().assign(POP=[0, 50, 0, 100] * 4)
    votes = moved(precincts, units, overlay={"missing": "zero"}).votes()["X"]
    assert votes.sum() == pytest.approx(precincts["X"].sum(), abs=1e-9)
    assert (votes >= 0).all()


def test_overlay__gives_a_small_island_s_votes_to_the_nearest_unit():
    precincts = frame([box(0, 0, 2, 1), box(3, 0, 4, 1)], X=[400, 3])
    assert moved(precincts.assign(Y=[1, 0])).votes()["X"].tolist() == [300, 103]


def test_overlay__moves_population_as_whole_people():
    tracts = frame([box(0, 0, 3, 4), box(3, 0, 4, 4)], X=1, PEOPLE=[100, 7])
    files = {"o.parquet": tracts}
    built = Built(files, units={"population": "PEOPLE"}, overlays=[{"file": "o.parquet"}])
    assert built.units["population"].sum() == 107
    assert set(built.units["population"][:12]) == {8, 9}


@given(st.lists(st.floats(0, 1e6), min_size=1, max_size=30))
def test_whole_numbers__keeps_the_total_and_stays_within_one(counts):
    whole = whole_numbers(np.array(counts))
    assert abs(whole.sum() - sum(counts)) <= 0.5 + 1e-6
    assert (np.abs(whole - counts) <= 1).all()


@pytest.mark.parametrize(
    ("precincts", "message"),
    [
        (frame([box(0, 0, 1, 1)], X=[9]), "covers 100 people, in the units b"),
        (frame([box(0, 0, 2, 1), box(50, 0, 51, 1)], X=[9, 4]), "4 would be lost.*row 2"),
        (frame([box(50, 0, 51, 1)], X=[9]), "does not overlap the units"),
        (frame([box(0, 0, 1, 1), box(1, 0, 2, 1)], X=[9, None]), "100 people, have a blank.*: b"),
    ],
)
def test_overlay__stops_rather_than_lose_or_invent_votes(precincts, message):
    with pytest.raises(InputError, match=message):
        moved(precincts)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("year", "parties"),
    [("2016", {"D": "G16PREDCli", "R": "G16PRERTru"}), ("2020", {"D": "PRES20D", "R": "PRES20R"})],
)
def test_overlay__moves_denver_s_unrepaired_precincts_onto_its_blocks(data, year, parties):
    blocks_file = str(data / "denver/DenverCo_blocks.zip")
    precincts_file = str(data / f"denver/DenverCo_precincts{year}_orig.zip")
    built = Built(
        units={"file": blocks_file, "id": "GEOID20", "population": "TOTPOP20"},
        overlays=[{"file": precincts_file}],
        elections={"E": parties},
    )
    precincts = read_table(precincts_file)
    totals = precincts[list(parties.values())].sum().tolist()
    assert built.votes().sum().tolist() == pytest.approx(totals, abs=1e-6)
    if year == "2020":
        maup = pytest.importorskip("maup")
        blocks = read_table(blocks_file).set_index("GEOID20").sort_index()
        home = maup.assign(blocks, precincts)
        share = blocks["TOTPOP20"] / blocks["TOTPOP20"].groupby(home).transform("sum")
        theirs = (home.map(precincts[parties["D"]]) * share).fillna(0)
        assert (built.votes()["D"] - theirs).abs().sum() < 0.05 * totals[0]


def test_overlay__refuses_to_hand_a_dropped_unit_s_votes_to_its_neighbours():
    files = {"o.parquet": frame([box(0, 0, 4, 4)], X=[9])}
    with pytest.raises(InputError, match="leaves out 100 people"):
        Built(files, units={"drop": ["000"]}, overlays=[{"file": "o.parquet"}])
