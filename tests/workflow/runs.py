"""Run the pipeline as a user does, and compare what it leaves."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import yaml
from click.testing import CliRunner

from chainmander.cli import main
from chainmander.digests import file_digest
from chainmander.pipeline.provenance.checksums import files_in

COMMAND = [str(Path(sys.executable).with_name("chainmander"))]
# .ci/run names an environment that has the wheel and no dev extra. Otherwise this one stands in.
INSTALLED = Path(os.environ.get("CHAINMANDER_INSTALLED", sys.prefix))
NEUTRAL = "results/studies/iowa/neutral"
SAMPLED = f"{NEUTRAL}/ensemble.json"
STORED_PARTS = "results/store/*/chain*/chain*.parquet"
SWALLOWED = re.compile(r"Exception ignored in.*numba(?:.*\n?){1,8}")  # by a compiled term


def call(folder, *command, env=None, fails=False):
    """Everything that the command printed."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    assert bool(done.returncode) == fails, done.stdout[-6000:]
    assert not (swallowed := SWALLOWED.search(done.stdout)), swallowed[0]
    return done.stdout


def as_installed(folder, program, *arguments, **options):
    """Call a program of the INSTALLED environment without bounds checks, as users get it."""
    command = ["env", "-u", "NUMBA_BOUNDSCHECK", INSTALLED / "bin" / program]
    return call(folder, *command, *arguments, **options)


def chainmander(folder, *arguments, **options):
    return call(folder, *COMMAND, *arguments, **options)


def run(folder, *arguments, **options):
    return chainmander(folder, "run", *arguments, "--cores", "1", **options)


def verify(folder):
    outcome = CliRunner().invoke(main, ["verify", str(folder)])
    return outcome.exit_code, outcome.output


def start(folder, *command):
    """Start a command in a process group of its own, printing to `folder`/started.log."""
    with (folder / "started.log").open("a") as log:
        return subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, start_new_session=True)


def wait_for(condition, process, seconds=600):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert process.poll() is None, "the command ended first"
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


def rules_run(output):
    return set(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE))


def checksums(folder):
    return {str(path.relative_to(folder)): file_digest(path) for path in files_in(folder)}


def results(folder):
    """The checksum of every result, the manifest included."""
    found = checksums(folder / "results")
    return {name: found[name] for name in found if not name.startswith(("store", "superseded"))}


def stored(folder):
    """When each finished part in the store was written."""
    return {path.name: path.stat().st_mtime_ns for path in folder.glob(STORED_PARTS)}


def configure(folder, messages=False, **iowa):
    """Replace settings of the Iowa study in a folder's config, and return the config."""
    path = folder / "config/config.yaml"
    config = yaml.safe_load(path.read_text(encoding="utf-8"))
    config["messages"] = config["messages"] if messages else {}
    config["studies"]["iowa"] |= iowa
    path.write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    return config


def neutral(plans, chains, **settings):
    return {"neutral": {"tolerance": 0.01, "plans": plans, "chains": chains, **settings}}
