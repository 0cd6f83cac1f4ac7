"""Searches, against every plan of a small state."""

from functools import cache
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import chainmander
from chainmander import InputError, Target
from chainmander.search.objective import Candidate, Objective
from chainmander.search.trade_off import front
from tests.sampling import exact

STATE, DISTRICTS, TOLERANCE = (12, 1), 3, 0.25
QUICK = {"restarts": 2, "steps": 1000, "plans": 1}


def target(score=None, **rules):
    table, graph = exact.state(*STATE)
    return Target(graph, "pop", DISTRICTS, TOLERANCE, score, votes=exact.votes(table), **rules)


@cache
def truth():
    """Every valid plan's values, by other libraries."""
    table, graph = exact.state(*STATE)
    plans = exact.all_plans(graph.get_nx_graph(), DISTRICTS, TOLERANCE)
    return {plan: exact.reference_values(table, graph.get_nx_graph(), plan) for plan in plans}


def values(plan):
    """Raises KeyError for a plan that is not valid."""
    return truth()[exact.as_sets(plan.to_numpy())]


def cost(row, name):
    return round(-row[name] if name in exact.HIGHER_IS_BETTER else row[name], 9)


@pytest.mark.parametrize(
    "name", ["cut_edges", "polsby_popper", "pieces", "opportunity", "effective", "core_retention"]
)
def test_optimise__finds_the_best_of_all_plans(name):
    found = chainmander.optimise(target({name: exact.TERMS[name]}), name, **QUICK)
    costs = [cost(row, name) for row in truth().values()]
    assert cost(values(found.plans[0]), name) == min(costs) < max(costs)
    assert found.table[name][0] == pytest.approx(values(found.plans[0])[name])


def test_optimise__keeps_a_limit_that_the_best_plan_breaks():
    rows = pd.DataFrame(truth().values())
    limit = rows["population"].quantile(0.2)
    assert rows["population"][rows["polsby_popper"].idxmax()] > limit
    score = {"population": {"limit": limit}}
    found = chainmander.optimise(target(score), "polsby_popper", **QUICK | {"plans": 3})
    assert all(values(plan)["population"] <= limit for plan in found.plans)
    best = rows["polsby_popper"][rows["population"] <= limit].max()
    assert values(found.plans[0])["polsby_popper"] == best


def test_optimise__takes_a_target_that_has_a_hierarchy():
    found = chainmander.optimise(target(hierarchy="town"), "cut_edges", **QUICK)
    assert values(found.plans[0])["cut_edges"] == min(row["cut_edges"] for row in truth().values())


def test_optimise__breaks_ties_by_the_weights():
    score = {"opportunity": exact.TERMS["opportunity"], "population": 1}
    found = chainmander.optimise(target(score), "opportunity", **QUICK)
    best = min(truth().values(), key=lambda row: (-row["opportunity"], row["population"]))
    assert values(found.plans[0]) == best


def test_trade_off__is_the_true_front():
    found = chainmander.optimise(target(), "cut_edges", against="population", **QUICK)
    points = {(row["cut_edges"], cost(row, "population")) for row in truth().values()}
    true = [p for p in points if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points)]
    drawn = [
        (row["cut_edges"], cost(row, "population")) for row in map(values, found.trade_off_plans)
    ]
    assert drawn == sorted(true)
    assert len(true) > 1
    assert values(found.plans[0]) == values(found.trade_off_plans[0])
    assert found.trade_off["cut_edges"].tolist() == [cuts for cuts, _ in drawn]


def test_front__keeps_the_better_of_plans_that_tie_on_both_terms():
    objective = Objective(target({"splits": {"region": "town"}}), "splits", "population")
    tied = [{"splits": 1, "population": 0.1, "cut_edges": cuts} for cuts in (9, 7, 8)]
    (kept,) = front(objective, [Candidate(np.zeros(1), each) for each in tied])
    assert kept.values["cut_edges"] == 7


def moved(first, second):
    """The share of people who change district, under the best of all renumberings."""
    people = exact.state(*STATE)[0]["pop"].to_numpy()
    renumbered = (np.array(order)[second - 1] for order in permutations(range(1, DISTRICTS + 1)))
    return min(people[first.to_numpy() != other].sum() for other in renumbered) / people.sum()


def test_plans__differ_come_best_first_and_repeat():
    options = QUICK | {"plans": 3, "differ": "25%"}
    found, again = (chainmander.optimise(target(), "cut_edges", **options) for _ in range(2))
    assert all(moved(*pair) >= 0.25 for pair in combinations(found.plans, 2))
    assert found.table["cut_edges"].is_monotonic_increasing
    assert found.table["difference"][1] == pytest.approx(moved(*found.plans[:2]))
    assert all(a.equals(b) for a, b in zip(found.plans, again.plans, strict=True))


def test_plans__are_filled_with_closer_ones_which_the_table_shows():
    found = chainmander.optimise(target(), "cut_edges", **QUICK | {"plans": 3, "differ": "90%"})
    assert len({exact.as_sets(plan.to_numpy()) for plan in found.plans}) == 3
    assert found.table["difference"][1:].between(0.01, 0.89).all()


def test_optimise__takes_a_python_term():
    score = {"own": {"function": lambda plan: len(plan["cut_edges"]), "prefer": "higher"}}
    found = chainmander.optimise(target(score), "own", **QUICK | {"steps": 400})
    assert values(found.plans[0])["cut_edges"] == max(row["cut_edges"] for row in truth().values())


def grid(side=6):
    graph = nx.relabel_nodes(nx.grid_2d_graph(side, side), lambda cell: "{}{}".format(*cell))
    for name, row in graph.nodes(data=True):
        row.update(pop=1, half="WE"[name[0] > "2"], stripe="abcdef"[int(name[0])], town="")
    return graph


def test_optimise__keeps_frozen_districts_and_their_labels():
    graph, freeze = grid(), {"plan": "old", "districts": ["a", "f"]}
    old = dict(graph.nodes(data="stripe"))
    ruled = Target(graph, "pop", 6, 0, plans={"old": old}, freeze=freeze, within="half")
    plan = chainmander.optimise(ruled, "cut_edges", **QUICK).plans[0]
    assert all((plan[unit] in "af") == (old[unit] in "af") for unit in graph)
    assert (plan["00"], plan["50"], set(plan)) == ("a", "f", set("abcdef"))
    assert sum(plan[a] != plan[b] for a, b in graph.edges) == 3 * 6 + 2 * 2


def test_optimise__joins_a_scattered_part_that_is_kept_whole():
    graph = grid()
    graph.nodes["00"]["town"] = graph.nodes["04"]["town"] = "t"
    ruled = Target(graph, "pop", 4, 0.12, keep_whole="town")
    found = chainmander.optimise(ruled, "cut_edges", against="population", **QUICK)
    for plan in found.plans + found.trade_off_plans:
        assert plan["00"] == plan["04"]
        assert all(
            nx.is_connected(graph.subgraph(ids)) for ids in plan.groupby(plan).groups.values()
        )


def test_optimise__gives_districts_their_members():
    plan = chainmander.optimise(Target(grid(), "pop", {1: 2, 2: 1}, 0), "cut_edges", **QUICK).plans[
        0
    ]
    assert sorted(plan.value_counts()) == [9, 9, 18]


def test_optimise__returns_the_only_plan_of_one_district():
    found = chainmander.optimise(Target(grid(), "pop", 1, 0), "cut_edges", restarts=1, steps=100)
    assert [set(plan) for plan in found.plans] == [{1}]


@pytest.mark.parametrize(
    ("score", "arguments", "message"),
    [
        ({}, {"term": "cut_edge"}, "Did you mean 'cut_edges'"),
        ({}, {"term": "splits"}, "region: Field required. Give it its options in `score`"),
        ({}, {"term": len}, "Name the term"),
        ({}, {"against": "cut_edges"}, "needs two terms"),
        ({}, {"plans": 0}, "mistake in plans"),
        ({}, {"differ": 10}, "Write 10%"),
        ({"population": {"goal": 1}}, {}, "make it a `limit`"),
        ({"plan": {"term": "population"}}, {}, "its own column 'plan'"),
        ({"cut_edges": {"limit": 1}}, {"restarts": 1}, r"limit is 1\. Loosen .* a weight\. In"),
    ],
)
def test_optimise__refuses(score, arguments, message, monkeypatch):
    monkeypatch.setattr("chainmander.sampling.initial_plans.ROUNDS", 1)
    with pytest.raises(InputError, match=message):
        chainmander.optimise(target(score), **QUICK | {"term": "cut_edges"} | arguments)
