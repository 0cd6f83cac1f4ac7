from typing import TYPE_CHECKING

from chainmander.pipeline.jobs import job
from chainmander.report.index import write_index

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    write_index(snakemake.output.page, snakemake.params.studies, snakemake.params.messages)
