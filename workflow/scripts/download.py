from typing import TYPE_CHECKING

from chainmander.config.files import Remote
from chainmander.io.download import download
from chainmander.pipeline.jobs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    download(
        Remote.model_validate_json(snakemake.params.remote),
        snakemake.output.file,
        snakemake.params.record,
    )
