include: "common/geography.smk"
include: "downloads.smk"


GEOGRAPHY_RESULTS = for_each_study(f"{STUDY}/data-check.html")


rule graph:
    """Turn the units into a dual graph, which holds no votes and no plans."""
    input:
        files=graph_files,
    output:
        graph=f"{STUDY}/graph.json",
        units=f"{STUDY}/units.parquet",
        edges=f"{STUDY}/edges.parquet",
        parts=f"{STUDY}/parts.parquet",
        check=f"{STUDY}/checks/graph.json",
    log:
        "logs/graph/{study}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 20),
        runtime=scaled(10, 0.1),
    params:
        inputs=lambda wildcards: study_of(wildcards).inputs_json(),
        software=SOFTWARE,
    script:
        "../scripts/graph.py"


rule votes:
    """Bring each election's votes to the units, and impute uncontested races."""
    input:
        **dict(rules.graph.output.items()),
        files=vote_files,
    output:
        votes=f"{STUDY}/votes.parquet",
        check=f"{STUDY}/checks/votes.json",
    log:
        "logs/votes/{study}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 10),
        runtime=scaled(10, 0.1),
    params:
        study=lambda wildcards: study_of(wildcards).votes_json(),
        software=SOFTWARE,
    script:
        "../scripts/votes.py"


rule given_plan:
    """Give each unit its district under a given plan."""
    input:
        **dict(rules.graph.output.items()),
        files=given_files,
    output:
        plan=f"{STUDY}/given/{{plan}}.csv",
        check=f"{STUDY}/checks/plans/{{plan}}.json",
    log:
        "logs/given_plan/{study}/{plan}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 10),
        runtime=scaled(10, 0.1),
    params:
        inputs=lambda wildcards: study_of(wildcards).inputs_json(),
        name=given_name,
        plan=lambda wildcards: given_settings(wildcards).model_dump_json(),
        districts=lambda wildcards: study_of(wildcards).districts,
        software=SOFTWARE,
    script:
        "../scripts/given_plan.py"


rule data_check:
    """The page that accounts for every join, repair and bridge."""
    input:
        units=rules.graph.output.units,
        graph=rules.graph.output.check,
        votes=rules.votes.output.check,
        plans=given_checks,
    output:
        page=f"{STUDY}/data-check.html",
        figures=directory(f"{STUDY}/data-check.figures"),
    log:
        "logs/data_check/{study}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 10),
        runtime=scaled(10),
    params:
        software=SOFTWARE,
    script:
        "../scripts/data_check.py"
