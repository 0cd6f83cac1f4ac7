"""Write resources/aster/precincts.geojson, the made-up state of docs/law.md.

Run it from the project's root: python tools/example_state.py
"""

from pathlib import Path

import geopandas as gpd
import numpy as np
import shapely

import chainmander

COLUMNS, ROWS, SIDE = 24, 18, 0.05  # of square precincts, whose side is in degrees
CITIES = [(5.5, 12.5), (18.5, 4.5)]
# Each cluster's people, in Senate districts of 100,000.
CLUSTERS = {"West": 5 * 1.02, "Middle": 3 * 0.975, "East": 4 * 0.99375}
CHAMBERS = [("senate", 12, "3%", "cluster"), ("house", 24, "5%", "senate")]
FILE = Path("resources/aster/precincts.geojson")


def precincts(rng: np.random.Generator) -> gpd.GeoDataFrame:
    """The precincts with their regions, people and votes, drawn with `rng`."""
    x, y = (axis.ravel() for axis in np.mgrid[:COLUMNS, :ROWS])
    west, east = (np.exp(-((x - a) ** 2 + (y - b) ** 2) / 14) for a, b in CITIES)
    cluster = np.select([x < 8, x < 16], ["West", "Middle"], "East")
    people = (1 + 1.2 * west + east) * rng.uniform(0.6, 1.4, len(x))
    for name, districts in CLUSTERS.items():
        people[cluster == name] *= 100_000 * districts / people[cluster == name].sum()
    people, black = people.round().astype(int), np.clip(0.06 + 0.75 * west + 0.25 * east, 0, 1)
    adults = rng.binomial(people, 0.77)
    table = {
        "id": [f"P{number:03}" for number in range(len(x))],
        "county": [f"C{number + 1:02}" for number in x // 4 * 3 + y // 6],
        "cluster": cluster,
        "town": np.where((x % 4 < 2) & (y % 3 < 2), np.char.mod("T%02d", x // 4 * 6 + y // 3), ""),
        "people": people,
        "adults": adults,
        "black_adults": rng.binomial(adults, black),
    }
    for election, lean in {"gov": 0.36, "sen": 0.31, "ag": 0.27}.items():
        voters = rng.binomial(adults, 0.6)
        table[f"{election}_d"] = rng.binomial(voters, lean + 0.6 * black + 0.15 * east)
        table[f"{election}_r"] = voters - table[f"{election}_d"]
    corners = (np.round(SIDE * side, 2) for side in (x, y, x + 1, y + 1))
    return gpd.GeoDataFrame(table, geometry=shapely.box(*corners), crs=4326)


def with_plans(table: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """`table` with a random Senate that keeps to the clusters, and a House nested in that."""
    for chamber, districts, tolerance, within in CHAMBERS:
        graph = chainmander.dual_graph(table, id="id")
        target = chainmander.Target(graph, "people", districts, tolerance, within=within)
        plan = chainmander.cycle_walk(target, 10_000)(target.random_plan(1), rng=1)
        numbers = dict(zip(target.problem.units.ids, plan.assignment_vector + 1, strict=True))
        table[chamber] = table["id"].map(numbers)
    return table


if __name__ == "__main__":
    FILE.parent.mkdir(exist_ok=True)
    with_plans(precincts(np.random.default_rng(1))).to_file(FILE, RFC7946="YES")
