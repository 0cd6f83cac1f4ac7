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
from chainmander.analysis.study_data import GivenPlan, read_plan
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
    """Run the chain through a given plan, or through its repair if it is not valid.

    Args:
        recipe: The ensemble's recipe, after its pilot.
        name: The plan's name.
        plan_file: Its table of `id` and `district`.
        plans: The chain's length, the plan tested included.
        seed: The seed of the repair and the chain.
        folder: Gets status.json and, if a test can be run, tested.csv and chain.parquet.
    """
    folder.mkdir(parents=True, exist_ok=True)
    problem = recipe.target.problem
    given = read_plan(plan_file, [str(unit) for unit in problem.units.ids], problem.districts)
    status = _test(recipe, name, given, plans, seed, folder)
    shaped = shaped_the_rules(recipe, given.assignment)
    status |= {"guaranteed": status["status"] == "valid" and not shaped, "shaped_the_rules": shaped}
    write_json(status, folder / "status.json")


def valid_plan_near(target: Target, plan: np.ndarray, seed: int) -> np.ndarray | None:
    """A plan itself if the target allows it, and otherwise its repair.

    Args:
        target: The rules.
        plan: Each unit's district, from 0.
        seed: The seed of the plan's local chain, from which the repair's is made.

    Returns:
        Each unit's district, or None if the repair finds no valid plan.
    """
    if not target.faults(plan):
        return plan
    return repair(target.problem, plan, lambda near: not target.faults(near), stream_seed(seed, 0))


def shaped_the_rules(recipe: Recipe, plan: np.ndarray) -> bool:
    """Whether the target may have been made from a plan, which then cannot be a draw from it.

    Args:
        recipe: The ensemble's recipe, after its pilot.
        plan: Each unit's district. How districts are named does not matter.

    Returns:
        True if a rule, term, limit or goal refers to this very plan under any name, or if a column
        that the sampler read holds it. A user's own term or sampler is taken to read every column.
    """
    problem, own = recipe.stated.problem, canonical_numbering(plan)
    names = set(recipe.fitted["read"]["columns"]) - {problem.population_column}
    columns = [problem.units.column(name).map(str) for name in names]
    read = [*map(problem.given, recipe.referred_plans), *columns]
    return any(np.array_equal(canonical_numbering(labels), own) for labels in read)


def _test(
    recipe: Recipe, name: str, plan: GivenPlan, plans: int, seed: int, folder: Path
) -> dict[str, Any]:
    if not recipe.fitted["reversible"]:
        return _not_run(f"The test needs a reversible sampler, and {recipe.method.sampler} is not.")
    target, (labels, given) = recipe.target, plan
    faults, tested = target.faults(given), valid_plan_near(target, given, seed)
    if tested is None:
        return _not_run(*faults, "No valid plan was found near it.")
    ids = [str(unit) for unit in target.problem.units.ids]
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
        "steps": steps,
    }


def _not_run(*reasons: str) -> dict[str, Any]:
    return {"status": "not run", "tested": "", "note": " ".join(reasons)}


def chain_through(
    target: Target, proposal: Proposal, assignment: np.ndarray, plans: int, rng: random.Random
) -> Iterator[tuple[int, np.ndarray]]:
    """A chain that has a given plan at a uniformly random place.

    A reversible chain looks the same backwards, so earlier steps are a second run from the plan.

    Args:
        target: The target, which must allow the plan.
        proposal: A sampler that is reversible for it.
        assignment: Each unit's district in the plan.
        plans: The chain's length, the plan included.
        rng: The source of the place and of the sampler's moves.

    Yields:
        Each plan's place and assignment: 0 first, then -1, -2 and so on, then 1, 2 and so on.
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
