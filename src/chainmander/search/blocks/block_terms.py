"""A target's terms and rules, as they apply to a plan of blocks."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from chainmander.errors import InputError
from chainmander.model.map_rules import NONE
from chainmander.model.problem import Problem
from chainmander.model.target import Target
from chainmander.model.terms._base import Term
from chainmander.model.terms._groups import GroupTerm
from chainmander.model.terms.cut_edges import CutEdges
from chainmander.model.terms.incumbents import Incumbents
from chainmander.model.terms.population import Population
from chainmander.model.terms.python import Python
from chainmander.model.terms.splits import Splits
from chainmander.prepare.geometry.overlaps import plurality
from chainmander.search.blocks.block_graph import BlockGraph

ON_BLOCKS, ON_UNITS = "blocks", "whole units"
ON_SHARED_VOTES = "blocks, with each unit's votes shared out by population"
_OF_UNITS = CutEdges | Incumbents | Python  # they mean something else, or nothing, on blocks
_SLIVER = 1e-6  # of a person, so that a unit with none goes with most of its blocks


class BlockTerms:
    """Measures plans of blocks by a target's terms.

    A term about a group is left out if the blocks do not count that group and it has no limit.

    Args:
        target: The target, on whole units.
        blocks: The blocks of its units.

    Attributes:
        basis: What each term that is measured is measured on, by its name.
        zone: Each block's zone, or NONE if it is in a frozen district.
        pinned: Whether each block must stay in its district.
        regions: Each block's region, for each kind whose splits a term counts.

    Raises:
        InputError: A limit is on a group that the blocks do not count.
    """

    def __init__(self, target: Target, blocks: BlockGraph) -> None:
        self.target, self.blocks = target, blocks
        terms = {n: t for n, t in target.terms.items() if _is_counted(t, blocks.graph.names)}
        self.basis = {name: _basis(term) for name, term in terms.items()}
        fine = {name: term for name, term in terms.items() if self.basis[name] != ON_UNITS}
        self._fine = Target(_block_problem(target.problem, blocks, fine), score=fine)
        self._limited = [name for name, term in terms.items() if term.limit is not None]
        self.zone = target.problem.rules.zone[blocks.unit]
        self.pinned = _pinned(target, blocks) | (self.zone == NONE)
        names = dict.fromkeys(region for term in terms.values() for region in term.regions())
        labels = {name: blocks.graph.labels(name) for name in names}
        self.regions = list(labels.values())
        self._counted_splits = {
            name: (labels[term.region], term.form)
            for name, term in terms.items()
            if isinstance(term, Splits) and term.limit is not None and term.form != "smooth"
        }

    def measure(self, district: np.ndarray, names: list[str] | None = None) -> dict[str, float]:
        """The values of the terms in `names`, or of all, given each block's `district` from 0."""
        names = list(self.basis) if names is None else names
        values = self._fine.measure(district) if self._fine.terms.keys() & names else {}
        if any(self.basis[name] == ON_UNITS for name in names):
            coarse = self.target.measure(self._rounded(district))
            values |= {name: coarse[name] for name in names if self.basis[name] == ON_UNITS}
        return {name: values[name] for name in names}

    def broken(self, district: np.ndarray, finished: bool = False) -> list[str]:
        """The terms whose limits a plan breaks.

        Args:
            district: Each block's district, from 0.
            finished: Whether the districts are equal yet. Until then, population is not judged.
        """
        terms = self.target.terms
        names = [n for n in self._limited if finished or not isinstance(terms[n], Population)]
        return self.target.beyond_limits(self.measure(district, names))

    def barred(self, district: np.ndarray, giver: int, taker: int) -> dict[str, np.ndarray]:
        """For each count of splits that is at its limit, the blocks whose move would raise it.

        This spares trying them one by one. Others may still break the limit.

        Args:
            district: Each block's district, from 0.
            giver: The district that would hand over blocks of one unit.
            taker: The district that would get them.
        """
        counts = self.measure(district, list(self._counted_splits))
        given, barred = district == giver, {}
        for name in self.target.beyond_limits({name: n + 1 for name, n in counts.items()}):
            region, form = self._counted_splits[name]
            free = region[district == taker if form == "pieces" else ~given]
            one_per_unit = np.unique(self.blocks.unit[given], return_index=True)[1]
            regions, units = np.unique(region[given][one_per_unit], return_counts=True)
            staying = regions[(units > 1) & (regions != NONE)]  # the giver cannot leave in one move
            barred[name] = np.isin(region, np.setdiff1d(staying, free))
        return barred

    def _rounded(self, district: np.ndarray) -> np.ndarray:
        """Each unit's district: the one that has most of its people, or else its neighbour's."""
        units = self.target.problem.units
        found = plurality(len(units), self.blocks.unit, district, self.blocks.people + _SLIVER)
        while (found < 0).any():  # units that hold no block
            reached = (found[units.tail] < 0) & (found[units.head] >= 0)
            found[units.tail[reached]] = found[units.head[reached]]
        return found


def _basis(term: Term) -> str:
    if isinstance(term, _OF_UNITS):
        return ON_UNITS
    return ON_SHARED_VOTES if term.elections() else ON_BLOCKS


def _is_counted(term: Term, columns: list[str]) -> bool:
    if not isinstance(term, GroupTerm):
        return True
    lacking = [c for c in (term.group, term.total or f"{term.group}_total") if c not in columns]
    if lacking and term.limit is not None:
        raise InputError(
            f"The limit on {term.describe()} cannot be checked, as the blocks do not count that "
            "group, and a share of a unit's count would be a guess. Name the blocks' columns under "
            f"the refinement's `groups`, or in Python give the blocks the column {lacking[0]!r}."
        )
    return not lacking


def _block_problem(problem: Problem, blocks: BlockGraph, terms: Mapping[str, Term]) -> Problem:
    """A problem on the blocks, with the plans and the votes that `terms` read."""
    names = [name for term in terms.values() for name in term.plans()]
    weight = blocks.people + _SLIVER
    share = weight / np.bincount(blocks.unit, weight)[blocks.unit]
    votes: dict[str, pd.DataFrame] = {
        name: problem.votes(name).iloc[blocks.unit].mul(share, axis=0).set_axis(blocks.graph.ids)
        for term in terms.values()
        for name in term.elections()
    }
    plans = {name: problem.given(name)[blocks.unit] for name in names}
    return Problem(
        blocks.graph, problem.population_column, problem.districts, problem.tolerance, plans, votes
    )


def _pinned(target: Target, blocks: BlockGraph) -> np.ndarray:
    """The blocks of parts that are kept whole, and those in which an incumbent may live."""
    problem, pinned = target.problem, np.zeros(len(blocks.unit), bool)
    for name in problem.rules.stated.keep_whole:
        labels = problem.given(name) if name in problem.plans else problem.units.labels(name)
        pinned |= labels[blocks.unit] != NONE
    for name, term in target.terms.items():
        if isinstance(term, Incumbents):
            pinned |= (target.kernels[name].units[0][blocks.unit] > 0) & (blocks.people > 0)
    return pinned
