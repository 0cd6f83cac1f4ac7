"""Checksums of files and folders, and the check that no output changed between two runs."""

import json
from collections.abc import Set
from contextlib import suppress
from functools import cache
from pathlib import Path

from chainmander.digests import digest, file_digest
from chainmander.errors import InputError
from chainmander.files.atomic import write_json


def files_in(path: Path) -> list[Path]:
    """A file, or the files below a folder that are not hidden."""
    if not path.is_dir():
        return [path] if path.exists() else []
    children = sorted(path.iterdir(), key=lambda child: child.name)
    return [file for child in children if child.name[0] != "." for file in files_in(child)]


@cache
def _digest_as_of(file: Path, size: int, changed: int) -> str:
    return file_digest(file)


def _digest(file: Path) -> str:
    """A file's SHA-256. It is read again only if it has been written to."""
    state = file.stat()
    return _digest_as_of(file.absolute(), state.st_size, state.st_ctime_ns)


def checksum(path: str) -> str:
    """The checksum of a file or folder."""
    return digest([(str(file.relative_to(path)), _digest(file)) for file in files_in(Path(path))])


class Ledger:
    """The checksum that each output had when the run that wrote it ended."""

    def __init__(self, path: str | Path) -> None:
        self._path = Path(path)
        self._sums: dict[str, str] = {}
        self._withdrawn: dict[str, str] = {}
        self.began = 0.0
        """When the run began, by the clock of the file system."""

    def begin(self, outputs: Set[str], pending: Set[str]) -> None:
        """Refuse to build on an output that has changed, unless it is to be written again."""
        with suppress(FileNotFoundError, ValueError):
            self._sums = json.loads(self._path.read_bytes())
        kept = [path for path in outputs - pending if path in self._sums and Path(path).exists()]
        if altered := sorted(path for path in kept if checksum(path) != self._sums[path]):
            raise InputError(
                "These results were cut short or altered after they were written:\n"
                + "".join(f"  {path}\n" for path in altered)
                + "Nothing has been run. Move any edit that you want to keep, then run again with\n"
                + f"  --forcerun {' '.join(altered)}"
            )
        # If the run is killed, nothing tells which of these it wrote.
        self._withdrawn = {path: self._sums.pop(path) for path in pending & self._sums.keys()}
        write_json(self._sums, self._path)
        self.began = self._path.stat().st_mtime

    def end(self, outputs: Set[str], pending: Set[str]) -> None:
        """Record the new outputs. Those that the run did not reach keep their old checksums."""
        self._sums |= {path: self._withdrawn[path] for path in pending & self._withdrawn.keys()}
        new = [path for path in outputs - pending - self._sums.keys() if Path(path).exists()]
        self._sums |= {path: checksum(path) for path in new}
        write_json(dict(sorted(self._sums.items())), self._path)
