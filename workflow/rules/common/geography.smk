import re

from chainmander.config.files import DOWNLOADS, local_paths

CHECKSUMS = "resources/checksums.txt"
REMOTES = {
    path.removeprefix(f"{DOWNLOADS}/"): remote for path, remote in SETTINGS.downloads().items()
}
DOWNLOAD_PATTERN = "|".join(map(re.escape, REMOTES)) or "(?!)"


def remote_of(wildcards):
    return REMOTES[wildcards.download].model_dump_json(exclude={"credit"})


def paths_of(sources):
    return local(list(dict.fromkeys(path for source in sources for path in local_paths(source))))


def graph_files(wildcards):
    return paths_of(study_of(wildcards).graph_files())


def vote_files(wildcards):
    return paths_of(study_of(wildcards).vote_files())


def given_files(wildcards):
    return paths_of(study_of(wildcards).plan_files(given_settings(wildcards)))


def given_name(wildcards):
    return {slug(name): name for name in study_of(wildcards).plans}[wildcards.plan]


def given_settings(wildcards):
    return study_of(wildcards).plans[given_name(wildcards)]


def given_checks(wildcards):
    folder = STUDY.format(**wildcards)
    return [f"{folder}/checks/plans/{slug(name)}.json" for name in study_of(wildcards).plans]
