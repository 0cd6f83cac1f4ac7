"""The colours of the figures and the explorer, and how they print in grey."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_rgb

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
ORANGE, SKY, YELLOW = "#e69f00", "#56b4e9", "#f0e442"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, YELLOW)
INK, MUTED, GREY, PALE = "#1f2933", "#52606d", "#9aa5b1", "#dde2e8"
BARS, INNER, OUTER = "#b4bec9", "#a7b3c0", "#dfe4ea"
_LUMA = np.array([0.299, 0.587, 0.114])  # how a printer turns red, green and blue into grey


class Fill(NamedTuple):
    """How an area is filled.

    Attributes:
        colour: Its colour.
        hatch: A Matplotlib hatch pattern to lay over that, or "".
    """

    colour: str
    hatch: str = ""


def brightness(colour: str) -> float:
    """The grey that `colour` prints as, from 0 for black to 1 for white."""
    return float(_LUMA @ to_rgb(colour))


def ink_on(colour: str) -> str:
    """Black or white, whichever shows better on `colour`."""
    return "black" if brightness(colour) > 0.55 else "white"


def party_colours(parties: Sequence[str]) -> list[str]:
    """A colour for each of `parties`: blue and red where readers expect them, then others."""
    usual = {"dem": BLUE, "d": BLUE, "rep": VERMILION, "r": VERMILION, "gop": VERMILION}
    spare = [VERMILION, BLUE, GREEN, PURPLE, ORANGE, SKY, YELLOW]
    chosen = {}
    for party in parties:
        if (colour := usual.get(party.casefold()[:3])) in spare:
            chosen[party] = spare.pop(spare.index(colour))
    return [chosen.get(party) or (spare.pop(0) if spare else BARS) for party in parties]
