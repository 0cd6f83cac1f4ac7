"""Finding the checksum that a download must have: the config's, or its first download's."""

from pathlib import Path

from chainmander.config.files import Download


def _recorded(record: Path) -> dict[str, str]:
    """The checksums in a file such as resources/checksums.txt, by URL."""
    lines = record.read_text(encoding="utf-8").splitlines() if record.exists() else []
    return {line[64:].strip(): line[:64] for line in map(str.strip, lines) if line}


def pinned(file: Download, record: Path) -> str | None:
    """The SHA-256 checksum that a download is pinned to.

    Args:
        file: The download. A checksum in its own settings comes first.
        record: The file of first downloads' checksums, such as resources/checksums.txt. It need not
            exist.

    Returns:
        The checksum in hexadecimal, or None if neither has one.
    """
    return file.sha256 or _recorded(record).get(file.url)
