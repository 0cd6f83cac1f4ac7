GATE_RESULTS = ["results/converged.txt"] if assessment_files() else []


rule convergence_gate:
    """Fail the run if an ensemble has not converged, once the reports have been written."""
    input:
        assessments=list(assessment_files().values()),
        reports=REPORT_RESULTS,
    output:
        passed="results/converged.txt",
    log:
        "logs/convergence_gate.log",
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(100),
        runtime=scaled(5),
    params:
        assessments=prefixed(assessment_files()),
        software=SOFTWARE,
    script:
        "../scripts/convergence_gate.py"
