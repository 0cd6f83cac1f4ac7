"""The analysis's tables on disk. docs/outputs.md describes them."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from chainmander.io.spreadsheet import read_spreadsheet

FORMAT_VERSION = 1

# The columns that say which statistic a row is about.
KEY = ["election", "party", "group", "statistic", "rank"]
UNRANKED_KEY = KEY[:-1]

# Columns that hold names or words, whatever those look like.
_TEXT = [
    *UNRANKED_KEY,
    *("plan", "tested", "ensemble", "criterion", "id", "district", "given_district", "chain"),
    *("description", "better", "status", "note", "direction", "favours", "verdict", "holds"),
]


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a CSV table that the analysis wrote. Blank text is "", and a blank number is NaN."""
    return read_spreadsheet(path, text=_TEXT)


def parquet_writer(path: Path, columns: dict[str, pa.DataType]) -> pq.ParquetWriter:
    """Open a Parquet file that is written a block at a time, so that memory stays bounded."""
    schema = pa.schema(columns, metadata={"format_version": str(FORMAT_VERSION)})
    return pq.ParquetWriter(path, schema, compression="zstd")


def append(writer: pq.ParquetWriter, rows: int, **columns: object) -> None:
    """Write a block of `rows` rows. Text given once stands for every row."""
    arrays = {
        name: pa.repeat(values, rows) if isinstance(values, str) else values
        for name, values in columns.items()
    }
    writer.write_table(pa.table(arrays, schema=writer.schema))
