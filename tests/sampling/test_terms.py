import math

import gerrychain
import numpy as np
import pytest
from gerrychain.metrics import polsby_popper
from gerrychain.updaters.locality_split_scores import LocalitySplits
from hypothesis import given
from hypothesis import strategies as st

import chainmander
from chainmander import InputError, Target
from chainmander.analysis.returns import Returns
from chainmander.analysis.statistics import opportunity_districts
from chainmander.config.analysis import Analysis
from chainmander.model.kernels.arrays import new_plan
from chainmander.model.kernels.scoring import start_score
from chainmander.model.score import Summand, build_score
from chainmander.model.terms import KINDS, make_term
from chainmander.model.terms._spanning_trees import log_trees
from tests.sampling import exact
from tests.sampling.exact import TERMS


def scored(weight=0, **settings):
    table, graph = exact.state(120, 1)
    score = {name: {**options, "weight": weight} for name, options in TERMS.items()}
    return table, graph, Target(exact.problem(120, 1, 5, 0.1), score=score, **settings)


def test_every_term__has_a_reference():
    assert {options.get("term", name) for name, options in TERMS.items()} == {*KINDS} - {"python"}


@given(st.integers(0, 10**6), st.integers(2, 7))
def test_measure__equals_shapely_and_pandas_on_any_plan(seed, districts):
    table, graph = exact.state(30, 2)
    vector = np.random.default_rng(seed).permutation(np.arange(30) % districts)
    target = Target(exact.problem(30, 2, districts, 0.1), score=TERMS)
    expected = exact.reference_values(table, graph.get_nx_graph(), exact.as_sets(vector))
    assert target.measure(vector) == pytest.approx(expected, rel=1e-7)
    assert target.measure(districts - vector) == pytest.approx(target.measure(vector), rel=1e-10)


def test_measure__equals_gerrychain():
    _, graph, target = scored()
    vector = target.random_plan(1).assignment_vector
    towns = LocalitySplits("towns", "town", "pop", ["num_parts", "num_split_localities"])
    updaters = {"towns": towns, "polsby_popper": polsby_popper}
    plan = gerrychain.GeographicPartition(graph, dict(enumerate(vector)), updaters)
    town = {"term": "splits", "region": "town"}
    score = {"split": town, "pieces": {**town, "form": "pieces"}, "polsby_popper": 0}
    assert target.changed(score=score).measure(plan) == pytest.approx(
        {
            "cut_edges": len(plan["cut_edges"]),
            "split": plan["towns"]["num_split_localities"],
            "pieces": plan["towns"]["num_parts"],
            "polsby_popper": np.mean(list(plan["polsby_popper"].values())),
        }
    )


@pytest.mark.parametrize(("sampler", "steps"), [("flip", 10**6), ("cycle_walk", 112_000)])
def test_running_scores__equal_fresh_ones_after_a_million_moves(sampler, steps):
    table, graph, target = scored(weight=0.01)
    propose, start = getattr(chainmander, sampler)(target, steps), target.random_plan(1)
    end = propose(start, rng=1)
    running = dict(zip(TERMS, propose._score.values, strict=True))
    assert (end.assignment_vector != start.assignment_vector).mean() > 0.3
    assert running == pytest.approx(target.measure(end), rel=1e-10)
    plan = exact.as_sets(end.assignment_vector)
    assert running == pytest.approx(exact.reference_values(table, graph.get_nx_graph(), plan))


def test_log_trees__equals_kirchhoffs_determinant():
    _, graph, target = scored(region_weights={"county": 3.0})
    score, plan = (
        build_score(
            target.trees.arrays, 5, [Summand(log_trees(target.problem, target.trees.edge_weights))]
        ),
        new_plan(target.trees.arrays, 5),
    )
    plan.district[:] = target.random_plan(1).assignment_vector
    start_score(target.trees.arrays, plan, score)
    tau = exact.tau(graph.get_nx_graph(), exact.as_sets(plan.district), {"county": 3.0})
    assert score.values[0] == pytest.approx(math.log(tau))


@pytest.mark.parametrize(("short", "count"), [(0, 100), (1e-8, 0)])
def test_opportunity__counts_as_the_statistic_does_at_the_threshold(short, count):
    """Every unit is 40% of the group, or just short of that, in counts that do not add exactly."""
    graph, total = exact.grid(100), np.random.default_rng(0).uniform(50, 150, 10_000)
    group, plan = (0.4 - short) * total, np.arange(10_000) // 100
    for unit, row in graph.nodes.items():
        row.update(black=group[unit], black_total=total[unit])
    target = Target(graph, "pop", 100, 0, {"opportunity": {"group": "black", "share": 0.4}})
    returns = Returns(np.array([[np.bincount(plan, side)] for side in (group, total - group)]))
    assert target.measure(plan)["opportunity"] == count
    assert opportunity_districts(returns, Analysis(opportunity_share=0.4)) == [count]


def test_incumbents__may_be_listed_by_home():
    target = Target(exact.grid(4), "pop", 2, 0, {"incumbents": {"homes": [0, 1, 1, 15]}})
    assert target.measure(np.arange(16) // 8)["incumbents"] == 3


def test_limit_and_goal__may_refer_to_a_plan():
    stripes = np.arange(16) // 4
    score = {"cut_edges": {"limit": {"plan": "old"}, "goal": {"plan": "old", "plus": -2}}}
    term = Target(exact.grid(4), "pop", 4, 0, score, plans={"old": stripes}).terms["cut_edges"]
    assert (term.limit, term.goal) == (12, 10)


@pytest.mark.parametrize(
    ("score", "message"),
    [
        ({"cut_edge": 1}, "Did you mean 'cut_edges'"),
        ({"splits": {"regoin": "pop"}}, "Did you mean 'region'"),
        ({"splits": {"region": "pops"}}, "no column 'pops'. Did you mean 'pop'"),
        ({"splits": 1}, "region: Field required"),
        ({"cut_edges": {"weight": 1, "goal": 9}}, "not both"),
        ({"cut_edges": {"term": "population"}}, "is taken"),
        ({"cut_edges": -1}, "weight: Input should be greater than or equal to 0"),
        ({"polsby_popper": {"goal": 30}}, "write 0.3 for 30%"),
        ({"opportunity": {"group": "pop", "districts": 2}}, "Write `limit: 2`"),
        (["cut_edges"], "each term by name"),
        ({"reock": 1}, "no polygons"),
        ({"polsby_popper": 1}, "cannot be measured. There are no polygons"),
        ({"core_retention": {"plan": "old"}}, "no plan named 'old'"),
        ({"incumbents": {"homes": ["99"]}}, "not unit IDs: 99"),
        ({"opportunity": {"group": "pop", "form": "smooth"}}, "needs `districts`"),
    ],
)
def test_a_mistaken_term__is_named(score, message):
    with pytest.raises(InputError, match=message):
        Target(exact.grid(4), "pop", 4, 0, score)


def test_a_python_term__must_give_a_number():
    with pytest.raises(InputError, match="finite number"):
        make_term("mine", lambda partition: math.nan).value(None)
    with pytest.raises(InputError, match="Cannot import 'nowhere:f'"):
        make_term("mine", {"function": "nowhere:f"}).value(None)
    with pytest.raises(InputError, match="'math' is not a function"):
        make_term("mine", {"function": "math"}).value(None)


@pytest.mark.parametrize("weights", [{"county": 0}, {"county": 500, "town": 0.01}])
def test_impractical_region_weights__are_refused(weights):
    with pytest.raises(InputError, match="at most 10,000"):
        exact.case().target(region_weights=weights)
