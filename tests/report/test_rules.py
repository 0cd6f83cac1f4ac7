"""What the page says of votes, race, zones, frozen districts, parts kept whole and members."""

import re

import pytest

from chainmander import open_study
from chainmander.config.project import StudySettings
from chainmander.report import conditions, imported, methods, reading, summary
from chainmander.study import Study
from tests.report.test_reading import BLIND
from tests.report.test_study import words

E, PLAN = "<i>$E$</i>", "=1+1"
CLOSE = {"competitiveness": {"election": E, "weight": 1}}
PACKED = {"group": "=group", "share": 0.6}
FREEZE = {"plan": PLAN, "districts": ["0", "3"], "deviation": 0.081}
RULES = {
    "within": ["county"],
    "keep_whole": ["town"],
    "freeze": FREEZE | {"in_pieces": ["0", "3"], "beyond_tolerance": ["3"]},
    "zones": [
        {"name": "c00", "population": 1500, "members": [1, 2], "deviation": -0.0498},
        {"name": "c01", "population": 1700, "members": [1], "deviation": 0.01},
    ],
}


def restated(folder, name="neutral", score=None, read=None, **info):
    """The study in `folder`, as if the ensemble `name` had been drawn under other rules."""
    settings = open_study(folder).settings.model_dump(mode="json")
    settings["ensembles"][name]["score"] = score or {}
    study = Study(folder, StudySettings.model_validate(settings))
    study.ensembles[name].info["read"] |= read or {}
    study.ensembles[name].info |= info
    return study


def test_exemption__is_stated_in_the_methods_and_among_the_rules(hostile):
    for info in ({}, {"exempt_oversize": ["county"]}):
        ensemble = (study := restated(hostile, **info)).ensembles["neutral"]
        assert ("no such edge weight" in methods.rules(study, ensemble)) == bool(info)
        assert ("too populous" in str(conditions.preferences(study, ensemble))) == bool(info)


def test_hierarchy__is_stated_in_the_methods_and_among_the_rules(hostile):
    plain, linked = (restated(hostile, **info) for info in ({}, {"hierarchy": "county"}))
    for study, expected in ((plain, False), (linked, True)):
        ensemble = study.ensembles["neutral"]
        assert ("hierarchical" in methods.rules(study, ensemble)) == expected
        assert ("merge-split" in methods.sampling(ensemble)) != expected
        assert ("no penalty" in " ".join(conditions.preferences(study, ensemble))) == expected


@pytest.mark.parametrize(
    ("score", "read", "said"),
    [
        (CLOSE, {"votes": [E]}, "was drawn under rules that read the votes of <i>$E$</i>."),
        (
            {"packing": PACKED | {"goal": 1}},
            {"columns": ["=group", "population"]},
            "was drawn under rules that read race (the group “=group”).",
        ),
        (
            {"packing": PACKED, **CLOSE},
            {"columns": ["=group", "population"], "votes": [E]},
            "was drawn under rules that read the votes of <i>$E$</i>, and read race (the group "
            "“=group”), but only to measure its plans.",
        ),
        (
            {"mine": {"function": "mine:f", "weight": 1}},
            {"columns": ["=group", "population"], "code": ["mine:f"]},
            "ran the study's own code, which could read race (the group “=group”).",
        ),
    ],
)
def test_first_paragraph__names_the_votes_and_race_that_were_read(hostile, score, read, said):
    headline = summary.headline(restated(hostile, score=score, read=read))
    assert headline.endswith(f". The ensemble “neutral” {said}")
    assert not re.search(f"{BLIND}|No rule names (votes|race)", headline)


def test_first_paragraph__names_another_ensemble_that_read_votes(hostile):
    study = restated(hostile, "recom", CLOSE, {"votes": [E]})
    assert summary.headline(study).endswith(
        f"Another ensemble, “recom”, was drawn under rules that read the votes of {E}."
    )
    account = reading.account(study, study.ensembles["recom"])
    assert f"It read the votes of {E}" in account and "none of the study's" not in account
    assert reading.beyond_the_map(study.ensembles["recom"]) == f"the votes of {E}"


def test_rules__are_stated_in_the_opening_and_the_methods(hostile):
    study = restated(hostile, rules=RULES)
    assert words(summary.headline(study)).endswith(
        'In the ensemble "neutral", every plan keeps 2 districts of the plan "=1+1" as given. '
        "Figures are for the whole map, frozen districts included. In the rest of the map, no "
        'district crosses a boundary between "county" regions or splits any "town" region. '
        "Outside the frozen districts, only the units that have a label are kept together."
    )
    assert not re.search(BLIND, summary.headline(study))
    text = words(methods.rules(study, study.main))
    assert 'keeps districts 0 and 3 of the plan "=1+1"' in text and "is 8.10%" in text
    assert "The rest of the map has 2 contiguous districts" in text
    assert "whatever is kept whole is one node" in text
    shaped, exempt = methods.cautions(study, study.main)
    assert "from the given plan “=1+1”, so it is not independent" in shaped
    assert "0 and 3 are in pieces, and district 3 is beyond the tolerance of 7%" in exempt
    assert methods.zones(study, study.main).rows[1] == ["c01", "1,700", "1", "+1.00%"]


def test_members__are_counted_apart_from_districts(hostile):
    study = restated(hostile, rules=RULES)
    assert study.main.name == "neutral"
    study.settings = study.settings.model_copy(update={"districts": {1: 3, 2: 1}})
    study.seats, study.main.info["members"] = 5, {"1": 3, "2": 1}
    assert " of 5 seats in 4 districts, " in summary.headline(study)
    assert "takes all of its seats" in summary.headline(study)
    assert "3 with 1 member and 1 with 2 members. The ideal is 1,280 people" in methods.ideal(study)
    assert "of the ideal population for its members" in methods.rules(study, study.main)
    assert methods.zones(study, study.main).rows[0][2:4] == ["2", "3"]


def test_imported_plans__are_counted_under_each_rule(hostile):
    broken = {"any": 9, "contiguity": 0, "tolerance": 1, "limits": {}, "within": 5, "freeze": 0}
    about = {"broken": broken, "rules_of": None, "largest_deviation": 0.1}
    study = restated(hostile, imported=about, rules=RULES)
    text = imported.broken_rules(study, study.ensembles["neutral"])
    assert "5 on not crossing any boundary between “county” regions and 0 on keeping the" in text
    assert "whole" not in text
