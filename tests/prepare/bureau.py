"""A small made-up Rhode Island, in the Census Bureau's layouts and at its addresses.

Its 64 blocks are squares, 8 by 8. Each VTD is 2 by 2, each tract 4 by 4, and each block group
half a tract.
"""

import io
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tests.prepare.studies import box, frame

SUMMARY_LEVELS = {"block": "750", "block_group": "150", "tract": "140", "vtd": "700"}
PARTS = {
    "block": ["TRACT", "BLKGRP", "BLOCK", "VTD"],
    "block_group": ["TRACT", "BLKGRP"],
    "tract": ["TRACT"],
    "vtd": ["VTD"],
}
TIGER = {
    2010: {
        "block": ("TIGER2010/TABBLOCK/2010/tl_2010_44_tabblock10", "GEOID10"),
        "block_group": ("TIGER2010/BG/2010/tl_2010_44_bg10", "GEOID10"),
        "tract": ("TIGER2010/TRACT/2010/tl_2010_44_tract10", "GEOID10"),
        "vtd": ("TIGER2012/VTD/tl_2012_44_vtd10", "GEOID10"),
    },
    2020: {
        "block": ("TIGER2020/TABBLOCK20/tl_2020_44_tabblock20", "GEOID20"),
        "block_group": ("TIGER2020/BG/tl_2020_44_bg", "GEOID"),
        "tract": ("TIGER2020/TRACT/tl_2020_44_tract", "GEOID"),
        "vtd": ("TIGER2020PL/LAYER/VTD/2020/tl_2020_44_vtd20", "GEOID20"),
    },
}
PL = {
    2010: "/census_2010/01-Redistricting_File--PL_94-171/Rhode_Island/ri2010.pl.zip",
    2020: "/programs-surveys/decennial/2020/data/01-Redistricting_File--PL_94-171/"
    "Rhode_Island/ri2020.pl.zip",
}


def blocks(year):
    cells = [(x, y) for x in range(8) for y in range(8)]
    table = frame(
        [box(x, y, x + 1, y + 1) for x, y in cells],
        COUNTY=["001" if x < 4 else "003" for x, _ in cells],
        TRACT=[f"00{1 + y // 4}000" for _, y in cells],
        BLKGRP=[str(1 + x % 4 // 2) for x, _ in cells],
        BLOCK=[f"{1 + x % 4 // 2}0{x}{y}" for x, y in cells],
        VTD=[f"{x // 2}{y // 2}".zfill(6 if year == 2020 else 0) for x, y in cells],
        PEOPLE=[(year - 2000) * (1 + x % 2) for x, _ in cells],
    )
    return table.to_crs("EPSG:4269")


def units(year, level):
    table = blocks(year).dissolve(["COUNTY", *PARTS[level]], {"PEOPLE": "sum"}, as_index=False)
    parts = ["TRACT", "BLOCK"] if level == "block" else PARTS[level]
    return table.assign(GEOID="44" + table[["COUNTY", *parts]].sum(axis=1))


def header_line(year, number, row):
    if year == 2020:
        fields = [""] * 97
        places = {2: "SUMLEV", 14: "COUNTY", 32: "TRACT", 33: "BLKGRP", 34: "BLOCK", 77: "VTD"}
        for at, name in places.items():
            fields[at] = row.get(name, "")
        fields[:2], fields[7], fields[12], fields[87] = ["PLST", "RI"], str(number), "44", "Peñón"
        return "|".join(fields)
    line = f"PLST  RI{row['SUMLEV']}00000  {number:07}1144{row['COUNTY']}".ljust(54)
    line += row.get("TRACT", "").ljust(6) + row.get("BLKGRP", " ") + row.get("BLOCK", "").ljust(4)
    return ((line.ljust(161) + row.get("VTD", "").rjust(6)).ljust(226) + "Peñón").ljust(500)


def segment_line(year, segment, number, people):
    """A tenth are Black alone, a tenth white and Black, and three tenths Hispanic."""
    cells = [0] * (144 if segment == 1 else 147)
    cells[0] = cells[71] = people
    cells[3] = cells[10] = people // 10
    cells[72] = 3 * people // 10
    start = ["PLST", "RI", "000", f"0{segment}", f"{number:07}"]
    return ("|" if year == 2020 else ",").join(start + [str(cell) for cell in cells])


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def site(year):
    """The files by path. Everyone is of voting age in 2010, and half are in 2020."""
    pages, rows = {}, []
    for level, (path, id_column) in TIGER[year].items():
        table = units(year, level)
        rows += pd.DataFrame(table).assign(SUMLEV=SUMMARY_LEVELS[level]).to_dict("records")
        with TemporaryDirectory() as folder:
            shapes = table[["GEOID", "geometry"]].rename(columns={"GEOID": id_column})
            shapes.to_file(Path(folder, f"{Path(path).name}.shp"))
            files = {part.name: part.read_bytes() for part in Path(folder).iterdir()}
        pages[f"/geo/tiger/{path}.zip"] = zipped(files | {f"{Path(path).name}.shp.xml": "<a/>"})
    numbered = list(enumerate(rows, 1))
    lines = {
        "geo": [header_line(year, n, row) for n, row in numbered],
        "00001": [segment_line(year, 1, n, row["PEOPLE"]) for n, row in numbered],
        "00002": [
            segment_line(year, 2, n, row["PEOPLE"] * 10 // (year - 2000))
            for n, row in numbered[::-1]
        ],
    }
    files = {
        f"ri{part}{year}.pl": "\r\n".join(text).encode("latin-1") for part, text in lines.items()
    }
    return pages | {PL[year]: zipped(files)}
