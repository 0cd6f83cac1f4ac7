import pandas as pd
import pytest

from chainmander import InputError
from tests.geography.studies import Built, box, frame, grid

HALVES = dict(zip(grid()["ID"], grid()["HALF"], strict=True))
OUTLINES = frame([box(0, 0, 2.25, 4), box(2.25, 0, 4, 4)], NAME=["W", "E"], MEMBER=["x", "y"])


def rows(pattern, plan=HALVES):
    return "".join(pattern.format(id=id_, n=int(id_), d=d) + "\n" for id_, d in plan.items())


def given(content, name="p.csv", files=None, study=None, **plan):
    plans = {"p": {"file": name, **plan}}
    return Built({name: content, **(files or {})}, plans=plans, **(study or {}))


@pytest.mark.parametrize(
    "text",
    [
        rows("{id},{d}"),
        "GEOID,DISTRICT\n" + rows("{id},{d}"),
        "\ufeffBLOCKID|DISTRICT\n" + rows("{id}|{d}"),
        "\ufeff" + rows("{d}\t{n}"),
        "Our plan, as filed\n\nDistrict;Unit\r\n" + rows('"{d}";"{id}"\r') + ";\n",
        "County,GEOID,District\n" + rows("x{n},{id},{d}"),
        rows("{id}, {d}")[:-2] + "e",
    ],
)
def test_plan__reads_any_layout_of_assignment_file(text):
    assert given(text).plan().to_dict() == HALVES


def test_plan__takes_7_and_007_for_one_district():
    labels = ["7", "007", "7.0", "07"] * 2 + ["10"] * 8
    built = given(rows("{id},{d}", dict(zip(HALVES, labels, strict=True))))
    assert built.plan().tolist() == ["7"] * 8 + ["10"] * 8
    assert [d["district"] for d in built.check("plans/p")["districts"]] == ["7", "10"]


def test_plan__finds_the_ids_when_districts_look_like_ids():
    numbered = {id_: 1 + (half == "E") for id_, half in HALVES.items()}
    assert given(rows("{d},{n}", numbered)).plan().tolist() == ["1"] * 8 + ["2"] * 8


def test_plan__does_not_take_row_numbers_for_ids():
    """pandas and R write row numbers, which fit units that are themselves numbered."""
    units = {"units.parquet": grid().assign(ID=range(16))}
    plan = units["units.parquet"][["ID", "HALF"]].rename(columns={"HALF": "district"})
    in_order = given(plan.to_csv(), files=units).plan()
    shuffled = plan.sample(frac=1, random_state=1, ignore_index=True)
    assert given(shuffled.to_csv(), files=units, id="ID").plan().equals(in_order)
    for text in (shuffled.to_csv(), shuffled.replace({"ID": {3: 33}}).to_csv()):
        with pytest.raises(InputError, match=r"Columns 1, 2 of p.csv .* `id`"):
            given(text, files=units)


def test_plan__takes_a_named_column_of_a_wider_file():
    assert given("ID,A,B\n" + rows("{id},1,{d}"), column="b").plan().to_dict() == HALVES
    assert given(grid(), "p.gpkg", id="ID", column="HALF").plan().to_dict() == HALVES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows("{id},{d}")[6:], "no district to 100 people, in 1 unit.*: 000"),
        ("000,ZZ\n" + rows("{id},{d}")[6:], "no district to 100 people"),
        (rows("{id},{d}") + "000,E\n", "several rows for 000"),
        (rows("{id},{d}") + "099,E\n", "study lacks: 099"),
        (
            rows("{id},{d}")[:-2] + "X",
            r"3 districts on these units \(E, W, X\), but the study has 2",
        ),
        (rows("{id},{d},1"), "must name its `column`"),
        ("", "empty"),
    ],
)
def test_plan__raises_on_a_faulty_file(text, message):
    with pytest.raises(InputError, match=message):
        given(text)


def test_plan__of_reference_may_have_any_number_of_districts():
    built = given(rows("{id},{id}"), reference=True)
    assert built.plan().nunique() == 16
    assert built.study.compared_plans == {}


def test_plan__gives_unpopulated_units_a_neighbour_s_district():
    files = {"units.parquet": grid().assign(POP=[0] + [100] * 15)}
    built = given(rows("{id},{d}")[6:], files=files)
    assert built.plan().to_dict() == HALVES
    assert built.check("plans/p")["from_neighbours"] == ["000"]


@pytest.mark.parametrize("fill", ["nearest", {"file": "o.gpkg", "column": "NAME"}])
def test_plan__is_filled_on_request(fill):
    built = given(rows("{id},{d}")[6:], files={"o.gpkg": OUTLINES}, fill=fill)
    assert built.plan().to_dict() == HALVES


def test_plan__out_of_balance_and_in_pieces_is_kept_and_measured():
    check = given(rows("{id},{d}", HALVES | {"033": "W"})).check("plans/p")
    assert (check["max_deviation"], check["in_pieces"]) == (0.125, 1)
    assert check["districts"][1] == {
        "district": "W", "population": 900, "deviation": 0.125, "pieces": 2, "detached_people": 100
    }  # fmt: skip


def test_plan__from_outlines_in_one_file_or_many():
    built = given(OUTLINES.to_crs(4326), "p.geojson", column="NAME")
    assert built.plan().to_dict() == HALVES
    assert built.check("plans/p")["moved_people"] == 100
    files = {"W.gpkg": OUTLINES[:1], "E.gpkg": OUTLINES[1:]}
    assert Built(files, plans={"p": {"file": list(files)}}).plan().to_dict() == HALVES
    with pytest.raises(InputError, match=r"Name the `column`.*NAME, MEMBER"):
        given(OUTLINES, "p.gpkg")


def blocks():
    """Each unit's western quarter holds 70 of its 100 people."""
    cells = [(id_, int(id_[1]), int(id_[2])) for id_ in HALVES]
    west = frame([box(x, y, x + 0.25, y + 1) for _, x, y in cells], U=list(HALVES), N=70)
    east = frame([box(x + 0.25, y, x + 1, y + 1) for _, x, y in cells], U=list(HALVES), N=30)
    return pd.concat([west.assign(B=west["U"] + "01"), east.assign(B=east["U"] + "02")])


BY_PEOPLE = {id_: "W" if id_ < "030" else "E" for id_ in HALVES}
BLOCK_PLAN = {
    b: "W" if b[1] < "2" or (b[1] == "2" and b[-1] == "1") else "E" for b in blocks()["B"]
}
BLOCKS = {"file": "b.parquet", "id": "B", "population": "N"}


@pytest.mark.parametrize("placing", [{}, {"unit": "U"}])
def test_plan__from_a_block_file_follows_most_people(placing):
    table = pd.DataFrame(blocks()).drop(columns="geometry") if placing else blocks()
    settings = {"files": {"b.parquet": table}, "study": {"blocks": BLOCKS | placing}}
    built = given(rows("{id}|{d}", BLOCK_PLAN), **settings)
    assert built.plan().to_dict() == BY_PEOPLE
    assert (built.check("plans/p")["moved_people"], built.check("plans/p")["split_units"]) == (
        120,
        4,
    )
    with pytest.raises(InputError, match="no district to 70 people, in the blocks 00001"):
        given(rows("{id}|{d}", BLOCK_PLAN)[8:], **settings)


def test_plan__from_outlines_follows_the_blocks():
    built = given(OUTLINES, "p.gpkg", {"b.parquet": blocks()}, {"blocks": BLOCKS}, column="NAME")
    assert built.plan().to_dict() == BY_PEOPLE


def test_plan__of_blocks_asks_for_the_blocks():
    with pytest.raises(InputError, match="needs the study's `blocks`"):
        given(rows("9{id},{d}", BLOCK_PLAN))


def test_plan__counts_the_people_who_took_a_neighbour_s_district():
    built = given(rows("{id},{d}", dict(list(HALVES.items())[2:])), fill="nearest")
    assert built.check("plans/p")["people_from_neighbours"] == 200
