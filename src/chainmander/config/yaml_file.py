"""Checking a config file for faults that Snakemake would miss, or report without their line."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from chainmander.errors import InputError, suggestion


def require_file(path: str | Path) -> None:
    """Raise an InputError, which suggests the nearest name beside it, if `path` does not exist."""
    path = Path(path)
    if not path.exists():
        beside = sorted(path.parent.glob("[!.]*"))
        raise InputError(f"There is no file {path}. {suggestion(path, beside) if beside else ''}")


def _nodes(root: yaml.Node | None) -> Iterator[yaml.Node | None]:
    """Every key, value and block, once each: an alias may lead back to its own block."""
    nodes, seen = [root], set()
    for node in nodes:
        if id(node) not in seen:
            seen.add(id(node))
            yield node
            if isinstance(node, yaml.MappingNode):
                nodes += [part for pair in node.value for part in pair]
            elif isinstance(node, yaml.SequenceNode):
                nodes += node.value


def _refuse_repeated_keys(block: yaml.MappingNode, path: str | Path) -> None:
    """YAML would keep only the last."""
    lines: dict[str, int] = {}
    for key, _ in block.value:
        if (name := str(key.value)) in lines and name != "<<":
            where = f"on lines {lines[name]} and {key.start_mark.line + 1}"
            raise InputError(f"{path} gives {name!r} twice, {where}. Rename or remove one.")
        lines[name] = key.start_mark.line + 1


def _refuse_misreading(word: yaml.ScalarNode, path: str | Path) -> None:
    """To YAML the ID 011 is the octal for 9, which may well be another unit's."""
    kind = word.tag.rpartition(":")[2]
    if kind == "timestamp" or (kind == "int" and re.fullmatch(r"0+[1-7]\d+|.*:.*", word.value)):
        meaning = "a date" if kind == "timestamp" else yaml.safe_load(word.value)
        raise InputError(
            f"{path}, line {word.start_mark.line + 1}: YAML reads {word.value} as {meaning}. "
            f'Put it in quotes: "{word.value}".'
        )


def check_yaml(path: str | Path) -> None:
    """Raise an InputError if the YAML file at `path` is missing, unreadable or misleading.

    It misleads if it repeats a key, or has unquoted text that YAML would change, such as 011.
    """
    require_file(path)
    try:
        root = yaml.compose(Path(path).read_text(encoding="utf-8"), yaml.SafeLoader)
    except UnicodeDecodeError:
        raise InputError(f"{path} is in another encoding than UTF-8. Save it as UTF-8.") from None
    except (yaml.YAMLError, OSError) as error:
        raise InputError(f"Cannot read {path} as YAML: {error}") from None
    for node in _nodes(root):
        if isinstance(node, yaml.MappingNode):
            _refuse_repeated_keys(node, path)
        elif isinstance(node, yaml.ScalarNode):
            _refuse_misreading(node, path)
