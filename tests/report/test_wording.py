import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainmander.prose import chance, number, percent, series
from chainmander.report.wording import Tail, frequency, interval


@pytest.mark.parametrize(
    ("count", "plans", "words"),
    [
        (38, 19_184, "2 in 1,000"),
        (720, 24_000, "30 in 1,000"),
        (9_800, 24_000, "41 in 100"),
        (3, 19_184, "3 of the 19,184"),
        (0, 19_184, "none of the 19,184"),
        (9_999, 10_000, "all but 1 of the 10,000"),
        (500, 500, "all 500"),
        (2, 400, "2 of the 400"),
    ],
)
def test_frequency__reads_plainly(count, plans, words):
    assert frequency(count, plans) == words


@given(st.integers(2, 10**8).flatmap(lambda n: st.tuples(st.integers(1, n - 1), st.just(n))))
def test_shares__are_never_rounded_to_none_or_all(case):
    count, plans = case
    assert 0 < float(chance(count / plans).removesuffix("%")) < 100
    if ratio := re.fullmatch(r"([\d,]+) in ([\d,]+)", frequency(count, plans)):
        part, whole = (int(text.replace(",", "")) for text in ratio.groups())
        assert 0 < part < whole
        assert abs(part / whole - count / plans) <= 0.5 / whole + 1e-12


@given(st.floats(1e-8, 1), st.floats(1e-8, 1))
def test_interval__is_rounded_outwards(a, b):
    low, high = (float(end) / 100 for end in re.findall(r"[\d.]+", interval(min(a, b), max(a, b))))
    assert low <= min(a, b) + 1e-12
    assert high >= max(a, b) - 1e-12


def test_tail__of_no_plans_says_none_and_gives_a_bound():
    cell = Tail(0, 24_000, 0, 0, 0.001234).cell()
    assert (cell.text, cell.detail) == ("none of 24,000", "at most 0.13%")


def test_numbers__have_true_minus_signs_and_no_negative_zero():
    assert number(-1234.5, 1) == "\N{MINUS SIGN}1,234.5"
    assert percent(-0.00001) == "0.0%"
    assert number(float("nan")) == number(None) == "\N{EN DASH}"


def test_series__joins_like_prose():
    assert [series(list("abc"[:n])) for n in range(4)] == ["", "a", "a and b", "a, b and c"]
