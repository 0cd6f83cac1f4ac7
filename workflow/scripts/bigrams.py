from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.decoding.models.cached import language_model
from chainmander.decoding.outputs import write_bigrams
from chainmander.pipeline.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    model = language_model(snakemake.input.corpus, snakemake.params.alphabet)
    write_bigrams(model, Path(snakemake.output.bigrams))
