import json
from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.analysis.by_district import compare_districts
from chainmander.analysis.comparison import Reference
from chainmander.analysis.criteria import compare_criteria
from chainmander.analysis.study_data import load_study
from chainmander.config.imported import EnsembleRules
from chainmander.ensemble.rule_check import rules_recipe
from chainmander.pipeline.jobs import job
from chainmander.sampling.dataset import Dataset
from chainmander.sampling.recipe import Recipe

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    folder, recipe = Path(snakemake.input.info).parent, snakemake.input.get("recipe")
    dataset, rules = Dataset(folder), EnsembleRules(*json.loads(snakemake.params.rules))
    reference = Reference(dataset, recipe)
    districts = dataset.info.get("members", dataset.info["districts"])
    compare_criteria(
        Recipe.load(recipe).target
        if recipe
        else rules_recipe(folder.parent, districts, rules).stated,
        reference,
        snakemake.params.study["plans"],
        snakemake.params.regions,
        folder,
    )
    study = load_study(snakemake.input.units, votes=snakemake.input.votes, **snakemake.params.study)
    compare_districts(study, snakemake.params.members, reference, folder)
