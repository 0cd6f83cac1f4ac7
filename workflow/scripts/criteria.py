from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.analysis.comparison import Reference
from chainmander.analysis.criteria import compare_criteria
from chainmander.pipeline.jobs import job
from chainmander.sampling.dataset import Dataset
from chainmander.sampling.recipe import Recipe

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    compare_criteria(
        Recipe.load(snakemake.input.recipe).target,
        Reference(Dataset(Path(snakemake.input.info).parent), snakemake.input.recipe),
        snakemake.params.plans,
        snakemake.params.regions,
        Path(snakemake.output.table).parent,
    )
