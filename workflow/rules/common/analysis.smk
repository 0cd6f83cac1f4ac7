# What the analysis rules read and write.

ENSEMBLE_TABLES = {
    Path(name).stem.replace("-", "_"): name
    for name in (
        "convergence.json diagnostics.csv diversity.csv outliers.csv summary.csv histograms.csv "
        "seats.parquet statistics.parquet sample.parquet voters.parquet "
        "swing.csv swing-plans.csv swing-test.csv local-plans.csv local-tests.csv"
    ).split()
}


def analysis_files(name):
    """Every table of the study with this name."""
    study, folder = SETTINGS.studies[name], STUDY.format(study=name)
    tables = ["plan-statistics.csv", "plan-districts.csv"]
    tables += ["sensitivity.csv"] if len(study.ensembles) > 1 else []
    for ensemble in study.ensembles:
        tables += [f"{ensemble}/{table}" for table in [*ENSEMBLE_TABLES.values(), "criteria.csv"]]
    return [f"{folder}/{table}" for table in tables]


def compared_files(wildcards):
    folder = STUDY.format(**wildcards)
    return {name: f"{folder}/given/{slug(name)}.csv" for name in study_of(wildcards).compared_plans}


def local_folders(wildcards):
    study, folder = study_of(wildcards), ENSEMBLE.format(**wildcards)
    tested = study.analysis.local_plans and not ensemble_of(wildcards).exploratory
    names = study.compared_plans if tested else []
    return {name: f"{folder}/local/{slug(name)}" for name in names}


def local_plans(wildcards):
    return len(local_folders(wildcards)) * study_of(wildcards).analysis.local_plans


def study_inputs(wildcards):
    folder = STUDY.format(**wildcards)
    tables = {name: f"{folder}/{name}.parquet" for name in ("units", "edges", "votes")}
    return {**tables, "given": list(compared_files(wildcards).values())}


def study_arguments(wildcards):
    """The arguments of load_study, other than its files of units, edges and votes."""
    study = study_of(wildcards)
    groups = list(study.units.groups)
    plans = prefixed(compared_files(wildcards))
    return {"districts": study.districts, "plans": plans, "groups": groups}


def analysis_settings(wildcards):
    return study_of(wildcards).analysis.model_dump_json()


def analysis_memory(wildcards, attempt):
    """One election's ranked shares are in memory at a time, with a few dozen numbers a plan."""
    per_plan = 12 * study_of(wildcards).districts + 340
    return int(SNAKEMAKE_MB + 500 + ensemble_of(wildcards).plans * per_plan / 1e6) * 2 ** (
        attempt - 1
    )


def outlier_files(wildcards):
    folder = STUDY.format(**wildcards)
    return {name: f"{folder}/{name}/outliers.csv" for name in study_of(wildcards).ensembles}


def assessment_files():
    return {
        f"studies.{study}.ensembles.{name}": f"{ENSEMBLE}/convergence.json".format(
            study=study, ensemble=name
        )
        for study, settings in SETTINGS.studies.items()
        for name in settings.ensembles
    }
