"""Refuse to run the pipeline on an operating system that it does not support."""

import sys

from chainmander.errors import InputError


def require_posix() -> None:
    """Raise an InputError on Windows, which can run the other commands but not the pipeline."""
    if sys.platform == "win32":
        raise InputError(
            "The pipeline needs Linux or macOS. On Windows it works in WSL, the Windows Subsystem "
            "for Linux: run `wsl --install`, then install chainmander there."
        )
