"""Time the samplers through gerrychain.MarkovChain, beside GerryChain's own in the same run.

python benchmarks/sampling.py REFERENCE FOLDER [--only PART ...]

REFERENCE holds north-carolina.json and wisconsin.json, whose nodes have pop, dem, rep and a valid
plan, start. FOLDER is results/studies/north-carolina-2010 of a run of config/article.yaml.
"""

import argparse
import random
import re
import resource
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gerrychain
import networkx as nx
import numpy as np
import yaml
from gerrychain.constraints import single_flip_contiguous, within_percent_of_ideal_population
from gerrychain.proposals import propose_random_flip

import chainmander

GRAPHS = {"north-carolina": (13, 0.01), "wisconsin": (99, 0.05)}  # districts and tolerance
STEPS = {"north-carolina": 100, "wisconsin": 800}  # a plan: about 0.6 effective samples
SIZES = [(2_500, 13), (25_000, 13), (250_000, 13), (25_000, 130), (250_000, 1300)]
TURNS = 20  # rivals take turns, so that they share the machine's slow moments


class Timed:
    """A chain that runs in spells, and adds up their CPU time.

    Args:
        proposal: A GerryChain proposal.
        start: The first plan.
        **rules: Further arguments of `gerrychain.MarkovChain`.
    """

    def __init__(self, proposal: Any, start: Any, **rules: Any) -> None:
        chain = gerrychain.MarkovChain(
            proposal, initial_partition=start, total_steps=10**12, rng=1, **rules
        )
        self._plans: Iterator[Any] = islice(chain, 2, None)
        next(self._plans)  # compilation is not timed
        self.calls, self.seconds = 0, 0.0
        self._proposal, self._moves_before = proposal, getattr(proposal, "moves", 0)

    def run(self, seconds: float) -> None:
        """Continue the chain for `seconds` of CPU time."""
        began = time.process_time()
        while time.process_time() - began < seconds:
            next(self._plans)
            self.calls += 1
        self.seconds += time.process_time() - began

    @property
    def rate(self) -> float:
        """Calls of the proposal for each CPU-second."""
        return self.calls / self.seconds

    def costs(self) -> str:
        """The time of one of our samplers' steps and accepted moves, with each call's set-up."""
        steps, moves = self.calls * self._proposal.steps, self._proposal.moves - self._moves_before
        spent = 1e6 * self.seconds
        return f"{spent / steps:.2f} us a step, {spent / moves:.2f} a move"


def race(seconds: float, *chains: Timed) -> None:
    """Run each of `chains` for `seconds` in all, in turns."""
    for _ in range(TURNS):
        for chain in chains:
            chain.run(seconds / TURNS)


def reference(folder: Path, name: str) -> tuple[chainmander.Target, gerrychain.Partition]:
    """The target with no score, and the valid plan, of the graph `name` in `folder`."""
    graph = gerrychain.Graph.from_json(str(folder / f"{name}.json"))
    people = {"population": gerrychain.updaters.Tally("pop", alias="population")}
    districts, tolerance = GRAPHS[name]
    target = chainmander.Target(graph, "pop", districts, tolerance)
    return target, gerrychain.Partition(graph, "start", people)


def flips(options: argparse.Namespace) -> None:
    """Steps a second. GerryChain redraws an invalid flip; we count one as a step, so give both."""
    steps = 200_000
    for name, (districts, tolerance) in GRAPHS.items():
        target, start = reference(options.reference, name)
        balanced = within_percent_of_ideal_population(start, tolerance)

        def accept(plan: Any, *, rng: random.Random, balanced: Any = balanced) -> bool:
            return balanced(plan) and single_flip_contiguous(plan)

        usual = Timed(propose_random_flip, start, constraints=[balanced, single_flip_contiguous])
        theirs = Timed(propose_random_flip, start, acceptance_fn=accept)
        targets = {"no score": target, "cut_edges 0.7": target.changed(score={"cut_edges": 0.7})}
        if name == "north-carolina":
            graph = gerrychain.Graph.from_json(str(options.study / "graph.json"))
            county = {"region": "county", "weight": 0.5}
            score = {"population": 30, "isoperimetric": 0.5, "splits": county}
            targets["three terms"] = chainmander.Target(
                graph, "population", districts, tolerance, score
            )
        ours = {
            label: Timed(chainmander.flip(scored, steps), scored.random_plan(1))
            for label, scored in targets.items()
        }
        race(options.seconds / 6, usual, theirs, *ours.values())
        for label, chain in ours.items():
            rate = chain.rate * steps
            print(
                f"{name}, {label}: {rate / 1e6:.1f} million steps/s, {rate / usual.rate:,.0f} "
                f"times GerryChain's {usual.rate:.0f} steps, {rate / theirs.rate:,.0f} times its "
                f"{theirs.rate:.0f} proposals"
            )


def run_chains(folder: Path, study: dict[str, Any], seed: int, chains: int) -> tuple[float, float]:
    """Run chain jobs at once through Snakemake.

    Args:
        folder: The working folder.
        study: The config of a study with the ensemble `e`.
        seed: The config's seed.
        chains: How many chains to run, each on a core.

    Returns:
        The seconds elapsed, and one job's CPU seconds.
    """
    config = {"seed": seed, "studies": {"s": study}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    command = ["chainmander", "run", "--configfile", "config.yaml", f"--cores={chains}", "--"]
    for outputs in (["recipe.json"], [f"chains/{chain}" for chain in range(chains)]):
        began = time.monotonic()
        targets = [f"results/studies/s/e/{output}" for output in outputs]
        subprocess.run([*command, *targets], cwd=folder, check=True, capture_output=True)
    log = (folder / "logs/chain/s/e/0.log").read_text(encoding="utf-8")
    return time.monotonic() - began, float(re.findall(r"Used (\S+) CPU", log)[0])


def chain_jobs(options: argparse.Namespace) -> None:
    """Snakemake's chain job, with its start-up and Parquet, against the bare chain."""
    for name, (districts, tolerance) in GRAPHS.items():
        target, _ = reference(options.reference, name)
        bare = Timed(chainmander.cycle_walk(target, STEPS[name]), target.random_plan(1))
        bare.run(options.seconds / 8)
        draws = round(bare.rate * options.seconds)
        ensemble = {"tolerance": tolerance, "steps": STEPS[name], "burn_in": 0, "chains": 2}
        study = {
            "districts": districts,
            "units": {
                "file": str(options.reference.absolute() / f"{name}.json"),
                "population": "pop",
            },
            "ensembles": {"e": ensemble | {"plans": 2 * draws}},
        }
        elapsed, used = {1: 0.0, 2: 0.0}, []
        with TemporaryDirectory() as folder:
            for seed, chains in enumerate((1, 2, 2, 1)):  # this cancels the machine's drift
                seconds, cpu = run_chains(Path(folder), study, seed, chains)
                elapsed[chains] += seconds
                used += [cpu] * (chains == 1)
                bare.run(options.seconds / 16)
        kept = draws / np.mean(used) / bare.rate
        print(
            f"{name}: a job of {draws:,} plans keeps {kept:.0%} of the rate; "
            f"two on two cores are {2 * elapsed[1] / elapsed[2]:.2f} times as fast as one"
        )


def starts(options: argparse.Namespace) -> None:
    """CPU seconds to find a random starting plan."""
    for name in GRAPHS:
        target, _ = reference(options.reference, name)
        seconds = []
        for seed in range(21):
            began = time.process_time()
            target.random_plan(seed)
            seconds.append(time.process_time() - began)
        print(f"{name}: median {np.median(seconds[1:]):.3f} s, slowest {max(seconds[1:]):.3f} s")


def lattice(units: int, districts: int) -> chainmander.Target:
    """A target at 1% for `districts`, on a triangular lattice of about `units` uneven units."""
    side = round(units**0.5)
    graph = nx.grid_2d_graph(side, side)
    graph.add_edges_from(((x, y), (x + 1, y + 1)) for x in range(side - 1) for y in range(side - 1))
    people = np.random.default_rng(1).lognormal(7, 0.6, len(graph)).round()
    nx.set_node_attributes(graph, dict(zip(graph, people.tolist(), strict=True)), "pop")
    return chainmander.Target(graph, "pop", districts, 0.01)


def both_chains(units: int, districts: int) -> list[Timed]:
    """A cycle walk, and flips under a compactness score, on `lattice(units, districts)`."""
    target = lattice(units, districts)
    start = chainmander.cycle_walk(target, 300 * districts)(target.random_plan(1), rng=1)
    flip = chainmander.flip(target.changed(score={"cut_edges": 0.7}), 4 * units)
    return [Timed(chainmander.cycle_walk(target, 100 * districts), start), Timed(flip, start)]


def megabytes(units: int, districts: int) -> float:
    """This process's peak memory after it has started `both_chains(units, districts)`."""
    both_chains(units, districts)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def growth(options: argparse.Namespace) -> None:
    """Ten times the units in the same districts, and ten times the districts of the same size."""
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as processes:
        memory = [processes.submit(megabytes, *size).result() for size in SIZES]
    chains = [both_chains(*size) for size in SIZES]
    race(options.seconds / 8, *(chain for pair in chains for chain in pair))
    for (units, districts), (walk, flip), used in zip(SIZES, chains, memory, strict=True):
        print(
            f"{units:,} units, {districts:,} districts: cycle walk {walk.costs()}; "
            f"flip {flip.costs()}; {used:.0f} MB"
        )


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__: part for part in (flips, chain_jobs, starts, growth)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("study", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seconds", type=float, default=40, help="CPU time for each rival")
    arguments = parser.parse_args()
    for chosen in arguments.only:
        print(f"\n{PARTS[chosen].__doc__}", flush=True)
        PARTS[chosen](arguments)
