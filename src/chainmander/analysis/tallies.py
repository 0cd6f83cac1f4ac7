"""Add up votes and people by district, for many plans and elections in one pass."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from chainmander.analysis.contest import Contest
from chainmander.analysis.returns import Returns
from chainmander.errors import InputError
from chainmander.jit import entry
from chainmander.model.vote_rule import exact_scale

# Districts handled at a time: few enough that the statistics' arrays stay in the CPU's cache.
BLOCK = 2**15


class Tallier:
    """A function that adds up the same columns over the districts of any plans.

    Args:
        columns: Whole numbers, shaped (unit, column).
        districts: How many districts each plan has.
    """

    def __init__(self, columns: np.ndarray, districts: int) -> None:
        self.districts = districts
        self.running = np.zeros((len(columns) + 1, columns.shape[1]), np.int64)
        np.cumsum(columns, axis=0, out=self.running[1:])

    def __call__(self, assignments: np.ndarray) -> np.ndarray:
        """Sums shaped (plan, district, column), for `assignments` shaped (plan, unit)."""
        units, columns = len(self.running) - 1, self.running.shape[1]
        if assignments.shape[1] != units or assignments.max(initial=0) >= self.districts:
            raise InputError(
                f"The stored plans do not divide this study's {units:,} units into "
                f"{self.districts} districts. Run the pipeline again to bring them up to date."
            )
        sums = np.zeros((len(assignments), self.districts, columns), np.int64)
        plans = np.require(assignments, np.uint16, ["C", "W"])
        _add_runs(plans, self.running, np.empty(units, np.uint64), sums)
        return sums


@entry
def _add_runs(
    assignments: np.ndarray, running: np.ndarray, ends: np.ndarray, sums: np.ndarray
) -> None:
    """Neighbouring IDs often share a district, so whole runs are added, from running totals.

    Runs are found without a branch, and indices are unsigned: together that halves the time.
    """
    plans, units = assignments.shape
    for plan in range(plans):
        district, runs = assignments[plan], 0
        for unit in range(1, units):
            ends[np.uint64(runs)] = unit
            runs += district[unit] != district[unit - 1]
        ends[runs] = units
        start = np.uint64(0)
        for end in ends[: runs + 1]:
            own = district[start]
            for column in range(np.uint64(running.shape[1])):
                sums[plan, own, column] += running[end, column] - running[start, column]
            start = end


def district_totals(values: np.ndarray, assignments: np.ndarray, districts: int) -> np.ndarray:
    """Add up one column over the districts of some plans.

    Args:
        values: A number for each unit.
        assignments: The plans, shaped (plan, unit).
        districts: How many districts each has.

    Returns:
        Sums shaped (plan, district). They do not depend on the order of adding.
    """
    if np.issubdtype(values.dtype, np.integer):
        return Tallier(values[:, None], districts)(assignments)[:, :, 0]
    scale = exact_scale(values)
    return district_totals(np.rint(values * scale).astype(np.int64), assignments, districts) / scale


def returns_of(contest: Contest, assignments: np.ndarray, districts: int) -> Returns:
    """The district results of one contest, under plans that are few enough to hold in memory.

    Args:
        contest: The election or group.
        assignments: The plans, shaped (plan, unit).
        districts: How many districts each has.

    Returns:
        The results, with the plans in the same order.
    """
    return contest.returns(Tallier(contest.columns, districts)(assignments))


class TallyFiles:
    """District sums of every contest under many plans, kept on disk to bound the memory used.

    Args:
        batches: The plans, in arrays shaped (plan, unit). All are read straight away.
        contests: The elections, groups and synthetic shares to add up.
        units: How many units each plan has.
        districts: How many districts each has.
        folder: An existing folder, which gets a scratch file for each contest.
    """

    def __init__(
        self,
        batches: Iterable[np.ndarray],
        contests: list[Contest],
        units: int,
        districts: int,
        folder: Path,
    ) -> None:
        self.districts = districts
        step = max(1, BLOCK // districts)
        self.files = {id(each): folder / str(index) for index, each in enumerate(contests)}
        for path in self.files.values():
            path.write_bytes(b"")
        columns = [_tags(units), *(each.columns for each in contests)]
        tallier = Tallier(np.hstack(columns), districts)
        fingerprints = []
        for batch in batches:
            for start in range(0, len(batch), step):
                sums = tallier(batch[start : start + step])
                fingerprints.append(_fingerprints(sums[:, :, 0]))
                self._append(sums[:, :, 1:], contests)
        self.sizes = [len(block) for block in fingerprints]
        self.fingerprints = np.concatenate(fingerprints)
        """A number for each plan that does not depend on how its districts are numbered."""

    def _append(self, sums: np.ndarray, contests: list[Contest]) -> None:
        sides, start = np.ascontiguousarray(np.moveaxis(sums, 2, 0)), 0
        for contest in contests:
            end = start + contest.columns.shape[1]
            with self.files[id(contest)].open("ab") as file:
                file.write(sides[start:end].data)
            start = end

    def __len__(self) -> int:
        return len(self.fingerprints)

    def blocks(self, contest: Contest) -> Iterator[Returns]:
        """The district results of `contest` under every plan in order, some at a time."""
        with self.files[id(contest)].open("rb") as file:
            for size in self.sizes:
                sides = np.empty((contest.columns.shape[1], size, self.districts), np.int64)
                file.readinto(sides.data)
                yield contest.returns(np.moveaxis(sides, 0, 2))


def fingerprints_of(assignments: np.ndarray, districts: int) -> np.ndarray:
    """Identify plans, whatever the numbering of their districts, as `TallyFiles` does.

    Args:
        assignments: The plans, shaped (plan, unit).
        districts: How many districts each has.

    Returns:
        A 64-bit hash of each plan.
    """
    return _fingerprints(Tallier(_tags(assignments.shape[1]), districts)(assignments)[:, :, 0])


def _tags(units: int) -> np.ndarray:
    return np.random.default_rng(0).integers(-(2**63), 2**63, (units, 1))


def _fingerprints(district_tags: np.ndarray) -> np.ndarray:
    """Scramble each district's sum of random tags, and add them up. Overflow wraps around."""
    tags = district_tags.astype(np.uint64)
    return ((tags ^ (tags >> np.uint64(32))) * (tags | np.uint64(1))).sum(axis=1)
