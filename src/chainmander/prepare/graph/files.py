"""Writing the files that hold a study's units and graph, and reading them back."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from chainmander.config.files import Source, file_name, local_path, local_paths
from chainmander.config.geography import Inputs
from chainmander.digests import file_digest
from chainmander.io.atomic import atomic
from chainmander.io.formats import read_table
from chainmander.prepare.geometry.measures import Measures, in_true_metres
from chainmander.prepare.graph.subset import people_beyond
from chainmander.prepare.graph.unit_table import StudyUnits
from chainmander.prepare.joins.catalog import ColumnCatalog

FORMAT_VERSION = 1
DECIMALS = 6  # of a metre; the digits beyond differ between builds of the projection library


def write_units(folder: Path, nodes: pd.DataFrame, polygons: gpd.GeoSeries | None) -> None:
    """Write units.parquet.

    Args:
        folder: The study's folder.
        nodes: A row for each unit, with its `id` and attributes.
        polygons: The units' polygons in the same order, if they have any.
    """
    if polygons is not None:
        nodes = gpd.GeoDataFrame(nodes, geometry=polygons.to_numpy(), crs=polygons.crs)
    with atomic(folder / "units.parquet") as scratch:
        nodes.to_parquet(scratch, index=False)


def write_graph(folder: Path, nodes: pd.DataFrame, measures: Measures, inputs: Inputs) -> None:
    """Write graph.json, in GerryChain's format, and its edges again as edges.parquet.

    Args:
        folder: The study's folder.
        nodes: A row for each unit, with its `id` and attributes.
        measures: The edges and their lengths, or the reason why those are missing.
        inputs: The study's settings, which say which attributes are regions and groups.
    """
    adjacency = measures.adjacency
    edges = pd.DataFrame(adjacency.edges, columns=["a", "b"])
    if adjacency.shared is not None:
        edges["shared_perim"] = adjacency.shared.round(DECIMALS)
    with atomic(folder / "edges.parquet") as scratch:
        edges.to_parquet(scratch, index=False)
    both = pd.concat([edges, edges.rename(columns={"a": "b", "b": "a"})]).sort_values(["a", "b"])
    starts = np.searchsorted(both["a"], np.arange(len(nodes) + 1)).tolist()
    neighbours = _records(
        both.drop(columns=["a", "b"]).assign(id=nodes["id"].to_numpy()[both["b"]])
    )
    graph = {
        "directed": False,
        "multigraph": False,
        "graph": [
            ["format_version", FORMAT_VERSION],
            ["regions", list(inputs.units.regions)],
            ["groups", list(inputs.units.groups)],
            *_notes(measures),
        ],
        "nodes": _records(nodes),
        "adjacency": [neighbours[start:end] for start, end in pairwise(starts)],
    }
    with atomic(folder / "graph.json") as scratch:
        scratch.write_text(json.dumps(graph, separators=(",", ":")), encoding="utf-8")


def _notes(measures: Measures) -> list[list[str]]:
    """What a reader could not tell from the numbers alone: why some are missing, or that they are
    true although they look wrong, as those of a tiny made-up map do."""
    if measures.fault:
        return [["unmeasured", measures.fault]]
    return [["length_unit", "metre"]] if in_true_metres(measures, None).fault else []


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = [table[name].to_numpy(dtype=object, na_value=None).tolist() for name in table]
    names = list(table)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def open_catalog(folder: Path, inputs: Inputs) -> ColumnCatalog:
    """Open the columns of a study whose graph has been built.

    Args:
        folder: The study's folder.
        inputs: The settings from which the graph was built.

    Returns:
        A catalog that knows the units' IDs, polygons and population.
    """
    table = read_table(folder / "units.parquet")
    check = json.loads((folder / "checks" / "graph.json").read_text(encoding="utf-8"))
    polygons = table.geometry if isinstance(table, gpd.GeoDataFrame) else None
    dropped, beyond = pd.Index(check["dropped"], dtype="str"), people_beyond(check)
    units = StudyUnits(pd.Index(table["id"]), dropped, polygons, beyond.index)
    return ColumnCatalog(inputs, units, table["population"].to_numpy(), None, beyond.to_numpy())


def read_edges(folder: Path) -> np.ndarray:
    """Return the edges of the study in `folder`, as pairs of positions shaped (edge, 2)."""
    return pd.read_parquet(folder / "edges.parquet", columns=["a", "b"]).to_numpy()


def describe_sources(sources: list[Source]) -> list[dict[str, str | None]]:
    """Return the `name`, `url`, `credit` and `sha256` of each file that makes up `sources`.

    A local file's `url` and `credit` are None.
    """
    found: dict[str, dict[str, str | None]] = {}
    for source in sources:
        if isinstance(source, str):
            for path in local_paths(source):
                inside = Path(path).parent == Path(local_path(source))  # a geodatabase's folder
                name = f"{file_name(source)}/" * inside + file_name(path)
                found[path] = {"name": name, "url": None, "credit": None}
        else:
            about = {"name": file_name(source), "url": source.url, "credit": source.credit}
            found[local_path(source)] = about
    return [about | {"sha256": file_digest(path)} for path, about in found.items()]
