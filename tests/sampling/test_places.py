"""Where a plan meets its limits, and how the pilot spreads its starts over such places."""

import random
from dataclasses import replace
from itertools import cycle

import networkx as nx
import numpy as np
import pytest

import chainmander
from chainmander.markov.mixing import ess
from chainmander.sampling.adaptation import thinning
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.adaptation.places import most_unlike, placed_terms, places
from chainmander.sampling.adaptation.watched import Watched, tail_allowance
from chainmander.sampling.samplers import sampler_kind

GROUP = [10, 10, 0, 0, 0, 0, 0, 10, 10]
MAJORITY = {"term": "opportunity", "group": "group", "total": "pop", "share": 0.6}
# Plans of a row of nine units, by which ends have a district where the group is a majority.
WEST, WEST_AGAIN, EAST, BOTH = (
    np.repeat([0, 1, 2], sizes) for sizes in ([2, 3, 4], [2, 2, 5], [4, 3, 2], [2, 5, 2])
)


def target(**score):
    graph = nx.path_graph(len(GROUP))
    for unit, group in enumerate(GROUP):
        graph.nodes[unit].update(pop=10, group=group, county=f"c{unit // 3}")
    return chainmander.Target(graph, "pop", 3, 0.7, score or {"majority": MAJORITY | {"limit": 1}})


def test_placed_terms__are_the_limits_on_kinds_of_district():
    mixed = target(
        limited=MAJORITY | {"limit": 1},
        weighted=MAJORITY | {"weight": 1},
        splits={"region": "county", "limit": 3},
        cut_edges={"limit": 2},
        own={"term": "python", "function": len, "limit": 3},
    )
    assert placed_terms(mixed) == ["limited"]


@pytest.mark.parametrize("numbers", [[0, 1, 2], [2, 0, 1]])
def test_places__give_each_unit_the_share_of_its_district(numbers):
    limited = target()
    found = places(limited, limited.partition(np.array(numbers)[EAST]))
    assert found.tolist() == [[0.5] * 4 + [0] * 3 + [1] * 2]


def test_places__are_none_without_such_a_limit():
    free = target(cut_edges={"limit": 2})
    assert places(free, free.partition(WEST)).shape == (0, len(GROUP))


@pytest.mark.parametrize(
    ("plans", "count", "expected"),
    [
        ([WEST, WEST_AGAIN, BOTH, EAST], 2, [0, 3]),
        ([WEST, WEST_AGAIN, BOTH, EAST], 3, [0, 3, 2]),
        (
            [WEST, 2 - WEST, (WEST + 1) % 3],
            3,
            [0, 1, 2],
        ),  # all in one place, and none is taken twice
    ],
)
def test_most_unlike__takes_the_furthest_in_turn(plans, count, expected):
    assert np.array_equal(most_unlike(target(), plans, count), [plans[i] for i in expected])


def test_pilot_chains__start_in_a_place_that_one_plan_in_twelve_has():
    found = cycle([WEST] * 10 + [EAST, WEST])
    kind = replace(sampler_kind("cycle_walk"), start=lambda target, rng: next(found))
    plans = PilotChains(target(), kind, random.Random(1)).plans
    assert np.array_equal(plans, [WEST, EAST, WEST, WEST])


def test_mixing__is_judged_on_the_tail_where_a_rare_place_shows():
    """One chain spends a fifth of its time in a place with the highest values."""
    watched = Watched(target())
    seen = np.random.default_rng(1).normal(size=(1, 4, 600)).repeat(len(watched.names), axis=0)
    seen[:, 0, 100:220] += 10
    sizes = dict(zip(watched.names, watched.effective_sizes(seen), strict=True))
    ranked = sizes["the district at rank 3 on `majority` (allowing for rare places)"]
    assert ranked < thinning.ENOUGH < sizes["`cut_edges`"]


def test_tails_of_few_districts__count_for_a_third_and_can_still_mix():
    watched = Watched(target())
    seen = np.random.default_rng(1).normal(size=(1, 4, 150)).repeat(len(watched.names), axis=0)
    size = watched.effective_sizes(seen).min()
    assert thinning.ENOUGH < size == pytest.approx(ess(seen[0], "tail") / 3)


def test_tail_allowance__lengthens_a_pilot_but_does_not_fail_it(monkeypatch):
    monkeypatch.setattr(thinning, "DOUBLINGS", 1)
    monkeypatch.setattr(f"{Watched.__module__}.tail_allowance", lambda districts: 1000)
    chains = PilotChains(target(), sampler_kind("cycle_walk"), random.Random(1))
    lengths = [each.findings for each in thinning.measure_mixing(target(), chains)]
    assert [(each["least_ess"], each["mixed"]) for each in lengths] == [(0, False), (0, True)]


def test_tail_allowance__fades_as_districts_grow_many():
    assert [round(tail_allowance(k), 1) for k in (2, 6, 14, 52, 400)] == [3, 2.9, 1.9, 1, 1]
