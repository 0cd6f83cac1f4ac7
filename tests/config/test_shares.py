"""Shares written as fractions and as percentages, from the config to the stored files."""

import json
import shutil

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from chainmander import InputError, Target
from chainmander.config.project import Config, StudySettings, load_config
from chainmander.model.terms import make_term
from chainmander.pipeline.provenance.verify import verify
from chainmander.sampling.recipe import Recipe
from tests.conftest import ROOT
from tests.sampling.exact import grid

RESULTS = ROOT / "tests/fixtures/format-1"


def raw(tolerance="1%", analysis=""):
    return yaml.safe_load(f"""
        studies:
          s:
            districts: 2
            units: {{file: u.shp, id: ID, population: POP}}
            ensembles: {{e: {{tolerance: {tolerance}}}}}
            analysis: {{{analysis}}}
    """)


def study(*settings, **named):
    return load_config(raw(*settings, **named)).studies["s"]


@given(st.integers(0, 20_000))
def test_tolerance__is_the_same_setting_either_way(digits):
    percentage, fraction = f"{digits // 1000}.{digits % 1000:03}%", f"0.{digits:05}"
    assert study(percentage).ensembles["e"].tolerance == float(fraction)
    assert study(percentage).model_dump_json() == study(fraction).model_dump_json()


@pytest.mark.parametrize(
    ("written", "meant"),
    [("0.7%", 0.007), (".5 %", 0.005), ("0.2", 0.2), ("5e-3", 0.005), ("0", 0), ("50%", 0.5)],
)
def test_tolerance__is_read_exactly(written, meant):
    assert study(written).ensembles["e"].method.tolerance == meant


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("0.5", "a bare 0.5 would be 50%. Write 0.5% or 50%, whichever you mean"),
        ("'0.5'", "Write 0.5% or 50%"),
        ("0.21", "Write 0.21% or 21%"),
        ("1", "would be 100%. Write 1%$"),
        ("5", "would be 500%. Write 5%$"),
        ("100%", "less than 1"),
        ("-1%", "greater than or equal to 0"),
        ("'0,5%'", "not a percentage. Write one like 0.5%"),
        (".nan", "finite"),
        ("half", "valid number"),
    ],
)
def test_tolerance__is_refused_where_it_could_be_misread(written, message):
    with pytest.raises(InputError, match=f"studies.s.ensembles.e.tolerance: .*{message}"):
        study(written)


@given(st.integers(201, 499))
def test_large_shares__survive_the_passage_between_jobs(tenths):
    written = f"{tenths / 10}%"
    settings = study(written, f"swing: {written}, competitive_margin: {written}")
    assert StudySettings.model_validate_json(settings.model_dump_json()) == settings
    assert StudySettings.model_validate(settings.model_dump()) == settings
    method = json.loads(settings.ensembles["e"].method.model_dump_json())
    assert Recipe("e", 1, 2, method, "", "", {}).method.tolerance == float(f"0.{tenths}")


@pytest.mark.parametrize(("stored", "faults"), [(0.01, 0), ("1%", 0), ("0.05%", 2), (0.5, 1)])
def test_verify__reads_a_manifests_tolerance_either_way(tmp_path, stored, faults):
    shutil.copytree(RESULTS, tmp_path, dirs_exist_ok=True)
    manifest = json.loads((RESULTS / "manifest.json").read_bytes())
    manifest["config"]["studies"]["iowa"]["ensembles"]["neutral"]["tolerance"] = stored
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    found = verify(tmp_path).faults
    assert len(found) == faults
    assert all("drawn with tolerance 0.01" in fault for fault in found[:1])
    assert all("not balanced" in fault for fault in found[1:])


def test_analysis__takes_percentages_and_refuses_doubtful_numbers():
    typed = study(analysis="competitive_margin: 7%, opportunity_share: 45%, swing: 2.5%").analysis
    assert (typed.competitive_margin, typed.opportunity_share, typed.swing) == (0.07, 0.45, 0.025)
    assert study(analysis="opportunity_share: 0.45").analysis.opportunity_share == 0.45
    for key in ("competitive_margin", "swing"):
        with pytest.raises(InputError, match=f"{key}: .*Write 0.5% or 50%"):
            study(analysis=f"{key}: 0.5")
    with pytest.raises(InputError, match=r"opportunity_share: .*Write 45%"):
        study(analysis="opportunity_share: 45")


def test_schema__takes_percentages_and_no_other_text():
    schema = Config.model_json_schema()
    for written in ("0.5%", "0.005"):
        jsonschema.validate(raw(written, f"opportunity_share: {written}"), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(raw("half"), schema)


def test_target__takes_any_fraction_or_a_percentage():
    graph = grid(20)
    for tolerance, bounds in (("0.5%", [199, 201]), (0.5, [100, 300]), ("50%", [100, 300])):
        assert Target(graph, "pop", 2, tolerance).problem.bounds.tolist() == [bounds] * 2
    for mistake in (5, "100%", "half"):
        with pytest.raises(InputError, match="a share below 1"):
            Target(graph, "pop", 2, mistake)


def test_terms__take_percentages_only_for_shares():
    assert make_term("opportunity", {"group": "g", "share": "45%"}).share == 0.45
    assert make_term("core_retention", {"plan": "old", "limit": "70%"}).limit == 0.7
    assert make_term("polsby_popper", {"goal": "28%"}).goal == 0.28
    with pytest.raises(InputError, match="valid number"):
        make_term("cut_edges", {"limit": "5%"})


@pytest.mark.parametrize("plus", [-5, -0.5])
def test_terms__refuse_a_margin_in_points_that_would_lift_the_limit(plus):
    with pytest.raises(InputError, match="adds 5 points"):
        make_term("polsby_popper", {"limit": {"plan": "enacted", "plus": plus}})
