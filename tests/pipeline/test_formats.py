"""Stored files that every later release must open. Add a folder for a new format; edit none."""

import gerrychain
import numpy as np
import pandas as pd

from chainmander.ensemble.export import export_plan
from chainmander.pipeline.provenance.verify import verify
from chainmander.sampling.dataset import Dataset
from tests.conftest import ROOT

RESULTS = ROOT / "tests/fixtures/format-1"
STUDY = RESULTS / "studies/iowa"


def test_format_1__verifies():
    found = verify(RESULTS)
    assert (found.faults, found.plans) == ([], 41)


def test_format_1__opens_alike_in_chainmander_pandas_and_gerrychain():
    dataset, table = Dataset(STUDY / "neutral"), pd.read_parquet(STUDY / "neutral/plans")
    graph = gerrychain.Graph.from_json(str(STUDY / "graph.json"))
    assert (dataset.info["format_version"], len(graph.nodes), len(table)) == (1, 99, 41)
    assert np.array_equal(np.concatenate(list(dataset.batches())), np.stack(table["assignment"]))
    updaters = {"people": gerrychain.updaters.Tally("population", alias="people")}
    for row in dataset.scalars().itertuples():
        labels = dataset.plan(row.chain, row.draw).tolist()
        plan = gerrychain.Partition(graph, dict(zip(graph.nodes, labels, strict=True)), updaters)
        assert len(plan["cut_edges"]) == row.cut_edges == row.score_cut_edges
        assert gerrychain.constraints.contiguous(plan)
        assert all(abs(people / (3_046_355 / 4) - 1) <= 0.01 for people in plan["people"].values())


def test_format_1__exports_a_plan(tmp_path):
    export_plan(STUDY / "neutral", 1, 19, tmp_path / "plan.csv")
    assert pd.read_csv(tmp_path / "plan.csv")["district"].nunique() == 4
