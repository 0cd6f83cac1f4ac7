"""The data files that a user's own score term or sampler opens, which are inputs like any other."""

import inspect
import os
import site
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from chainmander.cache import CACHE
from chainmander.digests import file_digest

_NOT_DATA = (
    *(sys.prefix, sys.base_prefix, site.getusersitepackages(), str(CACHE)),
    *("/proc", "/sys", "/dev", "/etc", "/usr", str(Path.home() / ".cache")),
)
_read: dict[str, set[str]] = {}  # by the top package of each watched module


def _package(path: str) -> str:
    return path.partition(":")[0].partition(".")[0]


def watch_reads(import_paths: Iterable[str]) -> None:
    """From now on, note each file that is opened through Python by the code at `import_paths`."""
    for path in import_paths:
        if not _read:
            sys.addaudithook(_note)
        _read.setdefault(_package(path), set())


def changed_files(fitted: dict[str, Any]) -> list[str]:
    """The data files that the user's code read in the pilot `fitted`, and that have changed."""
    then = fitted.get("data_files", {})
    return [name for name in then if not Path(name).is_file() or file_digest(name) != then[name]]


def files_read_by(import_paths: Iterable[str]) -> list[str]:
    """The files noted so far for `import_paths`; those in the working folder by relative paths."""
    here = Path.cwd()
    found = {Path(file) for path in import_paths for file in _read.get(_package(path), ())}
    return sorted(
        str(file.relative_to(here) if file.is_relative_to(here) else file)
        for file in found
        if file.is_file() and (file.parent == here or not any(map(file.is_relative_to, _NOT_DATA)))
    )


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or isinstance(arguments[0], int) or arguments[2] & (os.O_WRONLY | os.O_RDWR):
        return
    reader = None
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        module = frame.f_globals.get("__name__") or ""
        if reader is None and module.startswith(("importlib._bootstrap", "linecache")):
            return  # code, not data
        if reader is None and _package(module) in _read:
            reader = _package(module)
        elif reader and _package(module) == "chainmander":  # which called it
            _read[reader].add(str(Path(os.fsdecode(arguments[0])).absolute()))
            return
