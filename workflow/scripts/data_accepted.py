from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.pipeline.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    Path(snakemake.output.mark).touch()
