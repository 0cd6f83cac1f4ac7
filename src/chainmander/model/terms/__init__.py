"""Score terms. Each public module here is one, under the module's name, and defines `TERM`.

Snakemake imports them to check a config, so they import `Problem` (slow to load) for types alone.
"""

from collections.abc import Mapping
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from pydantic import ValidationError

from chainmander.errors import InputError, suggestion
from chainmander.model.terms._base import Term

KINDS = sorted(module.name for module in iter_modules(__path__) if module.name[0] != "_")


def make_term(name: str, settings: Any) -> Term:
    """A term from its entry in a score.

    Args:
        name: The entry's name, which is also the kind of term unless `settings` gives `term`.
        settings: A weight, a function of a Partition, a mapping of options, or a finished `Term`.

    Raises:
        InputError: There is no such kind of term, or its options are wrong.
    """
    if isinstance(settings, Term):
        return settings
    if callable(settings):
        settings = {"function": settings, "weight": 1}
    options = dict(settings) if isinstance(settings, Mapping) else {"weight": settings}
    kind = options.pop("term", "python" if "function" in options else name)
    if kind not in KINDS:
        raise InputError(f"There is no score term {kind!r}. {suggestion(kind, KINDS)}")
    if name == "cut_edges" != kind:
        raise InputError(f"The name cut_edges is taken. Give this {kind} term another.")
    try:
        return import_module(f"{__name__}.{kind}").TERM.model_validate(options)
    except ValidationError as error:
        faults = [
            "".join(f"{key}: " for key in fault["loc"][:1])
            + fault["msg"].removeprefix("Value error, ")
            for fault in error.errors()
        ]
        raise InputError(f"Score term {name!r}: {'; '.join(faults)}") from None
