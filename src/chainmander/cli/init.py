"""`chainmander init`: make a working folder with the default config and its data."""

import shlex
from pathlib import Path

import click

from chainmander.cli.run import CONFIG, PIPELINE

STARTERS = (
    CONFIG,
    "config/article.yaml",
    "config/law.yaml",
    "profiles/slurm/*",
    "resources/README.md",
    "resources/article-ciphertext.txt",
    "resources/aster/*",
    "resources/iowa/*",
)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a working folder with a commented config.

    FOLDER also gets the default run's data and the Slurm profile. No file is ever replaced.
    """
    sources = [path for pattern in STARTERS for path in sorted(PIPELINE.glob(pattern))]
    copies = {folder / path.relative_to(PIPELINE): path.read_bytes() for path in sources}
    try:
        for path, data in copies.items():
            if path.exists() and path.read_bytes() != data:
                raise click.ClickException(f"{path} exists and differs. Choose another folder.")
        for path, data in copies.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.write_bytes(data)
    except OSError as error:
        raise click.ClickException(f"Cannot write in {folder}: {error.strerror}.") from None
    click.echo(f"Edit {folder / CONFIG}, or run it as it is:")
    click.echo(f"  cd {shlex.quote(str(folder))} && chainmander run")
