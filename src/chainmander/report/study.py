"""A study's page: its figures, its tables and its words."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from chainmander import prose
from chainmander.analysis.inference import tails
from chainmander.analysis.statistics import STATISTICS
from chainmander.config.project import StudySettings
from chainmander.io.atomic import atomic
from chainmander.plots import charts
from chainmander.plots.maps import Atlas
from chainmander.plots.style import Exhibit
from chainmander.report import diagnostics, methods, reading, study_tables, summary, wording
from chainmander.report.pages import render
from chainmander.report.results import StudyResults

SOFTWARE = ("chainmander", "gerrychain", "numpy", "numba", "arviz-stats")


def write_report(folder: str | Path, settings: StudySettings) -> None:
    """Write report.html, report.figures/ and summary.txt from the results in a study's folder."""
    study = StudyResults(Path(folder), settings)
    study.figures.mkdir(exist_ok=True)
    headline = summary.headline(study)
    measured = study.main.table("summary") if study.main else study.values()
    render(
        "study.html",
        study.path / "report.html",
        study=study,
        headline=headline,
        elections={election: _election_figures(study, election) for election in study.elections},
        minorities=[
            charts.minority_figure(study, group)
            for group in study.groups
            if study.main or study.plans
        ],
        maps=_maps(study),
        convergence={
            each.name: diagnostics.convergence_figure(study, each)
            for each in study.ensembles
            if not each.listed
        },
        measures=[
            STATISTICS[name]
            for name in measured.loc[measured["election"] != "", "statistic"].unique()
            if not STATISTICS[name].each
        ],
        software={name: version(name) for name in SOFTWARE},
        **_helpers(),
    )
    with atomic(study.path / "summary.txt") as scratch:
        scratch.write_bytes(f"{headline}\n".encode())


def _helpers() -> dict[str, Any]:
    """The modules from which the template takes its tables, sentences and thresholds."""
    modules = (diagnostics, methods, reading, summary, study_tables, tails, prose, wording)
    return {module.__name__.rpartition(".")[2]: module for module in modules}


def _election_figures(study: StudyResults, election: str) -> dict[str, Exhibit]:
    figures = {}
    if study.main or study.plans:
        figures["shares"] = charts.shares_figure(study, election)
    if study.main:
        figures["seats"] = charts.seats_figure(study, study.main, election)
        figures["measures"] = charts.measures_figure(study, study.main, election)
        if study.settings.analysis.swing:
            figures["swing"] = charts.swing_figure(study, study.main, election)
    return figures


def _maps(study: StudyResults) -> dict[str, Any] | None:
    atlas = Atlas.of(study) if study.main or study.plans else None
    if atlas is None:
        return None
    maps: dict[str, Any] = {plan: [atlas.plan_map(plan)] for plan in study.drawn}
    if study.main and study.elections:
        for plan in study.drawn:
            maps[plan].append(atlas.voters_map(study.main, plan))
    return {"plans": maps, "samples": study.main and atlas.sample_maps(study.main)}
