"""Finding a published file in the mirror, a folder of local copies that saves a download.

The environment variable CHAINMANDER_MIRROR names the folder.

A copy is known by its checksum or, while that is unknown, by a path that spells out its URL.
Its name is never enough: every year has a results.csv.
"""

import logging
import os
import re
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from chainmander.config.files import Download, stored_name
from chainmander.digests import file_digest
from chainmander.errors import InputError, some

MIRROR = "CHAINMANDER_MIRROR"

log = logging.getLogger(__name__)


def find_copy(file: Download, expected: str | None) -> Path | None:
    """Look for a download in the mirror.

    Args:
        file: The download.
        expected: Its checksum, if known. If not, the copy's path must spell out the URL.

    Returns:
        The copy's path, or None if there is no copy or no mirror.
    """
    held = _held()
    if expected is None:
        return held.get(_place(file))
    namesakes = _namesakes(file, held)
    others = sorted(set(held.values()) - set(namesakes), key=lambda path: path.stat().st_size)
    copy = next((path for path in namesakes + others if file_digest(path) == expected), None)
    if copy is None and namesakes:
        log.warning("Passing over %s, whose checksum is not %s", some(namesakes), expected)
    return copy


def how_to_supply(file: Download, expected: str | None, record: Path) -> str:
    """Advise the user how to put a file that cannot be downloaded in the mirror.

    Args:
        file: The download.
        expected: Its checksum, if known.
        record: The file of checksums for URLs that the config does not pin.

    Returns:
        Sentences to end an error message.
    """
    folder = f"the folder that the environment variable {MIRROR} names"
    if expected:
        return (
            f"Check the address, or save {file.name} in {folder}. "
            "A copy there is used if its checksum is right."
        )
    advice = f"Check the address, or save the file as {_place(file)} in {folder}."
    for path in _namesakes(file, _held())[:3]:
        advice += (
            f"\n{path} has the same name, which does not show that it is the same file. If you "
            f"know that it is, add this line to {record}:\n{file_digest(path)}  {file.url}"
        )
    return advice


def _place(file: Download) -> PurePosixPath:
    """The URL as a path, such as example.org/2016/results.csv, with what Windows forbids quoted."""
    url = urlsplit(file.url)
    address = url.netloc.rpartition("@")[2] + unquote(url.path) + (url.query and f"?{url.query}")
    return PurePosixPath(re.sub(r'[:?*"<>|\\]', lambda mark: quote(mark[0]), address))


def _held() -> dict[PurePosixPath, Path]:
    """The mirror's files, by their paths within it."""
    if not os.environ.get(MIRROR):
        return {}
    mirror = Path(os.environ[MIRROR]).expanduser()
    if not mirror.is_dir():
        raise InputError(f"{MIRROR} names {mirror}, which is not a folder.")
    paths = sorted(
        Path(folder, name)
        for folder, _, names in os.walk(mirror, followlinks=True)
        for name in names
    )
    return {PurePosixPath(*p.relative_to(mirror).parts): p for p in paths if p.is_file()}


def _namesakes(file: Download, held: dict[PurePosixPath, Path]) -> list[Path]:
    return [path for path in held.values() if path.name in (file.name, stored_name(file))]
