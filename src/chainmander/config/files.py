"""How the config names a file, by a path or a URL, and where jobs then find it."""

import re
from pathlib import Path, PurePosixPath
from typing import Annotated, Any
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, BaseModel, field_validator

from chainmander.config.base import Settings
from chainmander.digests import digest

DOWNLOADS = "resources/downloads"
# Formats that are several files of one name: the suffix that the config names, and the others.
COMPANIONS = {
    ".shp": (".shx", ".dbf", ".prj", ".cpg"),
    ".dbf": (".cpg",),
    ".tab": (".dat", ".map", ".id", ".ind", ".dbf"),
    ".mif": (".mid",),
    ".gml": (".xsd",),
}


class Download(Settings):
    """One published file."""

    url: str
    """Where the file is published."""
    sha256: str | None = None
    """Its checksum. Without one, the first download's is recorded, and later ones must match."""

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        if not re.match(r"https?://[^/]", url):
            raise ValueError("a URL starts with https:// or http://. A local file is a plain path")
        return url

    @field_validator("sha256")
    @classmethod
    def _check_checksum(cls, checksum: str | None) -> str | None:
        if checksum is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", checksum):
            raise ValueError("a SHA-256 checksum has 64 hexadecimal digits")
        return checksum and checksum.lower()

    @property
    def name(self) -> str:
        """The file's name at its URL."""
        return PurePosixPath(unquote(urlsplit(self.url).path)).name


class Remote(Download):
    """A file to download."""

    beside: list[Download] = []
    """Files that must land in the same folder. For a .shp the default is its .shx, .dbf and .prj,
    at the same address."""
    credit: str | None = None
    """Who made the file, and its licence, for the list of sources."""

    def downloads(self) -> list[Download]:
        """Every file to fetch, this one last."""
        if self.beside or not self.url.endswith(".shp"):
            return [*self.beside, self]
        stem = self.url.removesuffix(".shp")
        return [*(Download(url=stem + suffix) for suffix in COMPANIONS[".shp"][:3]), self]


def _check_path(path: str) -> str:
    if re.match(r"https?://", path):
        raise ValueError(f"write a download as {{url: {path}}}")
    if re.search(r"\{.*\}", path):
        raise ValueError("Snakemake takes braces in a path for a wildcard. Rename the file")
    return path


Source = Annotated[str, AfterValidator(_check_path)] | Remote


def stored_name(file: Download) -> str:
    """Return the name under which the download `file` is kept.

    It is the name at its URL, less the characters that are special to shells and Snakemake.
    """
    return re.sub(r"[^\w.-]+", "_", file.name, flags=re.ASCII).lstrip(".") or "download"


def local_path(source: Source) -> str:
    """Return the path at which a job finds `source`, a local file or a download.

    A download has a folder of its own in resources/downloads, named for its URLs and checksums.
    """
    if isinstance(source, str):
        return str(Path(source).expanduser()) if source.startswith("~/") else source
    key = digest([(file.url, file.sha256) for file in source.downloads()])[:12]
    return f"{DOWNLOADS}/{key}/{stored_name(source)}"


def file_name(source: Source) -> str:
    """Return what messages and pages call the file `source`: its name, without its folder."""
    return Path(local_path(source)).name


def local_paths(source: Source) -> list[str]:
    """Return the path of every file that makes up `source`, so that edits to any are noticed.

    A local file comes with its companions, such as a shapefile's .dbf, and a geodatabase gives the
    files in its folder. A download gives only its `local_path`.
    """
    path = Path(local_path(source))
    if not isinstance(source, str):
        return [local_path(source)]
    if path.suffix.lower() == ".gdb":
        # ArcGIS keeps .lock files in a geodatabase while it has it open.
        tables = sorted(part for part in path.glob("[!.]*") if part.suffix != ".lock")
        return [str(part) for part in tables if part.is_file()] or [local_path(source)]
    suffixes = COMPANIONS.get(path.suffix.lower(), ())
    parts = [path.with_suffix(end) for suffix in suffixes for end in (suffix, suffix.upper())]
    return [local_path(source), *(str(part) for part in parts if part.exists())]


def remotes(settings: Any) -> list[Remote]:
    """Return every download named anywhere in `settings`: a block, or a list or mapping of them."""
    if isinstance(settings, Remote):
        return [settings]
    if isinstance(settings, BaseModel):
        settings = dict(settings)
    if isinstance(settings, dict):
        settings = list(settings.values())
    if isinstance(settings, list | tuple):
        return [remote for item in settings for remote in remotes(item)]
    return []
