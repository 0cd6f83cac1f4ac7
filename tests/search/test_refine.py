"""Refinements onto blocks, checked by pandas and Shapely."""

import numpy as np
import pandas as pd
import pytest

import chainmander
from chainmander import InputError
from chainmander.search.blocks import equalising, transfer
from tests.prepare.studies import box, frame
from tests.search import towns


@pytest.fixture(autouse=True)
def _fewer_trees(monkeypatch):
    monkeypatch.setattr(equalising, "ENOUGH", 2)


def refined(blocks=None, score=None, rules=None, units=None, **options):
    """The blocks with their `district`, once the wards are refined, and the whole result."""
    blocks = towns.blocks() if blocks is None else blocks
    units = towns.precincts(blocks) if units is None else units
    target = towns.target(units, score, **rules or {})
    result = chainmander.refine(target, units["ward"], blocks, **options)
    return blocks.assign(district=result.blocks), result


def spread(table):
    return np.ptp(table.groupby("district")["pop"].sum())


def contiguous(table):
    return (table.dissolve("district").geom_type == "Polygon").all()


def split(table, region="precinct"):
    return set(table.groupby(region)["district"].nunique().loc[lambda count: count > 1].index)


@pytest.mark.parametrize("seed", range(4))
def test_refine__equalises_with_a_split_for_each_trade(seed, monkeypatch):
    monkeypatch.setattr(equalising, "ENOUGH", 8)
    table, result = refined(towns.blocks(seed), rng=seed)
    assert spread(table) <= 1
    assert contiguous(table)
    assert split(table) == set(result.split_units["unit"])
    assert len(split(table)) <= 3
    people = table.groupby("district")["pop"].sum()
    assert result.districts.set_index("district")["population"].equals(people.rename("population"))
    assert result.moved == table["pop"][table["district"] != table["ward"]].sum()


def test_refine__repeats_and_leaves_a_plan_that_is_equal_enough():
    assert refined()[1].blocks.equals(refined(unit="precinct")[1].blocks)
    table, _ = refined(population_range=10_000)
    assert table["district"].equals(table["ward"].rename("district"))


def shares(table):
    sums = table.groupby("district")[["black", "black_total"]].sum()
    return sums["black"] / sums["black_total"]


def test_refine__keeps_a_limit_that_it_would_otherwise_break():
    free, _ = refined()
    share = shares(free).nlargest(2).min() + 0.001
    assert (shares(free.assign(district=free["ward"])) >= share).sum() == 2
    table, result = refined(score={"opportunity": {"group": "black", "share": share, "limit": 2}})
    assert spread(table) <= 1
    assert (shares(table) >= share).sum() == result.terms["after"][0] == 2


def test_refine__keeps_regions_whole_and_names_a_limit_that_it_cannot_keep(monkeypatch):
    table, _ = refined(score={"splits": {"region": "half", "form": "pieces", "limit": 5}})
    assert len(table.groupby(["half", "district"])) == 5
    monkeypatch.setattr(transfer, "grow", lambda *_: pytest.fail("It tried a barred move."))
    with pytest.raises(InputError, match="loosen the limit on splits"):
        refined(score={"splits": {"region": "ward", "limit": 0}})


def test_refine__leaves_frozen_districts_whole_parts_and_incumbents_alone():
    table, result = refined(rules={"freeze": {"plan": "ward", "districts": "A"}})
    assert ((table["district"] == "A") == (table["ward"] == "A")).all()
    assert spread(table[table["district"] != "A"]) <= 1
    assert result.districts["frozen"].tolist() == [True, False, False, False]
    first, second, *_ = sorted(split(refined()[0]))
    units = towns.precincts(towns.blocks())
    units["town"] = np.where(units.index == first, "t", "")
    score = {"incumbents": {"homes": [second]}}
    table, _ = refined(units=units, score=score, rules={"keep_whole": "town"})
    kept = table[table["precinct"].isin([first, second]) & (table["pop"] > 0)]
    assert (kept["district"] == kept["ward"]).all()
    assert spread(table) <= 1


def test_refine__stays_within_zones_and_says_what_range_they_allow():
    averages = towns.blocks().groupby("half")["pop"].sum() / 2
    least = int(np.ceil(averages.max()) - np.floor(averages.min()))
    with pytest.raises(InputError, match=f"cannot be less than {least}"):
        refined(rules={"within": "half"})
    table, _ = refined(rules={"within": "half"}, population_range=least)
    assert spread(table) == least
    assert (table.groupby("district")["half"].nunique() == 1).all()


def test_refine__joins_up_a_precinct_s_outlying_block():
    blocks = towns.blocks()
    blocks.loc["b1414", ["precinct", "ward"]] = "p00", "A"
    table, _ = refined(blocks)
    assert table["district"]["b1414"] == "D"
    assert contiguous(table)


def test_refine__keeps_an_island_with_its_own_precinct():
    island = frame([box(18, 15, 19, 16)], precinct=["p00"], ward="A", pop=5).set_axis(["isle"])
    blocks = pd.concat([towns.blocks(), island]).fillna({"black": 0, "black_total": 0})
    assert refined(blocks)[0]["district"]["isle"] == "A"


def test_refine__does_not_cross_a_barred_border():
    apart = [(f"p1{y}", f"p2{y}") for y in (0, 1, 3)] + [("p01", "p02"), ("p11", "p12")]
    units = towns.precincts(towns.blocks())
    with pytest.raises(InputError, match="in 2 pieces"):
        refined(units=units, apart=apart)


@pytest.mark.parametrize(("people", "left_out"), [(0, 0), (7, 1)])
def test_refine__places_blocks_in_no_unit_only_if_they_are_empty(people, left_out):
    lake = frame([box(-1, 0, 0, 1)], pop=[people]).set_axis(["lake"])
    table, result = refined(
        pd.concat([towns.blocks(), lake]), units=towns.precincts(towns.blocks())
    )
    assert result.left_out == left_out
    assert result.blocks.get("lake") == (None if people else table["district"]["b0000"])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda b: b.drop(b["pop"].idxmax()), {}, "They differ most in p"),
        (lambda b: b.assign(pop=b["pop"] + 0.5), {}, "whole number of people"),
        (lambda b: b.drop(columns="pop"), {}, "no column 'pop'"),
        (pd.DataFrame, {}, "must be a GeoDataFrame"),
        (lambda b: b, {"unit": "ward"}, "0 blocks lie in the units"),
        (lambda b: b, {"population_range": 0.5}, "counts people"),
        (lambda b: b, {"population_range": 0}, "do not divide evenly"),
        (lambda b: b, {"score": {"cut_edges": {"limit": 3}}}, "before any block is moved"),
        (lambda b: b, {"rules": {"districts": 2}}, "has 4 districts, not 2"),
        (lambda b: b, {"rules": {"keep_whole": "half"}}, "It splits half"),
        (
            lambda b: b.drop(columns="black"),
            {"score": {"opportunity": {"group": "black", "limit": 1}}},
            "would be a guess",
        ),
    ],
)
def test_refine__refuses(change, options, message):
    blocks = towns.blocks()
    with pytest.raises(InputError, match=message):
        chainmander.refine(
            towns.target(
                units := towns.precincts(blocks), options.get("score"), **options.get("rules", {})
            ),
            units["ward"],
            change(blocks),
            **{key: value for key, value in options.items() if key not in ("score", "rules")},
        )


def test_refine__measures_votes_by_shares_and_cores_by_blocks():
    units = towns.precincts(towns.blocks())
    votes = pd.DataFrame({"D": units["black"], "R": (units["pop"] - units["black"]) // 2})
    score = {
        "effective": {
            "group": "black",
            "share": 0.4,
            "preferred": {"e": "D"},
            "wins": 1,
            "limit": 2,
        },
        "core_retention": {"plan": "ward"},
    }
    table, result = refined(score=score, rules={"votes": {"e": votes}})
    terms = result.terms.set_index("term")
    assert terms["after"]["effective"] == 2
    assert "shared out" in terms["measured_on"]["effective"]
    kept = table["pop"][table["district"] == table["ward"]].sum() / table["pop"].sum()
    assert terms["after"]["core_retention"] == pytest.approx(kept)
