import os
import subprocess
import sys

import pytest

from chainmander.pipeline.runs import LOCKS, RUNS

ANNOUNCE = "from chainmander.pipeline.runs import announce_run; announce_run()"


@pytest.fixture(autouse=True)
def _locked_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in (LOCKS, RUNS):
        folder.mkdir(parents=True)
    (LOCKS / "0.output.lock").touch()


def locked_after_a_new_run():
    subprocess.run([sys.executable, "-c", ANNOUNCE], check=True)
    return LOCKS.exists()


def test_locks__are_lifted_only_once_their_run_is_dead():
    command = [sys.executable, "-c", f"{ANNOUNCE}; print(flush=True); input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        assert locked_after_a_new_run()
        first.kill()
    assert not locked_after_a_new_run()
    assert not list(RUNS.iterdir())


def test_locks__of_another_machine_are_lifted_after_a_silence():
    (RUNS / "elsewhere@1@0.00").touch()
    assert locked_after_a_new_run()
    os.utime(RUNS / "elsewhere@1@0.00", (0, 0))
    assert not locked_after_a_new_run()


def test_locks__of_an_unknown_run_stay():
    assert locked_after_a_new_run()
