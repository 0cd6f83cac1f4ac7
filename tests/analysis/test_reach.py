"""The gate on chains that agree with one another, and still miss part of the target."""

import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from benchmarks.towns import without_listing, write_town
from benchmarks.true_towns import Town
from chainmander.analysis.diagnostics import probes
from chainmander.analysis.diagnostics.coverage import novelty
from chainmander.config.project import StudySettings
from chainmander.sampling.recipe import Recipe
from tests.analysis.ensembles import election, make_study, run, shuffled_plans
from tests.analysis.towns import FOLDER, SPACED, even_grid, gate_of, judged, scattered

UNLUCKY = 7  # a seed at which all the pilot's chains start in the same group of plans


@pytest.mark.parametrize("local_plans", [0, 200])
def test_gate__weighs_the_plans_near_a_given_one(tmp_path, monkeypatch, local_plans):
    monkeypatch.setattr(probes, "STARTS", 0)
    with without_listing():
        gate, seats = judged(scattered(local_plans), UNLUCKY, tmp_path)
    assert gate["worst_rhat"] < 1.01 and gate["least_ess"] > 400
    assert gate["problems"][0] == (
        "The chains keep to 2 distinct plans, and never reach 3 other valid plans with at least "
        "34.6% of the target's probability."
    )
    assert "`tolerance` (2%)" in gate["advice"][0]
    assert seats["verdict"] == "withheld"


def test_gate__weighs_the_plans_that_fresh_starts_find(tmp_path):
    with without_listing():
        gate = gate_of(scattered().model_copy(update={"plans": {}}), UNLUCKY, tmp_path)
    assert "never reach 3 other valid plans" in gate["problems"][0]


def test_gate__fails_few_plans_with_no_other_evidence(tmp_path, monkeypatch):
    monkeypatch.setattr(probes, "STARTS", 0)
    with without_listing():
        gate = gate_of(scattered().model_copy(update={"plans": {}}), UNLUCKY, tmp_path)
    assert gate["status"] == "failed"
    assert gate["problems"][0].startswith("The 1,000 draws hold only 2 distinct plans.")


def test_gate__sets_a_kept_ensemble_against_the_list(tmp_path):
    study = scattered(local_plans=0)
    with without_listing():
        judged(study, UNLUCKY, tmp_path)
    gate, _ = judged(study, UNLUCKY, tmp_path)
    assert (gate["status"], gate["listed"], gate["distinct_plans"]) == ("failed", None, 2)
    assert "3 other valid plans with 34.6%" in gate["problems"][0]
    assert "`redraw_before:" in gate["advice"][0]


def test_gate__passes_a_gerrymander_that_is_cut_off_but_has_no_weight(tmp_path):
    """The adopted plan's group has more cut edges, and so under 0.1% of this target."""
    study = scattered(score={"cut_edges": 6.5}, **SPACED)
    with without_listing():
        judged(study, 2, tmp_path)
    gate, seats = judged(study, 2, tmp_path)
    assert (gate["status"], gate["distinct_plans"]) == ("passed", 1)
    assert seats["verdict"] == "outlier"


def test_gate__passes_chains_that_repeat_many_plans(tmp_path):
    town, given = even_grid(5)
    with without_listing():
        gate, _ = judged(write_town(town, given, tmp_path), 1, tmp_path)
    assert gate["status"] == "passed" and 400 < gate["distinct_plans"] < 2000


def test_gate__holds_an_approximate_sampler_to_the_list(tmp_path):
    town, given = even_grid(3)
    study = write_town(
        replace(town, ensemble=town.ensemble | {"sampler": "recom"}), given, tmp_path
    )
    gate, _ = judged(study, 1, tmp_path)
    assert (gate["status"], gate["listed"], gate["distinct_plans"]) == ("passed", None, 10)
    gate, _ = judged(scattered(sampler="recom", **SPACED), 2, tmp_path / "scattered")
    assert gate["problems"][0].endswith("only 2 distinct plans. The rules allow 5.")


def test_gate__notes_the_listed_plans_that_an_approximate_sampler_missed(tmp_path):
    town, given = even_grid(5)
    gate = gate_of(write_town(town, given, tmp_path, sampler="recom"), 1, tmp_path)
    missed = 4006 - gate["distinct_plans"]  # OEIS A172477
    assert gate["status"] == "passed" and gate["distinct_plans"] > 400
    assert f"allow 4,006 plans, and the chains never drew {missed:,} of" in gate["notes"][-1]


def glued(folder, plans=("adopted",), local_plans=0, **ensemble):
    """The scattered town, joined to a grid so that hardly any plan is drawn twice.

    With seed 9 every chain starts in the town's larger group, and misses a third of the target.
    """
    town, edges = pd.read_csv(FOLDER / "town.csv"), pd.read_csv(FOLDER / "edges.csv")
    people, grid = round(town["pop"].sum() / 135), nx.grid_2d_graph(9, 9)
    ids = {cell: f"g{cell[0]}_{cell[1]}" for cell in grid}
    reds = np.random.default_rng(0).integers(people, size=81)
    rows = [("city", 4762, 1000, 3000, 6)]
    rows += [
        (ids[c], people, r, people - r, 7 + c[0] // 3) for c, r in zip(grid, reds, strict=True)
    ]
    pairs = [("u24", "city"), ("city", "g0_0"), *((ids[a], ids[b]) for a, b in grid.edges)]
    more = pd.DataFrame(rows, columns=["id", "pop", "R", "D", "CD"])
    pd.concat([town, more]).to_csv(folder / "town.csv", index=False)
    pd.DataFrame([*edges.values, *pairs], columns=edges.columns).to_csv(
        folder / "edges.csv", index=False
    )
    study = scattered(local_plans, **{"steps": 72, "burn_in": 1000} | ensemble).model_dump()
    study["units"] |= {"file": str(folder / "town.csv"), "edges": str(folder / "edges.csv")}
    study["plans"] = {name: study["plans"][name] for name in plans}
    return StudySettings.model_validate(study | {"districts": 9})


@pytest.mark.parametrize(
    "settings", [{}, {"local_plans": 20}, {"burn_in": 20_000}, {"steps": 10}, {"sampler": "recom"}]
)
def test_gate__fails_a_given_plan_that_is_cut_off_whatever_the_settings(tmp_path, settings):
    with without_listing():
        gate = gate_of(glued(tmp_path, **settings), 9, tmp_path)
    assert gate["distinct_plans"] > 900 and gate["least_ess"] > 400
    (problem,) = gate["problems"]
    assert problem.startswith("A chain from the valid plan 'adopted' stays where")


def test_gate__finds_a_missed_part_from_random_starts_alone(tmp_path):
    with without_listing():
        gate = gate_of(glued(tmp_path, plans=()), 9, tmp_path)
    (problem,) = gate["problems"]
    assert problem.startswith("A chain from a random valid plan stays where")
    assert "`tolerance` (2%)" in gate["advice"][1]


def comb(folder, **ensemble):
    """A grid that votes evenly, and a plan of two interlocking combs, each of which is a town."""
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 12))
    first = {u for u in graph if u % 12 < 2 or (u % 12 < 10 and u // 24 % 2 == 0)}
    for unit in graph:
        graph.nodes[unit].update(pop=100, R=60, D=40, town=int(unit in first))
    plan = frozenset([frozenset(first), frozenset(graph) - first])
    settings = {"tolerance": 0.02, "plans": 1000, "steps": 40, "burn_in": 400} | ensemble
    study = write_town(Town(graph, 2, settings, [], []), {"comb": plan}, folder).model_dump()
    study["units"]["regions"] = {"town": "town"}
    return StudySettings.model_validate(study | {"analysis": {"local_plans": 0}})


def test_gate__fails_one_plan_that_holds_nearly_all_of_the_target(tmp_path):
    """The 144 units have under e^155 spanning trees, and every other plan loses e^-240."""
    study = comb(tmp_path, plans=600, steps=80, score={"splits": {"region": "town", "weight": 120}})
    with without_listing():
        gate = gate_of(study, 2, tmp_path)
    assert gate["distinct_plans"] == 600
    (problem,) = gate["problems"]
    assert "on cut_edges. It keeps to 1 distinct plan, whose probability may be too" in problem


@pytest.mark.parametrize(
    ("held", "burn_in", "notes"),
    [
        pytest.param(300, 400, 0, id="slow"),
        pytest.param(700, 400, 1, id="frozen"),
        pytest.param(700, 20_000, 0, id="within the burn-in"),
    ],
)
def test_gate__passes_a_gerrymander_that_is_slow_to_leave(
    tmp_path, monkeypatch, held, burn_in, notes
):
    """The sampler is made to stay at the comb, which has little weight, for `held` calls."""
    real, calls = Recipe.proposal, itertools.count()

    def proposal(recipe, steps=None):
        move = real(recipe, steps)

        def sticky(plan, rng):
            stays = recipe.target.measure(plan)["cut_edges"] == 52 and next(calls) < held
            return recipe.target.partition(plan) if stays else move(plan, rng=rng)

        return sticky

    monkeypatch.setattr(Recipe, "proposal", proposal)
    with without_listing():
        gate = gate_of(comb(tmp_path, burn_in=burn_in), 2, tmp_path)
    assert gate["status"] == "passed" and next(calls) >= min(held, 512)
    assert sum("keeps to 1 distinct plan, with too little" in n for n in gate["notes"]) == notes


def test_gate__keeps_random_starts_to_their_budget_and_says_so(tmp_path, monkeypatch):
    """4% of 1,000 plans is 40, and a start that joins at once takes as many steps as 8."""
    monkeypatch.setattr(probes, "SMALL_MAP", 0)
    with without_listing():
        gate = gate_of(comb(tmp_path), 2, tmp_path)
    assert gate["status"] == "passed" and "from 5 of its 20 random starts" in gate["notes"][-1]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"plans": 4}, "it has too few plans"),
        ({"steps": 1, "plans": 400}, "its effective sample size is too small"),
    ],
)
def test_gate__leaves_short_chains_their_own_advice(tmp_path, settings, reason):
    with without_listing():
        gate = gate_of(comb(tmp_path, **settings), 2, tmp_path)
    assert gate["status"] == "failed" and "A chain from" not in " ".join(gate["problems"])
    assert gate["advice"][0].startswith("Raise") and "Ease a rule" not in " ".join(gate["advice"])
    assert gate["notes"][-1].endswith(f"join the ensemble, since {reason}.")


def test_gate__notes_a_given_plan_that_has_no_valid_plan_near_it(tmp_path):
    with without_listing():
        gate = gate_of(comb(tmp_path, score={"cut_edges": {"limit": 20}}, plans=600), 2, tmp_path)
    assert any(n.startswith("No valid plan was found near the plan 'comb'") for n in gate["notes"])


def test_gate__notes_that_it_cannot_run_chains_with_no_recipe(tmp_path):
    gate = run(tmp_path, make_study([election()], {}), shuffled_plans(1500))["convergence"]
    assert gate["status"] == "passed" and gate["notes"][-1].endswith("its target is not known.")


def test_novelty__counts_a_plan_that_repeats_at_once_as_new():
    assert novelty(np.array([1, 1, 2, 2, 3, 3, 4, 1]), [4, 4]) == 5 / 8
