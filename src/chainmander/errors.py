"""The one error that users are meant to see, and the wording its messages share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in a file, a setting or an argument, which the user can put right.

    The command line and the pipeline print its message with no traceback. It is a `ValueError`.

    Args:
        *args: The message, which says what is wrong, where, and what to do.
    """


@contextmanager
def exit_on_bad_input(place: str = "") -> Iterator[None]:
    """End the program with the error's message alone. `place` is where in the config it lies."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"Error in {place}: {error}" if place else f"Error: {error}")


def some(items: Iterable[object], most: int = 8) -> str:
    """List the first `most` of `items`, and count the rest, as in "a, b and 7 more"."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest of `known` to `name`, or the choices if none is near."""
    names = {str(option).casefold(): str(option) for option in known}
    if nearest := get_close_matches(str(name).casefold(), names, n=1):
        return f"Did you mean {names[nearest[0]]!r}?"
    return f"The choices are {some(names.values(), 20)}." if names else "None is defined."
