# The files that a run reads, the watch on its outputs between runs, and its last words.

from chainmander.jobs import failures
from chainmander.provenance.checksums import Ledger

MANIFEST = "results/manifest.json"
LEDGER = Ledger("results/.checksums.json")


def source_files():
    sources = [message.file for message in SETTINGS.messages.values()]
    sources += [source for corpus in CORPORA.values() for source in corpus.files]
    code = []
    for study in SETTINGS.studies.values():
        sources += study.graph_files() + study.vote_files()
        sources += [source for plan in study.plans.values() for source in study.plan_files(plan)]
        code += [file for ensemble in study.ensembles.values() for file in user_code(ensemble)]
    return paths_of(sources) + code


def check_sources():
    """Name a mistyped path. In a module, a file that is missing may be another rule's output."""
    with exit_on_bad_input():
        for path in source_files() if workflow.modifier.is_main_snakefile() else []:
            if path not in DOWNLOADED:
                require_file(path)


def outputs_of(jobs):
    return {str(path) for job in jobs for path in job.output}


def check_outputs():
    """Snakemake takes an edited output for a newer one, and would analyse it."""
    with exit_on_bad_input():
        LEDGER.begin(outputs_of(workflow.dag.jobs), outputs_of(workflow.dag.needrun_jobs()))


def record_outputs():
    try:
        LEDGER.end(outputs_of(workflow.dag.jobs), outputs_of(workflow.dag.needrun_jobs()))
    except OSError as error:
        logger.warning(f"The checksums of this run's outputs were not recorded: {error}")


def explain_failure():
    """End with the jobs' own messages, which Snakemake buries and a cluster does not show."""
    if messages := failures(Path("logs"), since=LEDGER.began):
        sys.exit(messages)
