"""Run a short chain through a given plan, for the tests that need no mixing."""

import random
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import gerrychain
import numpy as np
import pandas as pd
import pyarrow as pa

from chainmander.analysis.inference.plan_repair import repair
from chainmander.analysis.sample import ASSIGNMENT, BATCH_UNITS
from chainmander.analysis.study_data import read_plan
from chainmander.analysis.tables import append, parquet_writer
from chainmander.digests import stream_seed
from chainmander.io.atomic import write_json
from chainmander.io.spreadsheet import write_spreadsheet
from chainmander.model.numbering import canonical_numbering
from chainmander.model.target import Target
from chainmander.sampling.adaptation.thinning import local_steps
from chainmander.sampling.dataset import as_lists
from chainmander.sampling.recipe import Recipe

Proposal = Callable[..., gerrychain.Partition]


def run_local_chain(
    recipe: Recipe, name: str, plan_file: str | Path, plans: int, seed: int, folder: Path
) -> None:
    """Write status.json into `folder`, and the plan tested and its chain if there is a test."""
    folder.mkdir(parents=True, exist_ok=True)
    write_json(_test(recipe, name, plan_file, plans, seed, folder), folder / "status.json")


def _test(
    recipe: Recipe, name: str, plan_file: str | Path, plans: int, seed: int, folder: Path
) -> dict[str, Any]:
    if not recipe.fitted["reversible"]:
        return _not_run(f"The test needs a reversible sampler, and {recipe.method.sampler} is not.")
    target = recipe.target
    ids = [str(unit) for unit in target.problem.units.ids]
    labels, given = read_plan(plan_file, ids, target.problem.districts)
    tested = given
    if faults := target.faults(given):
        found = repair(
            target.problem, given, lambda plan: not target.faults(plan), stream_seed(seed, 0)
        )
        if found is None:
            return _not_run(*faults, "No valid plan was found near it.")
        tested = found
    table = {"id": ids, "district": labels[tested], "given_district": labels[given]}
    write_spreadsheet(pd.DataFrame(table), folder / "tested.csv")
    steps = local_steps(recipe.fitted)
    chain = chain_through(target, recipe.proposal(steps), tested, plans, random.Random(seed))
    _save(chain, len(ids), folder / "chain.parquet")
    return {
        "status": "repaired" if faults else "valid",
        "tested": f"{name} (repaired)" if faults else name,
        "units_moved": int((tested != given).sum()),
        "people_moved": int(target.problem.population[tested != given].sum()),
        "note": " ".join(faults),
        "guaranteed": not faults and not _shaped_the_rules(recipe, given),
        "steps": steps,
    }


def _shaped_the_rules(recipe: Recipe, plan: np.ndarray) -> bool:
    """Whether the target reads this very plan, under any name, as a plan or as a column."""
    target, own = recipe.stated, canonical_numbering(plan)
    columns = [
        values for name, values in target.read.items() if name != target.problem.population_column
    ]
    read = [*map(target.problem.given, recipe.referred_plans), *columns]
    return any(np.array_equal(canonical_numbering(labels), own) for labels in read)


def _not_run(*reasons: str) -> dict[str, Any]:
    return {"status": "not run", "tested": "", "note": " ".join(reasons), "guaranteed": False}


def chain_through(
    target: Target, proposal: Proposal, assignment: np.ndarray, plans: int, rng: random.Random
) -> Iterator[tuple[int, np.ndarray]]:
    """`plans` steps and assignments of a chain that has this plan at a uniformly random place.

    A reversible chain looks the same backwards, so earlier steps are a second run from the plan.
    """
    start, before = target.partition(assignment), rng.randrange(plans)
    yield 0, start.assignment_vector
    for sign, length in ((-1, before), (1, plans - 1 - before)):
        chain = gerrychain.MarkovChain(
            proposal, initial_partition=start, total_steps=length + 1, rng=rng
        )
        for step, plan in islice(enumerate(chain), 1, None):
            yield sign * step, plan.assignment_vector


def _save(chain: Iterator[tuple[int, np.ndarray]], units: int, path: Path) -> None:
    with parquet_writer(path, {"step": pa.int32(), "assignment": ASSIGNMENT}) as writer:
        while block := list(islice(chain, max(1, BATCH_UNITS // units))):
            steps, assignments = zip(*block, strict=True)
            append(writer, len(block), step=steps, assignment=as_lists(np.stack(assignments)))
