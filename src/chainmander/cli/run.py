"""`chainmander run`: run the bundled Snakemake workflow in the working folder."""

import os
import sys
from itertools import pairwise
from pathlib import Path

import click
from platformdirs import user_cache_path

from chainmander import garbage
from chainmander.digests import PIPELINE
from chainmander.platforms import require_posix

CONFIG = "config/config.yaml"

_SAY_HOW_TO_RUN = ("-c", "-j", "-e", "--cores", "--jobs", "--executor", "--profile")


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def run(arguments: tuple[str, ...]) -> None:
    """Run the workflow in this folder; ARGUMENTS go to Snakemake.

    It uses config/config.yaml and every core, unless told otherwise:

    \b
      chainmander run --dry-run
      chainmander run --configfile my.yaml --cores 4
      chainmander run --profile profiles/slurm
    """
    require_posix()
    from chainmander.cache import CACHE, writable
    from chainmander.config.yaml_file import check_yaml

    named = [path for option, path in pairwise(arguments) if option == "--configfile"]
    for path in named or Path().glob(CONFIG):
        check_yaml(path)
    told = any(argument.startswith(_SAY_HOW_TO_RUN) for argument in arguments)
    cores = [] if told or os.environ.get("SNAKEMAKE_PROFILE") else ["--cores=all"]
    if not writable(user_cache_path()):  # where Snakemake and Matplotlib keep caches of their own
        os.environ["XDG_CACHE_HOME"] = str(CACHE)
    garbage.before_imports()
    from snakemake.cli import main

    garbage.after_imports()
    sys.argv = ["snakemake", "--snakefile", str(PIPELINE / "Snakefile"), *cores, *arguments]
    main()
