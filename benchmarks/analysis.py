"""Time and memory of scoring an ensemble: `python benchmarks/analysis.py ENSEMBLE`.

ENSEMBLE is a finished ensemble's folder. Its plans are repeated, and its study's elections
perturbed, until there are as many as asked for. GerryChain scores a few of the same plans.
"""

import math
import resource
import subprocess
import sys
import time
from dataclasses import replace
from itertools import cycle, groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from chainmander.analysis.contest import Contest
from chainmander.analysis.study_data import StudyData, load_study
from chainmander.config.analysis import Analysis
from chainmander.io.atomic import write_json
from chainmander.sampling.dataset import Dataset


def enlarged_study(source: Dataset, elections: int) -> StudyData:
    folder, rng = source.folder.parent, np.random.default_rng(1)
    plans = {path.stem: path for path in sorted((folder / "given").glob("*.csv"))}
    units, votes = folder / "units.parquet", folder / "votes.parquet"
    study = load_study(units, source.info["districts"], plans, votes)
    contests = [
        Contest(f"E{number}", real.counts * rng.uniform(0.9, 1.1, real.counts.shape), real.parties)
        for number, real in enumerate(islice(cycle(study.contests), elections))
    ]
    return replace(study, contests=contests)


def enlarge_ensemble(source: Dataset, plans: int, folder: Path) -> int:
    """Link each chain's files again and again, until there are at least `plans` plans."""
    (folder / "plans").mkdir()
    parts, each = {}, math.ceil(plans / source.info["chains"])
    for _, files in groupby(source.info["parts"].items(), lambda part: part[0].split("-")[0]):
        missing, supply = each, cycle(list(files))
        while missing > 0:
            name, rows = next(supply)
            link = folder / "plans" / f"{len(parts)}-{name}"
            link.symlink_to((source.folder / "plans" / name).resolve())
            parts[link.name], missing = rows, missing - rows
    write_json(
        source.info | {"parts": parts, "plans": sum(parts.values())}, folder / "ensemble.json"
    )
    return sum(parts.values())


def gerrychain_rate(source: Dataset, study: StudyData, plans: int = 10) -> float:
    """Plans a CPU-second, for the statistics that GerryChain has."""
    import gerrychain

    graph = gerrychain.Graph.from_json(str(source.folder.parent / "graph.json"))
    updaters = {}
    for contest in study.contests:
        columns = {party: f"{contest.name} {party}" for party in contest.parties}
        updaters[contest.name] = gerrychain.Election(contest.name, columns)
        for unit, votes in zip(study.ids, contest.counts.tolist(), strict=True):
            graph.node_data(unit).update(zip(columns.values(), votes, strict=True))
    first, *rest = (plan.tolist() for plan in next(source.batches())[: plans + 1])
    frozen = gerrychain.Partition(graph, dict(zip(study.ids, first, strict=True))).graph
    start = time.process_time()
    for plan in rest:
        partition = gerrychain.Partition(frozen, dict(enumerate(plan)), updaters)
        for contest in study.contests:
            result = partition[contest.name]
            result.seats(contest.parties[0])
            for name in ("efficiency_gap", "mean_median", "partisan_bias", "partisan_gini"):
                getattr(result, name)()
    return len(rest) / (time.process_time() - start)


@click.command()
@click.argument("ensemble", type=click.Path(exists=True, path_type=Path))
@click.option("--plans", default=100_000, show_default=True)
@click.option("--elections", default=10, show_default=True)
@click.option("--job", type=click.Path(path_type=Path), hidden=True)
def main(ensemble: Path, plans: int, elections: int, job: Path | None) -> None:
    """Score the ensemble in a process of its own, start-up included."""
    source = Dataset(ensemble)
    study = enlarged_study(source, elections)
    if job:
        from chainmander.analysis.analyse import analyse

        analyse(study, Dataset(job), job, Analysis(), local={})
        return
    with TemporaryDirectory() as folder:
        plans, start = enlarge_ensemble(source, plans, Path(folder)), time.perf_counter()
        subprocess.run([sys.executable, *sys.argv, "--job", folder], check=True)
        elapsed, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = used.ru_utime + used.ru_stime
    print(f"{plans:,} plans, {study.districts} districts, {elections} elections")
    print(f"{cpu:.1f} CPU-seconds ({used.ru_stime:.1f} in the system), {elapsed:.1f} s elapsed")
    print(f"{used.ru_maxrss / 1024:.0f} MB at most")
    rate, peer = plans / cpu, gerrychain_rate(source, study)
    print(f"{rate:,.0f} plans a second: {rate / peer:,.0f} times GerryChain's {peer:.1f}")


if __name__ == "__main__":
    main()
