"""How often a job or command looks for garbage. Python's own rate takes a fifth of each import."""

import gc

THRESHOLD = 50_000  # new objects between two looks


def before_imports() -> None:
    """Hardly look at all: the libraries make a million objects, and keep nearly all of them."""
    gc.set_threshold(2_000_000)


def after_imports() -> None:
    """Look now and then, but never among the objects that exist by now."""
    gc.freeze()
    gc.set_threshold(THRESHOLD)
