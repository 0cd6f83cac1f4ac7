from typing import TYPE_CHECKING

from chainmander.pipeline.jobs import job
from chainmander.report.data_check import write_data_check

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    write_data_check(
        snakemake.wildcards.study,
        snakemake.input.units,
        snakemake.input.graph,
        snakemake.input.votes,
        snakemake.input.plans,
        snakemake.output.page,
        snakemake.output.figures,
    )
