"""Run one chain of an ensemble through gerrychain.MarkovChain, into the store."""

import logging
import math
import random
import time
from pathlib import Path

import gerrychain
from tqdm import tqdm

from chainmander.errors import InputError
from chainmander.releases import RELEASE
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store.chain_store import ChainStore
from chainmander.sampling.store.keys import ensemble_key, unmeasured
from chainmander.sampling.store.user_data import changed_files

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 20.0


def _extend(recipe: Recipe, store: ChainStore, draws: int) -> None:
    """Draw what the store lacks.

    Every call of the proposal has a random stream of its own, so a plan and a count of calls are
    all that is needed to go on exactly as if the chain had never stopped.
    """
    plan, done = store.resume()
    log.info("The store has %s of %s plans.", f"{store.draws:,}", f"{draws:,}")
    if store.draws >= draws:
        return
    store.sign(RELEASE)
    calls_per_draw = math.ceil(recipe.fitted["steps"] / recipe.sampler_kind.longest_call)
    steps = math.ceil(recipe.fitted["steps"] / calls_per_draw)
    burn_in = math.ceil(recipe.fitted["burn_in"] / steps)
    target, stream = recipe.target, recipe.stream("chain", store.chain)
    if plan is None:
        plan = recipe.start(stream) if (end := recipe.pilot_end(store.chain)) is None else end
        done = burn_in if recipe.is_burnt_in(store.chain) else 0
    elif done is None:
        done = burn_in + store.draws * calls_per_draw
    total, rng = burn_in + draws * calls_per_draw, random.Random()
    chain = gerrychain.MarkovChain(
        recipe.proposal(steps),
        initial_partition=target.partition(plan),
        total_steps=total - done + 1,
        rng=rng,
    )
    label, due = f"{recipe.name} chain {store.chain}", time.monotonic() + CHECKPOINT_SECONDS
    began = time.process_time()
    progress = tqdm(chain, label, total + 1, initial=done, delay=10, mininterval=10, unit="call")
    for call, partition in enumerate(progress, done):
        if call > max(done, burn_in) and (call - burn_in) % calls_per_draw == 0:
            values = target.measure(partition)
            row = [values["cut_edges"], *(values[name] for name in target.terms)]
            store.append(partition.assignment_vector, row)
        if call == total or time.monotonic() > due:
            store.checkpoint(partition.assignment_vector, call)
            due = time.monotonic() + CHECKPOINT_SECONDS
        rng.seed(stream << 64 | call)
    seconds = time.process_time() - began
    log.info("Took %d steps in %.1f CPU-seconds.", (total - done) * steps, seconds)


def run_chain(
    recipe: Recipe, chain: int, draws: int, store: str | Path, output: str | Path
) -> None:
    """Put a chain's first plans in a folder, sampling only those that the store lacks.

    Args:
        recipe: The ensemble, after its pilot.
        chain: The chain's number, from 0.
        draws: How many plans it is to have.
        store: The store's folder.
        output: The folder for the chain's Parquet files.

    Raises:
        InputError: The data changed after the pilot, or the plans cannot be written.
    """
    same_target = unmeasured(recipe.fitted["key"]) == unmeasured(ensemble_key(recipe))
    if not same_target or changed_files(recipe.fitted):
        raise InputError(f"The data of {recipe.name} changed after its pilot. Run again.")
    plans = ChainStore.of(recipe.fitted, chain, Path(store))
    try:
        _extend(recipe, plans, draws)
        plans.export(draws, Path(output))
    except OSError as error:
        raise InputError(
            f"Cannot store the plans of {recipe.name}: {error}. Put that right and run again: "
            "the chain goes on from its last checkpoint."
        ) from None
