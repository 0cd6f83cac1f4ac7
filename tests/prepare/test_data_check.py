"""The page that reports how a study's data were prepared."""

import html
import re
from pathlib import Path

import pandas as pd

from chainmander.report.data_check import write_data_check
from tests.prepare.studies import Built, box, frame, grid
from tests.prepare.test_build import with_extra
from tests.prepare.test_votes import IMPUTE, unopposed


def page(built):
    checks = built.folder / "checks"
    plans = sorted(checks.glob("plans/*"))
    records = (checks / "graph.json", checks / "votes.json", plans)
    write_data_check("s", built.folder / "units.parquet", *records, "page.html", "figures")
    source = Path("page.html").read_text(encoding="utf-8")
    assert "<b>x</b>" not in source
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", source)).split())


def test_data_check__accounts_for_bridges_repairs_joins_and_plans():
    cells = with_extra(**{"<b>x</b>": box(6, 0.2, 7, 0.8)})
    cells.loc[0, "geometry"] = box(0, 0, 1.1, 1)
    built = Built(
        {"units.parquet": cells, "o.parquet": frame([box(0, 0, 4, 4)], X=[1234])},
        overlays=[{"file": "o.parquet"}],
        elections={"E": {"X": "X", "D": "D", "check_turnout": False}},
        plans={"<b>x</b>": {"column": "HALF"}},
    )
    text = page(built)
    assert "1,600 people in 17 units" in text
    assert "Bridge 030 100 people <b>x</b> 0 people 2,000" in text
    assert "000 \N{MINUS SIGN}100,000.0" in text
    assert "X 1,234 1,234 0 0" in text
    assert "<b>x</b> column 2 0.00% 0" in text
    assert pd.read_csv("figures/changes.csv", dtype=str).iloc[0].tolist() == [
        "Bridge",
        "030",
        "<b>x</b>",
    ]


def test_data_check__names_the_units_that_a_bridge_joins():
    cells = with_extra(isle=box(6, 0.2, 7, 0.8))
    cells["NAME20"] = cells["ID"].map({"030": "Dock Ward", "isle": "Gull <b>x</b>"})
    cells["COUNTY"] = "Bay"
    text = page(Built({"units.parquet": cells}, units={"regions": {"county": "COUNTY"}}))
    assert (
        "030 Dock Ward; county: Bay; 100 people isle Gull <b>x</b>; county: Bay; 0 people" in text
    )


def test_data_check__lists_the_spellings_that_were_taken_for_one_region():
    cells = grid().assign(TOWN=["Lake View"] * 8 + ["Lakeview"] * 4 + ["Ames"] * 4)
    text = page(Built({"units.parquet": cells}, units={"regions": {"town": "TOWN"}}))
    assert "Kind Spellings town Lake View = Lakeview" in text


def test_data_check__reports_imputation_without_polygons():
    cells = pd.DataFrame(unopposed()).drop(columns="geometry")
    path = pd.DataFrame({"a": cells["ID"][:-1].array, "b": cells["ID"][1:].array})
    built = Built(
        {"u.csv": cells, "e.csv": path},
        units={"file": "u.csv", "edges": "e.csv"},
        elections={"E": {"R": "HR", "D": "HD", "impute": IMPUTE}, "TOP": {"R": "R", "D": "D"}},
    )
    text = page(built)
    assert "Votes in 1 race (4 units) were estimated from TOP" in text
    assert "no polygons" in text
