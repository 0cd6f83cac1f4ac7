import os
import shutil
import subprocess
import sys

from chainmander.pipeline.jobs import failures


def run_job(log, body):
    code = f"import pyarrow, chainmander.pipeline.jobs as j\nwith j.logged({str(log)!r}): {body}"
    env = os.environ | {"OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


def test_job__keeps_to_one_thread_and_logs_its_cost(tmp_path):
    done = run_job(tmp_path / "log", "print(pyarrow.cpu_count(), pyarrow.io_thread_count())")
    assert done.stdout == "1 1\n"
    assert " CPU-seconds and " in (tmp_path / "log").read_text()


def test_job__reports_bad_input_plainly_when_the_log_is_on_a_full_disk():
    done = run_job("/dev/full", "raise j.InputError('No such column.')")
    assert (done.returncode, done.stderr.strip()) == (1, "Error: No such column.")


def test_failures__gives_each_new_error_once(tmp_path):
    for name, body in ("old", "1 / 0"), ("a", "raise j.InputError('No.\\nNone.')"):
        run_job(tmp_path / f"{name}.log", body)
    shutil.copy(tmp_path / "a.log", tmp_path / "b.log")
    (tmp_path / "passed.log").write_text("2020-01-01 00:00:00,000 Used 0.1 CPU-seconds.")
    os.utime(tmp_path / "old.log", (1, 1))
    expected = f"\nError: No.\nNone.\n(From {tmp_path}/a.log, {tmp_path}/b.log)"
    assert failures(tmp_path, since=2) == expected
    assert "ZeroDivisionError" in failures(tmp_path, since=0)
