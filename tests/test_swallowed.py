"""Numba swallows an exception in a compiled term. The test that meets one must still fail."""

import re
import sys

import pytest

from tests.conftest import ROOT
from tests.workflow.runs import call

SAMPLE = """
import chainmander
from chainmander.model.terms import cut_edges
from tests.sampling.exact import grid

def sample(past_the_end):
    cut_edges._cuts = lambda data, by_district, cuts: by_district[1 + past_the_end]
    target = chainmander.Target(grid(4), "pop", 2, 0.2, score={"cut_edges": 1})
    chainmander.flip(target, steps=5)(target.random_plan(1), rng=1)

def test_sound():
    sample(0)

def test_faulty():
    sample(1000)
"""


@pytest.mark.parametrize("workers", [0, 1])
def test_term_that_reads_out_of_range__fails_its_test(tmp_path, workers):
    (tmp_path / "test_term.py").write_text(SAMPLE)
    settings = ["-c", ROOT / "pyproject.toml", "-p", "no:cacheprovider", f"--basetemp={tmp_path}/t"]
    command = [sys.executable, "-m", "pytest", *settings, f"-n{workers}", "--tb=no", "test_term.py"]
    printed = call(tmp_path, *command, env={"COLUMNS": "300"}, fails=True)
    assert "1 failed, 1 passed" in printed
    assert re.search("FAILED .*test_faulty - .*unraisable", printed, re.IGNORECASE)


def test_term_that_reads_out_of_range__fails_the_test_that_started_its_process():
    with pytest.raises(AssertionError, match="IndexError"):
        call(ROOT, sys.executable, "-c", SAMPLE + "test_faulty()")
