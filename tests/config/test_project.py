import pytest

from chainmander import InputError
from chainmander.config.files import Remote, local_path, local_paths
from chainmander.config.geography import Geography, Inputs
from chainmander.config.project import load_config

UNITS = {"file": "u.shp", "id": "ID", "population": "POP"}
VOTES = {"R": "r", "D": "d"}
STUDY = {"districts": 2, "units": UNITS, "elections": {"E": VOTES}}


def study(**changes):
    return load_config({"studies": {"s": STUDY | changes}}).studies["s"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"election": {}}, "studies.s: unknown key 'election'. Did you mean 'elections'"),
        (
            {"units": UNITS | {"file": {"ulr": "x"}}},
            "units.file: unknown key 'ulr'. Did you mean 'url'",
        ),
        ({"units": UNITS | {"file": "https://a.example/b"}}, "write a download as"),
        ({"units": UNITS | {"file": "wards {old}.shp"}}, "units.file: Snakemake takes braces"),
        ({"ensembles": {"Given": {"tolerance": 0.1}}}, "ensembles: 'Given' would be a folder"),
        ({"ensembles": {"graph.json": {"tolerance": 0.1}}}, "'graph.json' would be a folder"),
        ({"ensembles": {n: {"tolerance": 0.1} for n in "aA"}}, "'a' would be a folder"),
        ({"tables": [{"file": "v.csv"}]}, r"tables.0.id: Field required"),
        ({"units": UNITS | {"id": False}}, "units.id: YAML reads"),
        ({"units": UNITS | {"columns": ["R"]}}, "the sampler must not see votes"),
        ({"units": UNITS | {"regions": {"area": "A"}}}, "area would name two things"),
        ({"census": {"state": "NC", "year": 2020, "level": "vtd"}}, "not both"),
        (
            {"census": {"state": "Ioaw", "year": 2000, "level": "vtd"}},
            r"Did you mean 'Iowa'\?\n.*2010, 2020",
        ),
        ({"elections": {"E": {"R": "r"}}}, "two or more parties"),
        ({"elections": {"E": {"R": "r", "D": "R"}}}, "named twice"),
        ({"elections": {"E": VOTES | {"imput": {}}}}, "Did you mean 'impute'"),
        (
            {"elections": {"E": VOTES | {"impute": {"using": "E", "districts": "p"}}}},
            "impute.using`, no election",
        ),
        ({"elections": {"PRES": VOTES, "A": {"average": ["PRS"]}}}, "Did you mean 'PRES'"),
        ({"plans": {"p": {}}}, "needs a `file` or a `column`"),
        ({"extends": "s"}, "extends itself"),
        ({"extends": "ss"}, "Did you mean 's'"),
    ],
)
def test_load_config__names_the_mistake_and_its_place(changes, message):
    with pytest.raises(InputError, match=message) as error:
        study(**changes)
    assert "function-" not in str(error.value)


def test_load_config__takes_empty_sections():
    assert load_config({"studies": None}).studies == {}
    assert study(plans=None, tables=None).plans == {}


def test_extends__merges_mappings_and_replaces_files_and_plans_whole():
    pinned = {"url": "https://a.example/old.zip", "sha256": "0" * 64}
    old = STUDY | {
        "units": UNITS | {"file": pinned},
        "plans": {"a": {"column": "A"}, "b": {"column": "B"}},
    }
    new = {
        "extends": "old",
        "units": {"file": {"url": "https://a.example/new.zip"}},
        "plans": {"a": {"file": "a.csv"}, "b": None},
    }
    studies = load_config(
        {"studies": {"newer": {"extends": "new", "districts": 3}, "new": new, "old": old}}
    ).studies
    newer = studies["newer"]
    assert (newer.districts, newer.units.population, list(newer.elections)) == (3, "POP", ["E"])
    assert newer.units.file == Remote(url="https://a.example/new.zip")
    assert {name: plan.column for name, plan in newer.plans.items()} == {"a": None}
    assert list(studies["old"].plans) == ["a", "b"]


def test_settings__of_the_graph_and_votes_ignore_what_they_do_not_use():
    more = study(plans={"p": {"column": "P"}})
    assert Inputs.model_validate_json(more.inputs_json()).units == more.units
    assert study(elections={}).inputs_json() == more.inputs_json()
    assert study().votes_json() == more.votes_json()
    impute = {"using": "E", "districts": "p"}
    imputed = study(
        plans={"p": {"column": "P"}}, elections={"E": VOTES, "F": VOTES | {"impute": impute}}
    )
    assert Geography.model_validate_json(imputed.votes_json()).races() == imputed.races()


def test_census__names_the_bureau_s_files():
    config = load_config(
        {
            "studies": {
                "s": {
                    "districts": 2,
                    "census": {"state": "new mexico", "year": 2010, "level": "Block group"},
                }
            }
        }
    )
    assert sorted(remote.url for remote in config.downloads().values()) == [
        "https://www2.census.gov/census_2010/01-Redistricting_File--PL_94-171/New_Mexico/nm2010.pl.zip",
        "https://www2.census.gov/geo/tiger/TIGER2010/BG/2010/tl_2010_35_bg10.zip",
    ]


def test_local_path__stays_in_the_downloads_folder():
    path = local_path(Remote(url="https://a.example/x/..%2F..%2Fmy {file}.csv?raw=1"))
    assert path.startswith("resources/downloads/")
    assert path.split("/")[3:] == ["my_file_.csv"]


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_local_paths__follows_edits_to_any_part_of_a_shapefile(tmp_path, case):
    shapes, table = tmp_path / case("u.shp"), tmp_path / case("u.dbf")
    table.touch()
    assert local_paths(str(shapes)) == [str(shapes), str(table)]


TITLED = {
    "title": "The state",
    "districts": 2,
    "units": {"file": "u.shp", "population": "P"},
    "elections": {"E": {"Red": "R", "Blue": "D"}, "mean": {"average": ["E"]}},
}


def test_extends__does_not_pass_on_the_studys_title():
    studies = load_config({"studies": {"a": TITLED, "b": {"extends": "a"}}}).studies
    assert [study.title for study in studies.values()] == ["The state", None]


def test_finding__with_an_unknown_election_is_refused_with_the_config():
    study = TITLED | {"analysis": {"finding": {"elections": ["mean", "F"]}}}
    with pytest.raises(
        InputError, match=r"analysis\.finding\.elections`, no election is named 'F'"
    ):
        load_config({"studies": {"a": study}})
