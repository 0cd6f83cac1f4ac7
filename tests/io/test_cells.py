"""Delimited text: its encoding, its separator and its rows."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainmander import InputError
from chainmander.io import cells
from chainmander.io.formats import read_cells, read_table


def saved(folder, content):
    path = folder / "t.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def written(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("count", [1, 30, 20_000])
@pytest.mark.parametrize("name", ["Doña Ana", "PEÑA", "Coeur d\u2019Alene", "Precinct ½"])
def test_read_table__reads_one_accent_after_any_number_of_rows(tmp_path, encoding, count, name):
    rows = [["id", "pop"], *([f"{n:05}", 7 * n] for n in range(count)), [name, 5]]
    assert read_table(saved(tmp_path, written(rows).encode(encoding)))["id"].iloc[-1] == name


def test_read_table__keeps_the_numbers_beside_a_byte_that_windows_lacks(tmp_path):
    content = b"id,n\nJos\xe9,1\n" + b"a,1\n" * 100_000 + b"Gar\x8don,7\n"
    assert read_table(saved(tmp_path, content))["n"].astype(int).sum() == 100_008


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("pattern", ["{}", "Ward {} East", "A|{}", "Akron, Ward {}", "W{};2"])
@pytest.mark.parametrize("number", ["12", "1,5"])
def test_read_cells__finds_the_separator_whatever_the_cells_hold(
    tmp_path, separator, pattern, number
):
    rows = [["id", "Total votes"], *([pattern.format(n), number] for n in range(4))]
    assert read_cells(saved(tmp_path, written(rows, separator))).to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("a,b\nA|1,B|1\nB|1,C|1\nC|1,D|1\n", ["C|1", "D|1"]),
        ("A|1,B|1\nB|1,C|1\n", ["B|1", "C|1"]),
        ("A|1,1\nB|1,2\n", ["B|1", "2"]),
        ("A;1,5\nB;2,5\n", ["B", "2,5"]),
        ("Results, as certified\nid;n\nA;1,5\nB;2\nC;3,5\n", ["C", "3,5"]),
        ("Plan of 2021\nid|district\nA|1\n", ["A", "1"]),
        ("1 2\n2 3\n", ["2", "3"]),
        ("id  district\n  9        1\n 10        2\n", ["10", "2"]),
        ("id\n19001\n19003\n", ["19003"]),
        ("id\nDes Moines\nBlack Hawk\n", ["Black Hawk"]),
        ('id\n"Akron, Ward 1"\n"Akron, Ward 2"\n', ["Akron, Ward 2"]),
    ],
)
def test_read_cells__finds_the_separator_in_any_layout(tmp_path, text, last):
    assert read_cells(saved(tmp_path, text)).iloc[-1].tolist() == last


@given(st.lists(st.lists(st.text('a1ñ ,"\n', max_size=4), max_size=5), max_size=12))
def test_read_cells__keeps_each_cell_of_ragged_rows_in_its_place(tmp_path_factory, body):
    rows = [["id", "name", "n"]] * cells.TITLE_ROWS + body
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cells, "_BATCH_ROWS", 3)
        found = read_cells(saved(tmp_path_factory.mktemp("t"), written(rows)))
    assert {place: cell for place, cell in found.stack().items() if cell} == {
        (number, column): cell.strip()
        for number, row in enumerate(rows, 1)
        for column, cell in enumerate(row)
        if cell.strip()
    }


@pytest.mark.parametrize("ending", ["", "\n"])
def test_read_table__raises_on_a_quotation_mark_that_hides_rows(tmp_path, ending):
    with pytest.raises(InputError, match="quotation mark in row 3 and never closes"):
        read_table(saved(tmp_path, f'id,n,name\na,1,Al\nb,2,"Bud\nc,3,Cy{ending}'))


@given(st.sampled_from("\t;,|"), st.lists(st.text("a \0", max_size=8), min_size=1, max_size=50))
def test_separator__that_leaves_no_doubt_is_the_one_that_scores_highest(mark, rows):
    lines = [f"{row}\0b".replace("\0", mark) for row in rows]
    quoted = [f'{line}{mark}"c"' for line in lines]  # which are scored
    assert cells.separator_of(lines) == cells.separator_of(quoted) == mark
