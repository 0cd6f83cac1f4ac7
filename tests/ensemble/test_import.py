"""Importing: the order of units, the rules, chains and weights, and ALARM's own files."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from chainmander import InputError
from chainmander.config.project import StudySettings, load_config
from chainmander.ensemble import part_writer
from chainmander.ensemble.importing import import_ensemble
from chainmander.io import r_objects
from chainmander.pipeline.provenance.plan_checks import Rules, check_imported_plans
from chainmander.prepare.graph.build import build_graph
from tests.ensemble.foreign import (
    IDS,
    UNITS,
    as_stored,
    build,
    by_unit,
    imported,
    json_lines,
    plans_of,
    snakes,
)

PLANS = snakes(40)
STORED = as_stored(PLANS)
BARE = {"districts": 2, "units": {"file": "u.shp", "population": "POP"}}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def settings(**ensembles):
    return load_config({"studies": {"s": BARE | {"ensembles": ensembles}}}).studies["s"]


def test_rules__are_an_ensemble_s_own_or_the_first_drawn_one_s():
    study = settings(
        a={"file": "a.rds"},
        b={"file": "b.rds", "score": {"cut_edges": 0}},
        first={"tolerance": "25%", "score": {"reock": 1}, "within": "county"},
        second={"tolerance": 0},
    )
    assert list(study.drawn_ensembles) == ["first", "second"]
    assert study.rules_for("a") == ("first", 0.25, {"reock": 1}, {"within": ["county"]}, [])
    assert study.rules_for("b") == ("b", None, {"cut_edges": 0}, {}, [])
    assert study.rules_for("second") == ("second", 0, {}, {}, [])
    assert settings(a={"file": "a.rds"}).rules_for("a") == (None, None, {}, {}, [])
    as_the_job_has_it = StudySettings.model_validate_json(study.import_json("a"))
    assert as_the_job_has_it.rules_for("a") == study.rules_for("a")


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({}, "e.tolerance: Field required"),
        ({"tolerance": 0.01, "plan": 9}, "e: unknown key 'plan'. Did you mean 'plans'?"),
        ({"files": "a.rds"}, "e: unknown key 'files'. Did you mean 'file'?"),
        ({"file": "a.rds", "chains": 2}, "e: `chains` is for an ensemble that chainmander draws"),
        ({"file": ["a.ben", "a.ben"]}, "e: `file` lists a.ben twice"),
        ({"file": "a.ben", "order": {"id": "G"}}, "e.order.file: Field required"),
        ({"file": "a.ben", "order": "map.shp"}, "e.order: write `id`, or a file as {file: map"),
    ],
)
def test_config__names_the_one_mistake(block, message):
    with pytest.raises(InputError) as error:
        settings(e=block)
    _, line = str(error.value).splitlines()
    assert line.startswith(f"  studies.s.ensembles.{message}")


def test_config__knows_what_to_download():
    block = {
        "file": [{"url": "https://a.test/1.ben"}],
        "order": {"file": {"url": "https://a.test/g"}},
    }
    config = load_config({"studies": {"s": BARE | {"ensembles": {"e": block}}}})
    assert sorted(Path(path).name for path in config.downloads()) == ["1.ben", "g"]


def test_order__that_is_wrong_stops_with_advice_that_works():
    study, shuffle = build(), np.random.default_rng(3).permutation(36)
    with pytest.raises(InputError, match=r"do not fit .* rows of units.parquet.*say `order: id`"):
        imported(study, json_lines(STORED))
    assert (plans_of(imported(study, "plans.jsonl", order="id")) == STORED).all()
    with pytest.raises(InputError, match=r"0 of 40 plans are contiguous.*`order: \{file"):
        imported(study, json_lines(PLANS[:, shuffle]))
    UNITS[["ID"]].iloc[shuffle].to_csv("theirs.csv", index=False)
    dataset = imported(study, "plans.jsonl", order={"file": "theirs.csv"})
    assert (plans_of(dataset) == STORED).all()
    assert dataset.info["imported"]["matched"] == (
        "Units were matched by the order of the rows of theirs.csv, and as a check, all 40 plans "
        "are contiguous."
    )


def test_order__is_not_shown_by_a_balance_that_any_order_has():
    thirds = np.array([[int(unit[1]) // 2 + 1 for unit in sorted(IDS)]] * 5)
    with pytest.raises(InputError, match="do not fit"):
        imported(build(UNITS.assign(POP=100)), json_lines(thirds), tolerance=0.01)


def test_order__may_be_shown_by_balance_alone():
    study, people = build(), UNITS["POP"].to_numpy()
    scattered = np.random.default_rng(0).permuted(np.tile(np.arange(36) % 3, (9000, 1)), axis=1)
    gaps = np.array([np.ptp(np.bincount(plan, people)) for plan in scattered])
    about = imported(study, json_lines(scattered[gaps <= 4]), tolerance=0.005).info["imported"]
    assert "within 0.5% of equal population" in about["matched"]
    assert about["broken"]["contiguity"] == (gaps <= 4).sum() > 10


def test_row_numbers__that_equal_the_ids_are_checked_too():
    study = build(UNITS.assign(ID=np.argsort(np.argsort(IDS)) + 1))
    by_unit(PLANS).set_axis(range(1, 37)).to_csv("plans.csv")
    with pytest.raises(InputError, match="do not fit the units when matched by ID"):
        imported(study, "plans.csv")
    dataset = imported(study, "plans.csv", order={"file": "units.parquet"})
    assert dataset.info["imported"]["broken"]["any"] == 0


def test_node_numbers__follow_a_stated_order_however_they_are_sorted():
    study = build(UNITS.assign(ID=np.argsort(np.argsort(IDS))))
    rows = [dict(sorted((str(n), d) for n, d in enumerate(plan))) for plan in PLANS.tolist()]
    with pytest.raises(InputError, match="do not fit the units when matched by ID"):
        imported(study, json_lines(rows))
    dataset = imported(study, "plans.jsonl", order={"file": "units.parquet"})
    assert dataset.info["imported"]["broken"]["any"] == 0


def test_weights_and_chains__are_found_under_any_usual_title():
    study, weights, chains = build(), np.arange(1, 41) / 7, np.arange(40) // 20
    extras = {"Wgt": weights.tolist(), "CHAIN": chains.tolist(), "log_p": [0] * 40}
    pd.DataFrame({"assignment": list(PLANS), **extras}).to_parquet("lists.parquet")
    for file in (json_lines(PLANS, **extras), "lists.parquet"):
        dataset = imported(study, file)
        assert dataset.scalars()["weight"].tolist() == weights.tolist()
        assert dataset.info["chains"] == 2 and "log_p" in dataset.info["imported"]["notes"][0]
    index = pd.MultiIndex.from_arrays([chains, np.arange(40)], names=["chain", "draw"])
    turned = by_unit(PLANS).rename_axis("id").set_axis(index, axis="columns")
    turned.to_csv("turned.csv")
    turned.to_parquet("turned.parquet")
    for file in ("turned.csv", "turned.parquet"):
        dataset = imported(study, file)
        assert dataset.info["chains"] == 2 and np.array_equal(plans_of(dataset), STORED)
    by_unit(PLANS).set_axis(weights, axis="columns").to_csv("header.csv")
    with pytest.raises(InputError, match="put `weight` in its first cell"):
        imported(study, "header.csv")
    by_unit(PLANS).set_axis(weights, axis="columns").rename_axis("weight").to_csv("header.csv")
    assert imported(study, "header.csv").scalars()["weight"].tolist() == weights.tolist()


def test_dropped_units__may_be_in_the_file_or_not():
    study, kept = build(unit_settings={"drop": ["000"]}), np.array(IDS) != "000"
    blank = np.where(kept, PLANS, -1)
    by_unit(blank).to_csv("plans.csv")
    for file in (json_lines(blank), json_lines(PLANS[:, kept], "fewer.jsonl"), "plans.csv"):
        dataset = imported(study, file)
        assert (plans_of(dataset) == STORED[:, 1:]).all()
        assert len(dataset.info["imported"]["notes"]) == (file != "fewer.jsonl")
    with pytest.raises(InputError, match=r"have 34 units.*has 36, or 35 without those dropped"):
        imported(study, json_lines(PLANS[:, 2:]))


def test_plans__that_break_rules_are_kept_and_counted():
    plans = PLANS.copy()
    plans[:3] = np.random.default_rng(0).permuted(plans[:3], axis=1)
    thirds = [int(unit[1]) // 2 for unit in IDS]
    study = build(UNITS.assign(CD=thirds), plans={"Old plan": {"column": "CD"}})
    score = {"cut_edges": {"weight": 2, "limit": {"plan": "Old plan", "plus": 1}}}
    dataset = imported(
        study, json_lines(plans), others={"ours": {"tolerance": 0.15, "score": score}}
    )
    graph = nx.adjacency_graph(json.loads(Path("results/studies/s/graph.json").read_bytes()))
    rows = []
    for plan in plans:
        own, people = dict(zip(IDS, plan, strict=True)), UNITS["POP"].groupby(plan).sum()
        parts = [graph.subgraph(unit for unit in IDS if own[unit] == d) for d in (1, 2, 3)]
        cuts = sum(own[a] != own[b] for a, b in graph.edges)
        rows.append(
            (not all(map(nx.is_connected, parts)), abs(people / people.mean() - 1).max(), cuts)
        )
    split, deviation, cuts = map(np.array, zip(*rows, strict=True))
    info, about = dataset.info, dataset.info["imported"]
    assert about["broken"] == {
        "any": (split | (deviation > 0.15) | (cuts > 13)).sum(),
        "contiguity": 3,
        "tolerance": (deviation > 0.15).sum(),
        "limits": {"cut_edges": (cuts > 13).sum()},
    }
    assert 3 < about["broken"]["any"] < info["plans"] == 40
    assert about["largest_deviation"] == pytest.approx(deviation.max())
    assert (about["rules_of"], info["tolerance"]) == ("ours", 0.15)
    (term,) = info["terms"]
    assert (term["weight"], term["limit"], term["refers_to"]) == (0, 13, "Old plan")
    table = dataset.scalars()
    assert table["cut_edges"].tolist() == table["score_cut_edges"].tolist() == cuts.tolist()

    rules = Rules.read(Path("results/studies/s/graph.json"), 3, 0.15)
    assert check_imported_plans(dataset.folder / "plans", rules, info) == []
    about["broken"]["contiguity"], info["plans"] = 0, 41
    first, second = check_imported_plans(dataset.folder / "plans", rules, info)
    assert "not contiguous in 3 of the plans, but ensemble.json says 0" in first
    assert "has 40 plans" in second


def test_files__are_chains_of_their_own(monkeypatch):
    monkeypatch.setattr(part_writer, "_LABELS_HELD", 100)
    files = [json_lines(PLANS[:30], "a.jsonl", chain=["x", "y"] * 15), json_lines(PLANS[30:])]
    dataset = imported(build(), files)
    assert (plans_of(dataset) == STORED[np.r_[0:30:2, 1:30:2, 30:40]]).all()
    assert (dataset.plan(2, 3) == STORED[33]).all()
    assert dataset.info["chains"] == 3 and dataset.info["imported"]["has_chains"]


def test_runs__that_were_strung_together_are_pointed_out():
    dataset = imported(build(), json_lines(PLANS, sample=[*range(20)] * 2))
    assert "may hold several runs" in dataset.info["imported"]["notes"][0]


def test_weights__that_are_equal_are_not_stored():
    dataset = imported(build(), json_lines(PLANS, weight=[0.025] * 40))
    assert "weight" not in dataset.scalars() and not dataset.info["imported"]["weighted"]
    assert (plans_of(dataset) == STORED).all()
    assert len(list(dataset.folder.glob("plans/*"))) == len(dataset.info["parts"])


def test_weights__that_are_bad_are_refused_and_nothing_is_lost():
    study = build()
    before = imported(study, json_lines(PLANS, "good.jsonl"))
    for bad in (-0.5, float("nan"), float("inf"), None, "heavy"):
        with pytest.raises(InputError, match=f"line 2 of plans.jsonl the weight is {bad}"):
            imported(study, json_lines(PLANS[:2], weight=[1, bad]))
    with pytest.raises(InputError, match=r"Every weight in plans\.jsonl is 0"):
        imported(study, json_lines(PLANS[:2], weight=[0, 0]))
    with pytest.raises(InputError, match=r"Only one of good.jsonl and plans.jsonl has weights"):
        imported(study, ["good.jsonl", "plans.jsonl"])
    assert (plans_of(before) == STORED).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("map_file", "plans_file", "id", "districts", "plans", "chains"),
    [
        ("iowa/IA_cd_2020_map.rds", "iowa/IA_cd_2020_plans.rds", "county", 4, 5000, 2),
        ("new-jersey/NJ_cd_final_vtd_20.rds", "new-jersey/nj_sims.rds", "GEOID20", 12, 10_000, 4),
    ],
    ids=["Iowa", "New Jersey"],
)
def test_alarm__has_its_own_populations(data, map_file, plans_file, id, districts, plans, chains):
    units = {"file": str(data / map_file), "id": id, "population": "pop"}
    ensembles = {"alarm": {"file": str(data / plans_file)}}
    raw = {"districts": districts, "units": units, "ensembles": ensembles}
    study = load_config({"studies": {"s": raw}}).studies["s"]
    build_graph(study, "s")
    dataset = import_ensemble(study, "alarm", "s")
    assert (dataset.info["plans"], dataset.info["chains"]) == (plans, chains)
    people = pd.read_parquet("s/units.parquet", columns=["population"])["population"].to_numpy(
        float
    )
    ours = [np.bincount(plan, people) for batch in dataset.batches() for plan in batch]
    frame = r_objects.read_r_object(data / plans_file, Path())
    names = r_objects.texts(r_objects.attributes(frame)["names"])
    total_pop = frame.value[names.index("total_pop")].value.reshape(-1, districts)
    assert np.array_equal(ours, total_pop[-plans:])
