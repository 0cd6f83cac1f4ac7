"""Windows, as far as a process that lacks the modules and calls of POSIX can stand in for it."""

import shutil
import sys

from tests.conftest import ROOT
from tests.workflow.runs import call

# Libraries choose their own imports by the system that they are really on, so only chainmander's
# modules are refused these, and told that they are on Windows.
AS_ON_WINDOWS = """
import builtins, os, sys, types

def without(module, names):
    copy = types.ModuleType(module.__name__)
    vars(copy).update({key: value for key, value in vars(module).items() if key not in names})
    return copy

POSIX_CALLS = "fork getuid geteuid getpgid killpg nice sched_getaffinity setsid sysconf uname"
STAND_INS = {"os": without(os, POSIX_CALLS.split()), "sys": without(sys, [])}
STAND_INS["os"].name, STAND_INS["sys"].platform = "nt", "win32"
usual_import = builtins.__import__

def windows_import(name, scope=None, *args, **kwargs):
    if (scope or {}).get("__name__", "").startswith("chainmander"):
        if name in ("fcntl", "grp", "posix", "pwd", "resource", "termios"):
            raise ModuleNotFoundError(f"No module named {name!r}")
        if name in STAND_INS:
            return STAND_INS[name]
    return usual_import(name, scope, *args, **kwargs)

builtins.__import__ = windows_import
"""


def on_windows(folder, *arguments, code="from chainmander.cli import main; main()", **options):
    return call(folder, sys.executable, "-c", AS_ON_WINDOWS + code, *arguments, **options)


def test_run__says_what_windows_needs(tmp_path):
    on_windows(tmp_path, "init", ".")
    said = on_windows(tmp_path, "run", fails=True)
    assert said.startswith("Error: The pipeline needs Linux or macOS. On Windows it works in WSL")
    assert not (tmp_path / ".snakemake").exists()


def test_package__imports_on_windows_even_with_no_cache_folder(tmp_path):
    (tmp_path / "file").touch()
    env = {"CHAINMANDER_CACHE": str(tmp_path / "file"), "TMPDIR": str(tmp_path)}
    code = "from chainmander import *; from chainmander.cache import CACHE; print(CACHE)"
    assert on_windows(tmp_path, code=code, env=env).startswith(str(tmp_path / "chainmander-"))


def test_decode__works_on_windows(tmp_path):
    assert "pooh" in on_windows(tmp_path, "decode", ROOT / "resources/article-ciphertext.txt")


def test_verify_and_export__work_on_windows(tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "results")
    assert "Verified" in on_windows(tmp_path, "verify")
    on_windows(tmp_path, "export", "results/studies/iowa/neutral", "plan.csv")
    assert len((tmp_path / "plan.csv").read_text().splitlines()) == 100
