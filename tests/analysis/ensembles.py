"""Made-up studies and ensembles, stored as the pipeline stores them."""

import json

import numpy as np
from scipy.signal import lfilter

from chainmander.analysis.analyse import analyse
from chainmander.analysis.contest import Contest
from chainmander.analysis.study_data import GivenPlan, StudyData
from chainmander.analysis.tables import read_table
from chainmander.config.analysis import Analysis
from chainmander.io.atomic import write_json
from chainmander.sampling.dataset import Dataset, chain_stem, encode_part, save_part

UNITS, DISTRICTS = 60, 5


def shuffled_plans(count, seed=0, districts=DISTRICTS):
    """Independent draws from the uniform law on equal divisions of the units."""
    plans = np.tile(np.arange(UNITS, dtype=np.uint16) % districts, (count, 1))
    return np.random.default_rng(seed).permuted(plans, axis=1)


def election(name="E", parties=("Red", "Blue"), seed=1):
    counts = np.random.default_rng(seed).uniform(0, 100, (UNITS, len(parties)))
    return Contest(name, counts * (3000 / counts.sum(axis=0)), parties)


def packed_plan(contest):
    """The second party's best units fill one district, and the rest are dealt out evenly."""
    order = np.argsort(contest.counts[:, 0] - contest.counts[:, 1])
    plan = np.zeros(UNITS, np.uint16)
    plan[order[UNITS // DISTRICTS :]] = 1 + np.arange(UNITS - UNITS // DISTRICTS) % (DISTRICTS - 1)
    return plan


def make_study(contests, plans, districts=DISTRICTS):
    labels = np.arange(districts).astype(str)
    given = {name: GivenPlan(labels, plan) for name, plan in plans.items()}
    ids = [f"{unit:03}" for unit in range(UNITS)]
    return StudyData(ids, np.ones(UNITS, np.int64), districts, contests, given)


def store(folder, plans, chains=4, **scores):
    cut_edges = np.count_nonzero(np.diff(plans, axis=1), axis=1)
    parts = {}
    for chain, rows in enumerate(np.array_split(np.arange(len(plans)), chains)):
        columns = {"chain": np.full(len(rows), chain), "draw": np.arange(len(rows))}
        columns |= {name: all_[rows] for name, all_ in {"cut_edges": cut_edges, **scores}.items()}
        path = save_part(encode_part(columns, plans[rows]), folder / "plans", chain_stem(chain))
        parts[path.name] = len(rows)
    info = {"format_version": 1, "sampler": "cycle_walk", "steps": 10, "burn_in": 100}
    info |= {"tolerance": 0.01, "districts": int(plans.max()) + 1, "units": plans.shape[1]}
    info |= {"exact": True, "terms": [], "region_weights": {}}
    info |= {"chains": chains, "plans": len(plans), "parts": parts}
    write_json(info, folder / "ensemble.json")
    return Dataset(folder)


def run(folder, study, plans, chains=4, exploratory=False, **scores):
    """Analyse `plans`; return the CSV tables by name, and the gate under "convergence"."""
    analyse(study, store(folder, plans, chains, **scores), folder, Analysis(), {}, exploratory)
    tables = {path.stem: read_table(path) for path in folder.glob("*.csv")}
    return tables | {"convergence": json.loads((folder / "convergence.json").read_bytes())}


def autoregressive(rng, shape, correlation):
    """Stationary standard normal series along the last axis."""
    noise = rng.normal(size=shape)
    noise[..., 1:] *= np.sqrt(1 - correlation**2)
    return lfilter([1], [1, -correlation], noise)
