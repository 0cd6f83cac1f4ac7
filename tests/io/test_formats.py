"""Reading tables and polygons in each format, and their columns."""

import json
import zipfile

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS

from chainmander import InputError
from chainmander.io import r_data
from chainmander.io.columns import as_numbers, as_text, get_column
from chainmander.io.formats import read_table

TABLE = pd.DataFrame({"ID": ["007", "NA"], "Name": ["Doña Ana, west", "Lee"], "N": ["1234", "5"]})
CSV = 'ID,Name,N\n007,"Doña Ana, west",1234\nNA,Lee,5\n'


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(r_data, "PARSED", tmp_path / "parsed")


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, expect=["id"], **options).apply(as_text).to_dict("list")


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.encode("utf-16"),
        "Official results, 2020\n\n" + CSV + ",,\n\n",
        "sep=;\nID;Name;N\n007;Doña Ana, west;1234\nNA;Lee;5",
        "ID\tName\tN\t\n007\tDoña Ana, west\t1234\t\nNA\tLee\t5\t\n",
        'ID, Name, N\n007, "Doña Ana, west", 1234 \nID, Name, N\nNA, Lee, 5\n',
    ],
)
def test_read_table__reads_text_as_it_is_really_saved(tmp_path, content):
    assert read(tmp_path / "t.csv", content) == TABLE.to_dict("list")


def write_xlsx(path, sheets):
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def cell(value):
        text = isinstance(value, str)
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if text else f"<c><v>{value}</v></c>"

    with zipfile.ZipFile(path, "w") as book:
        for name, rows in sheets.items():
            body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(
                f"xl/worksheets/{name}.xml",
                f'<worksheet xmlns="{main}"><sheetData>{body}</sheetData></worksheet>',
            )
        named = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{main}" xmlns:r="{links}"><sheets>{named}</sheets></workbook>',
        )
        linked = "".join(
            f'<Relationship Id="{n}" Type="{links}/worksheet" Target="worksheets/{n}.xml"/>'
            for n in sheets
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{linked}</Relationships>")
        book.writestr(
            "_rels/.rels",
            f'<Relationships><Relationship Id="b" Type="{links}/officeDocument" '
            'Target="xl/workbook.xml"/></Relationships>',
        )


def test_read_table__finds_the_sheet_with_the_ids(tmp_path):
    rows = [["Results"], ["ID", "N"], [550019501001000, 2.5]]
    write_xlsx(tmp_path / "t.xlsx", {"notes": [["Read me"]], "a": rows})
    assert read(tmp_path / "t.xlsx") == {"ID": ["550019501001000"], "N": ["2.5"]}
    write_xlsx(tmp_path / "t.xlsx", {"a": rows, "b": [["ID", "N"], ["x", 1]]})
    assert read(tmp_path / "t.xlsx", layer="b") == {"ID": ["x"], "N": ["1"]}
    with pytest.raises(InputError, match="sheets a, b"):
        read(tmp_path / "t.xlsx")


def test_read_table__passes_over_a_sheet_that_holds_only_spaces(tmp_path):
    blank = [["\N{NO-BREAK SPACE}"]]
    write_xlsx(tmp_path / "t.xlsx", {"a": [["ID", "N"], ["x", 1]], "b": blank})
    assert read(tmp_path / "t.xlsx") == {"ID": ["x"], "N": ["1"]}
    with pytest.raises(InputError, match="is empty"):
        read(tmp_path / "t.xlsx", layer="b")


@pytest.mark.filterwarnings("ignore")
def test_read_table__reads_typed_formats(tmp_path):
    typed = TABLE.astype({"N": float, "ID": object, "Name": object})
    typed.set_index("ID").to_parquet(tmp_path / "t.parquet")
    gpd.GeoDataFrame(typed, geometry=[None, None]).to_file(tmp_path / "t.shp")
    rdata.write_rds(tmp_path / "t.rds", typed)
    rdata.write_rda(tmp_path / "t.rda", {"votes": typed})
    for suffix in ("parquet", "dbf", "rds", "rda"):
        assert read(tmp_path / f"t.{suffix}") == TABLE.to_dict("list")


def test_read_table__reads_the_64_bit_integers_of_r(tmp_path):
    bits = np.array([550019501001000, 12, -(2**63)]).view(float)
    data = rdata.conversion.convert_python_to_r_data(pd.DataFrame({"ID": bits}))
    (column,) = data.object.value
    converter = rdata.conversion.ConverterFromPythonToR()
    column.attributes = converter.convert_to_r_attributes({"class": "integer64"})
    column.info.attributes = column.info.object = True
    rdata.unparser.unparse_file(tmp_path / "t.rds", data)
    assert read(tmp_path / "t.rds") == {"ID": ["550019501001000", "12", ""]}


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_read_table__reads_an_r_map_with_degree_signs_in_unmarked_text(tmp_path, version, encoding):
    """sf takes a CRS's text from GDAL, and does not tell R its encoding."""
    wkt = CRS(32615).to_wkt()
    assert "96°W" in wkt
    converter = rdata.conversion.ConverterFromPythonToR(format_version=version)

    def classed(value, **attributes):
        value.attributes = converter.convert_to_r_attributes(attributes)
        value.info.attributes = value.info.object = True
        return value

    ring = np.array([[0.0, 0], [2, 0], [2, 1], [0, 0]])
    column = converter.convert_to_r_object([0])
    column.value = [classed(converter.convert_to_r_object([ring]), **{"class": "POLYGON"})]
    classed(column, crs={"wkt": "@wkt"}, **{"class": "sfc"})
    table = pd.DataFrame({"ID": pd.Series(["@name"], dtype=object), "geometry": [0.0]})
    data = converter.convert_to_r_data(table)
    data.object.value[1] = column
    content = rdata.unparser.unparse_data(data)
    for mark, text in ((b"@wkt", wkt.encode(encoding)), (b"@name", "Doña Ana".encode(encoding))):
        at, unmarked = content.index(mark), bytes([0, 0, 0, 9]) + len(text).to_bytes(4) + text
        content = content[: at - 8] + unmarked + content[at + len(mark) :]
    (tmp_path / "t.rds").write_bytes(content)
    found = read_table(tmp_path / "t.rds")
    assert (found.crs.to_epsg(), found.area[0], *as_text(found["ID"])) == (32615, 1, "Doña Ana")


def test_read_table__reads_alarm_s_map_of_iowa(data):
    table = read_table(data / "iowa" / "IA_cd_2020_map.rds")
    assert (len(table), table["pop"].sum(), table.crs.to_epsg()) == (99, 3_190_369, 2794)


def test_read_table__parses_an_r_file_again_only_when_it_changes(tmp_path, monkeypatch):
    parsed, parse = [], rdata.parser.parse_file
    monkeypatch.setattr(rdata.parser, "parse_file", lambda path: parsed.append(path) or parse(path))
    for number in (1, 2):
        rdata.write_rds(tmp_path / "t.rds", pd.DataFrame({"N": [float(number)]}))
        assert read(tmp_path / "t.rds") == read(tmp_path / "t.rds") == {"N": [str(number)]}
        assert len(parsed) == number


@pytest.mark.parametrize("name", ["t.geoparquet", "t.fgb"])
def test_read_table__prefers_any_format_to_a_zips_readme(tmp_path, name):
    table = gpd.GeoDataFrame(TABLE, geometry=gpd.points_from_xy([0, 1], [0, 1]), crs=4326)
    (table.to_file if name == "t.fgb" else table.to_parquet)(tmp_path / name)
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.write(tmp_path / name, name)
        archive.writestr("README.txt", "no data")
    assert sorted(read_table(tmp_path / "t.zip")["ID"]) == ["007", "NA"]


def test_read_table__finds_the_table_in_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        for name in ("README.txt", "__MACOSX/._a.csv", "LICENSE"):
            archive.writestr(name, "no data")
        archive.writestr("data/a.csv", CSV)
    assert read(tmp_path / "t.zip") == TABLE.to_dict("list")
    with zipfile.ZipFile(tmp_path / "t.zip", "a") as archive:
        archive.writestr("b.csv", "ID,N\n1,2")
    assert read(tmp_path / "t.zip", layer="b.csv") == {"ID": ["1"], "N": ["2"]}
    with pytest.raises(InputError, match="Choose one with `layer`"):
        read(tmp_path / "t.zip")


def test_read_table__flattens_nested_properties(tmp_path):
    square = {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]}
    properties = {"id": "2020-01-02", "datasets": {"E_20_PRES": {"Dem": 4}}}
    feature = {"type": "Feature", "geometry": square, "properties": properties}
    path = tmp_path / "t.geojson"
    found = read(
        path, json.dumps({"type": "FeatureCollection", "features": [feature]}), shapes=False
    )
    assert found == {"id": ["2020-01-02"], "datasets.E_20_PRES.Dem": ["4"]}


def test_read_table__reads_a_layer_of_topojson(tmp_path):
    def layer(name):
        shape = {"type": "Polygon", "arcs": [[0]], "properties": {"name": name}}
        return {"type": "GeometryCollection", "geometries": [shape]}

    path, arcs = tmp_path / "t.json", [[[0, 0], [2, 0], [2, 1], [0, 0]]]
    objects = {"old": layer("a"), "new": layer("b")}
    path.write_text(json.dumps({"type": "Topology", "arcs": arcs, "objects": objects}))
    table = read_table(path, "new")
    assert (table["name"][0], table.area[0], table.crs) == ("b", 1, None)
    with pytest.raises(InputError, match="Did you mean 'new'"):
        read_table(path, "news")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "ID,N\na,1,234\nb,5\n", "more cells than its header names, in row 2"),
        ("t.csv", "\n\n", "empty"),
        ("t.zip", "no zip", "cannot be read"),
        ("t.shp", "no shapes", "cannot be read"),
        ("t.rds", "not R", "cannot be read"),
        ("t.json", '{"nodes": [', "cannot be read"),
    ],
)
def test_read_table__raises_on_damage(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, content)


def test_get_column__ignores_case_unless_two_columns_differ_by_it():
    table = pd.DataFrame([[1, 2, 3]], columns=["pop", "Pop", "Votes"])
    assert [get_column(table, name, "t")[0] for name in ("Pop", "VOTES")] == [2, 3]
    with pytest.raises(InputError, match="2 columns called 'POP'"):
        get_column(table, "POP", "t")


@given(
    st.lists(st.integers(0, 10**9), min_size=1, max_size=8),
    st.sampled_from([("", "."), (",", "."), (" ", ","), ("\xa0", ","), (".", ","), ("'", ".")]),
    st.sampled_from([0, 1, 2]),
)
def test_as_numbers__reads_any_locale_or_asks(numbers, marks, places):
    swap = str.maketrans({",": marks[0], ".": marks[1]})
    cells = pd.Series([f"{number:,.{places}f}".translate(swap) for number in numbers])
    assert as_numbers(cells, marks[1], "n")[0].tolist() == numbers
    try:
        assert as_numbers(cells, None, "n")[0].tolist() == numbers
    except InputError:
        assert (marks, places) == ((".", ","), 0)


def test_as_numbers__tells_blank_from_unreadable():
    cells = pd.Series(["", "NA", "1,23", "1,234", "2,345", "inf", "12%"])
    numbers, unreadable = as_numbers(cells, None, "n")
    assert unreadable.tolist() == [False, False, True, False, False, True, True]
    assert numbers[3] == 1234


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t"])
def test_read_table__keeps_the_spaces_in_names(tmp_path, separator):
    names = [f"Voting District #{number}" for number in range(6)]
    rows = [f"{name}{separator}1\n" for name in names]
    text = f"Plan as enacted in 2021\nid{separator}House district\n{''.join(rows)}"
    assert read(tmp_path / "t.csv", text) == {"id": names, "House district": ["1"] * 6}
