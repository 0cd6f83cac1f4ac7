"""Exact ensembles of districting plans, and a decoder of substitution ciphers."""

import sys
from importlib import import_module
from typing import Any

from chainmander import garbage

# A Snakemake job is a new Python, whose script is given `snakemake` before its first import.
if hasattr(sys.modules.get("__main__"), "snakemake"):
    garbage.before_imports()

# Loaded on first use, so that decoding a message never waits for the geographic libraries.
_HOMES = {
    "Ensemble": "ensemble.ensemble",
    "InputError": "errors",
    "Problem": "model.problem",
    "Study": "study",
    "Target": "model.target",
    "cycle_walk": "sampling.proposals",
    "decode": "decoding.solver",
    "dual_graph": "prepare.graph.dual",
    "encipher": "decoding.encipher",
    "flip": "sampling.proposals",
    "meet_goals": "sampling.adaptation.goals",
    "merge_split": "sampling.proposals",
    "open_study": "study",
    "optimise": "search.optimisation",
    "plot": "plots.catalogue",
    "recom": "sampling.proposals",
    "refine": "search.blocks.refinement",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
