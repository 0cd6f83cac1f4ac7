from typing import TYPE_CHECKING

from chainmander.analysis.given import score_plans
from chainmander.analysis.study_data import load_study
from chainmander.config.analysis import Analysis
from chainmander.pipeline.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    score_plans(
        load_study(snakemake.input.units, votes=snakemake.input.votes, **snakemake.params.study),
        Analysis.model_validate_json(snakemake.params.settings),
        snakemake.output.statistics,
        snakemake.output.districts,
    )
