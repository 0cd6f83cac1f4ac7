"""Find which of a run's jobs have results that are out of date."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from chainmander.config.files import Remote, stored_name
from chainmander.io.pins import pinned
from chainmander.pipeline.provenance.checksums import checksums, differences
from chainmander.pipeline.provenance.records import (
    GATE_RECORD,
    MANIFEST_RECORD,
    RECORDS,
    Record,
    all_records,
    record_path,
    why_outdated,
)


class Outdated(NamedTuple):
    """What a comparison of a run's jobs with their records found."""

    reasons: dict[Any, str]  # for each job that must run
    edited: list[str]  # outputs that somebody has changed
    planned: dict[str, Any]  # every job's settings, by the file of its record

    def by_reason(self) -> dict[str, list[str]]:
        """The first output of each job that has run before, under the reason to run it again."""
        found: dict[str, list[str]] = {}
        for job, reason in self.reasons.items():
            if Path(job.output[0]).exists():
                found.setdefault(reason, []).append(job.output[0])
        return found


def outdated_jobs(
    jobs: Iterable[Any],
    results: Path,
    temporary: Collection[str],
    downloads: Mapping[str, Remote],
    pins: str,
) -> Outdated:
    """Compare a run's jobs with their records, and its downloads with their checksums.

    Args:
        jobs: Snakemake's jobs. Those of an enclosing workflow are passed over.
        results: The results folder.
        temporary: The outputs that are deleted after use, and so may be missing.
        downloads: The config's downloads, by their local paths.
        pins: The file of the downloads' checksums.

    Returns:
        The jobs that must run and why, the edited outputs, and every job's settings.
    """
    found, manifest = Outdated({}, [], {}), None
    for job in jobs:
        if job.output and (remote := downloads.get(path := str(job.output[0]))):
            if changed := _changed_download(remote, Path(path), Path(pins)):
                found.reasons[job] = "a download has been changed"
                found.edited.extend(changed)
        elif (file := record_path(job)) and results / RECORDS in file.parents:
            if "software" not in dict(job.params.items()):  # a rule of an enclosing workflow
                continue
            planned, made = Record.planned(job), Record.load(file)
            manifest = job if file == results / MANIFEST_RECORD else manifest
            found.planned[file.as_posix()] = planned.settings
            if reason := why_outdated(planned, made, temporary):
                found.reasons[job] = reason
                found.edited.extend(
                    made.changed_outputs(temporary) if made and made.outputs else []
                )
    others = {path.as_posix() for path in all_records(results)} - {*found.planned}
    if manifest and others - {(results / GATE_RECORD).as_posix()}:
        found.reasons.setdefault(manifest, "there are results that this config does not make")
    return found


def _changed_download(remote: Remote, path: Path, pins: Path) -> list[str]:
    expected = {
        path.with_name(stored_name(file)).as_posix(): checksum
        for file in remote.downloads()
        if (checksum := pinned(file, pins))
    }
    return differences(expected, checksums(expected))
