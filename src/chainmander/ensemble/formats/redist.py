"""The plans files of the R package redist, and bare R matrices of plans. These are only read.

A `redist_plans` object is a data frame with a row for each plan and district. The plans themselves
are its attribute `plans`: a matrix with a row for each unit and a column for each plan.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chainmander.ensemble.formats._base import (
    Batch,
    Format,
    Incoming,
    PlanFile,
    batch_size,
    numbered,
)
from chainmander.errors import InputError, some
from chainmander.io.r_objects import attributes, read_r_object, stretch, texts
from chainmander.prose import plural, quoted


def _read(file: Incoming) -> PlanFile:
    whole = read_r_object(file.path, file.scratch)
    about = attributes(whole)
    matrix = about.get("plans", whole)
    shape = attributes(matrix)
    if "dim" not in shape or not isinstance(matrix.value, np.ndarray):
        raise InputError(
            "it holds neither a redist_plans object nor a matrix of plans. Of ALARM's files, name "
            "the one that ends in _plans.rds; the _map.rds is the study's `units.file`."
        )
    units, count = map(int, shape["dim"].value)
    ids, titles = map(texts, shape["dimnames"].value) if "dimnames" in shape else ([], [])
    is_redist, notes = matrix is not whole, list[str]()
    drawn = _drawn(titles if is_redist or not all(titles) else [], count, notes)
    weights = _weights(about, count, notes)
    chains = _chains(whole, count, notes) if is_redist else None
    people = np.array(about["prec_pop"].value if "prec_pop" in about else [], float)
    if "algorithm" in about and texts(about["algorithm"]) == ["smc"]:
        notes.append(
            "The plans were drawn by sequential Monte Carlo, so each chain is an independent run, "
            "and its plans are not steps of a Markov chain."
        )
    return PlanFile(
        format="redist" if is_redist else "R matrix",
        batches=_batches(matrix.value, units, drawn, chains, weights),
        ids=ids or None,
        # After `pullback`, the populations may still be those of merged units.
        populations=people if people.shape == (units,) else None,
        notes=notes,
    )


def _drawn(titles: list[str], count: int, notes: list[str]) -> np.ndarray:
    """Which columns were sampled. redist names only those that were added for reference."""
    references = [quoted(title) for title in titles if title]
    if len(references) == count > 0:
        raise InputError(f"it holds only reference plans: {some(references)}.")
    if references:
        were = "was" if len(references) == 1 else "were"
        notes.append(
            f"{plural(len(references), 'reference plan')} in the file {were} left out: "
            f"{some(references)}."
        )
    return np.array([not title for title in titles or [""] * count], bool)


def _weights(about: dict[str, Any], count: int, notes: list[str]) -> np.ndarray | None:
    weights = about["wgt"].value if "wgt" in about else None
    if weights is None:
        return None
    if "resampled" in about and np.all(about["resampled"].value):
        notes.append(
            "The file's weights were ignored: its plans have already been resampled by them, so "
            "each counts once."
        )
        return None
    if len(weights) != count:
        raise InputError(
            f"it has {len(weights):,} weights for {count:,} plans that have not been resampled. "
            "Give its attribute `wgt` one weight for each plan."
        )
    return np.ma.filled(weights.astype(float), np.nan)


def _chains(frame: Any, count: int, notes: list[str]) -> np.ndarray | None:
    """Each plan's chain, from the data frame's rows. A reference plan's is None."""
    columns = dict(zip(texts(attributes(frame)["names"]), frame.value, strict=True))
    if "chain" not in columns:
        return None
    draw, chain = columns["draw"], columns["chain"]
    draws = stretch(draw.value, 0, len(draw.value))
    if isinstance(chain.value, list):
        labels = np.array([text or None for text in texts(chain)], object)
    else:
        numbers = stretch(chain.value, 0, len(draws))
        labels = numbers.astype(object)
        labels[~(numbers >= 0)] = None
    # Sorting the rows leaves the matrix as it was, and `rbind` repeats the names of draws.
    first = np.unique(draws, return_index=True)[1]
    if len(first) != count:
        first = np.flatnonzero(np.r_[True, (draws[1:] != draws[:-1]) | (labels[1:] != labels[:-1])])
    if len(first) != count:
        notes.append("The file's chains were ignored, as its rows do not follow its plans.")
        return None
    return labels[first]


def _batches(
    matrix: np.ndarray,
    units: int,
    drawn: np.ndarray,
    chains: np.ndarray | None,
    weights: np.ndarray | None,
) -> Iterator[Batch]:
    for start in range(0, len(drawn), batch_size(units)):
        stop = min(start + batch_size(units), len(drawn))
        labels = stretch(matrix, start * units, stop * units).reshape(-1, units)
        if len(kept := start + np.flatnonzero(drawn[start:stop])):
            yield Batch(
                numbered(labels[kept - start]),
                chain=None if chains is None else chains[kept],
                weight=None if weights is None else weights[kept],
                names=[f"column {column + 1}" for column in kept],
            )


FORMAT = Format((".rds",), _read)
