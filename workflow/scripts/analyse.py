from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.analysis.analyse import analyse
from chainmander.analysis.study_data import load_study
from chainmander.config.analysis import Analysis
from chainmander.pipeline.jobs import job
from chainmander.sampling.dataset import Dataset

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    files = snakemake.input
    analyse(
        load_study(files.units, votes=files.votes, edges=files.edges, **snakemake.params.study),
        Dataset(Path(files.info).parent),
        Path(snakemake.output.outliers).parent,
        Analysis.model_validate_json(snakemake.params.settings),
        snakemake.params.local,
        snakemake.params.exploratory,
        files.get("recipe"),
    )
