"""The end of a run: refuse it when an ensemble has not converged."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

from chainmander.errors import InputError


def enforce(assessments: Mapping[str, str | Path], passed: str | Path) -> None:
    """Write the file `passed`, or say what failed.

    `assessments` maps each ensemble's place in the config to its convergence.json. An
    imported ensemble that fails does not fail the run, since no setting could mend it.
    """
    findings = {name: json.loads(Path(path).read_bytes()) for name, path in assessments.items()}
    lines = []
    for name, finding in findings.items():
        if finding["status"] == "failed" and finding["imported"]:
            notice = f"{name}, which another tool drew, gets no verdicts."
            print(notice, *finding["problems"], file=sys.stderr)
        elif finding["status"] == "failed":
            lines += ["", f"{name} has not converged, so its verdicts are withheld."]
            lines += [f"  {problem}" for problem in finding["problems"]]
            lines += ["  What to change:", *(f"  - {cure}" for cure in finding["advice"])]
    if lines:
        opening = "The convergence gate failed. The reports are written, and show the diagnostics."
        raise InputError("\n".join([opening, *lines]))
    text = "".join(f"{name}: {finding['status']}\n" for name, finding in findings.items())
    Path(passed).write_bytes(text.encode())
