"""Cleaning maps made for display, such as KML: removing label pins and joining folders."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from chainmander.errors import InputError, some

FOLDER = "Folder"


def without_labels(table: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    """Return `table`, with only the polygons of each shape that also has pins or lines."""
    shapes = table.geometry.to_numpy().copy()
    mixed = shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
    mixed &= shapely.get_dimensions(shapes) == 2
    for at in np.flatnonzero(mixed):
        shapes[at] = shapely.MultiPolygon(_polygons(shapes[at]))
    return table.set_geometry(shapes, crs=table.crs) if mixed.any() else table


def _polygons(shape: shapely.Geometry) -> list[shapely.Polygon]:
    if isinstance(shape, shapely.Polygon):
        return [shape]
    return [polygon for part in getattr(shape, "geoms", ()) for polygon in _polygons(part)]


def joined_folders(folders: dict[str, gpd.GeoDataFrame], name: str) -> gpd.GeoDataFrame:
    """Join the folders of a KML file, less the pins that only repeat a polygon's name.

    Args:
        folders: Each folder's placemarks, by its title.
        name: What messages call the file.

    Returns:
        One table. Its column `Folder` says where each placemark was, unless the file has its own
        column of that name.

    Raises:
        InputError: All the folders are empty, or some cover the same ground.
    """
    tables = {title: table for title, table in folders.items() if len(table)}
    if not tables:
        raise InputError(f"{name} is empty.")
    _refuse_stacked(tables, name)
    table = pd.concat(tables.values(), ignore_index=True)
    if FOLDER.casefold() not in table.columns.str.casefold():
        table[FOLDER] = np.repeat(list(tables), [len(own) for own in tables.values()])
    polygons = shapely.get_dimensions(table.geometry.to_numpy()) == 2
    names = table["Name"].fillna("")
    return table[polygons | (names == "") | ~names.isin(names[polygons])]


def _refuse_stacked(folders: dict[str, gpd.GeoDataFrame], name: str) -> None:
    """Folders that cover the same ground are different maps, whose counts must not be added."""
    if len(folders) == 1:
        return
    grounds = np.array([table.make_valid().union_all() for table in folders.values()])
    own, other = shapely.STRtree(grounds).query(grounds)
    own, other = own[own != other], other[own != other]
    common = shapely.area(shapely.intersection(grounds[own], grounds[other]))
    covered = np.bincount(own, common, len(grounds)) > shapely.area(grounds) / 2
    if covered.any():
        stacked = np.union1d(np.flatnonzero(covered), other[covered[own] & (common > 0)])
        raise InputError(
            f"{name} has folders that cover the same ground: "
            f"{some(np.array(list(folders))[stacked])}. Choose one with `layer`, or save a copy "
            "that holds only one map."
        )
