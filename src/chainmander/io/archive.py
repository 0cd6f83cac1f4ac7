"""Finding the data inside a compressed file, a zip or a tar archive."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from chainmander.errors import InputError, some, suggestion

MAX_UNZIPPED_BYTES = 20 * 2**30
MAX_WRAPPINGS = 5

Kinds = Sequence[Collection[str]]
_Opener = Callable[[], Any]

_COMPRESSIONS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": partial(pa.input_stream, compression="zstd"),
}
ARCHIVES = (".zip", ".tar", ".tgz")


def members(archive: zipfile.ZipFile) -> list[PurePosixPath]:
    """Return the sorted paths of the files in `archive`, less hidden ones and a Mac's extras."""
    paths = [PurePosixPath(info.filename) for info in archive.infolist() if not info.is_dir()]
    return sorted(filter(_is_content, paths))


@contextmanager
def unpacked(path: Path, layer: str | None, kinds: Kinds) -> Iterator[tuple[Path, str | None]]:
    """Unpack the data in a compressed file or archive, into a folder that lasts for the block.

    Args:
        path: The file. One that is neither compressed nor an archive is yielded as it is.
        layer: A member's name, or a member and a layer of it, as in "maps.gdb/senate", or None.
        kinds: Sets of suffixes, in order of preference. The first kind that an archive holds is its
            data, unless `layer` names a member.

    Yields:
        The unpacked file, and the layer that is still to be chosen within it, if any.

    Raises:
        InputError: No one member is the data, or the archive is too large or nested too deeply.
    """
    if not _is_wrapped(path):
        yield path, layer
        return
    with TemporaryDirectory() as scratch:
        file = path
        for depth in range(MAX_WRAPPINGS):
            folder = Path(scratch, str(depth))
            if decompress := _COMPRESSIONS.get(file.suffix.lower()):
                _save({folder / file.stem: partial(decompress, file)}, path)
                file = folder / file.stem
            else:
                file, layer = _extract(file, folder, path, layer, kinds)
            if not _is_wrapped(file):
                yield file, layer
                return
    raise InputError(f"{path} holds archives within archives, {MAX_WRAPPINGS} deep. Unpack it.")


def _is_content(member: PurePosixPath) -> bool:
    return "__MACOSX" not in member.parts and not member.name.startswith(".")


def _is_wrapped(path: Path) -> bool:
    return path.suffix.lower() in (*_COMPRESSIONS, *ARCHIVES)


def _format(member: PurePosixPath) -> str:
    """The suffix that tells what a file holds: ".csv" for votes.csv.gz."""
    compressed = member.suffix.lower() in _COMPRESSIONS
    return (member.with_suffix("") if compressed else member).suffix.lower()


@contextmanager
def _listing(archive: Path) -> Iterator[dict[PurePosixPath, _Opener]]:
    """Each file in an archive, and the function that opens it."""
    files: dict[str, _Opener]
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            files = {i.filename: partial(zipped.open, i) for i in zipped.filelist if not i.is_dir()}
            yield {PurePosixPath(name): files[name] for name in sorted(files)}
    else:
        with tarfile.open(archive) as tar:
            files = {info.name: partial(tar.extractfile, info) for info in tar if info.isfile()}
            yield {PurePosixPath(name): files[name] for name in sorted(files)}


def _extract(
    archive: Path, folder: Path, path: Path, layer: str | None, kinds: Kinds
) -> tuple[Path, str | None]:
    """Save the chosen member and its companions in `folder`. Messages name the outermost `path`."""
    with _listing(archive) as listing:
        files = {member: opener for member, opener in listing.items() if _is_content(member)}
        # A geodatabase is a folder of tables, which may be the archive's top.
        databases = {member.parent for member in files if member.suffix.lower() == ".gdbtable"}
        held = {m.parent if m.parent in databases else m for m in files}
        formats = {m: ".gdb" if m in databases else _format(m) for m in sorted(held)}
        chosen, layer = _choose(formats, path, layer, kinds)
        if chosen in databases:
            data = folder / "data.gdb"
            parts = {data / member.name: member for member in files if member.parent == chosen}
        else:
            data = folder / (chosen.stem + chosen.suffix.lower())
            namesakes = [m for m in files if m.with_suffix("") == chosen.with_suffix("")]
            parts = {folder / (m.stem + m.suffix.lower()): m for m in namesakes}
        _save({target: files[member] for target, member in parts.items()}, path)
    return data, layer


def _choose(
    formats: dict[PurePosixPath, str], path: Path, layer: str | None, kinds: Kinds
) -> tuple[PurePosixPath, str | None]:
    """The member that holds the data, and what is left of `layer`."""
    held: dict[PurePosixPath, str | None] = (
        dict.fromkeys(m for m in formats if layer in (str(m), m.name, m.stem))
        or {
            member: layer.removeprefix(prefix)
            for member in formats
            for prefix in (f"{member}/", f"{member.name}/", f"{member.stem}/")
            if layer and layer.startswith(prefix)
        }
        or dict.fromkeys(formats, layer)
    )
    for suffixes in kinds:
        found = [member for member in held if formats[member] in suffixes]
        if len(found) == 1:
            return found[0], held[found[0]]
        if found and layer:
            raise InputError(f"{path} holds no one file {layer!r}. {suggestion(layer, found)}")
        if found:
            raise InputError(f"{path} holds {some(found)}. Choose one with `layer`.")
    if len(held) == 1:
        return held.popitem()
    advice = " If one of these is the data, choose it with `layer`." if held else ""
    raise InputError(f"{path} holds no table or polygons, only: {some(held)}.{advice}")


def _save(files: dict[Path, _Opener], path: Path) -> None:
    """Write each stream to its place, up to the limit on their total size."""
    size = 0
    for target, opener in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with opener() as source, target.open("wb") as copy:
            while chunk := source.read(2**20):
                if (size := size + copy.write(chunk)) > MAX_UNZIPPED_BYTES:
                    limit = MAX_UNZIPPED_BYTES // 2**30
                    raise InputError(f"{path} unpacks to over {limit} GB, the limit.")
