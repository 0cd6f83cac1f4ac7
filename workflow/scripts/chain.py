from typing import TYPE_CHECKING

from chainmander.pipeline.jobs import job
from chainmander.sampling.chains import run_chain
from chainmander.sampling.recipe import Recipe

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    run_chain(
        Recipe.load(snakemake.input.recipe),
        int(snakemake.wildcards.chain),
        snakemake.params.draws,
        snakemake.params.store,
        snakemake.output.plans,
    )
