import subprocess
import sys

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from chainmander.pipeline.provenance.plan_checks import Rules, check_plans
from chainmander.sampling.dataset import encode_part, save_part

GRID = nx.convert_node_labels_to_integers(nx.grid_2d_graph(2, 3))
EDGES = np.array(sorted(GRID.edges))
PEOPLE = np.array([11, 10, 12, 9, 10, 8])


@given(arrays(int, (12, 6), elements=st.integers(0, 2), fill=st.nothing()))
def test_faults__agree_with_networkx(plans):
    cuts = np.array([sum(plan[a] != plan[b] for a, b in GRID.edges) for plan in plans])
    faults = Rules(PEOPLE, EDGES, 3, 0.1).faults(plans, cuts + (np.arange(12) == 4))
    for row, plan in enumerate(plans):
        districts = [np.flatnonzero(plan == label).tolist() for label in range(3)]
        whole = all(nx.is_connected(GRID.subgraph(units)) for units in districts if units)
        assert [found[row] for found in faults.values()] == [
            not all(districts),
            not whole,
            not all(18 <= PEOPLE[units].sum() <= 22 for units in districts),
            row == 4,
        ]


def test_faults__allow_a_district_exactly_at_the_tolerance():
    rows = np.array([[0, 0, 0, 1, 1, 1]])  # 33 and 27 people
    assert not Rules(PEOPLE, EDGES, 2, 0.1).faults(rows, np.array([3]))["not balanced"][0]
    assert Rules(PEOPLE, EDGES, 2, 0.0999).faults(rows, np.array([3]))["not balanced"][0]


def test_check_plans__names_bad_plans_and_notices_repeats(tmp_path):
    plans = np.array([[0, 0, 0, 1, 1, 1], [0, 1, 0, 1, 1, 0]], np.uint8)
    columns = {"chain": np.zeros(2, int), "draw": np.arange(2), "cut_edges": np.array([3, 4])}
    save_part(encode_part(columns, plans), tmp_path, "a")
    rules = Rules(PEOPLE, EDGES, 2, 0.1)
    assert check_plans(tmp_path, rules, 2, 1) == [
        f"{tmp_path}: not contiguous in 1 of the plans, such as chain 0 draw 1"
    ]
    save_part(encode_part(columns, plans), tmp_path, "b")
    found = " ".join(check_plans(tmp_path, rules, 2, 1))
    assert "out of sequence in 2" in found
    assert "has 4 plans in 1 chains" in found


def test_verify__imports_nothing_of_the_sampler():
    code = "import sys, chainmander.pipeline.provenance.verify; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "chainmander.pipeline.provenance.plan_checks" in modules
    assert not any(name in modules for name in ("chainmander.sampling", "gerrychain", "numba"))
