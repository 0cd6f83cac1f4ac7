"""Finding the data inside a zip file."""

import shutil
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from chainmander.errors import InputError, some, suggestion

MAX_UNZIPPED_BYTES = 20 * 2**30

Kinds = Sequence[Collection[str]]


def members(archive: zipfile.ZipFile) -> list[PurePosixPath]:
    """The files in a zip, without those that a Mac adds."""
    paths = [PurePosixPath(info.filename) for info in archive.infolist() if not info.is_dir()]
    return sorted(p for p in paths if "__MACOSX" not in p.parts and not p.name.startswith("."))


@contextmanager
def unzipped(path: Path, layer: str | None, kinds: Kinds) -> Iterator[tuple[Path, str | None]]:
    """The data file, unpacked if `path` is a zip, and the layer still to be chosen within it.

    `kinds` are sets of suffixes. The first kind that a zip holds is its data.
    """
    if path.suffix.lower() != ".zip":
        yield path, layer
        return
    with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
        if sum(info.file_size for info in archive.infolist()) > MAX_UNZIPPED_BYTES:
            raise InputError(f"{path} unpacks to over {MAX_UNZIPPED_BYTES // 2**30} GB, the limit.")
        held = members(archive)
        named = [member for member in held if layer in (str(member), member.name, member.stem)]
        chosen = _choose(named or held, path, layer, kinds)
        for member in held:
            if member.with_suffix("") == chosen.with_suffix(""):
                copy = Path(folder, member.stem + member.suffix.lower())
                with archive.open(str(member)) as source, copy.open("wb") as target:
                    shutil.copyfileobj(source, target)
        yield Path(folder, chosen.stem + chosen.suffix.lower()), None if named else layer


def _choose(
    held: list[PurePosixPath], path: Path, layer: str | None, kinds: Kinds
) -> PurePosixPath:
    for suffixes in kinds:
        found = [member for member in held if member.suffix.lower() in suffixes]
        if len(found) == 1:
            return found[0]
        if found and layer:
            raise InputError(f"{path} holds no one file {layer!r}. {suggestion(layer, found)}")
        if found:
            raise InputError(f"{path} holds {some(found)}. Choose one with `layer`.")
    raise InputError(f"{path} holds no table or polygons, only: {some(held)}.")
