"""The page of one message."""

import json
from pathlib import Path
from typing import Any

from chainmander.prose import SHOWN_SPACE, percent
from chainmander.report.pages import render

SURE, LIKELY = 0.99, 0.8


def _key_rows(result: dict[str, Any]) -> list[list[str]]:
    """Each symbol's letter, count and certainty, the least certain first."""
    order = sorted(result["key"], key=lambda s: (result["certainty"][s], -result["counts"][s]))
    return [
        [
            symbol.replace(" ", SHOWN_SPACE),
            result["key"][symbol].replace(" ", SHOWN_SPACE),
            f"{result['counts'][symbol]:,}",
            percent(result["certainty"][symbol]),
        ]
        for symbol in order
    ]


def _shade(certainty: float) -> str:
    return "" if certainty >= SURE else "likely" if certainty >= LIKELY else "doubtful"


def write_message_page(
    name: str, decoding: str, bigrams: Any, page: Path, figures: Path, linked: bool = True
) -> None:
    """Write the page of a decoding, given as JSON.

    `bigrams` is the corpus's table or its Parquet file. A `linked` page lies among the
    pipeline's results, and links to them.
    """
    result, exhibits = json.loads(decoding), {}
    if linked or result["experiment"]:
        figures.mkdir(parents=True, exist_ok=True)
    if result["experiment"]:
        # Only the article's experiment has figures, and Matplotlib takes a second to import.
        from chainmander.plots.message_figures import experiment_figures

        exhibits = experiment_figures(result["experiment"], bigrams, figures)
    opening = [(text, _shade(certainty)) for text, certainty in result["opening"]]
    render(
        "message.html",
        page,
        name=name,
        result=result,
        opening=opening,
        cut=len("".join(text for text, _ in opening)) + 1 < len(result["guess"]),
        key=_key_rows(result),
        exhibits=exhibits,
        linked=linked,
        sure=SURE,
        likely=LIKELY,
        space=SHOWN_SPACE,
    )
