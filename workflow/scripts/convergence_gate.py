from typing import TYPE_CHECKING

from chainmander.analysis.diagnostics.gate import enforce
from chainmander.pipeline.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    enforce(snakemake.params.assessments, snakemake.output.passed)
