"""Writing a file whole or not at all, and linking one into another folder."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from uuid import uuid4


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write to, which replaces `path` once it is complete and on disk.

    Missing folders are made. If the block raises, `path` is left as it was.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid4().hex}.{path.name}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def new_folder(parent: Path, prefix: str) -> Path:
    """Make a folder in `parent`, with a name of its own that begins with `prefix`.

    Its path is relative if that of `parent` is. Arrow cannot open every absolute one: in an ASCII
    locale, it fails on a working folder whose name has an accent.
    """
    return parent / Path(mkdtemp(prefix=prefix, dir=parent)).name


@contextmanager
def scratch_folder(parent: Path, prefix: str = ".") -> Iterator[Path]:
    """Yield a `new_folder` in `parent`, whose name begins with `prefix`, and then delete it."""
    folder = new_folder(parent, prefix)
    try:
        yield folder
    finally:
        if folder.exists():  # it may have been moved into place
            shutil.rmtree(folder)


def write_json(value: object, path: str | Path) -> None:
    """Write `value` to `path` as indented JSON, whole or not at all."""
    with atomic(Path(path)) as scratch:
        scratch.write_bytes(json.dumps(value, indent=1).encode() + b"\n")


def link(source: Path, folder: Path) -> None:
    """Hard-link the file `source` into `folder`, or copy it where the file system cannot link.

    It keeps its name, and replaces any file of that name.
    """
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / source.name
    target.unlink(missing_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
