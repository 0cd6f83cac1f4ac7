import json
from pathlib import Path
from typing import TYPE_CHECKING

from chainmander.analysis.analyse import analyse
from chainmander.analysis.by_district import compare_districts
from chainmander.analysis.comparison import Reference
from chainmander.analysis.criteria import compare_criteria
from chainmander.analysis.study_data import load_study
from chainmander.config.analysis import Analysis
from chainmander.config.imported import EnsembleRules
from chainmander.ensemble.rule_check import rules_recipe
from chainmander.pipeline.jobs import job
from chainmander.sampling.dataset import Dataset

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    folder, recipe = Path(files.info).parent, files.get("recipe")
    study = load_study(files.units, votes=files.votes, edges=files.edges, **params.study)
    dataset, settings = Dataset(folder), Analysis.model_validate_json(params.settings)
    analyse(study, dataset, folder, settings, params.local, params.exploratory, recipe)

    reference, rules = Reference(dataset, recipe), EnsembleRules(*json.loads(params.rules))
    districts = dataset.info.get("members", dataset.info["districts"])
    compare_criteria(
        reference.recipe.target
        if reference.recipe
        else rules_recipe(folder.parent, districts, rules).stated,
        reference,
        params.study["plans"],
        params.regions,
        folder,
    )
    compare_districts(study, params.members, reference, folder)
