include: "common/analysis.smk"


ANALYSIS_RESULTS = [path for study in SETTINGS.studies for path in analysis_files(study)]


rule score_plans:
    """The given plans' own seats and statistics."""
    input:
        unpack(study_inputs),
    output:
        statistics=f"{STUDY}/plan-statistics.csv",
        districts=f"{STUDY}/plan-districts.csv",
        effective=f"{STUDY}/plan-effective.csv",
    log:
        "logs/score_plans/{study}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500, 10),
        runtime=scaled(10),
    params:
        study=study_arguments,
        settings=analysis_settings,
        software=SOFTWARE,
    script:
        "../scripts/score_plans.py"


rule local_test:
    """Repair a given plan if it is not valid, and explore the plans around it."""
    input:
        unpack(recipe_inputs),
        cleared=ancient(f"{ENSEMBLE}/cleared"),
        plan=f"{STUDY}/given/{{plan}}.csv",
    output:
        folder=directory(f"{ENSEMBLE}/local/{{plan}}"),
    log:
        "logs/local_test/{study}/{ensemble}/{plan}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(700, 30),
        runtime=scaled(60, 5),
    params:
        name=given_name,
        plans=lambda wildcards: study_of(wildcards).analysis.local_plans,
        software=SOFTWARE,
    script:
        "../scripts/local_test.py"


rule analyse:
    """Score an ensemble, check its convergence, and compare the given plans with it."""
    input:
        unpack(lambda wildcards: study_inputs(wildcards) | rule_inputs(wildcards)),
        built=rules.graph.output,
        plans=f"{ENSEMBLE}/plans",
        info=f"{ENSEMBLE}/ensemble.json",
        local=lambda wildcards: list(local_folders(wildcards).values()),
    output:
        **{name: f"{ENSEMBLE}/{table}" for name, table in ENSEMBLE_TABLES.items()},
    log:
        "logs/analyse/{study}/{ensemble}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=analysis_memory,
        runtime=scaled(75, 0.55),
    params:
        study=study_arguments,
        settings=analysis_settings,
        local=lambda wildcards: prefixed(local_folders(wildcards)),
        exploratory=lambda wildcards: ensemble_of(wildcards).exploratory,
        members=lambda wildcards: list(study_of(wildcards).members),
        rules=lambda wildcards: json.dumps(rules_of(wildcards)),
        regions=lambda wildcards: list(study_of(wildcards).units.regions),
        software=SOFTWARE,
    script:
        "../scripts/analyse.py"


rule sensitivity:
    """Set each finding under one ensemble beside the same finding under the others."""
    input:
        outliers=lambda wildcards: list(outlier_files(wildcards).values()),
    output:
        table=f"{STUDY}/sensitivity.csv",
    log:
        "logs/sensitivity/{study}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300, 10),
        runtime=scaled(10),
    params:
        outliers=lambda wildcards: prefixed(outlier_files(wildcards)),
        software=SOFTWARE,
    script:
        "../scripts/sensitivity.py"
