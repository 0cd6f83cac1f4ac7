# Snakemake applies this to every run of the workflow.
rerun-incomplete: true # a job that was killed starts again, and a chain resumes from the store
rerun-triggers: mtime # the jobs' records cover the rest, and an upgrade must not download again
