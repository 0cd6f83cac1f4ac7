"""Reading given plans from columns, assignment files, block files and outlines."""

import json
from pathlib import Path

import pandas as pd
import pytest

from chainmander import InputError
from chainmander.config.files import Remote
from chainmander.prepare.plans.district_names import named_by_file
from tests.prepare.studies import Built, box, frame, grid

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
    labels = ["7", "007", "7.0", "7E+00"] * 2 + ["10", "1.00E+01"] * 4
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


def test_plan__and_edges_may_have_bars_in_their_ids():
    files = {
        "u.csv": "id,pop\nA|1,1000\nB|1,1000\nC|1,1000\nD|1,1000\n",
        "e.csv": "a,b\nA|1,B|1\nB|1,C|1\nC|1,D|1\n",
    }
    units = {"file": "u.csv", "id": "id", "population": "pop", "edges": "e.csv"}
    built = given("id,district\nA|1,1\nB|1,1\nC|1,2\nD|1,2\n", "p.csv", files, {"units": units})
    assert (people(built), len(built.edges)) == ({"1": 2000, "2": 2000}, 3)


def people(built):
    return {row["district"]: row["population"] for row in built.check("plans/p")["districts"]}


FROM_0 = {id_: int(half == "E") for id_, half in HALVES.items()}
FROM_1 = {id_: number + 1 for id_, number in FROM_0.items()}
LANDMARKS = {"type": "FeatureCollection", "features": []}


@pytest.mark.parametrize(
    "content",
    [
        FROM_0,
        {"assignment": FROM_0, "idColumn": {"key": "ID"}},
        {"id": "a1", "assignment": {id_: [number] for id_, number in FROM_0.items()}},
        {"assignment": FROM_0 | {"elsewhere": None}, "place": {"landmarks": {"data": LANDMARKS}}},
    ],
)
def test_plan__reads_json(content):
    assert given(json.dumps(content), "p.json").plan().astype(int).to_dict() == FROM_0


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("[0, 1]", "several rows for 000"),
        ('0, "000": 1', "several rows for 000"),
        ("null", "no district to 100 people"),
        ("[]", "no district to 100 people"),
    ],
)
def test_plan__in_json_needs_one_district_for_each_unit(value, message):
    text = json.dumps({"assignment": FROM_0}).replace('"000": 0', f'"000": {value}')
    with pytest.raises(InputError, match=message):
        given(text, "p.json")


def test_plan__reads_districtr_s_export(data):
    units = {"file": str(data / "iowa/IA_counties.zip"), "id": "GEOID10", "population": "TOTPOP"}
    plans = {"p": {"file": str(data / "iowa/districtr-plan-ia.json")}}
    built = Built(units=units, districts=4, plans=plans)
    assert sorted(people(built).values()) == [761_548, 761_571, 761_612, 761_624]


def marked(form, changes, first=100, numbers=FROM_1, **plan):
    """A plan in one of its forms, with `changes`, on a grid whose unit 000 has `first` people."""
    labels = pd.Series(numbers | changes)
    units = grid().assign(POP=[first] + [100] * 15, CD=labels.to_numpy())
    files, study = {"units.parquet": units}, {}
    if form == "column":
        return Built(files, plans={"p": {"column": "CD", **plan}})
    if form == "outlines":
        return given(units.dissolve("CD").reset_index(), "p.gpkg", files, column="CD", **plan)
    if form == "blocks":
        files["b.csv"] = pd.DataFrame({"B": units["ID"] + "01", "U": units["ID"], "N": units.POP})
        study = {"blocks": BLOCKS | {"file": "b.csv", "unit": "U"}}
    pattern = "{id}01,{d}" if study else "{id},{d}"
    return given(rows(pattern, labels), files=files, study=study, **plan)


FORMS = pytest.mark.parametrize("form", ["column", "rows", "blocks", "outlines"])


@FORMS
@pytest.mark.parametrize(("mark", "reference"), [(-1, False), (0, False), (0, True), (-99.0, True)])
def test_plan__makes_no_district_of_a_mark_for_unassigned(form, mark, reference):
    assert people(marked(form, {"000": mark}, 0, reference=reference)) == {"1": 700, "2": 800}
    with pytest.raises(InputError, match="no district to 100 people") as error:
        marked(form, {"000": mark}, reference=reference)
    assert ("0 was taken to mean no district" in str(error.value)) == (mark == 0)
    filled = marked(form, {"000": mark}, reference=reference, fill="nearest")
    assert people(filled) == {"1": 800, "2": 800}


@FORMS
def test_plan__may_number_its_districts_from_0(form):
    assert people(marked(form, {"000": -1}, 0, FROM_0)) == {"0": 700, "1": 800}
    assert people(marked(form, {}, numbers=FROM_0, reference=True)) == {"0": 800, "1": 800}
    lopsided = dict.fromkeys(HALVES, 1)
    assert people(marked(form, {"000": 0}, numbers=lopsided)) == {"0": 100, "1": 1500}


@FORMS
def test_plan__with_a_district_too_many_does_not_lose_its_district_0_to_fill(form):
    thirds = {id_: 3 * position // 16 for position, id_ in enumerate(HALVES)}
    with pytest.raises(InputError, match=r"3 districts on these units \(0, 1, 2\).*blank"):
        marked(form, {}, numbers=thirds, fill="nearest")


def test_plan__does_not_lose_its_district_0_to_a_mistyped_label():
    with pytest.raises(InputError, match=r"3 districts on these units \(0, 1, 11\)"):
        marked("rows", {"033": 11}, numbers=FROM_0, fill="nearest")


def test_plan__from_outlines_of_one_name_is_named_by_their_folders():
    for folder in ("W", "E"):
        Path("cds", folder).mkdir(parents=True)
    files = {"cds/W/shape.gpkg": OUTLINES[:1], "cds/E/shape.gpkg": OUTLINES[1:]}
    assert Built(files, plans={"p": {"file": list(files)}}).plan().to_dict() == HALVES


@pytest.mark.parametrize(
    "pattern", ["2012/{}/shape.geojson", "{}/2012/shape.geojson", "shape.kml?district={}&v=2"]
)
def test_named_by_file__finds_what_differs_in_an_address(pattern):
    remotes = [Remote(url="https://a.example/" + pattern.format(n)) for n in ("IA-1", "IA-2")]
    assert named_by_file(remotes) == ["IA-1", "IA-2"]


def test_named_by_file__raises_on_a_file_listed_twice():
    with pytest.raises(InputError, match="List each file once"):
        named_by_file(["1.kml", "2.kml", "1.kml"])


def placemark(name, polygon=None, pin=None):
    def points(coordinates):
        return f"<coordinates>{' '.join(f'{x},{y}' for x, y in coordinates)}</coordinates>"

    shapes = [f"<Point>{points(pin.centroid.coords)}</Point>"] if pin else []
    if polygon:
        ring = f"<LinearRing>{points(polygon.exterior.coords)}</LinearRing>"
        shapes.append(f"<Polygon><outerBoundaryIs>{ring}</outerBoundaryIs></Polygon>")
    shape = shapes[0] if len(shapes) == 1 else f"<MultiGeometry>{''.join(shapes)}</MultiGeometry>"
    return f"<Placemark><name>{name}</name>{shape}</Placemark>"


def folder(name, *content):
    return f"<Folder><name>{name}</name>{''.join(content)}</Folder>"


def kml(*content):
    return (
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{"".join(content)}</Document></kml>'
    )


WEST, EAST = OUTLINES.to_crs(4326).geometry
W, E = placemark("W", WEST), placemark("E", EAST)
PINS = placemark("W", pin=WEST) + placemark("E", pin=EAST) + placemark("Capitol", pin=EAST)


@pytest.mark.parametrize(
    ("content", "column"),
    [
        (placemark("W", WEST, WEST) + placemark("E", EAST, EAST), "Name"),
        (W + E + PINS, "Name"),
        (folder("District W", W) + folder("District E", E), "Name"),
        (folder("District", W) + folder("District", E), "Name"),
        (folder("Plan", folder("", W), folder("", E)) + folder("Labels", PINS), "Name"),
        (W + folder("More", E) + folder("Empty"), "Name"),
        (folder("W", placemark("", WEST)) + folder("E", placemark("", EAST)), "Folder"),
    ],
    ids=range(7),
)
def test_plan__from_kml_with_pins_or_folders(content, column):
    assert given(kml(content), "p.kml", column=column).plan().to_dict() == HALVES


def test_plan__from_kml_with_two_maps_asks_for_one():
    content = kml(folder("House", W, E), folder("Senate", placemark("S", WEST | EAST)))
    with pytest.raises(InputError, match=r"same ground: House, Senate\. Choose one with `layer`"):
        given(content, "p.kml", column="Name")
    assert given(content, "p.kml", column="Name", layer="House").plan().to_dict() == HALVES


def test_units__from_kml_are_not_repeated_by_their_pins():
    shapes = dict(zip(HALVES, grid().to_crs(4326).geometry, strict=True))
    polygons = [placemark(id_, shape, shape) for id_, shape in shapes.items()]
    pins = [placemark(id_, pin=shape) for id_, shape in shapes.items()]
    content = kml(folder("W", *polygons[:8]), folder("E", *polygons[8:]), folder("Pins", *pins))
    built = Built(
        {"u.kml": content, "t.csv": grid()[["ID", "POP"]]},
        units={"file": "u.kml", "id": "Name"},
        tables=[{"file": "t.csv", "id": "ID"}],
        plans={"p": {"column": "Folder"}},
    )
    assert (built.plan().to_dict(), len(built.edges)) == (HALVES, 24)
