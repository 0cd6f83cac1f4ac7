# What the sampling rules depend on: votes only if declared, and a given plan only if a rule names it.

import json
import re

from chainmander.config.references import check_rules, check_terms
from chainmander.config.rules import Rules
from chainmander.config.sampling import PILOT_CHAINS, SAMPLER_NAMES
from chainmander.config.user_code import local_sources
from chainmander.sampling.store.pilot_file import unstored_ensembles

STORE = f"{RESULTS}/store"


def ensemble_pattern(kind):
    """A wildcard constraint for the ensembles of a kind, each only in its own study's folder."""
    patterns = [
        f"(?<=/{re.escape(study_name)}/){re.escape(name)}"
        for study_name, study in SETTINGS.studies.items()
        for name in getattr(study, f"{kind}_ensembles")
    ]
    return "|".join(patterns) or "(?!)"


DRAWN, IMPORTED = ensemble_pattern("drawn"), ensemble_pattern("imported")


def rules_of(wildcards):
    return study_of(wildcards).rules_for(wildcards.ensemble)


def terms_of(ensemble):
    if not ensemble.score:
        return []
    from chainmander.model.terms import make_term  # slow to import, so only where needed

    return [make_term(name, entry) for name, entry in ensemble.score.items()]


def check_scores():
    """Report a mistake in any ensemble's rules before the first job starts."""
    for study_name, study in SETTINGS.studies.items():
        for name, ensemble in study.ensembles.items():
            with exit_on_bad_input(f"studies.{study_name}.ensembles.{name}.score"):
                user_code(ensemble)
                check_terms(study, ensemble, terms_of(ensemble))
            with exit_on_bad_input(f"studies.{study_name}.ensembles.{name}"):
                check_rules(study, ensemble)


def plan_files(wildcards):
    rules = rules_of(wildcards)
    names = [plan for term in terms_of(rules) for plan in term.plans()]
    names += [n for n in Rules(**rules.others).names_in_rules if n in study_of(wildcards).plans]
    return {name: f"{STUDY.format(**wildcards)}/given/{slug(name)}.csv" for name in names}


def user_code(ensemble):
    """The Python files in the working folder that hold the ensemble's own terms or sampler."""
    paths = [term.function for term in terms_of(ensemble) if hasattr(term, "function")]
    samplers = [ensemble.sampler] if hasattr(ensemble, "sampler") else []
    return local_sources(paths + [name for name in samplers if name not in SAMPLER_NAMES])


def target_inputs(wildcards):
    """What is needed to measure an ensemble's plans by its rules, be it drawn or imported."""
    folder = STUDY.format(**wildcards)
    settings = study_of(wildcards).drawn_ensembles.get(wildcards.ensemble) or rules_of(wildcards)
    return {
        "graph": f"{folder}/graph.json",
        "units": f"{folder}/units.parquet",
        "target_plans": list(plan_files(wildcards).values()),
        "target_votes": [f"{folder}/votes.parquet"] * ("reads_votes" in rules_of(wildcards).others),
        "user_code": local(user_code(settings)),
    }


def recipe_inputs(wildcards):
    """The inputs of any rule that loads an ensemble's recipe."""
    return {"recipe": f"{ENSEMBLE.format(**wildcards)}/recipe.json", **target_inputs(wildcards)}


def imported_files(wildcards):
    """The files of plans, and the units file, whose rows give their units' default order."""
    return paths_of([*ensemble_of(wildcards).files(), study_of(wildcards).unit_file()[0]])


def votes_and_plans(wildcards):
    folder = STUDY.format(**wildcards)
    plans = [f"{folder}/given/{slug(plan)}.csv" for plan in study_of(wildcards).plans]
    return {"votes": f"{folder}/votes.parquet", "plans": plans}


def chain_folders(wildcards):
    folder = ENSEMBLE.format(**wildcards)
    return [f"{folder}/chains/{chain}" for chain in range(ensemble_of(wildcards).chains)]


def chain_draws(wildcards):
    ensemble = ensemble_of(wildcards)
    return [ensemble.draws(chain) for chain in range(ensemble.chains)]


def chain_minutes(wildcards, input, attempt):
    """A chain that runs out of time resumes where it stopped, with twice as long."""
    draws = ensemble_of(wildcards).draws(int(wildcards.chain))
    return min(scaled(30, draws / 2000)(wildcards, input, attempt), 24 * 60)


def was_imported(folder):
    try:
        return "imported" in json.loads((folder / "ensemble.json").read_bytes())
    except (OSError, ValueError, TypeError):
        return False


def restore_ensembles():
    """Before any job replaces an ensemble, see that the store has it."""
    for folder in unstored_ensembles(Path(RESULTS)):
        if was_imported(folder):  # its recipe is left from a drawn ensemble of the same name
            continue
        from chainmander.sampling.store.restore import restore  # slow to import, and rarely needed

        logger.info(f"Keeping the plans of {folder} in {STORE}.")
        try:
            restore(folder, Path(STORE), Path(RESULTS, "manifest.json"))
        except InputError:
            if str(folder) in for_each_ensemble(PREFIX + ENSEMBLE):
                raise


def python_terms_changed(job):
    """Whether a job is a pilot whose user's code now scores its stored plans otherwise."""
    recipe = job.output.get("recipe")
    if not (recipe and str(recipe).startswith(f"{RESULTS}/studies/")):
        return False
    if not any(hasattr(term, "function") for term in terms_of(ensemble_of(job.wildcards))):
        return False
    from chainmander.sampling.store.reuse import recipe_holds

    return not recipe_holds(Path(recipe))


check_scores()
