"""Detecting a text file's encoding, and decoding it."""

from collections.abc import Sequence

import chardet

from chainmander.errors import InputError

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
WESTERN = (*UNICODE, "cp1252", "latin-1")
"""The encodings of tables. One accent among thousands of numbers would fit any alphabet."""
_ESCAPED_ASCII = ("utf-7", "hz")  # a ciphertext's symbols can look like their escapes


def encoding_of(data: bytes, name: str, among: Sequence[str] | None = None) -> str:
    """Detect the encoding of a file.

    Args:
        data: The file's contents.
        name: What messages call it.
        among: The encodings to consider, such as `WESTERN` for a table. None suits prose in any
            language.

    Returns:
        A name that `bytes.decode` takes.

    Raises:
        InputError: The file is not text.
    """
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=among,
        exclude_encodings=_ESCAPED_ASCII,
        prefer_superset=True,
    )
    if found["encoding"] is None:
        raise InputError(f"{name} is not a text file. Save it as UTF-8 text.")
    return found["encoding"]


def to_text(data: bytes, name: str, among: Sequence[str] | None = None) -> str:
    """Decode a file in the encoding that `encoding_of` detects.

    Args:
        data: The file's contents.
        name: What messages call it.
        among: The encodings to consider, or None for any.

    Returns:
        The text.

    Raises:
        InputError: The file is not text, or ends within a character.
    """
    try:
        return data.decode(encoding_of(data, name, among))
    except UnicodeDecodeError:
        raise InputError(f"{name} is cut short or not text. Save it as UTF-8 text.") from None
