"""Digests that name files, settings, source code and random streams."""

import hashlib
import json
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the workflow inside the package. In a checkout it is at the top.
PIPELINE = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]


def file_digest(path: str | Path) -> str:
    """The SHA-256 of the file at `path`, in hexadecimal."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*values: object) -> str:
    """The SHA-256, in hexadecimal, of `values` that JSON can hold."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def files_digest(top: Path, *parts: str) -> str:
    """A short digest of the names and contents of the files or folders `parts`, in `top`."""
    roots = [top / part for part in parts]
    paths = [path for root in roots for path in (root.rglob("*") if root.is_dir() else [root])]
    sources = {
        path.relative_to(top).as_posix(): file_digest(path)
        for path in paths
        if not path.is_dir() and "__pycache__" not in path.parts and path.name[0] != "."
    }
    return digest(sorted(sources.items()))[:16]


def stream_seed(seed: int, *names: object) -> int:
    """The 63-bit seed of the random stream that `names` have under the run's `seed`."""
    return int(digest(seed, *map(str, names))[:16], 16) >> 1
