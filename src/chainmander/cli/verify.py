"""`chainmander verify`: check a results folder against its manifest."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def verify(folder: Path) -> None:
    """Check a results folder against its manifest.

    FOLDER is the results folder, or the working folder that holds it. Every stored plan is also
    checked for contiguity, balance, hard limits and the config's other rules, by code that the
    sampler does not share.
    """
    from chainmander.pipeline.provenance.verify import verify as check

    try:
        found = check(folder)
    except OSError as error:
        raise click.ClickException(f"Cannot read {error.filename}: {error.strerror}.") from None
    for note in found.notes:
        click.echo(f"Note: {note}.")
    if found.faults:
        lines = ["The results fail verification.", *(f"  {fault}." for fault in found.faults)]
        raise click.ClickException("\n".join(lines))
    verified = f"Verified: {found.outputs:,} outputs and {found.inputs:,} inputs match the manifest"
    if found.plans or not found.imported:
        kind = "drawn" if found.imported else "stored"
        verified += f", and all {found.plans:,} {kind} plans are contiguous and balanced"
        verified += ", frozen districts aside" * ("freeze" in found.rules)
    click.echo(f"{verified}.")
    if found.rules:
        click.echo(f"Each ensemble also keeps its own rules: {', '.join(sorted(found.rules))}.")
    if found.imported:
        click.echo(f"The {found.imported:,} imported plans keep or break the rules as reported.")
