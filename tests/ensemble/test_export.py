"""`chainmander export`: whatever is written gives the same plans when it is read back."""

import json
import os
import shutil
from pathlib import Path
from tempfile import mkdtemp

import binary_ensemble
import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chainmander.cli import main
from chainmander.config.project import load_config
from chainmander.ensemble import part_writer
from chainmander.ensemble.formats import WRITERS, _base
from tests.ensemble.foreign import IDS, UNITS, build, imported, json_lines, plans_of, snakes
from tests.prepare.studies import Built
from tests.prepare.test_census import census

ENSEMBLE = "results/studies/s/e"
PLANS = snakes(6)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export(*arguments, fails=False):
    result = CliRunner().invoke(main, ["export", *map(str, arguments)], catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def write_manifest(study):
    config = load_config({"studies": {"s": study}}).model_dump(mode="json")
    Path("results/manifest.json").write_text(json.dumps({"config": config, "inputs": {}}))


NAMES = {
    "zeros": IDS,
    "numbers": [str(place) for place in np.argsort(np.argsort(IDS))],
    "text": [f'=Ñ, "{unit}"' for unit in IDS],
}


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    lengths=st.lists(st.sampled_from([1, 2, 3, 17, 36, 37]), min_size=1, max_size=3),
    names=st.sampled_from(list(NAMES)),
    weighted=st.booleans(),
    seed=st.integers(0, 99),
)
def test_ensemble__is_the_same_when_read_back(
    tmp_path, monkeypatch, lengths, names, weighted, seed
):
    os.chdir(mkdtemp(dir=tmp_path))
    monkeypatch.setattr(_base, "LABELS_IN_A_BATCH", 300)
    monkeypatch.setattr(part_writer, "_LABELS_IN_A_PART", 1)
    study, count = build(UNITS.assign(ID=NAMES[names])), sum(lengths)
    extras = {"chain": np.arange(len(lengths)).repeat(lengths).tolist()}
    if weighted := weighted and count > 1:
        extras["weight"] = np.random.default_rng(seed).lognormal(0, 9, count).tolist()
    first = imported(study, json_lines(snakes(count, seed), **extras))
    for suffix, form in WRITERS.items():
        if weighted and not form.holds_weights:
            assert "cannot hold weights" in export(ENSEMBLE, f"out{suffix}", "--all", fails=True)
            assert not list(Path().glob(f"out{suffix}*"))
            continue
        said = export(ENSEMBLE, f"out{suffix}", "--all")
        back = imported(study, f"out{suffix}", "back")
        assert np.array_equal(plans_of(back), plans_of(first)), suffix
        if form.holds_chains or len(lengths) == 1:
            pd.testing.assert_frame_equal(back.scalars(), first.scalars(), check_exact=True)
        else:
            assert f"with {', '.join(map(str, lengths))} plans" in said


def test_ensemble__is_read_by_other_libraries():
    imported(build(), json_lines(PLANS, chain=[0, 0, 0, 0, 1, 1]))
    for suffix in (".csv", ".jsonl", ".ben"):
        export(ENSEMBLE, f"out{suffix}", "--all")
    matrix = pd.read_csv("out.csv", dtype={"id": str}).set_index("id")
    assert (matrix.loc[IDS].T == PLANS).all(axis=None) and matrix.columns[-1] == "chain1_draw1"
    binary_ensemble.encode_jsonl_to_ben("out.jsonl", "theirs.ben")
    order = pd.read_csv("out.ben.units.csv", dtype=str)["id"]
    for file in ("out.ben", "theirs.ben"):
        plans = pd.DataFrame(list(binary_ensemble.BenDecoder(file)), columns=order)
        assert (plans[IDS] == PLANS).all(axis=None)


@pytest.mark.parametrize("name", ["p.csv", "p.geojson", "p.gpkg", "p.shp", "p.zip", "p.shp.zip"])
def test_plan__is_the_same_when_read_back(name):
    imported(build(), json_lines(PLANS))
    export(ENSEMBLE, f"sent/{name}", "--draw", 4)
    plan = {"file": f"sent/{name}", "column": "district"}
    back = Built({"units.parquet": UNITS}, districts=3, plans={"p": plan})
    assert back.plan()[IDS].astype(int).tolist() == PLANS[4].tolist()
    assert not list(Path("sent").glob(".*"))
    if name != "p.csv":
        people = UNITS["POP"].groupby(PLANS[4]).sum()
        assert gpd.read_file(f"sent/{name}")["population"].tolist() == people.tolist()


def test_blocks__get_their_unit_s_district():
    blocks = pd.DataFrame({"unit": IDS * 2, "n": [*UNITS["POP"] - 1, *[1] * 36]})
    blocks = blocks.assign(block=[f"0900{row:011d}" for row in blocks.index])
    pd.concat([blocks, pd.DataFrame([{"unit": "sea", "n": 0, "block": "1"}])]).to_csv("blocks.csv")
    known = {"file": "blocks.csv", "id": "block", "population": "n", "unit": "unit"}
    study = build(blocks=known)
    imported(study, json_lines(PLANS))
    assert "Run the pipeline to its end" in export(ENSEMBLE, "p.csv", "--blocks", fails=True)
    write_manifest(study | {"blocks": None})
    assert "Give it `blocks` or `census`" in export(ENSEMBLE, "p.csv", "--blocks", fails=True)
    write_manifest(study)
    os.chdir("results")
    assert "1 block with 0 people" in export("studies/s/e", "p.csv", "--blocks", "--draw", 2)
    written = pd.read_csv("p.csv", dtype={"GEOID": str}).set_index("GEOID")["district"]
    assert written[blocks["block"]].tolist() == PLANS[2].tolist() * 2 and len(written) == 72
    os.chdir("..")
    plans = {"p": {"file": "results/p.csv"}}
    back = Built({"units.parquet": UNITS}, districts=3, blocks=known, plans=plans)
    assert back.plan()[IDS].astype(int).tolist() == PLANS[2].tolist()


def test_blocks__come_from_the_census():
    study = {"districts": 2, "census": census(2020, "tract")}
    built = Built(folder="results/studies/s", **study)
    write_manifest(study)
    ids = built.units.index.tolist()
    imported(study, json_lines([dict(zip(ids, [1, 1, 2, 2], strict=True))]))
    export(ENSEMBLE, "p.csv", "--blocks")
    written = pd.read_csv("p.csv", dtype=str)
    assert len(written) == 64
    assert written["GEOID"].str[:11].isin(ids[2:]).equals(written["district"] == "2")
    shutil.rmtree("resources")
    assert "`chainmander run resources/" in export(ENSEMBLE, "q.csv", "--blocks", fails=True)


def test_given_plan__keeps_its_names():
    build(districts=2, plans={"halves": {"column": "HALF"}})
    export("results/studies/s/given/halves.csv", "p.gpkg")
    assert gpd.read_file("p.gpkg")["district"].tolist() == ["E", "W"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([ENSEMBLE, "p.ben"], "add --all"),
        ([ENSEMBLE, "p.shp", "--force", "--blocks"], "is a CSV"),
        ([ENSEMBLE, "p.gpkg", "--all"], "end the name p.gpkg in .jsonl"),
        ([ENSEMBLE, "p.csv", "--all", "--chain", 0], "for one plan"),
        ([ENSEMBLE, "p.shp"], "p.dbf exists"),
        (["units.parquet", "p.csv"], "neither an ensemble's folder nor"),
    ],
)
def test_export__says_what_is_wrong(arguments, message):
    imported(build(), json_lines(PLANS))
    Path("p.dbf").touch()
    assert message in export(*arguments, fails=True)
    assert list(Path().glob("p.*")) == [Path("p.dbf")]


def test_ensemble__is_not_written_on_other_units():
    imported(build(), json_lines(PLANS))
    build(UNITS.assign(POP=[5000, *UNITS["POP"][1:]]))
    assert "drawn on other units" in export(ENSEMBLE, "p.ben", "--all", fails=True)
    assert not list(Path().glob("*p.ben*"))
