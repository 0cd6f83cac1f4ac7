include: "common/sampling.smk"


SAMPLING_RESULTS = [
    *for_each_ensemble(f"{ENSEMBLE}/ensemble.json"),
    *for_each_ensemble(f"{ENSEMBLE}/plans"),
]


rule data_accepted:
    """Sampling waits for this, so that a fault in the votes or plans stops a run early."""
    input:
        unpack(votes_and_plans),
    output:
        mark=f"{STUDY}/checks/accepted",
    log:
        "logs/data_accepted/{study}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        software=SOFTWARE,
    script:
        "../scripts/data_accepted.py"


rule pilot:
    """Check the target, meet its goals, and measure the burn-in and the thinning of saved plans."""
    input:
        unpack(target_inputs),
        accepted=ancient(f"{STUDY}/checks/accepted"),
    output:
        recipe=f"{ENSEMBLE}/recipe.json",
    log:
        "logs/pilot/{study}/{ensemble}.log",
    wildcard_constraints:
        ensemble=DRAWN,
    priority: 1  # it is long, and every chain waits for it
    conda:
        ENVIRONMENT
    threads: PILOT_CHAINS
    resources:
        mem_mb=memory(1000, 30),
        runtime=scaled(60, 5),
    params:
        seed=SETTINGS.seed,
        districts=lambda wildcards: study_of(wildcards).districts,
        settings=lambda wildcards: ensemble_of(wildcards).method.model_dump_json(),
        plans=lambda wildcards: prefixed(plan_files(wildcards)),
        redraw=lambda wildcards: ensemble_of(wildcards).redraw_before,
        store=STORE,
        software=SOFTWARE,
    script:
        "../scripts/pilot.py"


rule forecast:
    """Stop the run if the pilot has not mixed, or else say how long the sampling will take."""
    input:
        unpack(recipe_inputs),
    output:
        mark=f"{ENSEMBLE}/cleared",
    log:
        "logs/forecast/{study}/{ensemble}.log",
    wildcard_constraints:
        ensemble=DRAWN,
    priority: 1
    retries: 0
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(1000, 30),
        runtime=scaled(120, 10),
    params:
        draws=chain_draws,
        unrecorded_local_plans=lambda wildcards: local_plans(wildcards),
        exploratory=lambda wildcards: ensemble_of(wildcards).exploratory,
        store=STORE,
        software=SOFTWARE,
    script:
        "../scripts/forecast.py"


rule chain:
    """Draw the plans that the store lacks, and link one chain's plans from there."""
    input:
        unpack(recipe_inputs),
        cleared=f"{ENSEMBLE}/cleared",
    output:
        plans=temp(directory(f"{ENSEMBLE}/chains/{{chain}}")),
    log:
        "logs/chain/{study}/{ensemble}/{chain}.log",
    wildcard_constraints:
        ensemble=DRAWN,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(700, 30),
        runtime=chain_minutes,
    params:
        draws=lambda wildcards: ensemble_of(wildcards).draws(int(wildcards.chain)),
        store=STORE,
        software=SOFTWARE,
    script:
        "../scripts/chain.py"


rule collect_chains:
    """Join the chains into one Parquet dataset."""
    input:
        recipe=f"{ENSEMBLE}/recipe.json",
        chains=chain_folders,
    output:
        plans=directory(f"{ENSEMBLE}/plans"),
        info=f"{ENSEMBLE}/ensemble.json",
    log:
        "logs/collect_chains/{study}/{ensemble}.log",
    wildcard_constraints:
        ensemble=DRAWN,
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=scaled(10),
    params:
        plans=lambda wildcards: ensemble_of(wildcards).plans,
        software=SOFTWARE,
    script:
        "../scripts/collect_chains.py"
