import gerrychain
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import chainmander
from chainmander import InputError, Target
from chainmander.sampling import balancing
from tests.sampling import exact


def assert_valid(graph, vector, districts, tolerance):
    tally = {"people": gerrychain.updaters.Tally("pop", alias="people")}
    plan = gerrychain.Partition(graph, dict(zip(graph.nodes, vector, strict=True)), tally)
    people = np.array(list(plan["people"].values()))
    assert len(people) == districts
    assert gerrychain.constraints.contiguous(plan)
    assert np.abs(people / people.mean() - 1).max() <= tolerance + 1e-9


@given(
    st.integers(0, 10**6),
    st.integers(1, 12),
    st.floats(0.08, 0.95),
    st.sampled_from(["cycle_walk", "merge_split", "flip", "recom"]),
    st.sampled_from([1, 0.37]),
)
def test_every_plan_of_any_chain__is_valid(seed, districts, tolerance, sampler, scale):
    rng = np.random.default_rng(seed)
    graph = nx.relabel_nodes(nx.connected_watts_strogatz_graph(90, 4, 0.2, seed=seed), str)
    graph.add_edges_from(("0", unit) for unit in rng.choice(list(graph), 40).tolist())  # and a hub
    people = rng.integers(1, 9, 90) * (rng.random(90) > 0.2) * scale
    nx.set_node_attributes(graph, dict(zip(graph, people.tolist(), strict=True)), "pop")
    target = Target(graph, "pop", districts, tolerance)
    start = target.random_plan(seed)
    for plan in [start, *exact.walk(getattr(chainmander, sampler)(target, 100), start, 2)]:
        assert_valid(graph, plan.assignment_vector, districts, tolerance)


def test_random_plans__differ_and_repeat():
    target = Target(exact.grid(20), "pop", 50, 0)
    plans = [exact.as_sets(target.random_plan(seed).assignment_vector) for seed in (1, 2, 1)]
    assert plans[0] == plans[2] != plans[1]


def test_a_district_exactly_at_the_tolerance__is_allowed():
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: 93, 1: 107}, "pop")
    assert Target(graph, "pop", 2, 0.07).faults([0, 1]) == []
    assert "7.00% from the ideal" in Target(graph, "pop", 2, 0.069).faults([0, 1])[0]


def test_hard_limits__are_met_from_the_start():
    _, graph = exact.state(120, 1)
    free = Target(graph, "pop", 6, 0.1)
    score = {
        "splits": {"region": "ward", "limit": 2},
        "polsby_popper": {"limit": 0.45},
        "opportunity": {"group": "black", "share": 0.7, "limit": 1},
    }
    target = free.changed(score=score)
    assert target.faults(free.random_plan(1))
    values = target.measure(target.random_plan(1))
    assert values["splits"] <= 2
    assert values["polsby_popper"] >= 0.45
    assert values["opportunity"] >= 1


def test_an_impossible_limit__is_named():
    with pytest.raises(InputError, match="cut edges is 8; the limit is 7"):
        Target(exact.grid(4), "pop", 4, 0, {"cut_edges": {"limit": 7}}).random_plan(1)


def with_people(graph, people):
    nx.set_node_attributes(graph, dict(zip(graph, people, strict=True)), "pop")
    return graph


@pytest.mark.parametrize(
    ("graph", "districts", "tolerance", "message"),
    [
        (with_people(nx.path_graph("abc"), [1, 9, 1]), 2, 0.1, "exists.*10%.*unit, b, has 9"),
        (exact.grid(3), 2, 0, "No valid plan exists"),
        (with_people(nx.star_graph(5), [1] * 6), 2, 0, "No valid plan was found"),
        (with_people(nx.Graph(["ab", "bc", "de"]), [1] * 5), 2, 0.5, "2 pieces.*: d, e"),
        (exact.grid(2), 5, 0.5, "allows 1 to 4"),
        (exact.grid(2), 2, 1, "0.01 means 1%"),
        (with_people(nx.path_graph("abc"), [1, -1, None]), 2, 0.1, "not a number for b, c"),
    ],
)
def test_an_impossible_request__says_why(monkeypatch, graph, districts, tolerance, message):
    monkeypatch.setattr(balancing, "PATIENCE", 100_000)
    monkeypatch.setattr(balancing, "STAGES", 20)
    with pytest.raises(InputError, match=message):
        Target(graph, "pop", districts, tolerance).random_plan(1)


def test_target__refuses_an_island_before_any_plan_is_given():
    graph = with_people(nx.Graph(["ab", "bc", "cd", "ef"]), [1] * 6)
    with pytest.raises(InputError, match=r"2 pieces.*: e, f"):
        Target(graph, "pop", 3, 0)
