"""What the tree moves keep up to date, against the same worked out from the plan alone."""

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import chainmander


@given(st.integers(12, 30), st.integers(2, 5), st.integers(0, 10**6), st.booleans())
def test_cycle_walk__keeps_boundary_edges_masses_and_trees_true(units, districts, seed, scored):
    graph = nx.connected_watts_strogatz_graph(units, 4, 0.4, seed=seed)
    nx.set_node_attributes(graph, {unit: unit % 3 for unit in graph}, "pop")
    target = chainmander.Target(graph, "pop", districts, 0.9, score={"cut_edges": 0.5 * scored})
    walk = chainmander.cycle_walk(target, 50)
    district = walk(target.random_plan(seed), rng=seed).codes
    plan, (*_, forest, _, boundary) = walk._plan, walk._arguments

    assert walk.moves > 0
    assert plan.trial.tolist() == district.tolist()
    leaving = [(u, v) for u, v in graph.to_directed().edges if district[u] != district[v]]
    assert 2 * plan.cuts[0] == len(leaving)
    trees = nx.DiGraph((up, unit) for unit, up in enumerate(forest.parent.tolist()))
    for number in range(districts):
        listed = boundary.edges[boundary.start[number] : boundary.stop[number]].tolist()
        own = [(u, v) for u, v in leaving if district[u] == number]
        assert sorted(divmod(edge, 2**32) for edge in listed) == sorted(own)
        members = np.flatnonzero(district == number)
        assert plan.mass[number] == target.trees.arrays.mass[members].sum()
        (root,) = members[forest.parent[members] == members]
        assert nx.descendants(trees, root) | {root} == set(members)
    for unit in graph:
        subtree = [unit, *nx.descendants(trees, unit)]
        assert forest.below[unit] == target.trees.arrays.mass[subtree].sum()
