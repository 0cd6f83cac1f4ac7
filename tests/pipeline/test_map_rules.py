"""`verify` on zones, frozen districts, parts kept whole, members and votes, with planted faults.

The map is two rows of six units, a to f above g to l, of 10 people each. A plan is written as its
rows.
"""

import json
from importlib import import_module

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from chainmander.config.project import load_config
from chainmander.model.terms import KINDS
from chainmander.pipeline.provenance.limits import HIGHER_IS_BETTER
from chainmander.pipeline.provenance.map_checks import FAULTS
from chainmander.pipeline.provenance.plan_checks import Rules
from chainmander.pipeline.provenance.verify import verify
from chainmander.sampling.dataset import encode_part, save_part

IDS = "abcdefghijkl"
GRID = nx.convert_node_labels_to_integers(nx.grid_2d_graph(2, 6))
COLUMNS = {"half": "WWWEEE WWWEEE", "ends": "XXYYXX XXYYXX", "town": "T....U T....U"}
ENACTED = "122221 334444"  # 1 is in pieces, and 1 and 3 are too small for a study of 4
ROWS, HOOKS, THIRDS = "000111 222333", "001233 011223", "001122 001122"
WITHIN = {"within": "half"}
FROZEN = {"freeze": {"plan": "enacted", "districts": [1, 3]}}


def zone(name, population, members, deviation=0):
    return {"name": name, "population": population, "members": members, "deviation": deviation}


HALVES = {"within": ["half"], "zones": [zone("W", 60, [1, 1]), zone("E", 60, [1, 1])]}
KEPT = {"plan": "enacted", "districts": ["1", "3"], "in_pieces": ["1"], "deviation": 1 / 3}
KEPT["beyond_tolerance"] = []
REST = {"freeze": KEPT, "zones": [zone("the rest of the map", 80, [1, 1], 1 / 3)]}


def cells(rows):
    return [None if cell == "." else cell for cell in rows.replace(" ", "")]


@pytest.fixture
def faults(tmp_path):
    """Writes a results folder with the given plans and settings, and lists what `verify` finds."""
    study = tmp_path / "studies/s"
    (study / "given").mkdir(parents=True)
    rows = [f"{id_},{district}\n" for id_, district in zip(IDS, cells(ENACTED), strict=True)]
    (study / "given/enacted.csv").write_text("id,district\n" + "".join(reversed(rows)))
    nodes = [
        {"id": id_, "population": 10} | {name: cells(rows)[at] for name, rows in COLUMNS.items()}
        for at, id_ in enumerate(IDS)
    ]
    for at, node in enumerate(nodes):  # unit squares, of which a, b and g are the group's
        node |= {"area": 1, "boundary_perim": 4 - GRID.degree[at]}
        node |= {"black": 10 * (node["id"] in "abg"), "black_total": 10}
    votes = pd.DataFrame({"id": list(IDS), "D": [node["black"] for node in nodes]})
    votes = votes.assign(R=10 - votes["D"]).melt("id", var_name="party", value_name="votes")
    votes.assign(election="A").to_parquet(study / "votes.parquet")
    adjacency = [[{"id": IDS[other], "shared_perim": 1} for other in GRID[unit]] for unit in GRID]
    (study / "graph.json").write_text(json.dumps({"nodes": nodes, "adjacency": adjacency}))

    def check(plans, settings, districts=4, tolerance=0.1, broken=None, stored=(), **info):
        plans = np.array([cells(plan) for plan in plans]).astype(np.uint8)
        cuts = np.array([sum(plan[a] != plan[b] for a, b in GRID.edges) for plan in plans])
        for old in study.glob("e/plans/*"):
            old.unlink()
        (study / "e/plans").mkdir(parents=True, exist_ok=True)
        columns = {"chain": 0 * cuts, "draw": np.arange(len(plans)), "cut_edges": cuts}
        save_part(encode_part(columns | dict(stored), plans), study / "e/plans", "a")
        counts = {"plans": len(plans), "chains": 1, "tolerance": tolerance}
        info = {"seed": 1, "sampler": "cycle_walk", "districts": districts, **counts, **info}
        own = {"e": counts | settings | {"tolerance": f"{tolerance:%}"}}
        if broken:  # an imported ensemble, held to the rules of a drawn one that is not there
            info["imported"], own = {"broken": broken}, {"drawn": own["e"], "e": {"file": "p.csv"}}
        (study / "e/ensemble.json").write_text(json.dumps(info))
        raw = {"districts": districts, "units": {"file": "u.csv", "population": "P"}}
        raw["plans"] = {"enacted": {"column": "D"}}
        raw["units"]["regions"] = {name: name for name in COLUMNS}
        raw["elections"] = {name: {"R": "R", "D": "D"} for name in "AB"}
        config = load_config({"studies": {"s": raw | {"ensembles": own}}}).model_dump(mode="json")
        manifest = {"format_version": 1, "config": config, "inputs": {}, "outputs": {}}
        (tmp_path / "manifest.json").write_text(json.dumps(manifest))
        found = verify(tmp_path).faults
        return [fault.partition("e/plans")[2].lstrip(": ") for fault in found if "e/plans" in fault]

    return check


def second(fault):
    return [f"{fault} in 1 of the plans, such as chain 0 draw 1"]


def test_verify__finds_a_district_that_crosses_a_zone(faults):
    assert faults([ROWS, HOOKS], WITHIN, rules=HALVES) == []
    found = faults([ROWS, "001113 022233"], WITHIN, rules=HALVES)
    assert found == second(FAULTS["within"])


def test_verify__names_zones_by_their_labels_and_pieces(faults):
    zones = [zone(name, 40, [1]) for name in ("X (piece with a)", "Y", "X (piece with e)")]
    settings = {"within": "ends", "zone_districts": {"X (piece with e)": 1}}
    assert faults([THIRDS], settings, 3, rules={"within": ["ends"], "zones": zones}) == []
    zones = [zone("W / X", 40, [1, 1]), zone("W / Y", 20, [1])]
    zones += [zone("E / Y", 20, [1]), zone("E / X", 40, [1, 1])]
    both = {"within": ["half", "ends"]}
    assert faults(["012345 012345"], both, 6, rules=both | {"zones": zones}) == []
    assert "but the files make [W, E]" in faults([ROWS], WITHIN, rules=HALVES | {"zones": zones})[0]


def test_verify__holds_each_zone_to_its_districts(faults):
    zones = [zone("W", 60, [2], 0), zone("E", 60, [1, 1])]
    info = {"members": {"1": 2, "2": 1}, "rules": {"within": ["half"], "zones": zones}}
    plans = ["000111 000222", "111000 222000"]
    settings = WITHIN | {"zone_districts": {"W": {2: 1}}}
    assert faults(plans, settings, {1: 2, 2: 1}, **info) == second(FAULTS["within"])
    assert faults(plans[:1], WITHIN | {"zone_districts": {"W": 2}}, {1: 2, 2: 1}, **info) == [
        "ensemble.json misstates the people or districts of the zones W",
        f"{FAULTS['within']} in 1 of the plans, such as chain 0 draw 0",
    ]


def test_verify__bounds_each_district_by_its_members(faults):
    members = {"members": {"1": 1, "2": 1, "3": 1}}
    good, unequal, other_sizes = "011222 011222", "001222 011222", THIRDS
    for bad in (unequal, other_sizes):
        assert faults([good, bad], {}, {1: 1, 2: 1, 3: 1}, **members) == second("not balanced")
    assert faults([good], {}, {1: 1, 2: 1, 3: 1}, members={"2": 3}) == [
        "drawn with members {2: 3}, but the config has {1: 1, 2: 1, 3: 1}"
    ]


def test_verify__finds_a_split_part_and_lets_blanks_be_split(faults):
    whole = {"keep_whole": ["town"]}
    assert faults([HOOKS, ROWS], whole, rules=whole) == second(FAULTS["keep_whole"])
    assert faults([HOOKS], whole) == ["drawn with keep_whole unset, but the config has ['town']"]


def test_verify__exempts_frozen_districts_only_while_they_are_as_given(faults):
    good, rules = "300113 220011", REST | {"keep_whole": ["town"]}
    frozen = {"districts": 4, "tolerance": 0.34}
    settings = FROZEN | {"keep_whole": "town"}
    assert faults([good], settings, **frozen, rules=rules) == []
    found = faults([good, "300113 222111"], settings, **frozen, rules=rules)
    assert second(FAULTS["freeze"])[0] in found
    assert faults([good, "301013 220011"], settings, **frozen, rules=rules) == second(
        "not contiguous"
    )
    rules["freeze"] = KEPT | {"in_pieces": [], "beyond_tolerance": ["3"], "deviation": 0.1}
    assert faults([good], settings, **frozen, rules=rules) == [
        "ensemble.json has no frozen district in pieces, but the files have 1",
        "ensemble.json has 3 beyond tolerance, but the files have none",
        "ensemble.json misstates the largest deviation of a frozen district",
    ]


def test_verify__requires_votes_to_be_declared_and_reported(faults):
    score = {"competitiveness": {"election": "A", "weight": 1}}
    declared = {"score": score, "reads_votes": "A"}
    assert faults([ROWS], declared, read={"votes": ["A"]}) == []
    assert "ensemble.json does not report" in faults([ROWS], declared)[0]
    score["mine"] = {"term": "effective", "preferred": {"B": "D"}}
    assert faults([ROWS], declared, read={"votes": ["A", "B"]}) == [
        "the term mine reads the votes of B, which `reads_votes` does not declare",
        "drawn with the votes of B, which `reads_votes` does not declare",
    ]


def test_verify__counts_again_the_imported_plans_that_break_each_rule(faults):
    plans, settings = ["300113 220011", ROWS, HOOKS], FROZEN | WITHIN | {"keep_whole": "half"}
    broken = {"any": 3, "contiguity": 0, "tolerance": 1, "within": 1, "keep_whole": 3, "freeze": 2}
    plans[0] = "300003 221111"
    assert faults(plans, settings, broken=broken) == []
    for rule in broken:
        assert len(faults(plans, settings, broken=broken | {rule: abs(broken[rule] - 1)})) == 1


def test_faults__agree_with_sets_on_random_plans(faults, tmp_path):
    ensemble = {"freeze": {"plan": "enacted", "districts": ["1"]}, "within": ["half"]}
    ensemble["keep_whole"] = ["town"]
    rules = Rules.read(tmp_path / "studies/s/graph.json", 4, 0.2, ensemble, ["enacted"])
    rng = np.random.default_rng(3)
    starts = np.array([cells(plan) for plan in (ROWS, "300113 000111", "301123 001122")]).astype(
        int
    )
    plans = starts[rng.integers(3, size=300)]
    plans = np.where(rng.random(plans.shape) < 0.1, rng.integers(4, size=plans.shape), plans)
    found, frozen, half = rules.faults(plans, np.zeros(300)), {0, 5}, cells(COLUMNS["half"])
    for row, plan in enumerate(plans):
        districts = [set(np.flatnonzero(plan == label).tolist()) for label in range(4)]
        drawn = [units for units in districts if units != frozen]
        expected = {
            "not contiguous": any(u and not nx.is_connected(GRID.subgraph(u)) for u in drawn),
            "not balanced": any(len(units) != 3 for units in drawn),
            FAULTS["freeze"]: frozen not in districts,
            FAULTS["within"]: any(len({half[u] for u in units - frozen}) > 1 for units in drawn),
            FAULTS["keep_whole"]: False,  # each town has one unit that is not frozen
        }
        assert {fault: found[fault][row] for fault in expected} == expected


def test_verify__compares_the_hierarchy_with_the_config(faults):
    assert faults([ROWS], {"hierarchy": "half"}, hierarchy="half") == []
    assert faults([ROWS], {"hierarchy": False}) == []
    for asked, drawn in [("half", None), ("half", "ends"), (False, "half"), (None, "half")]:
        (fault,) = faults([ROWS], {"hierarchy": asked}, hierarchy=drawn)
        assert fault.startswith(f"drawn with hierarchy {drawn or 'unset'}, but the config has")
    goal = {"score": {"splits": {"region": "half", "goal": 0}}}
    assert faults([ROWS], goal, hierarchy="half") == []
    assert len(faults([ROWS], goal, hierarchy="ends")) == 1


def test_verify__compares_the_exemptions_with_the_config(faults):
    weighed, exempt = {"region_weights": {"half": 5}}, {"exempt_oversize": ["half"]}
    goal = {"score": {"splits": {"region": "half", "goal": 0}}}
    assert faults([ROWS], goal, **weighed, **exempt) == []
    assert faults([ROWS], weighed | exempt, **weighed, **exempt) == []
    assert faults([ROWS], exempt) == []  # with no weight to lose
    for asked, drawn in [(exempt, {}), ({}, exempt), (goal | {"exempt_oversize": []}, exempt)]:
        (fault,) = faults([ROWS], asked, **weighed, **drawn)
        assert fault.startswith(f"drawn with exempt_oversize {'half' if drawn else 'unset'}, but")


def limited(limit, term="t"):
    return {"terms": [{"name": term, "limit": limit}]}


BLACK, SKEWED, UNEVEN = {"group": "black"}, "001113 022233", "000011 222333"
TIED = "000022 111333"  # where the group's best district is half its own


@pytest.mark.parametrize(
    ("term", "good", "bad", "limit"),
    [
        ({"term": "cut_edges"}, "001123 001123", ROWS, 6),
        ({"term": "population"}, ROWS, UNEVEN, 0),
        ({"term": "splits", "region": "town"}, HOOKS, ROWS, 0),
        ({"term": "splits", "region": "half", "form": "pieces"}, ROWS, SKEWED, 4),
        ({"term": "splits", "region": "town", "form": "smooth"}, HOOKS, ROWS, 0.8),
        ({"term": "core_retention", "plan": "enacted"}, "011113 022223", HOOKS, 0.6),
        ({"term": "incumbents", "homes": ["a", "g"]}, ROWS, HOOKS, 1),
        ({"term": "isoperimetric"}, ROWS, UNEVEN, 256 / 3),
        ({"term": "polsby_popper", "summary": "worst"}, ROWS, UNEVEN, np.pi * 3 / 16),
        ({"term": "opportunity", **BLACK, "share": "100%"}, HOOKS, ROWS, 1),
        ({"term": "packing", **BLACK, "share": 2 / 3}, ROWS, HOOKS, 0),
        ({"term": "competitiveness", "election": "A", "margin": "34%"}, ROWS, HOOKS, 2),
        (
            {"term": "effective", **BLACK, "share": 0, "preferred": {"A": "D"}, "wins": 1},
            ROWS,
            TIED,
            1,
        ),
    ],
    ids=lambda each: each["term"] if isinstance(each, dict) else "",
)
def test_verify__works_out_each_term_and_finds_a_plan_beyond_its_limit(
    faults, term, good, bad, limit
):
    settings = {"score": {"t": term | {"limit": limit}}, "reads_votes": "A"}
    found = faults([good, bad], settings, tolerance=0.4, read={"votes": ["A"]}, **limited(limit))
    assert found == second(f"beyond the limit of {limit:g} on t")


def test_verify__takes_a_limit_from_the_config_and_not_from_the_ensemble(faults):
    term = {"region": "town", "limit": {"plan": "enacted", "plus": -1}}  # which splits both towns
    settings = {"score": {"splits": term}}
    assert faults([HOOKS, ROWS], settings, **limited(2, "splits")) == [
        "ensemble.json has a limit of 2 on splits, but the config gives 1",
        *second("beyond the limit of 1 on splits"),
    ]
    assert "has no limit on splits" in faults([HOOKS], settings)[0]
    assert "but the config has none" in faults([HOOKS], {}, **limited(1))[0]
    broken = {"any": 1, "contiguity": 0, "tolerance": 0}
    for count in (0, 1, 2):
        counts = broken | {"limits": {"splits": count}}
        found = faults([HOOKS, ROWS], settings, broken=counts, **limited(1, "splits"))
        assert len(found) == (count != 1)


def test_verify__says_when_it_relies_on_stored_values(faults, tmp_path):
    settings = {"score": {"t": {"function": "mine:f", "prefer": "higher", "limit": 2}}}
    found = faults([ROWS, HOOKS], settings, stored={"score_t": np.array([2, 1.9])}, **limited(2))
    assert found == second("beyond the limit of 2 on t")
    assert any("not worked out again" in note for note in verify(tmp_path).notes)


def test_verify__knows_which_way_each_term_is_better():
    terms = {kind: import_module(f"chainmander.model.terms.{kind}").TERM for kind in KINDS}
    assert {kind for kind, term in terms.items() if term.higher_is_better} == HIGHER_IS_BETTER
