"""Results by district and pieces on the ground, from a study's files to its page."""

import re
from unittest.mock import Mock

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from chainmander import open_study
from chainmander.analysis.comparison import Reference
from chainmander.analysis.criteria import ON_GROUND, criteria_table
from chainmander.sampling.dataset import Dataset
from tests.report.studies import QUICK, TWO_PARTIES, run_study, write_grid
from tests.report.test_study import section, source, words


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The unit u00, in the south-west corner, also owns a patch in the middle of u18."""
    root = tmp_path_factory.mktemp("patch")
    write_grid(root)
    grid = gpd.read_parquet(root / "grid.parquet").set_index("id")
    patch = grid.geometry["u18"].buffer(-400)
    grid.loc["u00", "geometry"] = grid.geometry["u00"].union(patch)
    grid.loc["u18", "geometry"] = grid.geometry["u18"].difference(patch)
    grid.reset_index().to_parquet(root / "grid.parquet")
    plans = {"packed": {"column": "columns"}, "square": {"column": "quarters"}}
    settings = {"plans": plans, "ensembles": {"e": QUICK | {"plans": 200}}}
    with pytest.MonkeyPatch.context() as stubs:  # figures take most of a report's time
        stubs.setattr("chainmander.report.study.chart", lambda *_, **__: None)
        stubs.setattr("chainmander.report.study.publish", lambda *_: Mock(link=""))
        return open_study(run_study(root, "s", elections={"E": TWO_PARTIES}, **settings))


def test_report__names_the_districts_and_units_in_pieces(study):
    text = section(study.path, "ground")
    count = 'the plan "packed" has 1 of its 4 districts in pieces on the ground.'
    assert f"{count} In 1, the only cause is a unit in several parts." in text
    assert count in words(source(study.path).split("<h2")[0])
    assert "0 1 detached piece u00 (part) 0.0400" in text
    assert 'the plan "square" has none of its 4 districts in pieces' in text


def test_criteria__count_the_sampled_plans_pieces_as_a_dissolve_does(study):
    ensemble, shapes = study.ensembles["e"], study.units.geometry.to_numpy()
    plans = np.concatenate(list(ensemble.batches()))
    outlines = [shapely.coverage_union_all(shapes[plan == plan[0]]) for plan in plans]
    broken = np.mean(shapely.get_num_geometries(outlines) > 1)
    rows = ensemble.table("criteria", criterion=ON_GROUND)
    assert rows["value"].tolist() == [1, 0]
    assert 0 < broken < 1 and rows["ensemble_mean"].tolist() == pytest.approx([broken] * 2)


def test_criteria__measure_contiguity_if_a_frozen_district_is_in_pieces(study, tmp_path):
    ensemble = study.ensembles["e"]
    for name in ("convergence.json", "diagnostics.csv"):
        (tmp_path / name).write_bytes((ensemble.path / name).read_bytes())
    stripes = (np.arange(64) // 8 % 4).astype(np.uint16)
    sample = {"chain": [0] * 8, "assignment": [stripes] * 8}
    pd.DataFrame(sample).to_parquet(tmp_path / "sample.parquet")
    dataset = Dataset(ensemble.path)
    dataset.info["rules"] = {"freeze": {"in_pieces": ["1"]}}
    table = criteria_table(ensemble.target, Reference(dataset), {}, [], tmp_path, study.path)
    assert table.set_index("criterion").loc[["districts_in_pieces", ON_GROUND], "min"].eq(4).all()


def test_criteria__count_the_pieces_of_a_region_whose_oversize_ones_are_exempt(hostile):
    ensemble = open_study(hostile).ensembles["neutral"]
    units, dataset = pd.read_parquet(hostile / "units.parquet"), Dataset(ensemble.path)
    plan = dataset.plan(0, 0)
    for exempt in ([], ["county"]):
        dataset.info["exempt_oversize"] = exempt
        given = ensemble.target, Reference(dataset), {"p": plan}, ["county"], ensemble.path
        values = criteria_table(*given).set_index("criterion")["value"]
        assert ("pieces_county" in values) == bool(exempt)
    assert values["pieces_county"] == len(set(zip(units["county"], plan, strict=True)))


def test_report__follows_each_district(study):
    text = section(study.path, "shares")
    assert "It uses all 200 plans." in text
    votes = study.votes["E"].groupby(study.plans["packed"]).sum()
    table = text.split('each district of the plan "packed"')[1].split("of the plan")[0]
    for district, row in votes.iterrows():
        won = "won" if row["Republican"] > row["Democratic"] else "not won"
        assert re.search(rf" {district} {row['Republican'] / row.sum():.1%} {won} \d", table)
