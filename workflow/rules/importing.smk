rule import_plans:
    """Store the plans that another tool drew, and count those that break the study's rules."""
    input:
        unpack(target_inputs),
        check=f"{STUDY}/checks/graph.json",
        files=imported_files,
    output:
        plans=directory(f"{ENSEMBLE}/plans"),
        info=f"{ENSEMBLE}/ensemble.json",
    log:
        "logs/import_plans/{study}/{ensemble}.log",
    wildcard_constraints:
        ensemble=IMPORTED,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 2),
        runtime=scaled(30, 0.1),
    params:
        study=lambda wildcards: study_of(wildcards).import_json(wildcards.ensemble),
        software=SOFTWARE,
    script:
        "../scripts/import_plans.py"
