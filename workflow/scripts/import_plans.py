from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.config.project import StudySettings
from chainmander.ensemble.importing import import_ensemble
from chainmander.pipeline.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    import_ensemble(
        StudySettings.model_validate_json(snakemake.params.study),
        snakemake.wildcards.ensemble,
        Path(snakemake.input.graph).parent,
    )
