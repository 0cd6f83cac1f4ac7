# Which jobs must run again is decided by their records in results/, not by .snakemake or by dates.

import warnings

from snakemake.dag import DAG
from snakemake.io import is_flagged

from chainmander.errors import some
from chainmander.provenance.outdated import outdated_jobs
from chainmander.provenance.superseded import keep_earlier_release, keep_edits

PLANNED = {}  # the settings of this run's jobs, by the files of their records


def plan_by_records(dag):
    """Force the jobs whose results are out of date, having first saved what they would replace."""
    results, jobs = Path(RESULTS), list(dag.jobs)
    temporary = {str(path) for job in jobs for path in job.output if is_flagged(path, "temp")}
    found = outdated_jobs(jobs, results, temporary, SETTINGS.downloads(), CHECKSUMS)
    PLANNED.update(found.planned)
    for job in jobs:
        if job not in found.reasons and python_terms_changed(job):
            found.reasons[job] = "a Python term now gives other values"
    dag.forcefiles.update(path for job in found.reasons for path in job.output)
    for reason, paths in found.by_reason().items():
        logger.info(f"Out of date, as {reason}: {some(paths, 3)}.")
    if not workflow.dryrun:
        restore_ensembles()
        if folder := keep_earlier_release(results / "manifest.json"):
            logger.warning(f"Another release made these results. They are kept in {folder}.")
        if folder := keep_edits(found.edited, results):
            logger.warning(f"Edited results will be made again. The edits are kept in {folder}.")


# Snakemake has no setting by which a workflow says that an output is out of date. This method is
# where it adds unfinished outputs to those that it forces, once it knows every job.
async def check_incomplete(dag, snakemake_s_own=DAG.check_incomplete):
    await snakemake_s_own(dag)
    if dag is workflow.dag and workflow.is_main_process:
        with exit_on_bad_input(), warnings.catch_warnings():  # GerryChain turns them all on
            plan_by_records(dag)


DAG.check_incomplete = check_incomplete
