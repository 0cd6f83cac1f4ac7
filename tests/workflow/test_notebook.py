"""The notebook and the Python page run as they are printed, on the default run."""

import re

import nbformat
import pytest

from tests.conftest import ROOT


def run_cells(cells):
    names = {}
    for cell in cells:
        exec(cell, names)
    return names


def test_notebook__runs_and_agrees_with_the_pipeline(default, monkeypatch):
    monkeypatch.chdir(default)
    notebook = nbformat.read(ROOT / "docs/iowa.ipynb", as_version=4)
    nbformat.validate(notebook)
    made = run_cells(cell.source for cell in notebook.cells if cell.cell_type == "code")
    stored = made["ensemble"].table("outliers", statistic="seats").iloc[0]
    assert made["seats"].mean() == pytest.approx(stored["ensemble_mean"])
    assert made["built_in"]["at_most"][0] == pytest.approx(stored["at_most"])
    assert made["own"]["verdict"][0] in ("typical", "unusual", "outlier")
    assert len(made["compact"]) == 2900 and not made["compact"].withheld


def test_python_page__runs(finished, monkeypatch):
    monkeypatch.chdir(finished)
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    made = run_cells(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    assert made["values"].between(0, 0.5).all() and len(made["values"]) == 10_000
    assert (finished / "exhibit-4.pdf").read_bytes().startswith(b"%PDF")
