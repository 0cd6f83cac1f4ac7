import csv

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainmander.io.spreadsheet import read_spreadsheet, write_spreadsheet


def cells(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "-1+1"])
def test_write_spreadsheet__keeps_formulas_as_text(tmp_path, text):
    write_spreadsheet(pd.DataFrame({text: [text]}), tmp_path / "t.csv")
    assert cells(tmp_path / "t.csv") == [[f"'{text}"], [f"'{text}"]]


def test_write_spreadsheet__leaves_numbers_and_plain_text_alone(tmp_path):
    table = pd.DataFrame({"name": ["'s-Hertogenbosch", "-3"], "gap": [-0.25, None], "n": [-1, 2]})
    write_spreadsheet(table, tmp_path / "t.csv")
    assert cells(tmp_path / "t.csv")[1:] == [["'s-Hertogenbosch", "-0.25", "-1"], ["-3", "", "2"]]


@given(
    st.lists(
        st.text("'=+-@ \t\r\n,\"1é") | st.sampled_from(["NA", "007", "True", "nan"]), min_size=1
    )
)
def test_read_spreadsheet__gives_back_what_was_written(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_spreadsheet(pd.DataFrame({"n": range(len(names)), "name": names}), path)
    assert read_spreadsheet(path, text=["name"])["name"].tolist() == names
