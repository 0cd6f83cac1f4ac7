"""The folder that keeps compiled code, language models and parsed R files between runs.

An entry is one file. Its name is a digest of all that its contents depend on, and it ends in a
checksum. One that is damaged counts as absent, and one that cannot be written is done without.
Processes that miss an entry at the same time may each build it, so none depends on a lock.
"""

import atexit
import logging
import mmap
import os
import pickle
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from chainmander.digests import PACKAGE, digest, file_digest
from chainmander.errors import InputError, some
from chainmander.io.atomic import atomic

PATIENCE_SECONDS = 120  # for another process's build, which may have been suspended
_ALIGNMENT = 64
_IMPORT = re.compile(r"^\s*(?:from (chainmander\S*) )?import (\([^)]*\)|.*)", re.MULTILINE)

log = logging.getLogger(__name__)


def writable(folder: Path) -> bool:
    """Whether files can be made in `folder`, which is created if need be."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def cache_folder() -> Path:
    """CHAINMANDER_CACHE or the user's cache; if that is read-only, a private temporary folder."""
    usual = Path(os.environ.get("CHAINMANDER_CACHE") or user_cache_path("chainmander"))
    if writable(usual := usual.expanduser().absolute()):
        return usual
    try:
        return _spare_folder()
    except OSError:  # every disk is full
        return usual


def _spare_folder() -> Path:
    """The cache holds code that is run, so a folder that anyone else could fill is never used."""
    if hasattr(os, "getuid"):  # Windows has no such way to tell who owns a folder
        spare = Path(tempfile.gettempdir(), f"chainmander-{os.getuid()}")
        state = spare.lstat() if writable(spare) else None
        if state and state.st_uid == os.getuid() and not state.st_mode & 0o22:
            return spare
    brief = tempfile.mkdtemp(prefix="chainmander-")
    atexit.register(shutil.rmtree, brief, ignore_errors=True)
    return Path(brief)


CACHE = cache_folder()


def cached[T](folder: Path, build: Callable[..., T], files: Sequence[Path], *settings: object) -> T:
    """Build a value from some files, or load it if it has been built before.

    Args:
        folder: Where its entry is kept.
        build: A function of this package. It may depend on the contents of `files`, but not on
            their names or order.
        files: The files that it reads.
        *settings: Its other arguments, which are values that JSON can hold.

    Returns:
        The value of `build(files, *settings)`.

    Raises:
        InputError: If a file changes while it is read.
    """
    contents = sorted(map(file_digest, files))
    entry = folder / digest(code_key(build.__module__), build.__qualname__, contents, settings)[:32]
    if (value := load(entry)) is not None:
        return value
    built = build(files, *settings)
    if sorted(map(file_digest, files)) != contents:
        raise InputError(f"{some(files)} changed while being read. Run again.")
    # Another process may have stored the entry meanwhile. Replacing it would, on a network file
    # system, take it from under those that have it mapped.
    return store(entry, built) if (value := load(entry)) is None else value


@contextmanager
def taking_turns(entry: Path) -> Iterator[None]:
    """If `entry` is absent, wait for any process that is building it, and keep the others waiting.

    That only saves work. So if the disk takes no lock, or the wait is long, the block runs anyway.
    """
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # a timeout is an OSError
            if not entry.exists():
                from filelock import FileLock  # slow to import, and seldom needed

                held.enter_context(FileLock(CACHE / "locks" / entry.name, PATIENCE_SECONDS))
        yield


def load(entry: Path) -> Any:
    """The value in the file `entry`, or None if that is absent or damaged.

    Arrays are mapped from the file, not copied, and changing them does not change the file.
    """
    try:
        with entry.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    except FileNotFoundError, NotADirectoryError:
        return None
    except OSError, ValueError:  # a folder, or an empty file
        data = memoryview(b"")
    if data[-4:] != _checksum(entry, data[:-4]):
        _warn(f"The cache in {entry.parent} is damaged, and is being rebuilt.")
        return None
    return _unpack(data)


def store[T](entry: Path, value: T) -> T:
    """Keep `value` in the file `entry`, if the disk allows. Return the copy that `load` gives."""
    data = _pack(entry, value)
    try:
        shutil.rmtree(entry, ignore_errors=True)  # only a folder, which a file cannot replace
        with atomic(entry) as scratch:
            scratch.write_bytes(data)
    except OSError as error:
        _warn(
            f"Cannot write to the cache in {entry.parent} ({error.strerror}), so the next run "
            "will be as slow to start. CHAINMANDER_CACHE can name another folder."
        )
    return _unpack(memoryview(data))


@cache
def _warn(message: str) -> None:
    """Log a warning, once."""
    log.warning(message)


def _pack(entry: Path, value: object) -> bytearray:
    """An entry's bytes: the arrays, a pickle, where that starts (8 bytes), and a checksum (4)."""
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    data, spans = bytearray(), []
    for array in map(pickle.PickleBuffer.raw, arrays):
        spans.append(slice(len(data), len(data) + len(array)))
        data += array
        data += bytes(-len(data) % _ALIGNMENT)
    data += pickle.dumps((rest, spans)) + len(data).to_bytes(8)
    data += _checksum(entry, data)
    return data


def _unpack(data: memoryview) -> Any:
    rest, spans = pickle.loads(data[int.from_bytes(data[-12:-4]) : -12])
    return pickle.loads(rest, buffers=[data[span] for span in spans])


def _checksum(entry: Path, data: bytearray | memoryview) -> bytes:
    """A CRC-32, which is quick enough to check at every start. It covers the entry's name too."""
    return zlib.crc32(data, zlib.crc32(entry.name.encode())).to_bytes(4)


@cache
def code_key(module: str) -> str:
    """A digest of all the code that a `module` of this package, given by its name, can run.

    That is its source and that of the modules that it imports, however indirectly, and the versions
    of Python and of every installed package.
    """
    names = [module]
    for name in names:
        names += sorted(_imports(name).difference(names))
    sources = [(name, file_digest(path)) for name in sorted(names) if (path := _source(name))]
    return digest(sources, sys.version, _installed())


@cache
def _source(module: str) -> Path | None:
    """The file of a module of this package, or None if there is no such module."""
    place = PACKAGE.joinpath(*module.split(".")[1:])
    return next(filter(Path.is_file, [place / "__init__.py", Path(f"{place}.py")]), None)


@cache
def _imports(module: str) -> set[str]:
    """The package that holds a module, and this package's modules that it imports anywhere."""
    path = _source(module)
    # The text is searched, because parsing it would slow every start.
    text = re.sub("#.*", "", path.read_text(encoding="utf-8")) if path else ""
    names = {module.rpartition(".")[0]}
    for home, items in _IMPORT.findall(text):
        names |= {home, *(f"{home}.{item}".lstrip(".") for item in re.findall(r"[\w.]+", items))}
    return {name for name in names if name.split(".")[0] == "chainmander" and _source(name)}


@cache
def _installed() -> list[str]:
    """Each installed package and its version, from the names of the folders of metadata.

    Reading the metadata itself would add a tenth of a second to every start.
    """
    names: list[str] = []
    for folder in sys.path:
        with suppress(OSError):
            names += sorted(os.listdir(folder))  # noqa: PTH208 - a Path for each name is slow
    return list(dict.fromkeys(name for name in names if name.endswith((".dist-info", ".egg-info"))))
