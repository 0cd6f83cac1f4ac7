"""Imports run one way, as docs/architecture.md says."""

import ast

from chainmander.digests import PACKAGE

ANYWHERE = {"cache", "digests", "errors", "jit", "platforms", "releases"}
BASE = {"config", "files", "markov"}
MAY_IMPORT = {
    "cache": {"files"},  # only files.atomic, which imports nothing
    "config": set(),
    "files": {"config"},
    "markov": set(),
    "decoding": BASE,
    "geography": BASE,
    "sampling": BASE | {"geography"},
    "analysis": BASE | {"geography", "sampling"},
    "report": BASE | {"geography", "sampling", "analysis", "decoding"},
    "provenance": {"config", "files"},
    "jobs": {"provenance"},
    "cli": BASE | {"analysis", "decoding", "provenance", "report"},
}


def imported(file):
    """The parts of each dotted name that a file imports, anywhere in it."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{file} has a relative import"
            home = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{home}{alias.name}".split(".") for alias in node.names)


def test_package__imports_only_from_below():
    for file in PACKAGE.rglob("*.py"):
        layer = file.relative_to(PACKAGE).with_suffix("").parts[0]
        allowed = {layer} | ANYWHERE | MAY_IMPORT.get(layer, set())
        for name in imported(file):
            assert name[0] != "chainmander" or name[1] in allowed, file
            assert name[0] != "snakemake" or layer == "cli", file
            assert name[0] not in ("numpy", "pandas", "scipy") or layer != "config", file
