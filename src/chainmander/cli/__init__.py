"""The `chainmander` command. Each subcommand imports its libraries only when it runs."""

import atexit
import gc
from typing import Any

import click

from chainmander import garbage
from chainmander.cli import decode, encipher, export, init, run, verify
from chainmander.errors import InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # as after `| head`, which click ends quietly
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from None


_COMMANDS = [init.init, run.run, verify.verify, decode.decode, encipher.encipher, export.export]


@click.group(cls=_Commands, commands=_COMMANDS)
@click.version_option(package_name="chainmander")
def main() -> None:
    """Ensembles of districting plans, and decodings of substitution ciphers."""
    gc.set_threshold(garbage.THRESHOLD)
    atexit.register(gc.freeze)  # collecting every library as Python exits takes 0.15 s
