"""Write the config's schema and docs/config.md from the settings in chainmander.config."""

import json
from pathlib import Path
from typing import Any

from chainmander.config.project import Config

ROOT = Path(__file__).parents[1]
PLAIN = {"string": "text", "integer": "whole number", "boolean": "true or false", "object": "block"}
INTRODUCTION = """\
# Config reference

A config is one YAML file. `--configfile my.yaml` replaces the default, `config/config.yaml`. Paths
are relative to the working folder. An unknown key is an error, reported with the nearest match.
Quote dates, and IDs that start with a zero: YAML reads `011` as 9, so that is an error too.
[Inputs](inputs.md), [Sampling](sampling.md) and [Decoding](decoding.md) have worked examples, and
editors can check a config against `workflow/schemas/config.schema.json`.

<!-- Written by tools/config_reference.py from the docstrings in src/chainmander/config. -->
"""


def kind(schema: dict[str, Any]) -> str:
    """What a setting takes, in words."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2].removesuffix("Settings")
        return f"[{name}](#{name.lower()})"
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        forms = [kind(form) for form in choices if form.get("type") != "null"]
        return " or ".join(dict.fromkeys(forms))
    if "enum" in schema or "const" in schema:
        return " or ".join(f"`{value}`" for value in schema.get("enum") or [schema["const"]])
    if schema.get("type") == "array":
        return f"list of ({kind(schema.get('items') or schema['prefixItems'][0])})"
    if isinstance(schema.get("additionalProperties"), dict):
        return f"names, each ({kind(schema['additionalProperties'])})"
    return PLAIN.get(schema.get("type", "any"), schema.get("type", "any"))


def section(name: str, block: dict[str, Any]) -> str:
    rows = ["| Key | Takes | Default | Meaning |", "|---|---|---|---|"]
    for key, field in block["properties"].items():
        default = field.get("default")
        shown = (
            ""
            if default in (None, "") or isinstance(default, dict | list)
            else f"`{json.dumps(default)}`"
        )
        shown = "required" if key in block.get("required", ()) else shown
        meaning = " ".join(field.get("description", "See its own table.").split()).replace(
            "|", r"\|"
        )
        rows.append(f"| `{key}` | {kind(field)} | {shown} | {meaning} |")
    return "\n".join(
        [f"## {name.removesuffix('Settings')}", "", block["description"], "", *rows, ""]
    )


def files() -> dict[Path, str]:
    """Each generated file's contents."""
    schema = Config.model_json_schema()
    blocks = {"Config": schema}
    for block in (queue := [schema]):  # in the order in which a reader meets them
        text = json.dumps(block["properties"])
        named = {text.find(f'/{name}"'): name for name in schema["$defs"] if name not in blocks}
        for name in (named[place] for place in sorted(named) if place >= 0):
            blocks[name] = schema["$defs"][name]
            queue.append(blocks[name])
    page = "\n".join([INTRODUCTION, *(section(name, block) for name, block in blocks.items())])
    return {
        ROOT / "workflow/schemas/config.schema.json": json.dumps(schema, indent=1) + "\n",
        ROOT / "docs/config.md": page,
    }


if __name__ == "__main__":
    for path, contents in files().items():
        path.write_text(contents, encoding="utf-8")
