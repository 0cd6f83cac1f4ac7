"""The terms that count districts by a group's share or by votes, against the statistics."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainmander import InputError, Problem, Target
from chainmander.analysis.contest import Contest
from chainmander.analysis.statistics import competitive_districts
from chainmander.config.analysis import Analysis
from chainmander.model.terms import make_term
from tests.sampling import exact

ROWS = np.arange(16) // 4
WINS = {"group": "pop", "total": "pop", "share": 0, "preferred": {"E": "A"}, "wins": 1}


def on_grid(score, **elections):
    """A target on 16 units. Each election is an array of votes by unit, for A, B, C and so on."""
    votes = {
        name: pd.DataFrame(counts, columns=list("ABCD")[: np.shape(counts)[1]])
        for name, counts in elections.items()
    }
    return Target(Problem(exact.grid(4), "pop", 4, 0, votes=votes), score=score)


def returns_of(counts, plan):
    contest = Contest("E", counts, tuple("ABCD"[: counts.shape[1]]))
    tallies = pd.DataFrame(np.rint(counts * contest.scale)).groupby(plan).sum()
    return contest.returns(tallies.to_numpy()[None])


@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from([1, 0.1, 1 / 3]))
def test_wins_and_margins__are_those_of_the_statistics(seed, parties, vote):
    """So few votes often tie, or meet the margin exactly, and fractions of them add inexactly."""
    rng = np.random.default_rng(seed)
    counts, plan = vote * rng.integers(0, 4, (16, parties)), rng.permutation(ROWS)
    counts[plan == 0] *= seed % 2
    party, returns = seed % parties, returns_of(counts, plan)
    effective = WINS | {"preferred": {"E": "ABCD"[party]}}
    score = {"effective": effective, "competitiveness": {"election": "E", "margin": 0.2}}
    values = on_grid(score, E=counts).measure(plan)
    assert values["effective"] == returns.won[party].sum()
    assert [values["competitiveness"]] == competitive_districts(
        returns, Analysis(competitive_margin=0.2)
    )


def test_a_tie_in_fractions__is_no_win_and_earns_less_than_one():
    counts = np.tile([[0.1, 0.3], [0.2, 0], [0, 0], [0, 0]], (4, 1))
    assert counts[:4, 0].sum() > counts[:4, 1].sum()
    score = {"effective": WINS, "near": WINS | {"term": "effective", **exact.SMOOTH}}
    values = on_grid(score, E=counts).measure(ROWS)
    assert (values["effective"], values["near"]) == (0, pytest.approx(2 * 0.3 / 1.3))


@pytest.mark.parametrize(("wins", "count"), [("25%", 4), ("50%", 3), ("51%", 2), ("100%", 1)])
def test_effective__needs_the_stated_share_of_wins(wins, count):
    """A wins row r in r + 1 of four elections."""
    elections = {f"E{n}": np.column_stack([2 * (n <= ROWS), np.ones(16)]) for n in range(4)}
    term = WINS | {"preferred": dict.fromkeys(elections, "A"), "wins": wins}
    target = on_grid({"effective": term}, **elections)
    assert target.measure(ROWS)["effective"] == count
    assert target.terms["effective"].elections() == list(elections)


@pytest.mark.parametrize(("over", "reach", "exceed"), [(-1e-8, 0, 0), (0, 30, 0), (1e-8, 30, 30)])
def test_a_share_at_the_threshold__is_effective_and_not_packed(over, reach, exceed):
    graph, total = exact.grid(30), np.random.default_rng(0).uniform(50, 150, 900)
    for unit, row in graph.nodes.items():
        row.update(black=(0.4 + over) * total[unit], adults=total[unit])
    term = {"group": "black", "total": "adults", "share": "40%"}
    smooth = term | {"term": "packing", "form": "smooth"}
    target = Target(graph, "pop", 30, 0, {"effective": term, "packing": term, "excess": smooth})
    values = target.measure(np.arange(900) // 30)
    assert (values["effective"], values["packing"]) == (reach, exceed)
    assert values["excess"] == pytest.approx(exceed * over, rel=1e-3, abs=0)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("effective", {**exact.EFFECTIVE, "share": 0.55, "limit": 2}),
        ("packing", {"group": "black", "share": 0.52, "limit": 0}),
        ("competitiveness", {"election": "first", "margin": 0.05, "limit": 4}),
    ],
)
def test_random_plan__meets_a_limit_that_other_plans_break(name, options):
    target = Target(exact.problem(120, 1, 5, 0.1), score={name: options})
    assert target.faults(target.changed(score={}).random_plan(1))
    assert not target.faults(target.random_plan(1))


@pytest.mark.parametrize(
    ("score", "message"),
    [
        ({"competitiveness": {"election": "F"}}, "'F', which must be declared"),
        ({"competitiveness": {"election": "alone"}}, "two parties or more"),
        ({"competitiveness": {"election": "E", "margin": 5}}, "Write 5%"),
        ({"competitiveness": {"election": "E", "form": "smooth"}}, "needs `districts`"),
        ({"effective": WINS | {"preferred": {"E": "C"}}}, "'E' has no party 'C'"),
        ({"effective": WINS | {"wins": None}}, "go together"),
        ({"effective": WINS | {"districts": 2}}, "Write `limit: 2`"),
        ({"packing": {"group": "pop"}}, "share: Field required"),
    ],
)
def test_a_mistaken_term__is_named(score, message):
    with pytest.raises(InputError, match=message):
        on_grid(score, E=np.ones((16, 2)), alone=np.ones((16, 1)))


def test_opportunity__keeps_the_order_of_options_that_keys_stored_plans():
    order = ["weight", "limit", "goal", "group", "total", "share", "districts", "form"]
    assert list(make_term("opportunity", {"group": "black"}).model_dump()) == order
