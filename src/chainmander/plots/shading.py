"""The maps' graded colours, made to be read in grey as well as in colour.

A grade is equally dark whatever its hue, and every party but the first has a hatching.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.colors import to_hex, to_rgb
from numpy.typing import NDArray

from chainmander.analysis.returns import Returns
from chainmander.model.vote_rule import ROUNDING
from chainmander.plots.colours import Fill, brightness, party_colours

MARGINS = (0.05, 0.10, 0.20, 0.40)  # the winner's lead at the top of each grade but the last
GREYS = (0.91, 0.79, 0.65, 0.51, 0.37)  # each grade's brightness, where white is 1
BLANK = Fill("#ffffff")
_HATCHES = ("", "////", "\\\\\\\\", "----", "||||", "xxx", "+++", "...")


def graded(parties: Sequence[str], greys: Sequence[float] = GREYS) -> list[list[Fill]]:
    """For each of `parties`, a fill in its hue and hatching at each brightness in `greys`."""
    return [
        [Fill(_at_brightness(hue, grey), _HATCHES[place % len(_HATCHES)]) for grey in greys]
        for place, hue in enumerate(party_colours(parties))
    ]


def _at_brightness(hue: str, grey: float) -> str:
    """`hue` mixed with as much white or black as makes it print as `grey`."""
    own, channels = brightness(hue), np.array(to_rgb(hue))
    if grey < own:
        red, green, blue = channels * grey / own
    else:
        red, green, blue = 1 - (1 - channels) * (1 - grey) / (1 - own)
    return to_hex((red, green, blue))


def winners(returns: Returns) -> NDArray[np.intp]:
    """The position of each district's winner in `returns`, or -1 in a tie, as (plan, district)."""
    return np.where(returns.won.any(axis=0), returns.won.argmax(axis=0), -1)


def grades(margins: NDArray[np.float64]) -> NDArray[np.intp]:
    """The position in `GREYS` of each of the winners' `margins`."""
    return np.digitize(margins - ROUNDING, MARGINS, right=True)


def bands(steps: Sequence[float]) -> list[str]:
    """Labels in points for the bands between the shares `steps`, and for all above the last."""
    points = [f"{100 * step:g}" for step in steps]
    between = [f"{low}\N{EN DASH}{high}" for low, high in pairwise(points)]
    return [*between, f"{points[-1]}+"]
