"""Numbers, names and lists as they are written in pages and figures."""

import math
from collections.abc import Sequence
from decimal import ROUND_HALF_EVEN, Decimal
from typing import Any

MISSING = "\N{EN DASH}"
SHOWN_SPACE = "\N{OPEN BOX}"
_PEOPLE = {
    "democrat": "the Democrats",
    "democratic": "the Democrats",
    "democrats": "the Democrats",
    "republican": "the Republicans",
    "republicans": "the Republicans",
}


def number(value: Any, digits: int = 0, signed: bool = False) -> str:
    """A number with thousands separators and a true minus sign, or a dash if there is none."""
    if value is None or math.isnan(value):
        return MISSING
    sign = "+" if signed and round(value, digits) else ""
    return f"{value:{sign}z,.{digits}f}".replace("-", "\N{MINUS SIGN}")


def percent(share: Any, digits: int = 1, signed: bool = False) -> str:
    """A share as a percentage: 0.125 is "12.5%"."""
    if share is None or math.isnan(share):
        return MISSING
    return number(100 * share, digits, signed) + "%"


def plural(count: float, noun: str, nouns: str | None = None) -> str:
    """A count with its noun: "1 seat", "2 seats"."""
    return f"{number(count)} {noun if count == 1 else nouns or noun + 's'}"


def quoted(name: str) -> str:
    """A user's name for something, set off from the sentence around it."""
    return f"\N{LEFT DOUBLE QUOTATION MARK}{name}\N{RIGHT DOUBLE QUOTATION MARK}"


def series(items: Sequence[str]) -> str:
    """A list in prose: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def capital(text: str) -> str:
    """The text with its first letter in upper case, and the rest as it was."""
    return text[:1].upper() + text[1:]


def party_name(party: str) -> str:
    """A party as the object of "gives"."""
    return _PEOPLE.get(party.casefold(), party)


def amount(value: float) -> str:
    """A number of any size: whole if it is whole, and otherwise to three figures or more."""
    value = round(value, 4)
    if math.isnan(value) or value == round(value):
        return number(value)
    return number(value, min(4, max(0, 2 - math.floor(math.log10(abs(value))))))


def setting(share: float) -> str:
    """A share that the user chose, as a percentage with every digit that was given."""
    return f"{100 * share:.10g}%"


def chance(share: float, rounding: str = ROUND_HALF_EVEN, figures: int = 2) -> str:
    """A probability as a percentage, with so many figures of its distance from 0% and 100%."""
    gap = min(share, 1 - share)
    digits = max(0, figures - 3 - math.floor(math.log10(gap) + 1e-9)) if gap > 0 else 0
    exact = Decimal(f"{100 * share:.10f}")
    return f"{exact.quantize(Decimal(10) ** -digits, rounding).normalize():f}%"
