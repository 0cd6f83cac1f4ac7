"""A small study, and plans for it in the files of other tools."""

import gzip
import json
import struct
from pathlib import Path

import numpy as np
import pandas as pd

from chainmander.config.project import load_config
from chainmander.ensemble.importing import import_ensemble
from tests.prepare.studies import Built, grid

SIDE, DISTRICTS = 6, 3
# The units file is in neither the order of its IDs nor any mirror image of that.
UNITS = grid(SIDE).assign(POP=100 + np.arange(SIDE**2) * 7 % 36).sample(frac=1, random_state=1)
UNITS = UNITS.reset_index(drop=True)
IDS = UNITS["ID"].tolist()


def snakes(count, seed=0):
    """Contiguous plans with districts from 1, as (plan, unit) in the order of the units file."""
    rng, (x, y) = np.random.default_rng(seed), np.array([[int(c) for c in i[1:]] for i in IDS]).T
    paths = [a * SIDE + np.where(a % 2, SIDE - 1 - b, b) for a, b in ((x, y), (y, x))]
    cuts = np.array([12, 24]) + rng.integers(-3, 4, (count, 2))
    return np.array(
        [rng.permutation(DISTRICTS)[np.digitize(paths[rng.integers(2)], at)] + 1 for at in cuts]
    )


def as_stored(plans):
    """Such plans as a dataset has them: from 0, and in the order of the IDs."""
    return (plans - 1)[:, np.argsort(IDS)]


def build(units=UNITS, **settings):
    """Build the study in the working folder, and return its settings as a config has them."""
    own = settings.pop("unit_settings", {})
    settings = {"districts": DISTRICTS} | settings
    Built({"units.parquet": units}, "results/studies/s", own, **settings)
    return settings | {"units": {"file": "units.parquet", "id": "ID", "population": "POP"} | own}


def imported(study, file, name="e", others=None, **settings):
    ensembles = {name: {"file": file, **settings}, **(others or {})}
    config = load_config({"studies": {"s": study | {"ensembles": ensembles}}})
    return import_ensemble(config.studies["s"], name, "results/studies/s")


def plans_of(dataset):
    return np.concatenate(list(dataset.batches()))


def json_lines(plans, name="plans.jsonl", **extras):
    rows = plans.tolist() if isinstance(plans, np.ndarray) else plans
    lines = [
        {"assignment": plan, "sample": at + 1} | {key: own[at] for key, own in extras.items()}
        for at, plan in enumerate(rows)
    ]
    Path(name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return name


def by_unit(plans):
    """A row for each unit, and a column for each plan."""
    return pd.DataFrame(plans.T, pd.Index(IDS, name="GEOID")).add_prefix("V")


def _ints(*numbers):
    return struct.pack(f">{len(numbers)}i", *numbers)


def _text(text):
    return _ints(0x8009, len(text.encode())) + text.encode()


def r_object(value, **attributes):
    """R's serialisation of None, of a tuple as a list, or of a vector."""
    if value is None:
        return _ints(254)
    if isinstance(value, tuple):
        kind, body = 19, b"".join(value)
    elif isinstance(value[0], str):
        kind, body = 16, b"".join(map(_text, value))
    else:
        kind, dtype = {"b": (10, ">i4"), "i": (13, ">i4"), "f": (14, ">f8")}[
            np.asarray(value).dtype.kind
        ]
        body = np.asarray(value, dtype).tobytes()
    pairs = b"".join(_ints(0x402, 1) + _text(key) + own for key, own in attributes.items())
    tail = pairs + _ints(254) if pairs else b""
    return _ints(kind | 0x200 * bool(pairs), len(value)) + body + tail


def save_rds(content, name="plans.rds"):
    Path(name).write_bytes(gzip.compress(b"X\n" + _ints(2, 0x40300, 0x20300) + content))
    return name


def r_matrix(plans, rows=None, columns=None):
    names = {"dimnames": r_object((r_object(rows), r_object(columns)))} if rows or columns else {}
    return r_object(plans.ravel(), dim=r_object(plans.shape[::-1] * np.ones(2, int)), **names)


def redist_plans(plans, titles=None, chains=None, draws=None, **attributes):
    draws = np.arange(len(plans)) + 1 if draws is None else np.array(draws)
    columns = {"draw": draws} | ({"chain": np.array(chains)} if chains else {})
    attributes = {"prec_pop": UNITS["POP"].to_numpy(float)} | attributes
    content = r_object(
        tuple(r_object(own.repeat(DISTRICTS)) for own in columns.values()),
        names=r_object(list(columns)),
        plans=r_matrix(plans, columns=titles),
        **{key: r_object(own) for key, own in attributes.items()},
    )
    return save_rds(content)
