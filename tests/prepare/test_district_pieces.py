import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from chainmander.prepare.graph.district_pieces import district_pieces
from chainmander.prepare.graph.edges import pieces


@given(st.integers(1, 60), st.integers(0, 150), st.integers(0, 99))
def test_district_pieces__are_scipy_s_components_with_the_same_numbers(nodes, count, seed):
    rng = np.random.default_rng(seed)
    district, edges = rng.integers(2, size=nodes), rng.integers(nodes, size=(count, 2))
    inside = edges[np.equal(*district[edges.T])]
    assert district_pieces(district, edges).tolist() == pieces(nodes, inside).tolist()
