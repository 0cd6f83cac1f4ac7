"""Reading R's data frames, and the `sf` maps built on them."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chainmander.cache import CACHE, cached
from chainmander.errors import InputError, suggestion

PARSED = CACHE / "r-data"


def read_r_table(path: Path, name: str, layer: str | None) -> pd.DataFrame:
    """Read a data frame from an .rds, .rda or .RData file.

    Args:
        path: The file.
        name: What messages call it.
        layer: The data frame's name, or None if the file has only one.

    Returns:
        A DataFrame, or a GeoDataFrame if it has a column of shapes.

    Raises:
        InputError: `layer` does not pick out a data frame.
    """
    # Parsing takes seconds, and several jobs read one file, so the first keeps what it parsed.
    tables = cached(PARSED, _parsed, [path], path.stem)
    if layer is None and len(tables) == 1:
        (layer,) = tables
    if layer not in tables:
        raise InputError(f"Choose a data frame of {name} with `layer`. {suggestion(layer, tables)}")
    table = tables[layer].reset_index(drop=True).rename(columns=str)
    shapes = [column for column, dtype in table.dtypes.items() if str(dtype) == "geometry"]
    return gpd.GeoDataFrame(table, geometry=shapes[0]) if shapes else table


def _parsed(files: Sequence[Path], stem: str) -> dict[str, pd.DataFrame]:
    """The data frames in one file, by name. That of an .rds file has none, and takes `stem`."""
    import rdata  # slow to import, and rarely needed

    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "integer64": _integers,
        "POLYGON": lambda rings, _: _polygon(rings),
        "MULTIPOLYGON": lambda parts, _: shapely.MultiPolygon([_polygon(part) for part in parts]),
        "sfc": _geometries,
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of each R class that is read as the class it extends
        parsed = rdata.parser.parse_file(files[0])
        encoding = parsed.extra.encoding or "utf-8"  # R's second format does not state one
        content = rdata.conversion.convert(parsed, constructors, default_encoding=encoding)
    objects = content if isinstance(content, dict) else {stem: content}
    return {str(key): item for key, item in objects.items() if isinstance(item, pd.DataFrame)}


def _integers(doubles: np.ndarray, _: object) -> pd.arrays.IntegerArray:
    """The package bit64 keeps each integer in the bits of a double. The least one stands for NA."""
    integers = np.asarray(doubles).view(np.int64)
    return pd.arrays.IntegerArray(integers, integers == np.iinfo(np.int64).min)


def _polygon(rings: list[np.ndarray]) -> shapely.Polygon:
    rings = [np.asarray(ring)[:, :2] for ring in rings]
    return shapely.Polygon(rings[0], rings[1:]) if rings else shapely.Polygon()


def _geometries(shapes: Any, attributes: dict[str, Any]) -> gpd.array.GeometryArray:
    crs = attributes.get("crs", {})
    stated = [crs[key][0] for key in ("wkt", "proj4string") if key in crs]
    # Text that is not in the file's encoding comes as bytes. Only remarks, such as the area of use
    # with its degree signs, can be other than ASCII.
    stated = [s.decode("ascii", "ignore") if isinstance(s, bytes) else s for s in stated]
    shapes = list(shapes.values() if isinstance(shapes, dict) else shapes)
    return gpd.array.from_shapely(
        shapes, crs=next((str(s) for s in stated if isinstance(s, str)), None)
    )
