from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.decoding.models.cached import language_model
from chainmander.decoding.outputs import write_decoding
from chainmander.pipeline.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    write_decoding(
        Path(snakemake.input.message),
        language_model(snakemake.input.corpus, snakemake.params.alphabet),
        snakemake.params.options,
        Path(snakemake.output.plaintext).parent,
    )
