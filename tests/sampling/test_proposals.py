"""Our samplers in anybody's GerryChain script, and GerryChain's in ours."""

import pickle

import gerrychain
import numpy as np
import pytest
from gerrychain.proposals import ReCom, propose_random_flip

import chainmander
from chainmander import InputError, Target
from chainmander.sampling.samplers import sampler_kind
from tests.sampling import exact

UPDATERS = {
    "population": gerrychain.updaters.Tally("pop", alias="population"),
    "vote": gerrychain.Election("vote", {"A": "black", "B": "incumbent"}),
    **gerrychain.GeographicPartition.default_updaters,
}


def assert_same_as_rebuilt(graph, plan):
    rebuilt = gerrychain.Partition(graph, dict(enumerate(plan.assignment_vector)), UPDATERS)
    assert plan.parts == rebuilt.parts
    for name in ("population", "cut_edges", "cut_edges_by_part"):
        assert plan[name] == rebuilt[name]
    assert plan["perimeter"] == pytest.approx(rebuilt["perimeter"])
    assert plan["vote"].totals_for_party == rebuilt["vote"].totals_for_party


@pytest.mark.parametrize("every", [1, 3])
@pytest.mark.parametrize("sampler", ["cycle_walk", "flip"])
def test_gerrychains_updaters__follow_our_chain(sampler, every):
    _, graph = exact.state(120, 1)
    target = Target(graph, "pop", 4, 0.1)
    labels = np.array(["north", "east", "south", "west"])[target.random_plan(1).assignment_vector]
    start = gerrychain.Partition(graph, dict(enumerate(labels.tolist())), UPDATERS)
    chain = gerrychain.MarkovChain(
        getattr(chainmander, sampler)(target, 50),
        constraints=[gerrychain.constraints.contiguous],
        initial_partition=start,
        total_steps=10,
        rng=1,
    )
    for step, plan in enumerate(chain):
        if step % every == 0:
            assert_same_as_rebuilt(graph, plan)
    assert set(plan.parts) == set(labels)
    assert plan.parts != start.parts


def test_gerrychains_proposals__start_from_our_plans():
    _, graph = exact.state(120, 1)
    target = Target(graph, "pop", 4, 0.1)
    plan = target.random_plan(1, UPDATERS)
    recom = ReCom.cut_edges_mst("pop", target.problem.population.sum() / 4, 0.1)
    for propose in (recom, chainmander.cycle_walk(target), propose_random_flip):
        plan = propose(plan, rng=1)
        assert_same_as_rebuilt(graph, plan)


@pytest.mark.parametrize("sampler", ["cycle_walk", "merge_split", "flip", "recom"])
def test_a_call__depends_only_on_the_plan_and_the_generator(sampler):
    target = Target(exact.state(120, 1)[1], "pop", 4, 0.1, {"reock": 5, "isoperimetric": 0.1})
    used, new = (getattr(chainmander, sampler)(target, 200) for _ in range(2))
    plan = exact.walk(used, target.random_plan(1), 3)[-1]
    copy = target.partition(pickle.loads(pickle.dumps(plan.assignment_vector)))
    ends = [used(plan, rng=7), new(copy, rng=7), new(copy, rng=8)]
    first, second, other = (end.assignment_vector.tolist() for end in ends)
    assert first == second != other


@pytest.mark.parametrize(
    ("vector", "message"),
    [
        (np.arange(16) % 4 % 2, "2 of its 2 districts are not contiguous"),
        (np.arange(16) // 12, "50.00% from the ideal"),
        (np.arange(16) // 4, "has 4 districts, not 2"),
        ([0] * 6 + [1, 1, 0, 0] + [1] * 6, "cut edges is 6; the limit is 5"),
    ],
)
def test_an_invalid_start__is_refused(vector, message):
    target = Target(exact.grid(4), "pop", 2, 0, {"cut_edges": {"limit": 5}})
    with pytest.raises(InputError, match=message):
        chainmander.cycle_walk(target)(target.partition(vector), rng=1)


def test_a_plan_of_another_graph__is_refused():
    target, other = (Target(exact.grid(side), "pop", 2, 0) for side in (4, 6))
    with pytest.raises(InputError, match="nodes differ"):
        chainmander.flip(target)(other.random_plan(1), rng=1)


@pytest.mark.parametrize(
    "path",
    [
        "gerrychain.proposals:recom",
        "gerrychain.proposals.ReCom.cut_edges_mst",
        "gerrychain.proposals:propose_random_flip",
        "gerrychain.proposals:propose_flip_every_district",
    ],
)
def test_a_gerrychain_proposal__obeys_the_target(path):
    target = Target(exact.grid(6), "pop", 3, 0.2, {"cut_edges": {"limit": 16}})
    plans = exact.walk(sampler_kind(path).build(target, 5), target.random_plan(1), 8)
    assert not any(target.faults(plan) for plan in plans)
    assert len({exact.as_sets(plan.assignment_vector) for plan in plans}) > 2


def test_a_symmetric_gerrychain_proposal__samples_the_score():
    small = exact.case(7, 1, 2, 0.5)
    target = small.target(score={"cut_edges": 0.7})
    sampler = sampler_kind("gerrychain.proposals:propose_any_node_flip").build(target, 60)
    counts = small.counts(target, sampler, 120)
    assert exact.fit(counts, np.exp(-0.7 * small.values("cut_edges"))) > 1e-4


def test_a_gerrychain_proposal__with_a_missing_argument_is_named():
    target = Target(exact.grid(4), "pop", 2, 0)
    with pytest.raises(InputError, match="max_balanced_edge_cuts"):
        sampler_kind("gerrychain.proposals:ReCom.reversible").build(target, 1)
