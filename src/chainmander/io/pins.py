"""The checksum that a download must have: the config's, or else its first download's."""

from pathlib import Path

from chainmander.config.files import Download


def _recorded(record: Path) -> dict[str, str]:
    """The checksums in a file such as resources/checksums.txt, by URL."""
    lines = record.read_text(encoding="utf-8").splitlines() if record.exists() else []
    return {line[64:].strip(): line[:64] for line in map(str.strip, lines) if line}


def pinned(file: Download, record: Path) -> str | None:
    """A file's checksum, if the config or the record has one."""
    return file.sha256 or _recorded(record).get(file.url)
