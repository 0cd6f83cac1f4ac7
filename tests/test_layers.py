"""Imports run one way, as docs/architecture.md says."""

import ast

from chainmander.digests import PACKAGE

ANYWHERE = {"cache", "digests", "errors", "garbage", "jit", "platforms", "prose", "releases"}
BASE = {"config", "io", "markov"}
# Each of these may import the base, and those before it.
STAGES = ["prepare", "model", "sampling", "analysis", "ensemble", "search", "study"]
STAGES += ["plots", "report"]
MAY_IMPORT = {stage: BASE | set(STAGES[:place]) for place, stage in enumerate(STAGES)} | {
    "cache": {"io"},  # only io.atomic, which imports nothing
    "config": set(),
    "io": {"config"},
    "markov": set(),
    "decoding": BASE,
    "pipeline": {"config", "io"},
    "cli": BASE | {"decoding", "ensemble", "pipeline", "report"},
}
MAY_IMPORT["plots"] |= {"decoding"}
MAY_IMPORT["report"] |= {"decoding"}
# Target.random_plan is a public name, and finding a plan within hard limits takes a sampler.
FORWARD = ("model/target.py", "chainmander.sampling.initial_plans.random_plan")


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
            forward = (file.relative_to(PACKAGE).as_posix(), ".".join(name)) == FORWARD
            assert name[0] != "chainmander" or name[1] in allowed or forward, file
            assert name[0] != "snakemake" or layer == "cli", file
            assert name[0] not in ("numpy", "pandas", "scipy") or layer != "config", file
