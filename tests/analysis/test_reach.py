"""The gate on chains that agree with one another, and still miss part of the target."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.towns import without_listing, write_town
from chainmander.analysis.analyse import analyse
from chainmander.analysis.diagnostics import reach
from chainmander.config.analysis import Analysis
from chainmander.io.atomic import write_json
from tests.analysis.ensembles import election, make_study, packed_plan, shuffled_plans, store
from tests.analysis.towns import SPACED, even_grid, judged, scattered


def test_gate__weighs_the_plans_that_a_local_chain_finds(tmp_path, monkeypatch):
    monkeypatch.setattr(reach, "STARTS", 0)
    with without_listing():
        gate, seats = judged(scattered(), 2, tmp_path)
    assert gate["worst_rhat"] < 1.01 and gate["least_ess"] > 400
    assert gate["problems"][0] == (
        "The chains keep to 2 distinct plans, and never reach 3 other valid plans with at least "
        "34.6% of the target's probability."
    )
    assert "`tolerance` (2%)" in gate["advice"][0]
    assert seats["verdict"] == "withheld"


def test_gate__weighs_the_plans_that_fresh_starts_find(tmp_path):
    with without_listing():
        gate, _ = judged(scattered(local_plans=0), 2, tmp_path)
    assert "never reach 3 other valid plans" in gate["problems"][0]


def test_gate__fails_few_plans_with_no_other_evidence(tmp_path, monkeypatch):
    monkeypatch.setattr(reach, "STARTS", 0)
    with without_listing():
        gate, _ = judged(scattered(local_plans=0), 2, tmp_path)
    assert gate["status"] == "failed"
    assert gate["problems"][0].startswith("The 1,000 draws hold only 2 distinct plans.")


def test_gate__sets_a_kept_ensemble_against_the_list(tmp_path):
    study = scattered(local_plans=0)
    with without_listing():
        judged(study, 2, tmp_path)
    gate, _ = judged(study, 2, tmp_path)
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


CONTEST = election()
PACKED = packed_plan(CONTEST)


def still_packed(count):
    """Plans that keep the packed district, and deal out the other units at random."""
    plans, free = np.tile(PACKED, (count, 1)), PACKED != 0
    plans[:, free] = np.random.default_rng(4).permuted(plans[:, free], axis=1)
    return plans


@pytest.mark.parametrize(
    ("later", "status", "said"),
    [
        pytest.param(
            np.vstack([still_packed(250), shuffled_plans(150, 9)]), "passed", "", id="joins"
        ),
        pytest.param(still_packed(400), "failed", "share at rank 1 (E, Red)", id="stays"),
        pytest.param(still_packed(40), "passed", "", id="too short to tell"),
        pytest.param(np.tile(PACKED, (400, 1)), "passed", "keeps to 1 distinct plan,", id="frozen"),
    ],
)
def test_gate__asks_whether_a_chain_from_a_gerrymander_joins_the_ensemble(
    tmp_path, later, status, said
):
    plans, local = np.vstack([PACKED, later]), tmp_path / "local"
    found = {"status": "valid", "tested": "packed", "guaranteed": True, "steps": 4}
    write_json(found, local / "status.json")
    chain = pd.DataFrame({"step": range(len(plans)), "assignment": list(plans)})
    chain.to_parquet(local / "chain.parquet")
    study, dataset = (
        make_study([CONTEST], {"packed": PACKED}),
        store(tmp_path, shuffled_plans(1500)),
    )
    analyse(study, dataset, tmp_path, Analysis(), {"packed": local})
    gate = json.loads((tmp_path / "convergence.json").read_bytes())
    assert gate["status"] == status
    assert said in " ".join(gate["problems"] + gate["notes"])


def test_novelty__counts_a_plan_that_repeats_at_once_as_new():
    assert reach.novelty(np.array([1, 1, 2, 2, 3, 3, 4, 1]), [4, 4]) == 5 / 8
