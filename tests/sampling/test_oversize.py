"""Regions too large for one district: the target that exempts them, and the pilot's choice."""

import random
from dataclasses import replace

import numpy as np
import pytest

import chainmander
from chainmander.config.sampling import Method
from chainmander.errors import InputError
from chainmander.model.weighted_trees import oversize
from chainmander.sampling.adaptation import remedies
from chainmander.sampling.adaptation.bounded_regions import choose_exemptions
from chainmander.sampling.adaptation.hierarchy_choice import choose_hierarchy
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.samplers import sampler_kind
from chainmander.sampling.store.chain_store import ChainStore
from tests.sampling import exact, test_hierarchy
from tests.sampling.test_pilot import piloted

FITS, DIFFERS = 1e-4, 1e-9
WALK = sampler_kind("cycle_walk")


def without_oversize(small, region):
    """The graph of a small case, with a blank for each region that no district can hold."""
    table, graph = small.table, small.nx.copy()
    most = table["pop"].sum() / small.districts * (1 + small.tolerance)
    large = table.groupby(region)["pop"].transform("sum") > most
    assert 0 < large.sum() < (table[region] != "").sum()
    for unit in table.index[large]:
        graph.nodes[unit][region] = ""
    return graph


def test_cycle_walk__matches_enumeration_with_no_weight_in_oversize_counties():
    small, weights = exact.case(10, 3, 3, 0.3), {"county": 6.0, "town": 2.0}
    target = small.target(region_weights=weights, exempt_oversize="county")
    counts = small.counts(target, chainmander.cycle_walk(target, 25), 2000)
    exempt, weighed = (
        [exact.tau(graph, plan, weights) for plan in small.plans]
        for graph in (without_oversize(small, "county"), small.nx)
    )
    assert exact.fit(counts, exempt) > FITS
    assert exact.fit(counts, weighed) < DIFFERS


def test_hierarchy__leaves_out_its_own_oversize_regions():
    small, weights = exact.case(10, 3, 3, 0.3), test_hierarchy.ONE
    target, weighed = test_hierarchy.linked(small, weights, exempt_oversize=["county"])
    graph = without_oversize(small, "county")
    exempt = [test_hierarchy.weight(graph, plan, weights) for plan in small.plans]
    found = [target.trees.log_count(exact.as_vector(plan)) for plan in small.plans]
    assert found == pytest.approx(np.log(exempt))
    counts = small.counts(target, chainmander.cycle_walk(target, 40), 1500)
    assert exact.fit(counts, exempt) > FITS
    assert exact.fit(counts, weighed) < DIFFERS


@pytest.mark.parametrize(
    ("districts", "expected"), [(4, [0] * 5 + [1] * 6 + [0] * 5), ({1: 2, 2: 1}, [0] * 16)]
)
def test_oversize__is_more_than_the_largest_district_may_hold(districts, expected):
    graph = exact.grid(4)
    for unit, county in enumerate(["full"] * 5 + ["over"] * 6 + [""] * 5):
        graph.nodes[unit]["county"] = county
    problem = chainmander.Problem(graph, "pop", districts, 0.25)
    assert oversize(problem, "county").tolist() == expected


def test_a_mistyped_region__is_refused_even_if_it_has_no_weight():
    with pytest.raises(InputError, match="contry"):
        exact.case().target(exempt_oversize="contry")


def test_a_config__refuses_an_exemption_from_weights_that_cannot_be():
    assert Method(tolerance=0.01, exempt_oversize="county").exempt_oversize == ["county"]
    with pytest.raises(ValueError, match="`exempt_oversize` does nothing"):
        Method(tolerance=0.01, sampler="flip", exempt_oversize="county")


def chamber(districts=9, county=None, town=None, tolerance=0.01, **settings):
    """Two thirds of a grid is one county. The others are 6 by 5 units, and towns are 3 by 5."""
    rng, graph = random.Random(0), exact.grid(30)
    for unit, row in graph.nodes.items():
        y, x = divmod(unit, 30)
        row.update(pop=rng.randrange(50, 150), town=f"{y // 5}-{x // 3}")
        row["county"] = "large" if y < 20 else f"{y // 5}-{x // 6}"
    rules = {"county": county or {"goal": 4}} | ({"town": town} if town else {})
    score = {name: {"term": "splits", "region": name, **rule} for name, rule in rules.items()}
    return chainmander.Target(graph, "pop", districts, tolerance, score, **settings)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["county"]),
        ({"county": {"limit": 4}}, ["county"]),
        ({"exempt_oversize": []}, []),
        ({"districts": 1}, None),
        ({"county": {"goal": 30, "form": "pieces"}}, None),
        ({"county": {"weight": 1}}, None),
        ({"region_weights": {"county": 5}}, None),
        ({"hierarchy": "county"}, None),
        ({"hierarchy": False}, ["county"]),
        ({"hierarchy": False, "town": None}, None),
        ({"hierarchy": False, "tree_weight": 0.5}, None),
        ({"tolerance": 0.03}, None),
    ],
)
def test_the_pilot__exempts_only_under_two_tight_rules_that_count_no_pieces(settings, expected):
    target = chamber(**{"town": {"goal": 9}, "hierarchy": "town"} | settings)
    assert choose_exemptions(target, WALK).exempt_oversize == expected


@pytest.mark.parametrize(("towns", "expected"), [(9, "town"), (40, "county")])
def test_hierarchy__goes_to_the_towns_of_a_chamber_if_they_are_hard_to_keep_whole(towns, expected):
    target = chamber(county={"goal": 3}, town={"goal": towns})
    chains = PilotChains(target, WALK, random.Random(1))
    assert choose_hierarchy(target, chains).hierarchy == expected


def test_goals_on_two_levels__are_met_with_the_large_county_exempt():
    target = chainmander.meet_goals(chamber(county={"goal": 3}, town={"goal": 9}), rng=1)
    assert (target.hierarchy, target.trees.exempt) == ("town", ["county"])
    plans = exact.walk(chainmander.cycle_walk(target, 200), target.random_plan(2), 350)[50:]
    counties, towns = np.mean([[*target.measure(plan).values()][1:] for plan in plans], axis=0)
    assert 2 < counties < 3.1 and 8 < towns < 9.1


def test_an_exemption__is_advised_and_then_reaches_the_chains_and_the_store(tmp_path, monkeypatch):
    monkeypatch.setattr(remedies, "_trial", lambda recipe, change: {"listed": None, "steps": 70})
    settings = {"region_weights": {"county": 5}, "steps": 10, "burn_in": 10}
    weighed = piloted(tmp_path, "large", **settings)
    assert 'Set `exempt_oversize: ["county"]`' in remedies.remedies(weighed)[0]
    exempt = piloted(tmp_path, "large", exempt_oversize=["county"], **settings)
    assert exempt.fitted["exempt_oversize"] == ["county"]
    assert "exempt_oversize" not in remedies.remedies(exempt)[0]
    assert weighed.target.trees.edge_weights.sum() > exempt.target.trees.edge_weights.sum()
    chosen = replace(weighed, fitted=weighed.fitted | {"exempt_oversize": ["county"]})
    assert np.array_equal(chosen.target.trees.edge_weights, exempt.target.trees.edge_weights)
    assert len({ChainStore.of(each.fitted, 0, tmp_path).folder for each in (weighed, chosen)}) == 2
