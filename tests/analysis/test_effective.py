"""Effective districts: their settings, and their counts against counts made in pandas."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from chainmander.analysis.analyse import analyse
from chainmander.analysis.contest import Contest
from chainmander.analysis.effective import Effective
from chainmander.analysis.study_data import StudyData, load_study
from chainmander.config.effective import EffectiveDistricts
from chainmander.config.project import load_config
from chainmander.errors import InputError
from chainmander.prepare.elections.votes import build_votes
from chainmander.prepare.graph.build import build_graph
from chainmander.sampling.dataset import Dataset
from tests.report.studies import _sample

THREE = {"preferred": dict.fromkeys(["A", 2020, "mean"], "D")}


def settings(**definition):
    parties = {"R": "r", "D": "d"}
    study = {
        "districts": 2,
        "units": {
            "file": "u.csv",
            "population": "p",
            "groups": {"black": {"count": "b", "total": "t"}},
        },
        "elections": {"A": parties, 2020: parties, "mean": {"average": ["A", 2020]}},
        "analysis": {"effective": {"x": {"group": "black", "share": "40%"} | definition}},
    }
    return load_config({"studies": {"s": study}}).studies["s"].analysis.effective["x"]


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ({"group": "blak"}, r"effective.x`, no group .* 'blak'.*Did you mean 'black'"),
        (
            {"preferred": {"2021": "D"}, "wins": 1},
            r"no election is named '2021'. Did you mean '2020'",
        ),
        ({"preferred": {"mean": "Green"}, "wins": 1}, r"no party in mean .* are R, D"),
        (THREE, "`preferred` and `wins` go together"),
        (THREE | {"wins": "67%"}, "Write 66% for 2 of them, or 100% for 3"),
        (THREE | {"wins": "66.7%"}, "just over 2 of 3"),
    ],
)
def test_config__refuses_a_definition_that_the_study_cannot_meet(definition, message):
    with pytest.raises(InputError, match=message):
        settings(**definition)


@pytest.mark.parametrize(
    ("wins", "least"), [("33%", 1), ("51%", 2), ("66%", 2), (2 / 3, 2), (1, 3)]
)
def test_wins__are_a_least_number_of_elections(wins, least):
    assert settings(**THREE, wins=wins).least_wins == least


@given(arrays(int, (5, 7), elements=st.integers(0, 3)), st.integers(0, 4), st.integers(1, 2))
def test_standing__counts_a_share_at_the_threshold_and_no_tie(counts, quarters, wins):
    """The group has the name of an election, and prefers a different party in each."""
    contests = [
        Contest("x", counts[:, :2] / 10, ("A", "B")),
        Contest("y", counts[:, 2:5] / 10, ("A", "B", "C")),
        Contest("x", counts[:, 5:] / 10),
    ]
    study = StudyData(list("abcde"), np.ones(5, int), 3, contests, {})
    definition = EffectiveDistricts(
        group="x", share=quarters / 4, preferred={"y": "C", "x": "A"}, wins=wins / 2
    )
    plan = np.array([0, 1, 0, 2, 1])
    found = Effective("e", definition, study).standing(plan[None]).effective[0]
    for district, effective in enumerate(found):
        xa, xb, ya, yb, yc, own, rest = counts[plan == district].sum(axis=0).tolist()
        large = 4 * own >= quarters * max(own + rest, 1)
        assert effective == (large and (xa > xb) + (yc > max(ya, yb)) >= wins)


HELD = ["E_12_PRES", "E_16_PRES", "E_19_GOV_ROFF", "E_19_AG", "E_20_PRES"]
THRESHOLDS = {"loose": (30, 2), "middle": (40, 4), "strict": (50, 5)}  # percent, and wins


@pytest.mark.slow
def test_louisiana__has_the_counts_that_pandas_finds_in_the_published_file(data, tmp_path):
    file = data / "louisiana" / "Geojson_LA.v06.zip"
    black = {"count": "datasets.V_20_VAP.Black", "total": "datasets.V_20_VAP.Total"}
    preferred = {"group": "black", "preferred": dict.fromkeys(HELD, "Dem")}
    raw = {
        "districts": 39,
        "units": {
            "file": str(file),
            "id": "id",
            "population": "datasets.T_20_CENS.Total",
            "groups": {"black": black},
        },
        "elections": {e: {p: f"datasets.{e}.{p}" for p in ("Rep", "Dem")} for e in HELD},
        "ensembles": {
            "e": {"tolerance": "5%", "plans": 1000, "chains": 2, "steps": 100, "burn_in": 1000}
        },
        "analysis": {
            "effective": {
                name: preferred | {"share": f"{share}%", "wins": f"{20 * wins}%"}
                for name, (share, wins) in THRESHOLDS.items()
            }
        },
    }
    study, out = load_config({"studies": {"s": raw}}).studies["s"], tmp_path / "e"
    build_graph(study, tmp_path)
    build_votes(study, tmp_path)
    _sample(study, study.ensembles["e"], {}, out, tmp_path / "store")
    counts = load_study(tmp_path / "units.parquet", 39, {}, tmp_path / "votes.parquet", ["black"])
    analyse(counts, Dataset(out), out, study.analysis, {}, exploratory=True)

    with zipfile.ZipFile(file) as archive:
        features = json.loads(archive.read("LA_2020_VD_tabblock.vtd.datasets.geojson"))["features"]
    rows = [feature["properties"] for feature in features]
    units = pd.json_normalize([row["datasets"] | {"id": row["id"]} for row in rows])
    units = units.set_index("id").loc[counts.ids].filter(regex="|".join([*HELD, r"V_20_VAP\."]))
    plans = np.concatenate(list(Dataset(out).batches()))
    sums = pd.concat({number: units.groupby(plan).sum() for number, plan in enumerate(plans)})
    won = sum(sums[f"{held}.Dem"] > sums[f"{held}.Rep"] for held in HELD)
    ours = pd.read_parquet(out / "effective.parquet").groupby("statistic")["districts"]
    for name, (share, wins) in THRESHOLDS.items():
        large = 100 * sums["V_20_VAP.Black"] >= share * sums["V_20_VAP.Total"]
        expected = (large & (won >= wins)).groupby(level=0).sum()
        assert ours.get_group(f"effective_{name}").tolist() == expected.tolist()
        assert len(expected) == 1000 and expected.nunique() > 2
