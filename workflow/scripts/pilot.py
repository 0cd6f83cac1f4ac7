import json
from typing import TYPE_CHECKING

from chainmander.pipeline.jobs import job
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store.reuse import run_pilot

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake) as also_read:
    recipe = Recipe(
        name=f"{snakemake.wildcards.study}/{snakemake.wildcards.ensemble}",
        seed=snakemake.params.seed,
        districts=snakemake.params.districts,
        settings=json.loads(snakemake.params.settings),
        graph=snakemake.input.graph,
        units=snakemake.input.units,
        plans=snakemake.params.plans,
    )
    params = snakemake.params
    also_read += run_pilot(
        recipe, params.store, snakemake.output.recipe, params.redraw, snakemake.threads
    )
