from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.pipeline.jobs import job
from chainmander.sampling.adaptation.forecast import forecast
from chainmander.sampling.recipe import Recipe

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    forecast(
        Recipe.load(snakemake.input.recipe),
        snakemake.params.draws,
        snakemake.params.unrecorded_local_plans,
        snakemake.params.exploratory,
        snakemake.params.store,
    )
    Path(snakemake.output.mark).touch()
