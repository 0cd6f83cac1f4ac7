# Where results/ is, when another workflow includes this one as a module with a `prefix`.
#
# Snakemake puts the prefix before each input, output and log that is not marked `local()`, so the
# rules mark the files that a config names. It leaves params alone: a result that is named in one
# goes through `prefixed`.

PREFIX = rules.graph.output.graph.removesuffix(f"{STUDY}/graph.json")
RESULTS = f"{PREFIX}results"


def prefixed(paths):
    """A mapping of names to paths in results/, with each path as a job finds it."""
    return {name: PREFIX + path for name, path in paths.items()}
