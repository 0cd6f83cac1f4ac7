import json
from typing import TYPE_CHECKING

from chainmander.pipeline.jobs import job
from chainmander.pipeline.provenance.manifest import write_manifest

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    write_manifest(
        json.loads(snakemake.params.config),
        snakemake.params.config_files,
        snakemake.input.results,
        snakemake.params.unrecorded_jobs,
        snakemake.output.manifest,
    )
