"""Checksums of the files in and below a path."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from chainmander.digests import file_digest

Checksums = dict[str, str]  # each file's SHA-256, by its path


def files_in(path: Path) -> list[Path]:
    """A file, or the files below a folder that are not hidden."""
    if not path.is_dir():
        return [path] if path.exists() else []
    children = sorted(path.iterdir(), key=lambda child: child.name)
    return [file for child in children if child.name[0] != "." for file in files_in(child)]


def last_changes(paths: Iterable[str]) -> dict[str, tuple[int, int, int]]:
    """For each file, numbers that change whenever it is written to or replaced."""
    states = ((file, file.stat()) for path in paths for file in files_in(Path(path)))
    return {file.as_posix(): (at.st_ino, at.st_size, at.st_mtime_ns) for file, at in states}


@cache
def _digest_as_of(file: Path, size: int, changed: int) -> str:
    return file_digest(file)


def checksums(paths: Iterable[str]) -> Checksums:
    """The checksum of every file that is there. One is read again only if it has been changed."""
    found = {}
    for file in (file for path in paths for file in files_in(Path(path))):
        state = file.stat()
        found[file.as_posix()] = _digest_as_of(file.absolute(), state.st_size, state.st_ctime_ns)
    return found


def differences(first: Checksums, second: Checksums) -> list[str]:
    """The files that only one has, or that differ."""
    return sorted({name for name, _ in first.items() ^ second.items()})
