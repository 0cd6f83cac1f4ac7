"""Finding the user's own Python files that a score term or sampler runs."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

from chainmander.errors import InputError


def _imports(file: Path) -> Iterator[str]:
    """The dotted names that a file imports, anywhere in it."""
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = file.parts[: -node.level] if node.level else ()
            module = [*package, *filter(None, [node.module])]
            yield from (".".join([*module, alias.name]) for alias in node.names)


def local_sources(import_paths: Iterable[str]) -> list[str]:
    """Find the user's own code, so that an edit to it can be noticed.

    Args:
        import_paths: Names such as "my_terms:compactness", as the config gives them.

    Returns:
        The sorted paths of the modules in the working folder that they name, and of those there
        that these import, however indirectly.

    Raises:
        InputError: One of the files has a syntax error.
    """
    names = [path.partition(":")[0] for path in import_paths]
    found: set[str] = set()
    for name in names:
        parts = name.split(".")
        for stem in ("/".join(parts[: depth + 1]) for depth in range(len(parts))):
            for file in {f"{stem}.py", f"{stem}/__init__.py"} - found:
                if Path(file).is_file():
                    found.add(file)
                    names += _imports(Path(file))
    return sorted(found)
