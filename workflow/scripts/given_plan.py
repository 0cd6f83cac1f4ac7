from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.config.geography import Inputs, Plan
from chainmander.pipeline.jobs import job
from chainmander.prepare.plans.given_plan import build_plan

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    build_plan(
        Inputs.model_validate_json(snakemake.params.inputs),
        snakemake.params.name,
        Plan.model_validate_json(snakemake.params.plan),
        snakemake.params.districts,
        Path(snakemake.input.graph).parent,
    )
