# The checked config, and what the rules of every stage share.

import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from chainmander.config.base import NAME_PATTERN, slug
from chainmander.config.files import local_path
from chainmander.config.project import load_config
from chainmander.config.yaml_file import check_yaml, require_file
from chainmander.errors import InputError, exit_on_bad_input
from chainmander.platforms import require_posix
from chainmander.pipeline.provenance.software import software

with exit_on_bad_input():
    require_posix()
    for path in workflow.configfiles:
        check_yaml(path)
    SETTINGS = load_config(config)
if not (SETTINGS.corpora or SETTINGS.messages or SETTINGS.studies):
    sys.exit(
        "Error: No study, message or corpus is configured. Name a config with --configfile, "
        "or make a folder that has one with `chainmander init`."
    )

# This file has imported chainmander, so Snakemake already runs in the jobs' environment. Rules name
# it for the record; a second copy is never deployed, since it could hold other code.
ENVIRONMENT = str(Path(str(workflow.current_basedir)).parents[2] / "environment.yml")
if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    ENVIRONMENT = None

SOFTWARE = software()  # a param of every rule, so that no list of its modules can miss one
SNAKEMAKE_MB = 250  # on a cluster, each job starts Snakemake twice before its own script
STUDY = "results/studies/{study}"
ENSEMBLE = f"{STUDY}/{{ensemble}}"
DOWNLOADED = set(SETTINGS.downloads())


wildcard_constraints:
    corpus=NAME_PATTERN,
    message=NAME_PATTERN,
    study=NAME_PATTERN,
    ensemble=NAME_PATTERN,
    plan=NAME_PATTERN,
    chain=r"\d+",


def study_of(wildcards):
    return SETTINGS.studies[wildcards.study]


def ensemble_of(wildcards):
    return study_of(wildcards).ensembles[wildcards.ensemble]


def for_each_study(pattern):
    return [pattern.format(study=study) for study in SETTINGS.studies]


def for_each_ensemble(pattern):
    return [
        pattern.format(study=name, ensemble=ensemble)
        for name, study in SETTINGS.studies.items()
        for ensemble in study.ensembles
    ]


def scaled(base, per_input_mb=0):
    """A resource that grows with the size of the job's input, and doubles on each retry."""

    def amount(wildcards, input, attempt):
        size = input.size_mb if per_input_mb else 0
        return int((base + per_input_mb * size) * 2 ** (attempt - 1))

    return amount


def memory(base, per_input_mb=0):
    """The megabytes for a job whose own script needs so many."""
    return scaled(SNAKEMAKE_MB + base, per_input_mb)
