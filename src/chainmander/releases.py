"""This release's number, and the earlier releases whose plans must not be used."""

from collections.abc import Iterable
from importlib.metadata import version

RELEASE = version("chainmander")
LAST_UNSIGNED = "0.2.0"  # the last whose ensembles do not say which release drew them

WITHDRAWN: dict[tuple[str, str], str] = {}
"""For a release and a sampler, such as ("0.2.0", "flip"), why the plans that it drew are wrong.

The next run draws such plans again, and until then `verify` fails them. Add an entry only for a
wrong distribution: a faster or different sampler is no reason to change a filed number.
"""


def withdrawals(releases: Iterable[str], sampler: str) -> list[str]:
    """A sentence for each of `releases` whose plans from `sampler` have been declared wrong."""
    return [
        f"release {release} of {sampler} has been withdrawn: {WITHDRAWN[release, sampler]}"
        for release in releases
        if (release, sampler) in WITHDRAWN
    ]
