# What the analysis rules read and write.

ENSEMBLE_TABLES = {
    Path(name).stem.replace("-", "_"): name
    for name in (
        "convergence.json diagnostics.csv diversity.csv outliers.csv summary.csv histograms.csv "
        "seats.parquet statistics.parquet effective.parquet sample.parquet voters.parquet "
        "swing.csv swing-plans.csv swing-test.csv local-plans.csv local-tests.csv findings.csv "
        "criteria.csv by-district.csv"
    ).split()
}


def analysis_files(name):
    """Every table of the study with this name."""
    study, folder = SETTINGS.studies[name], STUDY.format(study=name)
    tables = ["plan-statistics.csv", "plan-districts.csv", "plan-effective.csv"]
    tables += ["sensitivity.csv"] if len(study.ensembles) > 1 else []
    for ensemble in study.ensembles:
        tables += [f"{ensemble}/{table}" for table in ENSEMBLE_TABLES.values()]
    return [f"{folder}/{table}" for table in tables]


def compared_files(wildcards):
    folder = STUDY.format(**wildcards)
    return {name: f"{folder}/given/{slug(name)}.csv" for name in study_of(wildcards).compared_plans}


def local_folders(wildcards):
    study, folder = study_of(wildcards), ENSEMBLE.format(**wildcards)
    drawn = study.drawn_ensembles.get(wildcards.ensemble)
    tested = drawn and study.analysis.local_plans and not drawn.exploratory
    names = study.compared_plans if tested else []
    return {name: f"{folder}/local/{slug(name)}" for name in names}


def local_plans(wildcards):
    return len(local_folders(wildcards)) * study_of(wildcards).analysis.local_plans


def study_inputs(wildcards):
    folder = STUDY.format(**wildcards)
    tables = {name: f"{folder}/{name}.parquet" for name in ("units", "edges", "votes")}
    return {**tables, "given": list(compared_files(wildcards).values())}


def rule_inputs(wildcards):
    """An ensemble's recipe and what that names or, if it is imported, what its rules name."""
    drawn = wildcards.ensemble in study_of(wildcards).drawn_ensembles
    return recipe_inputs(wildcards) if drawn else target_inputs(wildcards)


def plan_count(wildcards):
    """That of an imported ensemble is not known until it has been read."""
    if drawn := study_of(wildcards).drawn_ensembles.get(wildcards.ensemble):
        return drawn.plans
    info = Path(PREFIX + ENSEMBLE.format(**wildcards), "ensemble.json")
    return json.loads(info.read_bytes())["plans"] if was_imported(info.parent) else 0


def study_arguments(wildcards):
    """The arguments of load_study, other than its files of units, edges and votes."""
    study = study_of(wildcards)
    groups = list(study.units.groups)
    plans = prefixed(compared_files(wildcards))
    return {"districts": study.districts, "plans": plans, "groups": groups}


def analysis_settings(wildcards):
    return study_of(wildcards).analysis.model_dump_json()


def analysis_memory(wildcards, input, attempt):
    """The sampler, one election's ranked shares at a time, and a few dozen numbers a plan."""
    per_plan = 12 * sum(study_of(wildcards).members) + 340
    base = 1000 + plan_count(wildcards) * per_plan / 1e6
    return memory(base, 20)(wildcards, input, attempt)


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
