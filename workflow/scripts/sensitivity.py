from typing import TYPE_CHECKING

from chainmander.analysis.sensitivity import compare_ensembles
from chainmander.pipeline.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    compare_ensembles(snakemake.params.outliers, snakemake.output.table)
