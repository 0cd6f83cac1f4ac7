"""The code explains itself, and the Python reference follows it."""

import ast

import chainmander
from chainmander.digests import PACKAGE
from tools import api_reference


def undocumented(node, name):
    if not ast.get_docstring(node):
        yield name
    for child in node.body if not isinstance(node, ast.FunctionDef) else ():
        if isinstance(child, ast.FunctionDef | ast.ClassDef) and not child.name.startswith("_"):
            yield from undocumented(child, f"{name}:{child.name}")


def test_public_names__have_docstrings():
    trees = {str(p.relative_to(PACKAGE)): ast.parse(p.read_bytes()) for p in PACKAGE.rglob("*.py")}
    assert not [name for file, tree in trees.items() for name in undocumented(tree, file)]


def test_api_reference__is_current_and_whole():
    assert set(chainmander.__all__) <= {n for ns in api_reference.SECTIONS.values() for n in ns}
    for path, contents in api_reference.files().items():
        assert path.read_text(encoding="utf-8") == contents, "run python tools/api_reference.py"
