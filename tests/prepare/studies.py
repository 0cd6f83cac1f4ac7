"""Small studies on a grid of kilometre squares, run through every geography job."""

import json
from pathlib import Path

import geopandas as gpd
import pandas as pd
import shapely

from chainmander.config.base import slug
from chainmander.config.project import load_config
from chainmander.prepare.elections.votes import build_votes
from chainmander.prepare.graph.build import build_graph
from chainmander.prepare.plans.given_plan import build_plan

UTM = "EPSG:26915"  # on NAD83: PROJ takes a tenth of a second to read WGS 84 from each Parquet file
EAST, NORTH = 500_000, 4_600_000


def box(west, south, east, north):
    """A rectangle, in kilometres from the grid's corner."""
    return shapely.box(
        *(o + 1000 * v for o, v in zip([EAST, NORTH] * 2, (west, south, east, north), strict=True))
    )


def frame(polygons, **columns):
    return gpd.GeoDataFrame(columns, geometry=list(polygons), crs=UTM)


def grid(side=4):
    """Units "0xy" with 100 people, and more Republican votes toward the east."""
    cells = [(x, y) for x in range(side) for y in range(side)]
    return frame(
        [box(x, y, x + 1, y + 1) for x, y in cells],
        ID=[f"0{x}{y}" for x, y in cells],
        POP=100,
        R=[20 + 10 * x + y for x, y in cells],
        D=[60 - 10 * x for x, _ in cells],
        HALF=["W" if x < side / 2 else "E" for x, _ in cells],
    )


class Built:
    """Runs a study. `files` are written first, into the working folder."""

    def __init__(self, files=None, folder="out", units=None, **settings):
        for name, content in {"units.parquet": grid(), **(files or {})}.items():
            save(content, Path(name))
        defaults = {"file": "units.parquet", "id": "ID", "population": "POP"}
        units = units if "census" in settings else defaults | (units or {})
        raw = {"districts": 2, "units": units, **settings}
        self.study = study = load_config({"studies": {"s": raw}}).studies["s"]
        self.folder = Path(folder)
        build_graph(study, folder)
        build_votes(study, folder)
        for name, plan in study.plans.items():
            build_plan(study, name, plan, study.districts, folder)

    def check(self, name):
        return json.loads((self.folder / "checks" / f"{name}.json").read_text())

    @property
    def units(self):
        return pd.read_parquet(self.folder / "units.parquet").set_index("id")

    @property
    def edges(self):
        graph = json.loads((self.folder / "graph.json").read_text())
        pairs = zip(graph["nodes"], graph["adjacency"], strict=True)
        return {
            (node["id"], edge["id"]): edge.get("shared_perim")
            for node, edges in pairs
            for edge in edges
            if node["id"] < edge["id"]
        }

    def votes(self, election="E"):
        table = pd.read_parquet(self.folder / "votes.parquet").query("election == @election")
        return table.pivot(index="id", columns="party", values="votes")[table["party"].unique()]

    def plan(self, name="p"):
        path = self.folder / "given" / f"{slug(name)}.csv"
        return pd.read_csv(path, dtype=str).set_index("id")["district"]

    def contents(self):
        paths = [self.folder / name for name in ("graph.json", "units.parquet", "votes.parquet")]
        return [path.read_bytes() for path in paths + sorted(self.folder.glob("given/*"))]


def save(content, path):
    if isinstance(content, str | bytes):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    elif path.suffix == ".parquet":
        content.to_parquet(path)
    elif path.suffix == ".csv":
        content.to_csv(path, index=False)
    else:
        content.to_file(path)
