# Which jobs must run again is decided by their records in results/, not by .snakemake or by dates.

import warnings

from snakemake.dag import DAG
from snakemake.io import is_flagged

from chainmander.errors import some
from chainmander.pipeline.provenance.outdated import outdated_jobs
from chainmander.pipeline.provenance.superseded import keep_earlier_release, keep_edits

PLANNED = {}  # the settings of this run's jobs, by the files of their records
PLANNED_FOR = []  # the graph of jobs, once it has been compared with them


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
    if workflow.dag_settings.forceall:  # Snakemake would delete a download before it tries again
        dag.omitforce.update(job for job in jobs if DOWNLOADED.intersection(job.output))
    for reason, paths in found.by_reason().items():
        logger.info(f"Out of date, as {reason}: {some(paths, 3)}.")
    if not workflow.dryrun:
        restore_ensembles()
        if folder := keep_earlier_release(results / "manifest.json"):
            logger.warning(f"Another release made these results. They are kept in {folder}.")
        if folder := keep_edits(found.edited, results):
            logger.warning(f"Edited results will be made again. The edits are kept in {folder}.")


def release_ancient_inputs(dag):
    """Let changes pass through the `ancient` inputs that hide a forced job; say if there were any.

    Snakemake takes every job below one that must run to be settled, even if an ancient input keeps
    the change from reaching it. So a new election would hide a new seed.
    """
    hidden = [j for j in dag.jobs if not dag.needrun(j) and dag.forcefiles.intersection(j.output)]
    above = dag.bfs(dag.dependencies, *hidden)
    ancient = [path for job in above for path in job.input if is_flagged(path, "ancient")]
    for path in ancient:
        path.flags.pop("ancient", None)
    return bool(ancient)


# Snakemake has no setting by which a workflow says that an output is out of date, so we wrap the
# method in which it decides what to run.
async def update_needrun(dag, snakemake_s_own=DAG.update_needrun, **options):
    first = dag is workflow.dag and workflow.is_main_process and not PLANNED_FOR.count(dag)
    if first:
        PLANNED_FOR.append(dag)
        with exit_on_bad_input(), warnings.catch_warnings(record=True):  # GerryChain shows them all
            plan_by_records(dag)
    await snakemake_s_own(dag, **options)
    if first and release_ancient_inputs(dag):
        await snakemake_s_own(dag)


DAG.update_needrun = update_needrun
