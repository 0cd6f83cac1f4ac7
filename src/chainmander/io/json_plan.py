"""Reading a plan saved as JSON: Districtr's export, or a mapping from unit to district."""

import json
from pathlib import Path

import pandas as pd

from chainmander.io.text import WESTERN, to_text


def json_plan(path: Path, name: str) -> pd.DataFrame | None:
    """Read a JSON file as a plan.

    Districtr may give a unit a list of districts, and each then has a row. So does a repeated ID.

    Args:
        path: The file.
        name: What messages call it.

    Returns:
        A table with the columns `id` and `district`, or None if the JSON is something else.
    """
    # Objects are read as tuples of pairs, since a dictionary would keep only a repeated ID's last.
    content = json.loads(to_text(path.read_bytes(), name, WESTERN), object_pairs_hook=tuple)
    pairs = dict(content).get("assignment", content) if isinstance(content, tuple) else None
    if not isinstance(pairs, tuple):
        return None
    rows = [
        (unit, district)
        for unit, listed in pairs
        for district in ((listed or [None]) if isinstance(listed, list) else [listed])
    ]
    nested = any(isinstance(district, tuple | list) for _, district in rows)
    return None if nested else pd.DataFrame(rows, columns=["id", "district"], dtype=object)
