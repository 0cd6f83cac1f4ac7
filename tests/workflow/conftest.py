import os
import shutil

import pytest
from click.testing import CliRunner
from filelock import FileLock

from chainmander.cli import main
from tests.workflow.runs import as_installed


@pytest.fixture(scope="session")
def default(tmp_path_factory):
    """A folder where the default config has run, as installed. Workers share it unchanged."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with FileLock(base / "default.lock"):
        if not (base / "default/results/converged.txt").exists():
            as_installed(base, "chainmander", "init", "default")
            as_installed(base / "default", "chainmander", "run", env={"PYTHONHASHSEED": "1"})
    return base / "default"


@pytest.fixture
def finished(default, tmp_path):
    """A copy of the default run, to change."""
    return shutil.copytree(default, tmp_path / "copy")


@pytest.fixture
def fresh(tmp_path):
    """A new working folder, whose name a shell would trip on."""
    folder = tmp_path / "étude (2)"
    assert CliRunner().invoke(main, ["init", str(folder)]).exit_code == 0
    return folder
