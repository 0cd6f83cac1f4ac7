"""Fetching a published file: from the mirror or the network, checked, whole or not at all."""

import logging
import re
import shutil
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import requests
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from chainmander.config.files import Download, Remote, stored_name
from chainmander.digests import file_digest
from chainmander.errors import InputError
from chainmander.io.atomic import atomic
from chainmander.io.mirror import find_copy, how_to_supply
from chainmander.io.pins import pinned

ATTEMPTS = 4
SILENCE_SECONDS = 30
MAX_BYTES = 20 * 2**30
_PASSING_FAULTS = {408, 429, 500, 502, 503, 504}
_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml.*?>\s*|<!--.*?-->\s*)*<(!doctype|html|head|body|error|h1)",
    re.I | re.S,
)

log = logging.getLogger(__name__)


def download(remote: Remote, path: str | Path, record: str | Path) -> None:
    """Fetch a published file and its companions, and check each one's checksum.

    Args:
        remote: The file, as the config names it.
        path: Where to put it, as `config.files.local_path` gives. Companions land beside it.
        record: The file of checksums for URLs that the config does not pin. A URL's first download
            adds a line.

    Raises:
        InputError: A file cannot be fetched, has the wrong checksum, or is not the data, as when a
            server sends a web page.
    """
    for file in remote.downloads():
        expected = pinned(file, Path(record))
        advice = partial(how_to_supply, file, expected, Path(record))
        with atomic(Path(path).with_name(stored_name(file))) as scratch:
            if copy := find_copy(file, expected):
                log.info("Copying %s from %s", file.url, copy)
                shutil.copyfile(copy, scratch)
            else:
                _fetch(file, scratch, advice)
            if impostor := _impostor(file.name, scratch):
                if copy:
                    raise InputError(f"{copy} is {impostor}, not the data. Replace or remove it.")
                raise InputError(f"{file.url} gave {impostor}, not the data. {advice()}")
            found = _check(file, scratch, expected, Path(record))
        if expected is None:
            _record(Path(record), file.url, found)


def _fetch(file: Download, path: Path, advice: Callable[[], str]) -> None:
    log.info("Downloading %s", file.url)
    try:
        _stream(file.url, path)
    except requests.RequestException as error:
        reason = type(error).__name__
        if error.response is not None:
            reason = f"{error.response.status_code} {error.response.reason}"
        raise InputError(f"Could not download {file.url} ({reason}). {advice()}") from None


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code in _PASSING_FAULTS
    return isinstance(error, requests.RequestException)


@retry(
    retry=retry_if_exception(_may_pass),
    stop=stop_after_attempt(ATTEMPTS),
    wait=wait_exponential(),
    reraise=True,
)
def _stream(url: str, path: Path) -> None:
    with (
        requests.get(url, stream=True, timeout=SILENCE_SECONDS) as response,
        path.open("wb") as out,
    ):
        response.raise_for_status()
        for chunk in response.iter_content(2**20):
            out.write(chunk)
            if out.tell() > MAX_BYTES:
                raise InputError(f"{url} is over the limit of {MAX_BYTES // 2**30} GB.")


def _check(file: Download, path: Path, expected: str | None, record: Path) -> str:
    """The file's checksum, if it is the data asked for."""
    found = file_digest(path)
    if expected not in (None, found):
        origin = "the config" if file.sha256 else str(record)
        raise InputError(
            f"{file.url} has the checksum {found}, but {origin} expects {expected}. "
            f"If the publisher changed the file and you want the new one, edit {origin}."
        )
    return found


def _impostor(name: str, path: Path) -> str | None:
    """What a server sent in place of the data, if anything."""
    with path.open("rb") as file:
        start = file.read(2048)
    suffix = Path(name).suffix.lower()
    if not start:
        return "an empty file"
    if _PAGE.match(start) and suffix not in (".html", ".htm"):
        return "a web page"
    if start.startswith(b"version https://git-lfs"):
        return "a Git LFS pointer"
    if suffix in (".zip", ".xlsx") and not zipfile.is_zipfile(path):
        return "something other than a whole zip file"
    return None


def _record(record: Path, url: str, checksum: str) -> None:
    """Add a line. Downloads all run on one machine, where appends need no lock to stay apart."""
    record.parent.mkdir(parents=True, exist_ok=True)
    with record.open("ab") as file:
        unended = file.tell() > 0 and not record.read_bytes().endswith(b"\n")
        file.write(b"\n" * unended + f"{checksum}  {url}\n".encode())
