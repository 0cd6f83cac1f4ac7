"""Seeded runs on a grid, through names that every release has.

With a release's `src` on PYTHONPATH, this file prints that release's results as JSON.
tests/fixtures/seeded-runs-0.2.0.json was written so.
"""

import json
import tempfile
from functools import partial
from hashlib import sha256
from pathlib import Path

import gerrychain
import networkx as nx
import numpy as np

import chainmander
from chainmander.sampling.recipe import Recipe

SCORE = {
    "cut_edges": {"weight": 0.2, "limit": 60},
    "population": 5,
    "splits": {"region": "county", "weight": 0.3, "limit": 3},
}
SETTINGS = {
    "plain": {},
    "score": {"score": SCORE},
    "regions": {"region_weights": {"county": 8}, "tree_weight": 1},
    "tree weight 0": {"tree_weight": 0},
    "tree weight 0.5": {"tree_weight": 0.5},
    "tree weight 0.5, score": {"tree_weight": 0.5, "score": SCORE},
}
STEPS = {"cycle_walk": 30, "merge_split": 10, "flip": 2000, "recom": 10}
IMPORT_PATH = "gerrychain.proposals:propose_random_flip"


def grid():
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(8, 8))
    for unit, row in graph.nodes.items():
        row.update(population=10 + unit * 7 % 5, county=f"c{unit // 32}{unit % 8 // 4}")
    return graph


def digest(proposal, start):
    chain = gerrychain.MarkovChain(proposal, initial_partition=start, total_steps=20, rng=2)
    plans = np.array([plan.assignment_vector for plan in chain], "<i8")
    assert len(np.unique(plans, axis=0)) > 5
    return sha256(plans.tobytes()).hexdigest()[:16]


def built_in(sampler, settings):
    target = chainmander.Target(grid(), "population", 4, 0.1, **settings)
    return digest(getattr(chainmander, sampler)(target, STEPS[sampler]), target.random_plan(1))


def by_import_path(settings):
    weights = {"cut_edges": 0.2, "population": 5.0, "splits": 0.3}
    fitted = {"weights": weights, "region_weights": {}, "burst": 1, "steps": 10}
    method = {"sampler": IMPORT_PATH, "tolerance": 0.1} | settings
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "graph.json")).write_text(json.dumps(nx.adjacency_data(grid())))
        recipe = Recipe("grid/e", 1, 4, method, str(path), "", {}, fitted)
        return digest(recipe.proposal(), recipe.target.random_plan(1))


RUNS = {
    f"{sampler}, {name}": partial(built_in, sampler, settings)
    for sampler in STEPS
    for name, settings in SETTINGS.items()
    if sampler != "recom" or settings.get("tree_weight", 1) == 1
} | {
    "import path, plain": partial(by_import_path, {}),
    "import path, score": partial(by_import_path, SETTINGS["score"]),
}

if __name__ == "__main__":
    print(json.dumps({name: run() for name, run in RUNS.items()}, indent=2))
