"""Time the dual graph: beside GerryChain on real polygons, and alone on a synthetic state.

python benchmarks/geography.py peers     needs CHAINMANDER_MIRROR, the folder of public files
python benchmarks/geography.py scale     70,000 and 700,000 polygons, from a file to graph.json
"""

import argparse
import gc
import logging
import multiprocessing
import os
import resource
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import geopandas as gpd
import gerrychain
import numpy as np
import shapely

from chainmander import dual_graph
from chainmander.config.geography import Inputs
from chainmander.io.formats import read_table
from chainmander.prepare.geometry.projection import in_metres
from chainmander.prepare.graph.build import build_graph

REAL = {"North Carolina 2020": "North_Carolina_Simplified.shp", "Denver": "DenverCo_blocks.zip"}
POINTS_PER_SIDE = 8


def timed(work: Callable[..., Any], *args: Any, **options: Any) -> tuple[Any, float]:
    """Call `work` three times with the other arguments; return its result and least CPU time."""
    seconds = []
    for _ in range(3):
        result = None
        gc.collect()
        start = time.process_time()
        result = work(*args, **options)
        seconds.append(time.process_time() - start)
    return result, min(seconds)


def borders(graph: gerrychain.Graph) -> dict[frozenset, float]:
    """Return the length of each edge of `graph`, by the set of its two ends."""
    edges = graph.get_nx_graph().edges(data="shared_perim")
    return {frozenset((a, b)): length for a, b, length in edges}


def peers() -> None:
    """Check that our graphs of real polygons equal GerryChain's, and print the time of each."""
    mirror = Path(os.environ["CHAINMANDER_MIRROR"])
    for label, name in REAL.items():
        raw = read_table(next(mirror.rglob(name))).set_index("GEOID20")
        flat = raw.set_geometry(in_metres(raw.geometry))
        theirs, their_time = timed(gerrychain.Graph.from_geodataframe, flat)
        ours, our_time = timed(dual_graph, flat, bridge=False)
        _, raw_time = timed(dual_graph, raw)
        theirs, ours = borders(theirs), borders(ours)
        assert theirs.keys() == ours.keys(), "the edges differ"
        error = max(abs(ours[edge] - length) for edge, length in theirs.items())
        print(
            f"{label}: the same {len(ours):,} edges, lengths within {error:.0e} m. "
            f"GerryChain {their_time:.2f} s, ours {our_time:.2f} s: "
            f"{their_time / our_time:.0f} times. "
            f"With projection and bridges {raw_time:.2f} s: {their_time / raw_time:.0f} times."
        )


def synthetic_state(count: int, flaws: int) -> gpd.GeoDataFrame:
    """Return a warped grid in degrees of about `count` 32-sided cells, `flaws` of them moved."""
    side, rng = round(count**0.5), np.random.default_rng(1)
    ticks = side * POINTS_PER_SIDE + 1
    x, y = np.mgrid[:ticks, :ticks] + rng.uniform(-0.3, 0.3, (2, ticks, ticks))
    step, rest = np.arange(POINTS_PER_SIDE), np.full(POINTS_PER_SIDE, POINTS_PER_SIDE)
    across = np.concatenate([step, rest, rest - step, 0 * step])
    up = np.concatenate([0 * step, step, rest, rest - step])
    column, row = np.divmod(np.arange(side * side)[:, None], side)
    at = (column * POINTS_PER_SIDE + across, row * POINTS_PER_SIDE + up)
    rings = np.stack([x[at], y[at]], axis=-1)
    rings[rng.choice(len(rings), flaws, replace=False)] += 0.01
    return gpd.GeoDataFrame(
        {"GEOID": [f"48{n:013}" for n in range(len(rings))], "POP": rng.poisson(40, len(rings))},
        geometry=shapely.polygons(rings / 800 + (-104, 27)),
        crs="EPSG:4269",
    )


def write_state(count: int, flaws: int, path: Path) -> None:
    """Save a `synthetic_state` of `count` cells with `flaws` misplaced ones at `path`."""
    synthetic_state(count, flaws).to_file(path)


def build(path: Path) -> None:
    """Build the graph of the polygons at `path`, and print the CPU time and the peak of memory."""
    start = time.process_time()
    build_graph(Inputs(units={"file": str(path), "id": "GEOID", "population": "POP"}), path.parent)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{time.process_time() - start:.1f} CPU-seconds, {gigabytes:.1f} GB at most")


def scale() -> None:
    """Time the building of graphs of 70,000 and 700,000 polygons."""
    for count in (70_000, 700_000):
        flaws = count // 1000
        print(f"{count:,} polygons, {flaws} of them misplaced: ", end="", flush=True)
        with TemporaryDirectory() as folder:
            path = Path(folder, "blocks.shp")
            # Each step has a process of its own, so that the peak of memory is the build's.
            for step, args in ((write_state, (count, flaws, path)), (build, (path,))):
                process = multiprocessing.get_context("spawn").Process(target=step, args=args)
                process.start()
                process.join()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=["peers", "scale"])
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    {"peers": peers, "scale": scale}[parser.parse_args().part]()
