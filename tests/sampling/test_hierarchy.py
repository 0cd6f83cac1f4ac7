"""Hierarchical trees: the target and its moves against enumeration, and the pilot's choice."""

import math
import random
from dataclasses import replace
from functools import cache
from itertools import combinations, compress

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import chainmander
from chainmander.config.sampling import Method
from chainmander.errors import InputError
from chainmander.model import hierarchical_trees
from chainmander.sampling import mixes
from chainmander.sampling.adaptation import hierarchy_choice, pilot, remedies
from chainmander.sampling.adaptation.goals import Goals
from chainmander.sampling.adaptation.hierarchy_choice import choose_hierarchy
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.kernels.linked_walks import COARSE, SLIDE, SWAP, TRIPLES
from chainmander.sampling.kernels.walks import INNER, PAIRS, SHORT
from chainmander.sampling.mixes import LinkedMix, linked_mix
from chainmander.sampling.proposals import Sampler
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.samplers import sampler_kind
from tests.sampling import exact
from tests.sampling.exact import TERMS, as_vector, case, fit
from tests.sampling.ruled import FREEZE, Ruled
from tests.sampling.test_rules_exactness import ends

FITS, DIFFERS = 1e-4, 1e-9
ONE, TWO = (("county", 3.0),), (("county", 2.0), ("town", 4.0))  # the hierarchy's comes first


def trees(nodes, edges, node=lambda unit: unit):
    """Every set of the edges that joins the nodes into a tree."""
    for chosen in combinations(edges, len(nodes) - 1):
        joined = {each: {each} for each in nodes}
        for u, v in chosen:
            one, other = joined[node(u)], joined[node(v)]
            if one is other:
                break
            one |= other
            joined |= dict.fromkeys(other, one)
        else:
            yield chosen


@cache
def edge_weights(graph, weights):
    return {(u, v): weight for u, v, weight in exact.weighted_edges(graph, weights)}


def products(graph, found, weights):
    return [math.prod(map(edge_weights(graph, weights).get, tree)) for tree in found]


@cache
def district_trees(graph, part):
    """The spanning trees of a district that have the most edges inside counties."""
    inside = edge_weights(graph, (("county", 2),))
    found = list(trees(part, [edge for edge in inside if part.issuperset(edge)]))
    ranks = [sum(map(inside.get, tree)) for tree in found]
    return list(compress(found, np.equal(ranks, max(ranks))))


@cache
def linkings(graph, plan):
    district = {unit: number for number, part in enumerate(plan) for unit in part}
    drawn = [(u, v) for u, v in edge_weights(graph, ()) if {u, v} <= district.keys()]
    cut = [(u, v) for u, v in drawn if district[u] != district[v]]
    return list(trees(range(len(plan)), cut, district.get))


def factors(graph, plan, weights):
    """The choices of linking edges, and of each district's tree, each with their edges' weights."""
    in_districts = [(district_trees(graph, part), weights) for part in plan]
    return [(linkings(graph, plan), weights[:1]), *in_districts]


@cache
def weight(graph, plan, weights):
    """A plan's weight under `hierarchy: county`, tree by tree, with no determinant."""
    return math.prod(sum(products(graph, *each)) for each in factors(graph, plan, weights))


def pieces(small):
    """How many districts each county is in, shaped (plan, county)."""
    county = small.table["county"]
    counties = [set(county.index[county == name]) for name in sorted(set(county) - {""})]
    return np.array([[sum(bool(p & c) for p in plan) for c in counties] for plan in small.plans])


def linked(small, weights, **more):
    target = small.target(hierarchy="county", region_weights=dict(weights), tree_weight=1, **more)
    return target, np.array([weight(small.nx, plan, weights) for plan in small.plans])


@pytest.mark.parametrize(("weights", "dense"), [(ONE, 150), (TWO, 0)])
def test_log_trees__equals_a_count_tree_by_tree(weights, dense, monkeypatch):
    monkeypatch.setattr(hierarchical_trees, "DENSE", dense)
    small = case()
    target, expected = linked(small, weights)
    found = [target.trees.log_count(as_vector(plan)) for plan in small.plans]
    assert found == pytest.approx(np.log(expected))


@pytest.mark.parametrize(("shape", "weights"), [((10, 3, 3, 0.3), TWO), ((12, 8, 4, 0.35), ONE)])
def test_cycle_walk__matches_enumeration(shape, weights):
    small = case(*shape)
    target, expected = linked(small, weights)
    counts = small.counts(target, chainmander.cycle_walk(target, 40), 1500)
    assert fit(counts, expected) > FITS
    assert fit(counts, [exact.tau(small.nx, plan, dict(weights)) for plan in small.plans]) < DIFFERS


def test_cycle_walk__goes_between_two_plans_as_often_each_way():
    """The tests that need no mixing rest on this."""
    small, rng = case(), random.Random(1)
    target, expected = linked(small, TWO)
    walk, vectors = chainmander.cycle_walk(target, 1), list(map(as_vector, small.plans))
    flows = np.zeros((len(vectors), len(vectors)))
    for start in rng.choices(range(len(vectors)), expected, k=4000):
        flows[start, small.plans.index(exact.as_sets(walk._advance(vectors[start], 1, rng)))] += 1
    both = np.triu(flows + flows.T, 1)
    gaps = (flows - flows.T)[both >= 10] ** 2 / both[both >= 10]
    assert len(gaps) > 20
    assert stats.chi2.sf(gaps.sum(), len(gaps)) > FITS
    moves = list(linked_mix(target).moves)
    assert moves == moves[::-1]


@pytest.mark.parametrize(("shape", "weights"), [((13, 2, 3, 0.6), TWO), ((12, 8, 4, 0.35), ONE)])
@pytest.mark.parametrize("move", [PAIRS, PAIRS | COARSE, TRIPLES, TRIPLES | COARSE | SHORT, SLIDE])
def test_each_move__keeps_the_target(move, shape, weights, monkeypatch):
    """The trees are drawn only once in a call, so the moves alone must keep them right."""
    monkeypatch.setattr(mixes, "BORDER_PREFERENCE", 0.8)  # or these weights leave no try out
    small = case(*shape)
    target, expected = linked(small, weights)
    mix = LinkedMix(np.array([move, INNER, move]), 10**6)
    counts = ends(small, Sampler("cycle_walk", target, 200, 1, mix), expected, 4000)
    assert fit(counts, expected) > FITS


def test_a_linking_edge__crosses_a_bridge():
    graph = nx.barbell_graph(4, 1)
    nx.set_node_attributes(graph, 1, "pop")
    nx.set_node_attributes(graph, {unit: str(unit // 3) for unit in graph}, "county")
    target = chainmander.Target(graph, "pop", 2, 0.12, hierarchy="county")
    plans = exact.walk(chainmander.cycle_walk(target, 40), target.random_plan(1), 400)
    on_the_left = [plan.codes[list(graph).index(4)] == plan.codes[0] for plan in plans]
    assert np.mean(on_the_left) == pytest.approx(0.5, abs=0.1)


def last_tree(sampler):
    """The edges, linking ones included, of the tree on which a sampler's last call ended."""
    *_, forest, scales = sampler._arguments
    links = [divmod(edge, 2**32) for edge in scales.link.tolist()]
    edges = [*enumerate(forest.parent.tolist()), *links]
    return {(min(edge), max(edge)) for edge in edges if edge[0] != edge[1]}


def test_draw__gives_each_tree_and_linking_its_weight():
    """Moves soon hide a wrong draw, so none is made."""
    small, rng, weights = case(13, 2, 3, 0.6), random.Random(1), (("county", 5), ("town", 6))
    target = small.target(hierarchy="county", region_weights=dict(weights))
    still = Sampler("cycle_walk", target, 1, 1, LinkedMix(np.array([0]), 1))
    for plan in rng.sample(small.plans, 6):
        drawn, vector = [], as_vector(plan)
        for _ in range(500):
            still._advance(vector, 1, rng)
            drawn.append(last_tree(still))
        for choices, weighed in factors(small.nx, plan, weights):
            counts = [sum(tree.issuperset(choice) for tree in drawn) for choice in choices]
            assert sum(counts) == len(drawn)
            assert len(choices) == 1 or fit(counts, products(small.nx, choices, weighed)) > FITS


def test_swaps__give_each_linking_its_weight():
    """Each call's links are known from one of the same seed with no move, and must be forgotten."""
    small, rng, weights = case(12, 8, 4, 0.35), random.Random(1), (("county", 4.0),)
    target = small.target(hierarchy="county", region_weights=dict(weights))
    still, swapping = (
        Sampler("cycle_walk", target, 1, 1, LinkedMix(np.array([move]), 100)) for move in (0, SWAP)
    )
    for plan in rng.sample(small.plans, 3):
        choices, vector, pairs = linkings(small.nx, plan), as_vector(plan), []
        for seed in range(1500):
            for sampler in (still, swapping):
                assert np.array_equal(sampler._advance(vector, 100, random.Random(seed)), vector)
            pairs.append([last_tree(still), last_tree(swapping)])
        expected = np.array(products(small.nx, choices, weights))
        counts = [sum(tree.issuperset(choice) for _, tree in pairs) for choice in choices]
        assert sum(counts) == len(pairs)
        assert fit(counts, expected) > FITS
        by_chance = (expected**2).sum() / expected.sum() ** 2
        unchanged = np.mean([before == after for before, after in pairs])
        assert unchanged == pytest.approx(by_chance, abs=0.04)


def test_moves__keep_the_trees_hierarchical_where_a_district_could_hold_every_cut():
    graph, rng, halves = exact.grid(4), random.Random(1), np.arange(16) // 8
    nx.set_node_attributes(graph, dict(enumerate(map(str, halves))), "county")
    target = chainmander.Target(graph, "pop", 2, 0.9, hierarchy="county")
    walk = Sampler("cycle_walk", target, 10, 1, LinkedMix(np.array([PAIRS | SHORT]), 10))
    for _ in range(500):
        area = 2 * walk._advance(halves, 10, rng) + halves
        inside = {(u, v) for u, v in graph.edges if area[u] == area[v]}
        spanning = nx.minimum_spanning_tree(nx.Graph(inside))
        assert len(inside & last_tree(walk)) == len(spanning.edges)
    assert walk.moves > 100


def test_moves__keep_count_of_the_cut_edges():
    """An error between two units that both move would hardly show in the plans' frequencies."""
    target, rng = stated(0.05, "county"), random.Random(1)
    walk, plan = chainmander.cycle_walk(target, 200), target.random_plan(1)
    for _ in range(10):
        plan = walk(plan, rng=rng)
        assert walk._plan.cuts[0] == len(plan["cut_edges"])
    assert walk.moves > 100


def test_terms_and_limits__are_applied():
    small = case(12, 8, 4, 0.35)
    score = {"cut_edges": 0.4, "split": TERMS["split"] | {"limit": 2}}
    target, expected = linked(small, ONE, score=score)
    edges = np.transpose(small.nx.edges)
    cuts = [np.not_equal(*as_vector(plan)[edges]).sum() for plan in small.plans]
    expected *= np.exp(-0.4 * np.array(cuts)) * ((pieces(small) > 1).sum(axis=1) <= 2)
    assert fit(ends(small, chainmander.cycle_walk(target, 10), expected, 4000), expected) > FITS


@pytest.mark.parametrize(
    "rules",
    [
        {"districts": {1: 2, 2: 2}, "tolerance": 0.2},
        {"districts": 4, "tolerance": 0.35, "freeze": FREEZE},
    ],
    ids=["members", "frozen"],
)
def test_rules__are_kept(rules):
    small = Ruled(**rules)
    target = small.target(hierarchy="county", region_weights=dict(ONE))
    free = set(np.flatnonzero(target.problem.nodes.node >= 0))
    drawn = [frozenset(part for part in plan if part <= free) for plan in small.plans]
    expected = [weight(small.nx, plan, ONE) for plan in drawn]
    assert fit(ends(small, chainmander.cycle_walk(target, 10), expected, 4000), expected) > FITS


def test_merge_split__draws_the_same_target():
    small = case()
    target, expected = linked(small, (("county", 60.0),))
    assert target.plain.region_weights == {"county": 30}
    groups = np.unique(pieces(small).sum(axis=1), return_inverse=True)[1]
    counts = small.counts(target, chainmander.merge_split(target, 20, burst=10), 100)
    plain = np.array([exact.tau(small.nx, plan, {"county": 30}) for plan in small.plans])
    assert fit(np.bincount(groups, counts), np.bincount(groups, expected)) > FITS
    assert fit(np.bincount(groups, counts), np.bincount(groups, plain)) < DIFFERS


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(1, 40))
def test_any_regions__give_valid_plans(seed, districts, regions):
    """Regions may be in pieces, single units or missing, and units may have no people."""
    rng, graph = random.Random(seed), exact.grid(8)
    for unit in graph:
        label = rng.choice([unit * regions // 64] * 4 + [rng.randrange(regions), ""])
        graph.nodes[unit].update(pop=rng.randrange(4), county=str(label))
    target = chainmander.Target(
        graph, "pop", districts, 0.3, region_weights={"county": 20}, hierarchy="county"
    )
    for plan in exact.walk(chainmander.cycle_walk(target, 40), target.random_plan(seed), 5):
        assert not target.faults(plan)


def test_one_region__has_no_edge_between_regions_to_draw():
    graph = exact.grid(6)
    nx.set_node_attributes(graph, "only", "county")
    target = chainmander.Target(graph, "pop", 3, 0.2, hierarchy="county")
    assert not any(linked_mix(target).moves & COARSE)
    plans = exact.walk(chainmander.cycle_walk(target, 40), target.random_plan(1), 5)
    assert len({exact.as_sets(plan.assignment_vector) for plan in plans}) == 5


@cache
def counties(side=30):
    """A grid of uneven people, in counties of 5 by 5 units."""
    rng, graph = random.Random(0), exact.grid(side)
    for unit in graph:
        county = f"{unit // side // 5}-{unit % side // 5}"
        graph.nodes[unit].update(pop=rng.randrange(50, 150), county=county)
    return graph


def stated(tolerance=0.01, hierarchy=None, score=None, districts=5, **splits):
    score = {"splits": {"region": "county", **splits}, **(score or {})}
    return chainmander.Target(counties(), "pop", districts, tolerance, score, hierarchy=hierarchy)


def fitted(**splits):
    return chainmander.meet_goals(stated(**splits), rng=1)


def pilot_chains(target):
    return PilotChains(target, sampler_kind("cycle_walk"), random.Random(1))


def test_tight_goal__gets_a_hierarchy_and_is_met():
    target = fitted(goal=6)
    assert target.hierarchy == "county"
    plans = exact.walk(chainmander.cycle_walk(target, 100), target.random_plan(2), 300)[50:]
    assert 5 < np.mean([target.measure(plan)["splits"] for plan in plans]) < 6


def test_tight_limit__gets_a_hierarchy():
    target = fitted(limit=5)
    assert target.hierarchy == "county"
    assert target.region_weights["county"] > 5


@pytest.mark.parametrize(
    "case",
    [
        {"goal": 9},  # over twice what balance needs
        {"goal": 46, "form": "pieces"},
        {"goal": 3, "form": "smooth"},
        {"goal": 35, "districts": 20, "tolerance": 0.02},  # a mild weight will do
        {"goal": 6, "tolerance": 0.05},
        {"goal": 7, "hierarchy": False},
    ],
)
def test_other_goals__get_none(case):
    target = stated(**case)
    assert not choose_hierarchy(target, pilot_chains(target)).hierarchy


def test_tight_goal_on_pieces__gets_one():
    target = stated(goal=43, form="pieces")
    assert choose_hierarchy(target, pilot_chains(target)).hierarchy == "county"


def test_choice__shows_a_python_term_no_plan_of_one_district():
    def second_smallest(plan):
        return sorted(map(len, plan.parts.values()))[1]

    target = stated(goal=9, score={"own": second_smallest})
    assert not choose_hierarchy(target, pilot_chains(target)).hierarchy


def test_goal_on_smooth_splits__is_met_though_edge_weights_move_it_fast():
    target = stated(0.05, goal=3, form="smooth")
    chains = pilot_chains(target)
    target, _ = pilot._meet_and_measure(Goals(target, chains), chains)
    seen = chains.run(target, 50, 100, lambda plan: [target.measure(plan)["splits"]])
    assert 0 < 3 - seen.mean() < 0.6 * seen.std()


def test_trials__leave_the_chains_within_their_limits_beside_a_python_term(monkeypatch):
    """The length of its bursts is found by running the chains, with the limit lifted."""
    monkeypatch.setattr(hierarchy_choice, "DRAWS", 2)
    monkeypatch.setattr(hierarchy_choice, "steps_between_draws", lambda target: 1)
    target = stated(limit=6, score={"own": lambda plan: 0.0})
    chains = pilot_chains(target)
    chains.kind = replace(chains.kind, shortest_call=lambda target: 2)
    before = np.array(chains.plans)
    choose_hierarchy(target, chains)
    assert np.array_equal(chains.plans, before)


def test_remedies__try_doing_without_a_hierarchy_that_the_pilot_chose(monkeypatch):
    def trial(recipe, change):
        return {"listed": None, "steps": 70} if change == {("hierarchy",): False} else None

    monkeypatch.setattr(remedies, "_trial", trial)
    found = {"sampler": "cycle_walk", "listed": None, "terms": [], "hierarchy": "county"}
    found["region_weights"] = {}
    recipe = Recipe("study/e", 1, 5, {"tolerance": 0.01}, "", "", {}, found)
    assert remedies.remedies(recipe) == [
        "The hierarchy in `county`. Set `hierarchy: false`, and the pilot mixes, at 70 steps a "
        "plan. That is another target."
    ]


@pytest.mark.parametrize(
    ("more", "message"),
    [({"tree_weight": 0.5}, "needs `tree_weight: 1`"), ({"keep_whole": "ward"}, "Remove it")],
)
def test_hierarchy__is_refused_where_it_cannot_hold(more, message):
    with pytest.raises(InputError, match=message):
        chainmander.Target(exact.state(13, 2)[1], "pop", 2, 0.6, hierarchy="county", **more)
    with pytest.raises(ValueError, match="needs cycle_walk or merge_split"):
        Method(tolerance=0.01, sampler="flip", tree_weight=1, hierarchy="county")
