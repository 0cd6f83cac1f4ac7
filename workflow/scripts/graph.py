from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.config.geography import Inputs
from chainmander.geography.build import build_graph
from chainmander.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    build_graph(
        Inputs.model_validate_json(snakemake.params.inputs), Path(snakemake.output.graph).parent
    )
