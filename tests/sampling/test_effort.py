"""The cycle walk's effort: it changes where moves are tried, and never the distribution."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import chainmander
from chainmander.errors import InputError
from chainmander.sampling.adaptation import thinning
from chainmander.sampling.adaptation.pilot_chains import PilotChains
from chainmander.sampling.adaptation.places import district_values
from chainmander.sampling.adaptation.slow_spots import (
    EVEN_SHARE,
    MEAN_EFFORT,
    SlowSpots,
    can_aim,
    slowness,
)
from chainmander.sampling.kernels.walks import INNER, PAIRS, SHORT, Mix
from chainmander.sampling.mixes import aim_for, evenly_spaced
from chainmander.sampling.proposals import Sampler
from chainmander.sampling.recipe import pack, unpack
from chainmander.sampling.samplers import sampler_kind
from chainmander.sampling.store.chain_store import ChainStore
from tests.sampling import exact
from tests.sampling.test_pilot import piloted

SIDE = 16
WEST = np.arange(SIDE**2) % SIDE < SIDE // 2


def grid_target(**settings):
    graph = exact.grid(SIDE)
    for unit, row in graph.nodes.items():
        row["county"] = f"{unit // (4 * SIDE)}-{unit % SIDE // 4}"
    return chainmander.Target(graph, "pop", 16, 0.2, **settings)


@pytest.mark.parametrize(
    ("shape", "regions"), [((12, 8, 4, 0.35), {"county": 4.0, "town": 0.5}), ((11, 3, 5, 0.5), {})]
)
def test_aimed_cycles__match_enumeration(shape, regions):
    """One unit has nearly all the effort, and no merge-split is there to hide a bias."""
    small = exact.case(*shape)
    target = small.target(region_weights=regions)
    aim = aim_for(target.problem, 1 + 1000 * (np.arange(shape[0]) == 3))
    mix = Mix(np.array([PAIRS, INNER, PAIRS | SHORT, INNER, PAIRS]), 0.0, aim=aim)
    counts = small.counts(target, Sampler("cycle_walk", target, 300, 1, mix), 6000)
    assert exact.fit(counts, [exact.tau(small.nx, plan, regions) for plan in small.plans]) > 1e-4


@pytest.mark.parametrize("side", [WEST, ~WEST])
def test_cycle_walk__moves_units_most_where_the_effort_is(side):
    target = grid_target()
    walk = chainmander.cycle_walk(target, 1, effort=np.where(side, 100, 1))
    plans = np.array([plan.codes for plan in exact.walk(walk, target.random_plan(1), 600)])
    changes = (plans[1:] != plans[:-1]).sum(axis=0)
    assert changes[side].sum() > 2 * changes[~side].sum() > 0


@pytest.mark.parametrize(
    "effort", [[1, 2], 3, WEST * 1, WEST - 2.0, np.where(WEST, 1, np.inf), WEST * np.nan, "x" * 256]
)
def test_cycle_walk__refuses_an_effort_that_is_not_a_positive_number_for_each_unit(effort):
    with pytest.raises(InputError, match="positive number for each of the 256 units"):
        chainmander.cycle_walk(grid_target(), effort=effort)


def test_cycle_walk__refuses_an_effort_under_a_hierarchy():
    with pytest.raises(InputError, match="`hierarchy`"):
        chainmander.cycle_walk(grid_target(hierarchy="county"), effort=1 + WEST)


@given(st.lists(st.integers(0, 1000), min_size=1).filter(any), st.integers(1, 500))
def test_evenly_spaced__repeats_each_index_within_one_of_its_share(weights, count):
    repeats = np.bincount(evenly_spaced(np.array(weights), count), minlength=len(weights))
    assert (abs(repeats - count * np.array(weights) / sum(weights)) <= 1).all()
    assert not repeats[np.equal(weights, 0)].any()


def test_slowness__is_all_of_what_chains_keep_and_little_of_noise():
    noise = np.random.default_rng(1).normal(size=(4, 150))
    stuck = np.arange(4.0)[:, None].repeat(150, axis=1)
    found = slowness(np.array([stuck, noise, 0 * noise + 0.3]))
    assert found == pytest.approx([1, 1 / 30, 0], abs=0.02)


def test_effort__goes_to_the_side_that_was_neglected():
    target = grid_target(region_weights={"county": 5})
    spots = SlowSpots(target)
    walk = chainmander.cycle_walk(target, 30, effort=np.where(WEST, 1, 1000))
    chains = [exact.walk(walk, target.random_plan(seed), 150, seed) for seed in range(4)]
    rows = [[spots.read(plan, district_values(target, plan)) for plan in run] for run in chains]
    seen = np.array(rows).transpose(2, 0, 1)
    effort = spots.effort(seen, None)
    assert effort[WEST].mean() > 1.5 * effort[~WEST].mean()
    assert effort.mean() == pytest.approx(MEAN_EFFORT, rel=0.15)
    assert effort.min() >= int(EVEN_SHARE * MEAN_EFFORT)
    assert (spots.effort(0 * seen, None) == MEAN_EFFORT).all()


@pytest.mark.parametrize(
    ("sampler", "settings", "expected"),
    [
        ("cycle_walk", {"region_weights": {"county": 5}}, True),
        ("cycle_walk", {"score": {"cut_edges": 0.1}}, True),
        ("cycle_walk", {"score": {"cut_edges": {}}}, False),
        ("cycle_walk", {"region_weights": {"county": 5}, "hierarchy": "county"}, False),
        ("merge_split", {"region_weights": {"county": 5}}, False),
    ],
)
def test_the_pilot__aims_only_the_plain_cycle_walk_under_some_rule(sampler, settings, expected):
    assert can_aim(grid_target(**settings), sampler_kind(sampler)) == expected


def test_a_length_of_the_pilot__keeps_only_its_terms_in_memory():
    """The pilot holds every length, and the spots' draws of one can take 60 MB."""
    target = grid_target(region_weights={"county": 5})
    chains = PilotChains(target, sampler_kind("cycle_walk"), random.Random(1))
    (cuts,) = next(thinning.measure_mixing(target, chains)).values.values()
    assert cuts.base.size == cuts.size


def test_the_chains__take_the_pilot_s_effort_and_are_stored_by_it(tmp_path, monkeypatch):
    monkeypatch.setattr(thinning, "ENOUGH", np.inf)
    monkeypatch.setattr(thinning, "DOUBLINGS", 1)
    recipe = piloted(tmp_path, region_weights={"county": 5})
    effort, start = unpack(recipe.fitted["effort"]), recipe.target.random_plan(1)
    walks = recipe.proposal(50), chainmander.cycle_walk(recipe.target, 50, effort=effort)
    own, same = (walk(start, rng=random.Random(1)).codes for walk in walks)
    assert np.ptp(effort) > 0
    assert (own == same).all()
    other = replace(recipe, fitted=recipe.fitted | {"effort": pack(effort[::-1])})
    assert (other.proposal(50)(start, rng=random.Random(1)).codes != own).any()
    assert len({ChainStore.of(each.fitted, 0, tmp_path).folder for each in (recipe, other)}) == 2
