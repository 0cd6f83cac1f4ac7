"""The score term `python`: a user's own function of a Partition."""

import math
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, Literal

from chainmander.errors import InputError
from chainmander.model.terms._base import Term


def imported(path: str) -> Any:
    """The function that `path`, such as `my_rules:score`, names. Raises InputError if none."""
    try:
        function = resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"Cannot import {path!r}: {error}. Write module:function, where the module is "
            "installed or is a .py file in the working folder."
        ) from None
    if not callable(function):
        raise InputError(f"{path!r} is not a function. Write module:function.")
    return function


class Python(Term):
    """Any function from a GerryChain Partition to a number that ignores district numbers."""

    function: str | Callable[[Any], float]
    """The function, or its import path as `module:function`."""
    prefer: Literal["lower", "higher"] = "lower"
    """Which values are the better ones."""

    @property
    def better(self) -> Literal["lower", "higher"]:
        """Which values are preferred, as `prefer` says."""
        return self.prefer

    def describe(self) -> str:
        """The term in words, with the function's name."""
        return f"the Python function {getattr(self.function, '__name__', self.function)}"

    def value(self, partition: Any) -> float:
        """The function's value for `partition`. Raises InputError unless it is a finite number."""
        function = imported(self.function) if isinstance(self.function, str) else self.function
        value = function(partition)
        if not hasattr(value, "__float__") or not math.isfinite(value):
            raise InputError(f"A score needs a finite number, but {self.describe()} gave {value}.")
        return float(value)


TERM = Python
