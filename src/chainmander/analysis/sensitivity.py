"""The sensitivity table: whether a given plan's verdicts hold under all of a study's ensembles."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from chainmander.analysis.tables import UNRANKED_KEY, read_table
from chainmander.io.spreadsheet import write_spreadsheet

_FINDING = ["plan", *UNRANKED_KEY]
_EVIDENCE = [
    *("ensemble", "value", "ensemble_mean", "plans"),
    *("at_most", "at_most_high", "at_least", "at_least_high", "direction", "verdict"),
]


def compare_ensembles(outliers: Mapping[str, str | Path], out: str | Path) -> None:
    """Write sensitivity.csv, with a row for each given plan, unranked statistic and ensemble.

    Args:
        outliers: Each ensemble's outliers.csv, by the ensemble's name.
        out: The file to write.
    """
    table = pd.concat(read_table(path).assign(ensemble=name) for name, path in outliers.items())
    rows = [
        row | {"holds": holds(finding)}
        for _, finding in table[table["rank"].isna()].groupby(_FINDING, sort=False)
        for row in finding.to_dict("records")
    ]
    write_spreadsheet(pd.DataFrame(rows, columns=[*_FINDING, *_EVIDENCE, "holds"]), out)


def holds(finding: pd.DataFrame) -> str:
    """How far the ensembles agree about one plan on one statistic.

    Args:
        finding: A row for each ensemble, with its `verdict` and `direction`.

    Returns:
        "yes" if the verdicts agree, "partly" if some are "outlier" and the rest "unusual" on the
        same side, and otherwise "no". With fewer than two verdicts it is "unknown".
    """
    judged = [
        (verdict, "" if verdict == "typical" else direction)
        for verdict, direction in zip(finding["verdict"], finding["direction"], strict=True)
        if verdict not in ("withheld", "undefined")
    ]
    if len(judged) < 2:
        return "unknown"
    if len(set(judged)) == 1:
        return "yes"
    return "partly" if len({direction for _, direction in judged}) == 1 else "no"
