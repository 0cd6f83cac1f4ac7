"""`chainmander export`: stored plans in the formats of other software."""

from pathlib import Path

import click


@click.command()
@click.argument("ensemble", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--chain", type=int, help="The chain that drew the plan.  [default: 0]")
@click.option("--draw", type=int, help="The plan's place in that chain.  [default: 0]")
@click.option("--blocks", is_flag=True, help="Write the plan as a block equivalency file.")
@click.option("--all", "whole", is_flag=True, help="Write every plan of the ensemble.")
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
def export(
    ensemble: Path,
    out: Path,
    chain: int | None,
    draw: int | None,
    blocks: bool,
    whole: bool,
    force: bool,
) -> None:
    """Write one plan, or a whole ensemble, for other software.

    ENSEMBLE is a folder such as results/studies/iowa/neutral, or a given plan's file such as
    results/studies/iowa/given/enacted.csv.

    For one plan, OUT ends in .csv, .geojson, .gpkg, .shp or .zip (a zipped shapefile). With --all
    it ends in .jsonl, .ben, .xben, .bendl, .csv (a matrix, for R) or .parquet.
    """
    chosen = chain is not None or draw is not None
    if whole and (chosen or blocks):
        raise click.UsageError("--chain, --draw and --blocks are for one plan, and not for --all.")
    if ensemble.is_file() and (chosen or whole):
        raise click.UsageError("--chain, --draw and --all need an ensemble's folder, not a file.")
    from chainmander.ensemble.export import export_ensemble, export_given_plan, export_plan
    from chainmander.ensemble.one_plan import files_of

    for file in files_of(out):
        if file.exists() and not force:
            raise click.ClickException(f"{file} exists. Choose another name, or add --force.")
    try:
        if whole:
            notes = export_ensemble(ensemble, out)
        elif ensemble.is_file():
            notes = export_given_plan(ensemble, out, blocks)
        else:
            notes = export_plan(ensemble, chain or 0, draw or 0, out, blocks)
    except OSError as error:
        raise click.ClickException(f"Cannot write {out}: {error.strerror or error}.") from None
    for note in notes:
        click.echo(f"Note: {note}")
