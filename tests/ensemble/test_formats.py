"""Each reader, on files that other libraries wrote."""

import gzip
import json
import zipfile
from pathlib import Path

import binary_ensemble
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from chainmander import InputError
from chainmander.ensemble.formats import _base
from chainmander.io import r_objects
from tests.ensemble.foreign import (
    IDS,
    UNITS,
    as_stored,
    build,
    by_unit,
    imported,
    json_lines,
    plans_of,
    r_matrix,
    r_object,
    redist_plans,
    save_rds,
    snakes,
)

PLANS = snakes(9)
STORED = as_stored(PLANS)
NA = -(2**31)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_base, "LABELS_IN_A_BATCH", 120)  # so that every file is several batches
    return build()


@pytest.mark.parametrize("long_vector", [20, 2**22])
def test_redist__leaves_out_references_and_stale_weights(study, monkeypatch, long_vector):
    monkeypatch.setattr(r_objects, "LONG_VECTOR", long_vector)
    titles, chains = ["enacted", "old", *[""] * 7], [NA, NA, 1, 1, 1, 2, 2, 2, 2]
    file = redist_plans(PLANS, titles, chains, wgt=np.arange(9.0), resampled=[True])
    dataset = imported(study, file)
    assert (plans_of(dataset) == STORED[2:]).all()
    assert list(dataset.scalars()) == ["chain", "draw", "cut_edges"]
    assert dataset.scalars()["draw"].tolist() == [0, 1, 2, 0, 1, 2, 3]
    about = dataset.info["imported"]
    assert (about["format"], about["has_chains"], about["weighted"]) == ("redist", True, False)
    assert "“enacted”, “old”" in about["notes"][0] and "resampled" in about["notes"][1]
    assert "populations equal the study's" in about["matched"]


def test_redist__keeps_weights_that_were_not_used(study):
    weights = np.arange(9) / 7
    file = redist_plans(PLANS * 1.0, ["ref", *[""] * 8], wgt=weights, resampled=[False])
    dataset = imported(study, file)
    assert dataset.scalars()["weight"].tolist() == weights[1:].tolist()
    assert (plans_of(dataset) == STORED[1:]).all()
    assert not dataset.info["imported"]["has_chains"]


@pytest.mark.parametrize(
    ("draws", "chains"),
    [([1, 2, 3, 4, 1, 2, 3, 4, 5], list("aaaabbbbb")), (range(9, 0, -1), list("bbbbbaaaa"))],
    ids=["rbind", "sorted rows"],
)
def test_redist__finds_each_plan_s_chain(study, draws, chains):
    dataset = imported(study, redist_plans(PLANS, None, chains, draws))
    assert dataset.scalars()["chain"].tolist() == [0] * 4 + [1] * 5


def test_redist__refuses_populations_in_another_order(study):
    people = UNITS["POP"].to_numpy(float)[[1, 0, *range(2, 36)]]
    with pytest.raises(InputError, match=f"another order, which differs at .*{IDS[0]}.*`order:"):
        imported(study, redist_plans(PLANS, prec_pop=people))


def test_redist__says_when_it_counted_other_people(study):
    about = imported(study, redist_plans(PLANS, prec_pop=UNITS["POP"] + 50.0)).info["imported"]
    assert "differ from the study's in 36 of 36" in about["notes"][0]
    assert "populations" not in about["matched"]


def test_r_matrix__is_matched_by_its_row_names(study):
    file = save_rds(r_matrix(PLANS[:, ::-1], IDS[::-1], [f"V{n}" for n in range(9)]))
    assert (plans_of(imported(study, file)) == STORED).all()


def test_rds__of_something_else_is_refused(study):
    with pytest.raises(InputError, match="neither a redist_plans object nor a matrix"):
        imported(study, save_rds(r_object([1, 2])))


@pytest.mark.parametrize(
    "rows",
    [
        PLANS.tolist(),
        (PLANS - 1).tolist(),
        (PLANS * 100_000.0).tolist(),
        np.array(["", "2", "10", "East"])[PLANS].tolist(),
        [
            dict(sorted(zip(IDS, plan, strict=True), reverse=at % 2))
            for at, plan in enumerate(PLANS.tolist())
        ],
        [dict(zip(map(int, IDS), plan, strict=True)) for plan in PLANS.tolist()],
        [dict(reversed(list(enumerate(plan)))) for plan in PLANS.tolist()],
    ],
    ids=["from 1", "from 0", "floats", "text", "by ID", "lost zeros", "by node number"],
)
def test_json_lines__take_any_labels_and_keys(study, rows):
    assert (plans_of(imported(study, json_lines(rows))) == STORED).all()


def test_archives__are_unpacked(study):
    Path("a.jsonl.gz").write_bytes(gzip.compress(Path(json_lines(PLANS)).read_bytes()))
    assert (plans_of(imported(study, "a.jsonl.gz")) == STORED).all()
    with zipfile.ZipFile("both.zip", "w") as archive:
        archive.write(json_lines(PLANS[:2], "b.jsonl"))
        archive.write("plans.jsonl")
    with pytest.raises(InputError, match="Choose one with `layer`"):
        imported(study, "both.zip")
    assert imported(study, "both.zip", layer="b.jsonl").info["plans"] == 2


@pytest.mark.parametrize("variant", ["standard", "mkv_chain", "twodelta"])
@pytest.mark.parametrize("kind", ["ben", "xben"])
def test_ben__keeps_repeated_plans(study, kind, variant):
    encode = getattr(binary_ensemble, f"encode_jsonl_to_{kind}")
    small = {"compression_level": 1, "n_threads": 1} if kind == "xben" else {}
    encode(json_lines(PLANS.repeat(2, axis=0)), f"plans.{kind}", variant=variant, **small)
    assert (plans_of(imported(study, f"plans.{kind}")) == STORED.repeat(2, axis=0)).all()


@pytest.mark.parametrize("attribute", ["GEOID", None])
def test_bundle__follows_its_sorted_graph(study, attribute):
    graph = nx.path_graph(36)
    for node, unit in enumerate(IDS):
        graph.nodes[node].update({"rank": -node / 2} | ({attribute: unit} if attribute else {}))
    with binary_ensemble.BendlEncoder("plans.bendl") as bundle:
        ranks = nx.get_node_attributes(bundle.add_graph(graph, sort="key", key="rank"), "rank")
        order = [int(-2 * rank) for rank in ranks.values()]
        assert order != sorted(order)
        with bundle.ben_stream() as stream:
            for plan in PLANS:
                stream.write(plan[order].tolist())
    dataset = imported(study, "plans.bendl")
    assert (plans_of(dataset) == STORED).all()
    assert ("by ID" in dataset.info["imported"]["matched"]) == bool(attribute)


TABLE = by_unit(PLANS)
NUMBERED = TABLE.reset_index(drop=True).set_axis(range(1, 37))
MATRICES = {
    "units in rows": lambda: TABLE[::-1].to_csv(),
    "lost zeros": lambda: TABLE.rename(index=int).to_csv(),
    "IDs last": lambda: TABLE.assign(id=IDS).to_csv(index=False),
    "row numbers too": lambda: TABLE.reset_index().to_csv(),
    "empty column": lambda: (
        TABLE.reset_index()
        .assign(**{"": ""}, V9=TABLE["V8"].values)
        .drop(columns="V8")
        .to_csv(index=False)
    ),
    "no header": lambda: TABLE.to_csv(header=False),
    "write.table": lambda: TABLE.to_csv(sep=" ", index_label=False),
    "spreadsheet": lambda: "Plans;;\r\n\r\n" + (TABLE * 1.0).to_csv(sep=";", decimal=","),
    "plans in rows": lambda: TABLE.T.to_csv(index_label="plan"),
    "untitled last column": lambda: TABLE.T.assign(**{"": 1}).to_csv(index=False),
    "only IDs above": lambda: TABLE.T.to_csv(index=False),
    "write.csv": lambda: NUMBERED.to_csv(),
    "no IDs": lambda: TABLE.to_csv(index=False),
    "bare": lambda: TABLE.to_csv(index=False, header=False),
    "bare, turned": lambda: TABLE.T.to_csv(index=False, header=False),
    "pandas": lambda: pd.DataFrame(PLANS).to_csv(),
    "pandas, turned": lambda: pd.DataFrame(PLANS.T).to_csv(),
}


def test_csv__is_read_in_any_layout(study):
    for layout, text in MATRICES.items():
        Path("plans.csv").write_text(text())
        assert np.array_equal(plans_of(imported(study, "plans.csv")), STORED), layout


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_matrix__may_have_chains_and_weights(study, suffix, turned):
    weights = np.arange(1, 10) / 7
    table = TABLE.T.assign(Chain=[7, 3] * 4 + [7], weight=weights)
    getattr(table.T if turned else table, f"to_{suffix}")(f"plans.{suffix}")
    dataset, order = imported(study, f"plans.{suffix}"), [0, 2, 4, 6, 8, 1, 3, 5, 7]
    assert (plans_of(dataset) == STORED[order]).all()
    assert dataset.scalars()["weight"].tolist() == weights[order].tolist()
    assert dataset.scalars()["chain"].tolist() == [0] * 5 + [1] * 4


@pytest.mark.parametrize(
    "text",
    [
        TABLE.rename(columns={"V0": "enacted"}).to_csv(),
        NUMBERED.to_csv(header=["enacted", *[""] * 8]),
        NUMBERED.to_csv(header=["enacted", *[""] * 8], index=False),
    ],
    ids=["named", "redist's matrix", "without row names"],
)
def test_matrix__points_out_a_column_that_may_be_no_draw(study, text):
    Path("plans.csv").write_text(text)
    dataset = imported(study, "plans.csv")
    assert "“enacted”" in dataset.info["imported"]["notes"][0]
    assert np.array_equal(plans_of(dataset), STORED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE[:-1].to_csv(), f"lacks 1 of the study's units: {IDS[-1]}"),
        (TABLE.to_csv()[:-6], f"column 'V6' of plans.csv, no district is given to {IDS[-1]}"),
        (TABLE.to_csv() + "999" + ",1" * 9, "that the study lacks: 999"),
        (TABLE.iloc[[*range(36), 0]].to_csv(), f"lists a unit twice: {IDS[0]}"),
        (TABLE.assign(pop=UNITS["POP"].to_numpy()).to_csv(), "'pop' of plans.csv has 36"),
        (TABLE[:30].to_csv(index=False), "Nor do its 30 rows or 9 columns match the 36 units"),
        (by_unit(snakes(36)).to_csv(index=False), "as many plans as units"),
        (TABLE.T.assign(weight="1,234").to_csv(), "a weight is 1,234"),
        (TABLE.to_csv() + "0" + ",1" * 10, "line 38 has more cells"),
        (TABLE[[]].to_csv(), "holds no plans"),
        ("\n", "empty"),
    ],
    ids=range(11),
)
def test_csv__says_what_is_wrong(study, text, message):
    Path("plans.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        imported(study, "plans.csv")


def test_stored_plans__are_read_from_their_folder(study):
    imported(study, json_lines(PLANS, chain=[0] * 4 + [1] * 5), "first")
    dataset = imported(study, "results/studies/s/first/plans")
    assert (plans_of(dataset) == STORED).all() and dataset.info["chains"] == 2


def test_files__that_are_cut_short_are_refused(study):
    binary_ensemble.encode_jsonl_to_ben(json_lines(PLANS), "plans.ben")
    binary_ensemble.encode_ben_to_xben("plans.ben", "plans.xben", compression_level=1)
    with binary_ensemble.BendlEncoder("plans.bendl") as bundle, bundle.ben_stream() as stream:
        stream.write(PLANS[0].tolist())
    TABLE.to_parquet("plans.parquet")
    redist_plans(PLANS)
    Path("plans.plain.rds").write_bytes(gzip.decompress(Path("plans.rds").read_bytes()))
    for file in Path().glob("plans.*"):
        file.write_bytes(file.read_bytes()[:-30])
        with pytest.raises(InputError, match=f"Cannot read plans from {file}.*cut short"):
            imported(study, str(file))
    assert sorted(path.name for path in Path("results/studies/s").glob("[.e]*")) == [
        "edges.parquet"
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"assignment": [1, 2, 3]}, "line 10 has 3 units, but the first plan has 36"),
        ({"sample": 3}, "line 10 has no assignment"),
        ({"assignment": PLANS[0].tolist(), "weight": 2}, "only one of line 10 and the first"),
        ({"assignment": [None, *PLANS[0, 1:].tolist()]}, f"no district is given to {IDS[0]}"),
        ({"assignment": PLANS[0].clip(1, 2).tolist()}, "3 districts, but line 10 .* has 2"),
    ],
)
def test_json_lines__say_what_is_wrong(study, line, message):
    with Path(json_lines(PLANS)).open("a") as file:
        file.write(json.dumps(line))
    with pytest.raises(InputError, match=message):
        imported(study, "plans.jsonl")
