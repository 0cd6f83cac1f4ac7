"""`units.where`: a part of a state must get what it gets in a study of the whole state."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from chainmander import InputError
from chainmander.config.sources import Reading
from chainmander.prepare.joins.source_table import filters
from chainmander.report.subset import own_ideal
from tests.prepare.studies import Built, box, frame, grid
from tests.prepare.test_census import census
from tests.prepare.test_data_check import page

RNG = np.random.default_rng(7)
# The west has two columns of units, and so cuts the county "mid" in two.
STATE = grid().assign(
    POP=RNG.integers(900, 1100, 16), COUNTY=np.repeat(["w", "mid", "mid", "e"], 4)
)
IDS, IN_WEST = STATE["ID"], STATE["HALF"] == "W"
WEST = {"where": {"HALF": "W"}}
ELECTION = {"elections": {"E": {"R": "REP", "D": "DEM"}}}
WIDE = pd.DataFrame(
    {
        "KEY": [*IDS, "absentee w", "absentee mid", "absentee e"],
        "county": [*STATE["COUNTY"], "w", "mid", "e"],
        "REP": RNG.integers(100, 300, 19),
        "DEM": RNG.integers(100, 300, 19),
    }
)
LONG = WIDE.melt(["KEY", "county"], var_name="party", value_name="votes")
TABLE = {"file": "t.csv", "id": "KEY", "spread": {"COUNTY": "county"}}
LONG_TABLE = TABLE | {"long": {"columns": "party", "values": "votes"}}
PAIRS = pd.DataFrame({"KEY": np.tile(IDS, 2), "UNIT": [*IDS, *np.roll(IDS, 4)]})
CROSSWALK = {"file": "x.csv", "id": "KEY", "unit": "UNIT"}
PRECINCTS = frame(
    [box(0, 0, 1.3, 4), box(1.3, 0, 2.4, 4), box(2.4, 0, 4, 4)], REP=[700, 500, 900], DEM=800
)
HALVES = [(x / 2, y) for x in range(8) for y in range(4)]
BLOCKS = frame(  # a little askew, so that some beyond the west overlap it
    [box(x - 0.01, y, x + 0.49, y + 1) for x, y in HALVES],
    BLOCK=[f"b{n}" for n in range(32)],
    PEOPLE=RNG.integers(400, 600, 32),
)
BLOCK_FILE = {"file": "b.parquet", "id": "BLOCK", "population": "PEOPLE"}
OVERLAY = {"overlays": [{"file": "o.parquet"}]}
STRIPS = IDS.str[1].astype(int) + 1  # four districts, from west to east


def build(files=None, units=WEST, **settings):
    return Built({"units.parquet": STATE} | (files or {}), units=units, **settings)


@pytest.mark.parametrize(
    ("files", "settings"),
    [
        ({"t.csv": WIDE}, {"tables": [TABLE]}),
        ({"t.csv": LONG}, {"tables": [LONG_TABLE]}),
        (
            {"t.csv": WIDE[:16], "x.csv": PAIRS},
            {"tables": [{"file": "t.csv", "id": "KEY", "crosswalk": CROSSWALK}]},
        ),
        ({"o.parquet": PRECINCTS}, OVERLAY),
        ({"o.parquet": PRECINCTS, "b.parquet": BLOCKS}, OVERLAY | {"blocks": BLOCK_FILE}),
    ],
    ids=["wide", "long", "crosswalk", "overlay", "blocks"],
)
def test_where__gives_each_unit_the_votes_that_it_has_statewide(files, settings):
    whole = build(files, {}, **settings, **ELECTION).votes()
    part = build(files, **settings, **ELECTION)
    pd.testing.assert_frame_equal(part.votes(), whole[:8])
    sums = part.check("votes")["joins"][0]["columns"]["REP"]
    assert sums["beyond"] == pytest.approx(whole["R"][8:].sum())


def test_where__is_accounted_for_in_the_data_check():
    text = page(build({"t.csv": WIDE[:16]}, tables=[TABLE], **ELECTION))
    assert f"HALF is W. That leaves out 8 units with {STATE['POP'][8:].sum():,} people" in text
    east = WIDE[8:16]
    assert f"8 of 16 rows, and {east['REP'].sum():,} of REP, {east['DEM'].sum():,} of DEM" in text
    assert "reach no unit" not in text


@pytest.mark.parametrize(("rows", "table"), [(WIDE, TABLE), (LONG, LONG_TABLE)])
def test_where__passes_over_faults_beyond_it_but_refuses_rows_of_no_unit(rows, table):
    def votes(rows):
        return build({"t.csv": rows}, tables=[table], **ELECTION).votes()

    faulty = pd.concat([rows, rows[rows["KEY"] == "030"]]).astype(str)
    faulty.loc[faulty["KEY"] == "031", rows.columns[-1]] = "lost"
    pd.testing.assert_frame_equal(votes(faulty), votes(rows))
    with pytest.raises(InputError, match="reach no unit: 099"):
        votes(pd.concat([rows, rows[rows["KEY"] == "030"].assign(KEY="099", county="none")]))
    with pytest.raises(InputError, match="not a number for 001"):
        votes(faulty.replace({"KEY": {"031": "001", "001": "031"}}))


def test_where__gives_all_of_a_file_of_its_own_area_to_the_units():
    own = WIDE[WIDE["KEY"].isin([*IDS[IN_WEST], "absentee mid"])]
    assert build({"t.csv": own}, tables=[TABLE], **ELECTION).votes()["R"].sum() == pytest.approx(
        own["REP"].sum()
    )
    grazing = frame([box(0, 0, 1, 4), box(1, 0, 2.05, 4)], REP=[700, 500], DEM=800)
    votes = build({"o.parquet": grazing}, **OVERLAY, **ELECTION).votes()
    assert votes["R"].sum() == pytest.approx(1200)


def test_where__shares_a_polygon_with_units_that_have_no_blocks():
    files = {"o.parquet": PRECINCTS, "b.parquet": BLOCKS[:16]}
    votes = build(files, blocks=BLOCK_FILE, **OVERLAY, **ELECTION).votes()
    inside, beyond = BLOCKS["PEOPLE"][12:16].sum(), 0.4 * STATE["POP"][8:12].sum()
    assert votes["R"].sum() == pytest.approx(700 + 500 * inside / (inside + beyond))


def test_where__refuses_to_share_counts_by_people_who_are_not_known():
    people = {"file": "people.csv", "id": "ID", **WEST}
    files = {"people.csv": STATE[["ID", "HALF"]].assign(N=1000), "o.parquet": PRECINCTS}
    for settings in ({"tables": [people, TABLE]}, {"tables": [people], **OVERLAY}):
        with pytest.raises(InputError, match="population` gives none for 020, 021"):
            build(files | {"t.csv": WIDE}, WEST | {"population": "N"}, **settings, **ELECTION)
    text = page(build(files, WEST | {"population": "N"}, tables=[people]))
    assert "8 units with people whom the files do not count" in text
    assert "own ideal of 4,000 people a district, not from the ideal of the whole file." in text


def test_where__leaves_out_edges_and_dropped_units_beyond_it():
    path = pd.DataFrame({"a": IDS[:-1].array, "b": IDS[1:].array})
    files = {"u.csv": STATE.drop(columns="geometry"), "e.csv": path}
    units = WEST | {"file": "u.csv", "edges": "e.csv", "drop": ["013", "033"]}
    units |= {"add_edges": [["000", "010"], ["000", "030"]], "remove_edges": [["020", "021"]]}
    assert set(build(files, units).edges) == {*pairwise(IDS[:7]), ("000", "010")}
    with pytest.raises(InputError, match="not units: 099"):
        build(files | {"e.csv": path.replace("033", "099")}, units)


def test_where__takes_neither_another_year_s_rows_nor_a_total_for_units():
    total = STATE[:1].assign(ID="Total", POP=STATE["POP"].sum(), YEAR=0)
    years = pd.concat([STATE.assign(YEAR=2010, POP=1), total, STATE.assign(YEAR=2020)])
    built = build({"units.parquet": years}, {"where": {"YEAR": "2020"}})
    assert built.check("graph")["beyond"] is None
    assert built.units["population"].tolist() == STATE["POP"].tolist()


def test_where__chooses_by_a_table_s_column_or_a_region():
    clusters = pd.DataFrame({"ID": IDS, "CLUSTER": STATE["HALF"]})
    tables = [{"file": "c.csv", "id": "ID"}]
    for units in (
        {"where": {"CLUSTER": "w"}},
        {"where": {"side": {"not": "E"}}, "regions": {"side": "CLUSTER"}},
        {"where": {"COUNTY": ["w", "mid"], "CLUSTER": "W"}},
    ):
        built = build({"c.csv": clusters}, units, tables=tables)
        assert built.units.index.tolist() == IDS[IN_WEST].tolist()
        assert built.check("graph")["beyond"]["people"] == STATE["POP"][~IN_WEST].sum()
    with pytest.raises(InputError, match="reach no unit: O13"):
        build({"c.csv": clusters.replace("013", "O13")}, units, tables=tables)
    with pytest.raises(InputError, match="Did you mean 'CLUSTER'"):
        build({"c.csv": clusters}, {"where": {"CLUSTR": "W"}}, tables=tables)


def test_where__chooses_a_county_of_the_census():
    settings = {"census": census(2020, "vtd")}
    whole = Built(**settings).units
    part = Built(units={"where": {"county": "44003"}}, **settings)
    chosen = whole["county"] == "44003"
    assert part.units["population"].equals(whole["population"][chosen])
    assert part.check("graph")["beyond"]["people"] == whole["population"][~chosen].sum()


@pytest.mark.parametrize(
    ("content", "plan"),
    [
        (pd.DataFrame({"ID": IDS, "D": STRIPS}), {"file": "p.csv"}),
        (pd.DataFrame({"B": BLOCKS["BLOCK"], "D": np.arange(32) // 8 + 1}), {"file": "p.csv"}),
        (
            frame([box(x, 0, x + 1, 4) for x in range(4)], D=[1, 2, 3, 4]),
            {"file": "p.parquet", "column": "D"},
        ),
        (STATE.assign(STRIP=STRIPS), {"column": "STRIP"}),
    ],
    ids=["units", "blocks", "outlines", "column"],
)
def test_where__reads_a_statewide_plan_and_gives_both_ideals(content, plan, capsys):
    files = {"b.parquet": BLOCKS, plan.get("file", "units.parquet"): content}
    built = build(files, blocks=BLOCK_FILE, plans={"p": plan})
    assert built.plan().tolist() == ["1"] * 4 + ["2"] * 4
    assert built.check("plans/p")["beyond"] == {"units": 8, "cut": [], "districts": 4}
    both = (
        f"own ideal of {STATE['POP'][:8].sum() / 2:,.0f} people a district",
        f"the whole file's ideal of {STATE['POP'].sum() / 4:,.0f}",
    )
    text, printed = page(built), capsys.readouterr().err
    assert all(part in text and printed.count(part) == 1 for part in both)


def test_where__says_which_districts_it_cuts_and_refuses_a_plan_s_unknown_ids():
    rows = pd.DataFrame({"ID": IDS, "D": np.where(IDS.str[2] < "2", "S", "N")})
    text = page(build({"p.csv": rows}, plans={"p": {"file": "p.csv"}}))
    assert "Only a part of districts N, S lies in the study" in text
    with pytest.raises(InputError, match="that the study lacks: 099"):
        build({"p.csv": rows.replace("033", "099")}, plans={"p": {"file": "p.csv"}})


def test_own_ideal__is_silent_only_when_the_ideals_are_known_to_agree():
    graph = {"population": 200, "beyond": {"people": 300, "uncounted": 0}}

    def plan(districts, reference=False):
        return [{"plan": "p", "reference": reference, "beyond": {"districts": districts}}]

    assert own_ideal(graph, [1, 1], plan(5)) == own_ideal({"population": 200}, [1, 1], []) == ""
    assert "20.00% below the whole file's ideal of 125" in own_ideal(graph, [1, 1], plan(4))
    unknown = "not from the ideal of the whole file's 500 people"
    assert f"100 people a district, {unknown}" in own_ideal(graph, [1, 1], plan(2, reference=True))
    assert f"50 people for each member, {unknown}" in own_ideal(graph, [1, 3], plan(5))


def test_data_check__shows_members_where_a_plan_has_them():
    built = Built(plans={"p": {"column": "HALF"}})
    path = Path("out/checks/plans/p.json")
    check = built.check("plans/p")
    check["districts"] = [district | {"members": 7} for district in check["districts"]]
    path.write_text(json.dumps(check))
    assert "District Members People Deviation" in (text := page(built))
    assert "E 7 800" in text


@pytest.mark.parametrize("other", ["St. Clair.", "St Clair", "StClair", "Saint Clair", "St. Cláir"])
def test_where__refuses_a_label_that_is_spelled_nearly_the_same(other):
    names = STATE["HALF"].replace({"W": "St. Clair"}).mask(IDS == "013", other)
    files = {"units.parquet": STATE.assign(NAME=names)}
    with pytest.raises(InputError, match="would leave out 1 row") as refusal:
        build(files, {"where": {"NAME": "St. Clair"}})
    advised = json.loads(str(refusal.value).split("`")[-2])
    assert advised == ["St. Clair", other]
    assert filters(files["units.parquet"], Reading(where={"NAME": advised}), "")["NAME"].equals(
        IN_WEST.rename("NAME")
    )


def test_where__doubts_only_spellings_that_decide_a_row():
    table = pd.DataFrame(
        {
            "state": ["GA", "GA", "AL", "GA"],
            "county": ["DeKalb", "DEKALB", "De Kalb", "Kalb"],
            "ward": ["1-12", "11-2", "112", "-112"],
        }
    )

    def kept(**where):
        return filters(table, Reading(where=where), "t.csv").all(axis=1).tolist()

    assert kept(state="GA", county="dekalb") == [True, True, False, False]
    assert kept(ward="112") == [False, False, True, False]
    with pytest.raises(InputError, match=r'would keep 1 row.*`{not: \["DeKalb", "De Kalb"\]}`'):
        kept(county={"not": "DeKalb"})
