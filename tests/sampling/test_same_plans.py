"""A seed gives the plans that it gave in release 0.2.0."""

import json
from pathlib import Path

import pytest

from tests.sampling.seeded_runs import RUNS

RELEASED = json.loads((Path(__file__).parents[1] / "fixtures/seeded-runs-0.2.0.json").read_bytes())


@pytest.mark.parametrize("name", RUNS)
def test_a_seeded_run__gives_what_release_0_2_0_gave(name):
    assert RUNS[name]() == RELEASED[name]
