"""The members of a given plan's districts, which follow from their populations."""

import pytest

from chainmander.errors import InputError
from tests.prepare.studies import Built, grid


def built(districts, sizes, **plan):
    """Sixteen units of 100 people, of which the districts a, b, ... have `sizes`."""
    units = grid().assign(
        P=[name for name, n in zip("abcd", sizes, strict=False) for _ in range(n)]
    )
    plans = {"p": {"column": "P", **plan}}
    return Built({"units.parquet": units}, districts=districts, plans=plans).check("plans/p")


def test_check__gives_members_and_the_deviation_from_their_ideal():
    check = built({1: 2, 2: 1}, [4, 9, 3])
    found = [(row["members"], row["deviation"]) for row in check["districts"]]
    assert found == [(1, 0), (2, 0.125), (1, -0.25)]
    assert check["max_deviation"] == 0.25


def test_unclear_members__are_refused_with_advice_that_works():
    fault = r"plan 'p' do not show.*400 people.*district a would elect 1 with the people for 1.75"
    with pytest.raises(InputError, match=fault):
        built({1: 2, 2: 1}, [7, 7, 2])
    assert [row["members"] for row in built({1: 1, 3: 2}, [7, 7, 2])["districts"]] == [3, 3, 1]
    assert "members" not in built({1: 2, 2: 1}, [7, 7, 2], reference=True)["districts"][0]


def test_reference_plan__of_another_chamber_has_equal_districts():
    assert built({1: 2, 2: 1}, [8, 8], reference=True)["max_deviation"] == 0
