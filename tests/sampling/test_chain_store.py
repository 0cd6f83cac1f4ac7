import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainmander.errors import InputError
from chainmander.io.atomic import link
from chainmander.sampling.dataset import Dataset, collect
from chainmander.sampling.store import chain_store
from chainmander.sampling.store.chain_store import ChainStore

UNITS, PART = 7, 16
PLANS = np.random.default_rng(1).integers(300, size=(70, UNITS))


@pytest.fixture(autouse=True, scope="module")
def small_parts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chain_store, "LARGEST_PART", PART)
        yield


def fill(folder, draws, checkpoints=()):
    """Open the store, check where it resumes, and draw up to `draws`. A call is a draw here."""
    folder.mkdir(parents=True, exist_ok=True)
    chain = ChainStore(folder, 0, UNITS, 300, ["a"])
    plan, calls = chain.resume()
    if chain.draws:
        assert plan.tolist() == PLANS[chain.draws - 1].tolist()
        assert calls in (chain.draws, None)
    for draw in range(chain.draws, draws):
        chain.append(PLANS[draw], [draw, draw / 7])
        if draw in checkpoints:
            chain.checkpoint(PLANS[draw], draw + 1)
    return chain


def exported(chain, draws, folder):
    chain.export(draws, folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def ensemble(folder, draws=40):
    fill(folder / "store", draws).export(draws, folder / "chain")
    recipe = folder / "recipe.json"
    recipe.write_text(
        json.dumps({"fitted": {"piloted_by": "0.3.0", "weights": {}, "units": UNITS}})
    )
    collect(recipe, [folder / "chain"], folder / "plans", folder / "ensemble.json")
    return Dataset(folder)


@given(st.lists(st.integers(0, 70), max_size=4), st.sets(st.integers(0, 69)), st.integers(1, 70))
def test_export__is_the_same_whatever_the_stops_and_checkpoints(stops, checkpoints, draws):
    with TemporaryDirectory() as name:
        root = Path(name)
        for stop in stops:
            fill(root / "broken", stop, checkpoints)
        broken = exported(fill(root / "broken", draws), draws, root / "a")
        assert broken == exported(fill(root / "calm", draws), draws, root / "b")


def test_resume__keeps_everything_up_to_the_last_checkpoint(tmp_path):
    fill(tmp_path, 45, checkpoints={20, 35, 41})
    assert fill(tmp_path, 0).draws == 42
    assert len(list(tmp_path.glob("checkpoint*"))) == 1


@pytest.mark.parametrize(("name", "left"), [("*part0000001*", 16), ("checkpoint*", 32)])
@pytest.mark.parametrize("harm", [lambda data: data[:-9], lambda data: data[:99] + data[:98:-1]])
def test_resume__draws_again_what_is_damaged(tmp_path, name, left, harm):
    expected = exported(fill(tmp_path / "store", 40, {39}), 40, tmp_path / "before")
    (path,) = (tmp_path / "store").glob(name)
    data = path.read_bytes()
    path.unlink()
    path.write_bytes(harm(data))
    assert fill(tmp_path / "store", 0).draws == left
    assert exported(fill(tmp_path / "store", 40), 40, tmp_path / "after") == expected


def test_resume__clears_half_written_files(tmp_path):
    abandoned, in_use = (tmp_path / f".{n}f.chain000-part0000000-0.parquet" for n in (1, 2))
    for path in (abandoned, in_use):
        path.write_bytes(b"PAR1")
    os.utime(abandoned, (0, 0))
    assert fill(tmp_path, 0).draws == 0
    assert list(tmp_path.iterdir()) == [in_use]


def test_dataset__reads_what_pandas_reads(tmp_path):
    dataset, table = ensemble(tmp_path), pd.read_parquet(tmp_path / "plans")
    assert np.array_equal(np.stack(table["assignment"]), PLANS[:40])
    assert np.array_equal(np.concatenate(list(dataset.batches())), PLANS[:40])
    assert dataset.plan(0, 33).tolist() == PLANS[33].tolist()
    assert table["score_a"].tolist() == [draw / 7 for draw in range(40)]
    pd.testing.assert_frame_equal(dataset.scalars(), table.drop(columns="assignment"))


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"PAR1")])
def test_dataset__raises_on_a_damaged_part(tmp_path, harm):
    dataset = ensemble(tmp_path)
    harm(max((tmp_path / "plans").iterdir()))
    with pytest.raises(InputError, match=r"part0000002.* is missing, cut short or altered"):
        dataset.scalars()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "newer"), ({"parts": {}}, "altered"), ({"plans": 3}, "altered")],
)
def test_dataset__raises_on_a_description_that_it_cannot_trust(tmp_path, change, message):
    info = ensemble(tmp_path).info | change
    (tmp_path / "ensemble.json").write_text(json.dumps(info))
    with pytest.raises(InputError, match=message):
        Dataset(tmp_path)


def test_link__copies_where_there_are_no_hard_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    (tmp_path / "part").write_bytes(b"plans")
    monkeypatch.setattr(Path, "hardlink_to", refuse)
    link(tmp_path / "part", tmp_path / "out")
    assert (tmp_path / "out/part").read_bytes() == b"plans"
