"""Building a study's units and dual graph from its input files."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chainmander.config.files import file_name, local_path
from chainmander.config.geography import Inputs
from chainmander.config.sources import as_list
from chainmander.errors import InputError, some
from chainmander.io.atomic import write_json
from chainmander.io.formats import read_graph
from chainmander.prepare.geometry.coverage import coverage
from chainmander.prepare.geometry.measures import Measures, in_true_metres
from chainmander.prepare.graph.attributes import node_attributes, node_regions
from chainmander.prepare.graph.edges import Adjacency, bridges, require_connected
from chainmander.prepare.graph.files import DECIMALS, describe_sources, write_graph, write_units
from chainmander.prepare.graph.given_graph import graph_measures, listed_adjacency
from chainmander.prepare.graph.ground import GroundGraph, write_ground
from chainmander.prepare.graph.subset import choose_units, subset_record
from chainmander.prepare.graph.unit_table import StudyUnits, UnitFile
from chainmander.prepare.joins.catalog import ColumnCatalog
from chainmander.prepare.joins.counts import whole_numbers
from chainmander.prepare.joins.ids import listed_in, locate


class _Layout(NamedTuple):
    catalog: ColumnCatalog
    measures: Measures
    repairs: dict[str, Any] | None
    people: pd.Series  # by ID, for the units left out as well


def build_graph(inputs: Inputs, folder: str | Path) -> None:
    """Write a study's units, edges and parts as Parquet, its graph.json and checks/graph.json.

    Args:
        inputs: The study's files, and how to read them.
        folder: The study's folder of results.

    Raises:
        InputError: The files do not give a connected graph of units with IDs and people.
    """
    file, settings = choose_units(inputs), inputs.units
    table, every_id = file.chosen, pd.Series(file.chosen.index.append(file.beyond.index))
    dropped = listed_in(every_id, settings.drop, "units.drop")[: len(table)]
    water = _is_water(table) & ~dropped & settings.drop_water
    layout = _lay_out(inputs, file, ~dropped & ~water)
    if (populated := water & (layout.people[table.index] > 0).to_numpy()).any():
        layout = _lay_out(inputs, file, ~dropped & (~water | populated))
    catalog, units = layout.catalog, layout.catalog.units
    population = catalog.population = whole_numbers(layout.people[units.ids].to_numpy())
    catalog.people_beyond = layout.people[units.beyond].to_numpy()
    if not population.any():
        raise InputError(f"The column {some(as_list(settings.population))} counts no people.")
    if inputs.overlays and (people := layout.people[units.dropped].sum()):
        raise InputError(
            f"`units.drop` leaves out {people:,.0f} people, whose share of an overlay would go to "
            "their neighbours. Choose the area with `units.where`."
        )
    measures = layout.measures
    if settings.area:
        measures = measures.with_area(catalog.counts(as_list(settings.area), "units.area"))
        if measures.doubt and units.polygons is not None:
            raise InputError(
                "`units.area` is not the polygons' area in square metres. Remove it, and the "
                "polygons are measured."
            )
    adjacency, edits = _connected(measures.adjacency, inputs, units, population)
    sizes = {
        "area": measures.area,
        "boundary_node": adjacency.on_boundary,
        "boundary_perim": adjacency.outer,
    }
    known = pd.DataFrame({key: value for key, value in sizes.items() if value is not None})
    regions = node_regions(catalog)
    nodes = pd.DataFrame(
        {
            "id": units.ids,
            "population": population,
            **known.round(DECIMALS),
            **{name: each.labels for name, each in regions.items()},
            **node_attributes(catalog),
        }
    )
    check = {
        "units": len(nodes),
        "edges": len(adjacency.edges),
        "population": int(population.sum()),
        "unpopulated": int((population == 0).sum()),
        "dropped": units.dropped.tolist(),
        "dropped_people": float(layout.people[units.dropped].sum()),
        "beyond": subset_record(inputs, layout.people[units.beyond]),
        "repairs": layout.repairs,
        "unmeasured": measures.fault,
        **edits,
        "names": _names(table, edits),
        "spellings": {name: each.spellings for name, each in regions.items() if each.spellings},
        "joins": catalog.records(),
        "sources": describe_sources(inputs.graph_files()),
    }
    folder = Path(folder)
    write_units(folder, nodes, units.polygons)
    write_graph(folder, nodes, replace(measures, adjacency=adjacency), inputs)
    write_ground(folder, _ground(layout, adjacency))
    write_json(check, folder / "checks" / "graph.json")


def _ground(layout: _Layout, edited: Adjacency) -> GroundGraph | None:
    polygons, touching = layout.catalog.units.polygons, layout.measures.adjacency
    if polygons is None or layout.repairs is None:
        return None
    return GroundGraph.of(polygons.to_numpy(), touching, edited, layout.repairs["gap_width"])


def _is_water(table: pd.DataFrame) -> np.ndarray:
    land = table.filter(regex=r"(?i)^aland\d*$").apply(pd.to_numeric, errors="coerce")
    return table.index.str.upper().str.endswith("ZZ") | land.eq(0).any(axis=1).to_numpy()


def _lay_out(inputs: Inputs, file: UnitFile, kept: np.ndarray) -> _Layout:
    """The polygons, edges and people of the units that are `kept`."""
    settings, source = inputs.units, inputs.unit_file()[0]
    name, table = file_name(source), file.chosen
    polygons = measures = repairs = None
    if not kept.any():
        raise InputError(f"Every unit of {name} has been dropped.")
    if isinstance(table, gpd.GeoDataFrame):
        shapes = table.geometry[kept]
        polygons, adjacency, repairs = coverage(shapes, name, settings.crs, settings.gap_width)
        measures = Measures(shapely.area(polygons.to_numpy()), adjacency)
    elif graph := read_graph(local_path(source), settings.layer):
        measures = graph_measures(graph, table, kept, settings.crs, name)
    units = StudyUnits(table.index[kept], table.index[~kept], polygons, file.beyond.index)
    if settings.edges:
        if measures is not None:
            raise InputError(
                f"{name} gives its own edges, so `units.edges` cannot be used. "
                "Change single edges with `units.add_edges` and `units.remove_edges`."
            )
        adjacency = listed_adjacency(settings.edges, units, settings.decimal)
        measures = in_true_metres(Measures(None, adjacency), None)
    if measures is None:
        raise InputError(f"{name} has no polygons and is not a graph, so it needs `units.edges`.")
    catalog = ColumnCatalog(inputs, units, unit_file=file)
    people = catalog.counts(as_list(settings.population), "units.population", dropped_too=True)
    return _Layout(catalog, measures, repairs, pd.Series(people, index=units.known))


def _connected(
    adjacency: Adjacency, inputs: Inputs, units: StudyUnits, population: np.ndarray
) -> tuple[Adjacency, dict[str, Any]]:
    """The edges after the config's changes and any bridges, and a record of both."""
    ids = units.ids.to_numpy()
    removed = _pairs(inputs.units.remove_edges, units, "units.remove_edges")
    added = _pairs(inputs.units.add_edges, units, "units.add_edges")
    if (absent := ~adjacency.has(removed)).any():
        listed = some(f"{a} and {b}" for a, b in ids[removed[absent]])
        raise InputError(
            f"`units.remove_edges` names units that share no border: {listed}. "
            "To move a bridge, join its island elsewhere with `units.add_edges`."
        )
    adjacency = adjacency.removing(removed).adding(added)
    built = []
    if units.polygons is None:
        require_connected(units.ids, population, adjacency.edges)
    else:
        polygons = units.polygons.to_numpy()
        crossings = bridges(polygons, adjacency, removed)
        adjacency = adjacency.adding(crossings)
        metres = shapely.distance(*polygons[crossings.T]).round(1).tolist()
        built = [
            {"ids": pair, "metres": m}
            for pair, m in zip(ids[crossings].tolist(), metres, strict=True)
        ]
    edits = {
        "bridges": built,
        "added_edges": ids[added].tolist(),
        "removed_edges": ids[removed].tolist(),
    }
    return adjacency, edits


def _names(table: pd.DataFrame, edits: dict[str, Any]) -> dict[str, str]:
    """By ID, the names of the units whose edges were changed, if the units file has names."""
    columns = [table.filter(regex=rf"(?i)^{name}_?\d*$") for name in ("namelsad", "name")]
    if (names := pd.concat(columns, axis=1)).columns.empty:
        return {}
    pairs = [bridge["ids"] for bridge in edits["bridges"]]
    pairs += edits["added_edges"] + edits["removed_edges"]
    return names.iloc[:, 0].loc[np.unique(pairs)].dropna().astype(str).to_dict() if pairs else {}


def _pairs(pairs: list[tuple[str, str]], units: StudyUnits, setting: str) -> np.ndarray:
    known = units.ids.append(units.beyond)
    found = locate([id_ for pair in pairs for id_ in pair], known, setting).reshape(-1, 2)
    found = found[(found < len(units.ids)).all(axis=1)]
    if (loops := found[:, 0] == found[:, 1]).any():
        raise InputError(
            f"`{setting}` pairs a unit with itself: {some(units.ids[found[loops, 0]])}."
        )
    return found
