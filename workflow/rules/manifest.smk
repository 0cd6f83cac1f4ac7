include: "common/manifest.smk"


check_sources()


onstart:
    check_outputs()


onsuccess:
    record_outputs()


onerror:
    record_outputs()
    explain_failure()


rule manifest:
    """Record the config, the checksums of inputs and outputs, and the versions."""
    input:
        sources=source_files(),
        results=[
            *DECODING_RESULTS,
            *GEOGRAPHY_RESULTS,
            *SAMPLING_RESULTS,
            *ANALYSIS_RESULTS,
            *REPORT_RESULTS,
        ],
    output:
        manifest=MANIFEST,
    log:
        "logs/manifest.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(10, 0.001),
    params:
        config=lambda wildcards: SETTINGS.model_dump_json(),  # a plain string's braces would expand
        code=source_digest("provenance"),
    script:
        "../scripts/manifest.py"


# The gate waits for these, so a run that fails it still has its manifest.
REPORT_RESULTS = [*REPORT_RESULTS, MANIFEST]
