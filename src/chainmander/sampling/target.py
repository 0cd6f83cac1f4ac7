"""What an ensemble is drawn from."""

import random
from collections.abc import Callable, Mapping
from typing import Any

import gerrychain

from chainmander.sampling.law import Law
from chainmander.sampling.proposals import generator
from chainmander.sampling.starts import random_plan


class Target(Law):
    """A distribution over plans, proportional to exp(-M(R)) * tau(R)^tree_weight.

    Args:
        graph: A GerryChain or NetworkX graph.
        population: The node attribute that counts people.
        districts: How many districts a plan has. Each is contiguous.
        tolerance: How far a district may be from the ideal population: "1%", or 0.01.
        score: The terms of M by name. Each is a weight, a function of a Partition, or a mapping
            of options such as `{"region": "county", "weight": 1, "limit": 20}`.
        tree_weight: From 0 to 1. By default the sampler's own: 0 for flip, 1 for the others.
        region_weights: For each region attribute, the weight in tau of an edge inside a region.
        plans: Given plans by name, for terms, limits and goals to refer to.
    """

    def random_plan(
        self,
        rng: random.Random | int | None = None,
        updaters: Mapping[str, Callable[[gerrychain.Partition], Any]] | None = None,
    ) -> gerrychain.Partition:
        """A random valid plan to start a chain from. Its districts are numbered from 0."""
        return self.partition(random_plan(self, generator(rng)), updaters)
