"""Read a message from a file or from standard input."""

from typing import IO

from chainmander.config.decoder_limits import LONGEST_MESSAGE
from chainmander.errors import InputError
from chainmander.io.text import to_text


def read_message(file: IO[bytes]) -> str:
    """The text of the open binary `file`. Raises InputError if it is far over the limit."""
    name = getattr(file, "name", "The input")
    data = file.read(4 * LONGEST_MESSAGE + 1)
    if len(data) > 4 * LONGEST_MESSAGE:
        raise InputError(f"{name} is over the limit of {LONGEST_MESSAGE:,} characters.")
    return to_text(data, name)
