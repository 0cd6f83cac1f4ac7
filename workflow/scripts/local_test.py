from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.analysis.inference.local_chain import run_local_chain
from chainmander.pipeline.jobs import job
from chainmander.sampling.recipe import Recipe

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    recipe = Recipe.load(snakemake.input.recipe)
    run_local_chain(
        recipe,
        snakemake.params.name,
        snakemake.input.plan,
        snakemake.params.plans,
        recipe.stream("local", snakemake.params.name),
        Path(snakemake.output.folder),
    )
