from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.config.geography import Geography
from chainmander.pipeline.jobs import job
from chainmander.prepare.elections.votes import build_votes

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    build_votes(
        Geography.model_validate_json(snakemake.params.study), Path(snakemake.input.graph).parent
    )
