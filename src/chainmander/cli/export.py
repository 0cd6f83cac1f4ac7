"""`chainmander export`."""

from pathlib import Path

import click


@click.command()
@click.argument("ensemble", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--chain", default=0, show_default=True, help="The chain that drew the plan.")
@click.option("--draw", default=0, show_default=True, help="The plan's place in that chain.")
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
def export(ensemble: Path, out: Path, chain: int, draw: int, force: bool) -> None:
    """Write a sampled plan as an assignment CSV or as GeoJSON.

    ENSEMBLE is a folder such as results/studies/iowa/neutral. OUT ends in .csv or .geojson.
    """
    if out.exists() and not force:
        raise click.ClickException(f"{out} exists. Choose another name, or add --force.")
    from chainmander.ensemble.export import export_plan

    try:
        export_plan(ensemble, chain, draw, out)
    except OSError as error:
        raise click.ClickException(f"Cannot write {out}: {error.strerror or error}.") from None
