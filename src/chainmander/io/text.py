"""Bytes into text."""

from collections.abc import Sequence

import chardet

from chainmander.errors import InputError

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
WESTERN = (*UNICODE, "cp1252", "latin-1")
"""The encodings of tables. One accent among thousands of numbers would fit any alphabet."""
_ESCAPED_ASCII = ("utf-7", "hz")  # a ciphertext's symbols can look like their escapes


def encoding_of(data: bytes, name: str, among: Sequence[str] | None = None) -> str:
    """The encoding of the file called `name`: one of `among`, or any for prose."""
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
    """Decode the contents of the file called `name`. `among` is as for `encoding_of`."""
    try:
        return data.decode(encoding_of(data, name, among))
    except UnicodeDecodeError:
        raise InputError(f"{name} is cut short or not text. Save it as UTF-8 text.") from None
