"""One sampled plan as a file that other redistricting software opens."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from chainmander.errors import InputError, suggestion
from chainmander.io.atomic import atomic
from chainmander.io.spreadsheet import write_spreadsheet
from chainmander.sampling.dataset import Dataset


def export_plan(ensemble: Path, chain: int, draw: int, out: Path) -> None:
    """Write a plan as an assignment CSV or as GeoJSON, as the name of `out` says.

    `ensemble` is the folder results/studies/{study}/{ensemble}. Districts are numbered from 1.
    """
    writers = {".csv": _write_assignment, ".geojson": _write_outlines, ".json": _write_outlines}
    if out.suffix.lower() not in writers:
        raise InputError(f"Cannot tell a format from the name {out}. End it in .csv or .geojson.")
    dataset, units = _open(ensemble), ensemble.absolute().parent / "units.parquet"
    districts = pd.Series(dataset.plan(chain, draw).astype(int) + 1, name="district")
    if not _fits(districts, units, dataset.info["tolerance"]):
        raise InputError(
            f"{ensemble} was drawn on other units than the study now has. "
            "Run the pipeline again to bring it up to date."
        )
    writers[out.suffix.lower()](units, districts, out)


def _fits(districts: pd.Series, units: Path, tolerance: float) -> bool:
    """A plan is stored without IDs. Laid on other units, it loses its balance."""
    people = pd.read_parquet(units, columns=["population"])["population"]
    if len(people) != len(districts):
        return False
    sums = people.groupby(districts).sum()
    return bool((sums / sums.mean() - 1).abs().max() <= tolerance + 1e-6)


def _open(ensemble: Path) -> Dataset:
    if (ensemble / "ensemble.json").exists():
        return Dataset(ensemble)
    nearby = [*ensemble.glob("*/ensemble.json"), *Path().glob("results/studies/*/*/ensemble.json")]
    known = sorted({path.parent for path in nearby})
    hint = suggestion(ensemble, known) if known else "Run the pipeline first."
    raise InputError(f"{ensemble} is not the folder of a finished ensemble. {hint}")


def _write_assignment(units: Path, districts: pd.Series, out: Path) -> None:
    write_spreadsheet(pd.read_parquet(units, columns=["id"]).assign(district=districts), out)


def _write_outlines(units: Path, districts: pd.Series, out: Path) -> None:
    """A feature for each district, in longitude and latitude as GeoJSON requires."""
    if "geometry" not in pq.read_schema(units).names:
        raise InputError("This study has no polygons to make GeoJSON from. Export a .csv file.")
    import geopandas  # slow to load, and not needed for a CSV

    from chainmander.prepare.geometry.geojson import as_geojson

    frame = geopandas.read_parquet(units, columns=["population", "geometry"])
    outlines = frame.assign(district=districts).dissolve("district", "sum", as_index=False)
    with atomic(out) as scratch:
        scratch.write_bytes(as_geojson(outlines))
