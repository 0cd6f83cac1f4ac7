"""The convergence gate's last step: fail the run if an ensemble has not converged."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

from chainmander.errors import InputError


def enforce(assessments: Mapping[str, str | Path], passed: str | Path) -> None:
    """Record that every ensemble may be used, or say which may not and what to change.

    An imported ensemble that fails does not fail the run, since no setting could mend it.

    Args:
        assessments: Each ensemble's convergence.json, by the ensemble's place in the config.
        passed: The file to write if the run passes. It gives each ensemble's status.

    Raises:
        InputError: If an ensemble that chainmander drew has failed the gate.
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
