"""When a group reaches a share of a district, or exceeds it, for the terms and the statistics."""

# More than is lost in adding up a large state, and less than one person in any district.
_ROUNDING = 1e-9


def least_opportunity_share(threshold: float) -> float:
    """The least computed share of a group at which its district counts as reaching `threshold`.

    Fractional counts that make exactly the threshold can add up to a little less, so a share that
    falls short only by rounding counts.
    """
    return threshold - _ROUNDING


def most_unpacked_share(threshold: float) -> float:
    """The greatest computed share of a group that is above `threshold` by no more than rounding."""
    return threshold + _ROUNDING
