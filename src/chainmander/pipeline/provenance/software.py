"""Identify the code that makes results: chainmander, and every package that it depends on."""

import platform
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from chainmander.digests import PACKAGE, PIPELINE, digest, files_digest
from chainmander.releases import RELEASE


@cache
def versions() -> dict[str, Any]:
    """This package, the machine, and the packages that this one needs, however indirectly."""
    # A wheel has a copy of the workflow inside the library, which a checkout lacks.
    library = files_digest(
        PACKAGE, *(path.name for path in PACKAGE.iterdir() if path.name != "bundled")
    )
    return {
        "chainmander": RELEASE,
        "source": digest(library, files_digest(PIPELINE, "Snakefile", "workflow"))[:16],
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "packages": _packages(),
    }


def software() -> str:
    """A name for `versions` that changes with any of them, such as "0.3.0+1f0c9a52d37be846"."""
    found = versions()
    return f"{RELEASE}+{digest(found['source'], found['python'], found['packages'])[:16]}"


def _packages() -> dict[str, str]:
    found, seen = {}, {("chainmander", "")}
    for name, extra in (queue := list(seen)):
        try:
            metadata = distribution(name).metadata
        except PackageNotFoundError:  # conda names some packages otherwise
            continue
        found[name] = metadata["Version"]
        for line in metadata.get_all("Requires-Dist") or ():
            if "extra ==" in line and not extra:  # most lines, and slow to parse
                continue
            needed = Requirement(line)
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                wanted = {(str(canonicalize_name(needed.name)), e) for e in ("", *needed.extras)}
                queue += wanted - seen
                seen |= wanted
    return {name: found[name] for name in sorted(found) if name != "chainmander"}
