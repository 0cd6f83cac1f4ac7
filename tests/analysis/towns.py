"""Small towns. The five valid plans of `scattered` lie in two groups that no chain joins."""

import json
from pathlib import Path

import networkx as nx
import yaml

from benchmarks.towns import run_study
from benchmarks.true_towns import Town
from chainmander.analysis.tables import read_table
from chainmander.config.project import StudySettings

FOLDER = Path(__file__).parents[1] / "fixtures" / "faults" / "scattered-plans"
FOUR_SEATS = 9 / 26  # the probability of the three plans that give the Republicans 4 seats
SPACED = {"steps": 40, "burn_in": 4000}


def scattered(local_plans=200, **ensemble):
    study = yaml.safe_load((FOLDER / "config.yaml").read_text())["studies"]["town"]
    study["units"] |= {"file": str(FOLDER / "town.csv"), "edges": str(FOLDER / "edges.csv")}
    study["ensembles"]["e"] |= {"plans": 1000} | ensemble
    return StudySettings.model_validate(study | {"analysis": {"local_plans": local_plans}})


def even_grid(side):
    """A square town of equal units, and the plan whose districts are its rows."""
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
    for unit in graph:
        graph.nodes[unit].update(pop=1000, R=300 + unit * 37 % 400, D=700 - unit * 37 % 400)
    rows = frozenset(frozenset(range(side * row, side * row + side)) for row in range(side))
    return Town(graph, side, {"tolerance": 0, "plans": 4000, **SPACED}, [], []), {"rows": rows}


def gate_of(study, seed, folder):
    """Run the study, and return its convergence.json."""
    return json.loads((run_study(study, seed, folder) / "convergence.json").read_bytes())


def judged(study, seed, folder):
    """The gate's finding, and the first row of outliers: the Republicans' seats."""
    return gate_of(study, seed, folder), read_table(folder / "e" / "outliers.csv").iloc[0]
