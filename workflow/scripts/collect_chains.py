from typing import TYPE_CHECKING

from chainmander.pipeline.jobs import job
from chainmander.sampling.dataset import collect

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    collect(
        snakemake.input.recipe,
        snakemake.input.chains,
        snakemake.output.plans,
        snakemake.output.info,
    )
