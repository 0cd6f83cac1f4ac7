import sys

import pytest
from pydantic import ValidationError

from chainmander.config.sampling import Method
from chainmander.config.user_code import local_sources
from tests.sampling.test_chains import piloted

RULES = """
import functools, math

def _largest(scale, plan):
    from own.helpers import sizes
    return scale * max(sizes(plan))

score = functools.partial(_largest, 1)
"""


@pytest.mark.parametrize("path", ["own_rules:score", "own_rules.score"])
def test_key__changes_with_any_file_that_a_python_term_runs(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for module in ("own_rules", "own", "own.helpers", "own.deep"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    (tmp_path / "own").mkdir()
    files = {
        "own/deep.py": "def sizes(plan): return map(len, plan.parts.values())",
        "own/helpers.py": "from .deep import sizes",
        "own_rules.py": RULES,
        "unrelated.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert local_sources([path]) == list(files)[:3]

    keys = [piloted(tmp_path, score={"mine": {"function": path}}).fitted["key"]]
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n# edited")
        keys.append(piloted(tmp_path, score={"mine": {"function": path}}).fitted["key"])
    assert len(set(keys[:4])) == 4
    assert keys[4] == keys[3]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sampler": "cyclewalk"}, "Did you mean 'cycle_walk'"),
        ({"sampler": "flip", "region_weights": {"county": 5}}, "do nothing at tree_weight 0"),
        ({"arguments": {"epsilon": 1}}, "only for a sampler named by import path"),
        ({"sampler": "mine:move", "tree_weight": 1}, "takes no tree_weight"),
    ],
)
def test_settings_that_would_do_nothing__are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        Method(tolerance=0.01, **settings)
