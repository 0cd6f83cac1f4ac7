rule download:
    """Fetch a file that the config names by URL, from CHAINMANDER_MIRROR if it is there."""
    output:
        file=local(f"{DOWNLOADS}/{{download}}"),
    log:
        "logs/download/{download}.log",
    wildcard_constraints:
        download=DOWNLOAD_PATTERN,
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(300),
        runtime=scaled(120),
    params:
        remote=remote_of,
        record=CHECKSUMS,
    script:
        "../scripts/download.py"
