from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.config.geography import Inputs
from chainmander.pipeline.jobs import job
from chainmander.prepare.graph.build import build_graph

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    build_graph(
        Inputs.model_validate_json(snakemake.params.inputs), Path(snakemake.output.graph).parent
    )
