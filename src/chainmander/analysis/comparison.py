"""The plans that a given plan is compared with, and its place among them on any statistic."""

import json
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from chainmander.analysis.diagnostics import convergence
from chainmander.analysis.inference import tails
from chainmander.analysis.inference.weighting import Weighting
from chainmander.analysis.sample import Sample
from chainmander.analysis.tables import read_table
from chainmander.analysis.tallies import fingerprints_of
from chainmander.sampling.dataset import Dataset
from chainmander.sampling.listing import Listing
from chainmander.sampling.recipe import Recipe


class Reference:
    """The plans that a given plan is compared with.

    They are an ensemble's stored plans or, where its pilot listed every valid plan, that list.

    Args:
        dataset: The stored plans.
        recipe: The ensemble's recipe.json. Without it the target is unknown, and there is no list.
    """

    def __init__(self, dataset: Dataset, recipe: str | Path | None = None) -> None:
        self.dataset, self._recipe_file = dataset, recipe

    @cached_property
    def recipe(self) -> Recipe | None:
        """How chainmander drew the plans, if it did."""
        return Recipe.load(self._recipe_file) if self._recipe_file else None

    @property
    def listing(self) -> Listing | None:
        """Every valid plan if the pilot listed them, and otherwise None."""
        return self.recipe.listing if self.recipe else None

    @cached_property
    def index(self) -> pd.DataFrame:
        """A row for each stored plan, with every column but its assignment."""
        return self.dataset.scalars()

    def batches(self) -> Iterable[np.ndarray]:
        """The plans to compare with, in arrays shaped (plan, unit)."""
        return (self.listing or self.dataset).batches()

    def scores(self) -> pd.DataFrame:
        """The cut edges and score terms, with a row for each plan of `batches`."""
        if self.listing:
            return self.listing.scalars()
        return self.index.drop(columns=["chain", "draw", "weight"], errors="ignore")

    @cached_property
    def weighting(self) -> Weighting:
        """How much each plan of `batches` counts, and which chain it is in."""
        if self.recipe and self.listing:
            return Weighting.of_list(self.listing.probabilities(self.recipe.target))
        if "imported" not in self.dataset.info:
            return Weighting.of_sample(self.index)
        districts = self.dataset.info["districts"]
        prints = [fingerprints_of(batch, districts) for batch in self.batches()]
        return Weighting.of_sample(self.index, np.concatenate(prints))

    def thinned(
        self, folder: Path, units: int
    ) -> tuple[Weighting, Callable[[], Iterable[np.ndarray]]]:
        """The plans for measures that are too slow to take on all: the sample, or the whole list.

        Args:
            folder: The ensemble's folder, with its sample.parquet.
            units: How many units each plan has.

        Returns:
            How much each of them counts, and a function that gives them as `batches` does.
        """
        if self.listing:
            return self.weighting, self.batches
        sample = Sample(folder / "sample.parquet", units)
        return self.weighting.of_subset(sample.chains()), sample.batches


def judged_by_gate(places: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """`places` as `tails.judge` gives them, by the gate of the analysed ensemble in `folder`."""
    gate = json.loads((folder / "convergence.json").read_bytes())
    usual = convergence.usual_ess(read_table(folder / "diagnostics.csv"))
    return tails.judge(places, usual, gate["withheld"])


def place_values(
    own: pd.DataFrame, values: pd.DataFrame, weighting: Weighting, usual_ess: float, withheld: bool
) -> pd.DataFrame:
    """The tails, intervals and verdicts of given plans on statistics of the user's own.

    Args:
        own: A row for each given plan, by name, and a column for each statistic.
        values: The same columns, with a row for each plan that they are compared with.
        weighting: How much each of those counts.
        usual_ess: The median effective sample size of the statistics that the gate covers.
        withheld: Whether the ensemble gives no verdicts.

    Returns:
        A row for each given plan and statistic.
    """
    # Values within 1e-10 count as equal, which suits numbers near 1. Smaller ones are scaled up.
    largest = pd.concat([own, values]).abs().replace([0, np.inf], np.nan).max().fillna(1)
    scales = 2.0 ** np.minimum(np.ceil(np.log2(largest)), 0)
    own, values = own / scales, values / scales
    draws = {name: weighting.draws(values[name].to_numpy()) for name in values}
    rows = [
        {"plan": plan, "statistic": name} | draws[name].place(row[name])
        for plan, row in own.iterrows()
        for name in values
    ]
    table = tails.judge(pd.DataFrame(rows), usual_ess, withheld)
    for column in ("value", "ensemble_mean"):
        table[column] *= table["statistic"].map(scales)
    return table[["plan", "statistic", "value", "ensemble_mean", *tails.TAILS]]
