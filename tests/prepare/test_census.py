"""Studies whose units and counts are the Census Bureau's files."""

import io
import zipfile
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from chainmander import InputError
from chainmander.config.census import Census
from chainmander.config.files import local_path
from chainmander.prepare.joins.census import any_part, census_table
from tests.prepare import bureau
from tests.prepare.studies import Built, box, frame

site = cache(bureau.site)


def census(year, level, **settings):
    """A census block whose files are already where downloads go."""
    block = {"state": "RI", "year": year, "level": level, **settings}
    known = Census(**block)
    for remote in (
        known.count_file(),
        known.boundary_file(level)[0],
        known.boundary_file("block")[0],
    ):
        if not isinstance(remote, str):
            path = Path(local_path(remote))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(site(year)[remote.url.removeprefix(known.server)])
    return block


def test_any_part__lists_the_cells_that_name_the_race():
    pairs, triples = [11, *range(16, 20)], [*range(27, 31), *range(37, 43)]
    rest = [*range(48, 54), *range(58, 62), *range(64, 68), 69, 71]
    assert any_part("black") == [4, *pairs, *triples, *rest]


@pytest.mark.parametrize("year", [2010, 2020])
@pytest.mark.parametrize(
    ("level", "edges"), [("block", 112), ("block_group", 10), ("tract", 4), ("vtd", 24)]
)
def test_census__builds_each_level_of_each_vintage(year, level, edges):
    built = Built(census=census(year, level))
    expected = bureau.units(year, level).set_index("GEOID")["PEOPLE"]
    assert built.units["population"].to_dict() == expected.to_dict()
    assert len(built.edges) == edges
    assert built.units[["black", "hispanic", "black_total"]].sum().tolist() == [192, 288, 960]
    assert set(built.units["county"]) == {"44001", "44003"}


@pytest.mark.parametrize("year", [2010, 2020])
def test_census__places_a_block_equivalency_file(year):
    blocks = bureau.units(year, "block")
    plan = pd.DataFrame({"block": blocks["GEOID"], "district": 1 + (blocks["BLOCK"].str[2] > "2")})
    built = Built({"p.csv": plan}, census=census(year, "vtd"), plans={"p": {"file": "p.csv"}})
    assert built.plan().tolist() == ["1"] * 4 + ["2"] * 12
    assert built.check("plans/p")["moved_people"] == 8 * (year - 2000)


def test_census__weights_an_overlay_by_its_blocks():
    precincts = frame([box(0, 0, 3, 8), box(3, 0, 8, 8)], R=[400, 0], D=1)
    built = Built(
        {"o.parquet": precincts},
        census=census(2020, "vtd", blocks=True),
        overlays=[{"file": "o.parquet"}],
        elections={"E": {"R": "R", "D": "D", "as_cast": True}},
    )
    assert built.votes()["R"].tolist() == pytest.approx([75] * 4 + [25] * 4 + [0] * 8)


def test_census__raises_on_the_other_vintage_s_or_a_truncated_file():
    with pytest.raises(InputError, match="not a zipped PL 94-171 file of 2010"):
        Built({"pl.zip": site(2020)[bureau.PL[2020]]}, census=census(2010, "vtd", counts="pl.zip"))
    with zipfile.ZipFile(io.BytesIO(site(2020)[bureau.PL[2020]])) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files["ri000012020.pl"] = files["ri000012020.pl"].rpartition(b"\r\n")[0]
    with pytest.raises(InputError, match="cut short"):
        Built({"pl.zip": bureau.zipped(files)}, census=census(2020, "vtd", counts="pl.zip"))


def test_census__reads_the_bureau_s_sample(data):
    files = {path.name: path.read_bytes() for path in (data / "census").iterdir()}
    Path("ri.zip").write_bytes(bureau.zipped(files))
    settings = Census(state="RI", year=2020, level="tract", counts="ri.zip")
    header = pd.read_csv(data / "census/rigeo2018_2020Style.pl", sep="|", header=None, dtype=str)
    published = header.set_index(9)[90].astype(int)  # POP100, by GEOCODE
    for level, count in {"tract": 7, "block_group": 28, "block": 569}.items():
        source = census_table(settings, level)
        assert len(source.ids()) == count
        assert source.column("population").tolist() == published[source.ids()].tolist()
    blocks, tracts = census_table(settings, "block"), census_table(settings, "tract")
    for column in ("vap", "black_vap", "hispanic_vap", "white"):
        sums = blocks.column(column).groupby(blocks.column("unit")).sum()
        assert sums[tracts.ids()].tolist() == tracts.column(column).tolist()
        assert 0 < sums.sum() < blocks.column("population").sum()
