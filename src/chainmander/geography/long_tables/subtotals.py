"""Finding, by arithmetic alone, the parts of a count that repeat or add up other parts.

A part is a precinct, a way of voting or a party line. Each search proposes groups of parts. A
group matches when its largest part equals the sum of the rest for every party, and a match is
believed only when chance would hardly produce it anywhere in the table.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

NEARLY = 0.01  # how far an unnamed total may be from the sum of its parts
MOST_SUBSETS = 50_000
MOST_WORDS = 12


class Parts(NamedTuple):
    """Parts in the file's order. Only those with the same `parent` are compared."""

    votes: np.ndarray  # (parts, parties), NaN where a party has no row
    parent: np.ndarray
    unit: np.ndarray
    labels: pd.DataFrame  # largest place first
    named: np.ndarray  # whether each is called a total


class Groups(NamedTuple):
    """Groups of parts, as pairs of a group's number and a part's position."""

    group: np.ndarray
    part: np.ndarray
    multiples: bool = False  # whether the rest may add up to the largest several times over
    tries: np.ndarray | None = None  # by part, where a group is the best of many for its largest


class Surplus(NamedTuple):
    """The votes that other parts already hold."""

    cells: np.ndarray  # (parts, parties)
    named: np.ndarray  # (parts,) whether the file calls what was found a total
    unequal: np.ndarray  # (parts,) totals in all but name that are not quite the sum of the rest


Search = Callable[[Parts, np.ndarray], Groups]  # from the parts, and the positions still in play


def find_surplus(parts: Parts, searches: Sequence[Search], suspects: np.ndarray) -> Surplus:
    """Run the searches until none finds more. Only `suspects` can be taken for totals or copies."""
    votes = parts.votes.copy()
    named, summaries = np.zeros(len(votes), dtype=bool), np.zeros(len(votes), dtype=bool)
    queue = list(searches)
    while queue and len(live := _in_play(votes, parts.parent)):
        current = parts._replace(votes=votes)
        search = queue.pop(0)
        groups = search(current, live)
        trials, compared = _compare(current, groups)
        found = trials[_beyond_chance(trials, parts) & suspects[trials["largest"]]]
        if found.empty:
            continue
        # A subtotal gives way to its parts. Of several copies, the first stays.
        member = pd.DataFrame({"group": groups.group, "part": groups.part}).merge(found, on="group")
        going = member[(member["part"] == member["largest"]) == (member["times"] == 2)]
        gone = np.zeros(votes.shape, dtype=bool)
        np.logical_or.at(gone, going["part"].to_numpy(), compared[going["group"]])
        votes[gone] = np.nan
        named[going["part"]] = parts.named[going["largest"]]
        summaries[found.query("times == 2 and size > 2")["largest"]] |= search is siblings
        queue = list(searches)
    unequal = _unequal(parts._replace(votes=votes), summaries) & suspects
    return Surplus(np.isnan(votes) & ~np.isnan(parts.votes), named, unequal)


def _in_play(votes: np.ndarray, parent: np.ndarray) -> np.ndarray:
    """The positions of the parts that have votes, and a sibling with votes, sorted by parent."""
    live = np.flatnonzero(np.nan_to_num(votes).any(axis=1))
    live = live[np.bincount(parent[live], minlength=1)[parent[live]] > 1]
    return live[np.argsort(parent[live], kind="stable")]


def _compare(parts: Parts, groups: Groups) -> tuple[pd.DataFrame, np.ndarray]:
    """Each group's largest part against the rest, and the parties that both have rows for.

    A count of n has about one chance in n + 1 of being matched by accident.
    """
    group, part, count = groups.group, groups.part, groups.group.max(initial=-1) + 1
    order = np.lexsort((part, ~parts.named[part], -np.nansum(parts.votes, axis=1)[part], group))
    largest = part[order[np.searchsorted(group[order], np.arange(count))]]
    own, members = np.nan_to_num(parts.votes[largest]), parts.votes[part]
    sums, rows = (
        np.column_stack([np.bincount(group, column, count) for column in values.T])
        for values in (np.nan_to_num(members), ~np.isnan(members))
    )
    compared = ~np.isnan(parts.votes[largest]) & (rows > 1)
    size = np.bincount(group, minlength=count)
    at_stake, sums = own * compared, sums * compared
    ratio = sums.sum(axis=1) / np.maximum(at_stake.sum(axis=1), 1e-9)
    times = np.clip(ratio.round(), 2, size.clip(2) if groups.multiples else 2)
    gap = np.abs(sums - times[:, None] * at_stake)
    tries = (size > 1) * 1.0 if groups.tries is None else groups.tries[largest]
    odds = (1 + np.abs(np.where(size[:, None] > 1, at_stake, own))).prod(axis=1)
    trials = pd.DataFrame(
        {
            "group": np.arange(count),
            "largest": largest,
            "size": size,
            "times": times,
            "ratio": ratio,
            "match": (gap.max(axis=1, initial=0) < 1e-6) & (at_stake.sum(axis=1) > 0),
            "near": gap.sum(axis=1) <= NEARLY * at_stake.sum(axis=1),
            "numbers": compared.sum(axis=1) * (size - 1),
            "chance": tries / odds,
            "slack": (1 + 2 * gap).prod(axis=1),
        }
    )
    return trials[tries > 0], compared


def _beyond_chance(trials: pd.DataFrame, parts: Parts) -> pd.Series:
    """The matches that are far more than expected: in the table, in a unit, or under one label."""
    if not trials["match"].any():
        return trials["match"]
    # Where a count is repeated, so is any coincidence in it. That is no new evidence.
    unit = parts.unit[trials["largest"]]
    finding = trials.groupby([unit, "chance", "size", "match"]).ngroup()
    ranked = trials[~finding.duplicated() | ~trials["match"]].sort_values(["chance", "match"])
    believed = pd.Series(False, ranked.index)
    largest, match = ranked["largest"].to_numpy(), ranked["match"]
    strictness = np.clip(len(trials), 100, 1000) / 10
    for pool in (np.zeros(len(ranked)), parts.unit[largest], _label_codes(parts)[largest]):
        by_pool = ranked.groupby(pool)
        excess = by_pool["match"].cumsum() / (10 * by_pool["chance"].cumsum())
        evidence = np.log(excess.clip(lower=1)) * match
        telling = evidence.groupby(pool).transform("sum") > np.log(strictness * by_pool.ngroups)
        # Two equal numbers are never enough.
        telling &= (ranked["numbers"] * (evidence > 0)).groupby(pool).transform("sum") > 1
        habitual = by_pool["match"].transform("mean") > 0.5
        believed |= match & telling & ((evidence > 0) | habitual)
    return finding.isin(finding[believed.index[believed]])


def _unequal(parts: Parts, summaries: np.ndarray) -> np.ndarray:
    """Parts that are nearly the sum of their siblings, or whose label is a total's elsewhere."""
    trials, _ = _compare(parts, siblings(parts, _in_play(parts.votes, parts.parent)))
    trials = trials[trials["ratio"].between(1.5, 2.5)]
    label = _label_codes(parts)
    known = np.isin(label[trials["largest"]], label[summaries])
    # A town that is half of its county votes much as the rest does, but is listed among them.
    position = pd.Series(np.arange(len(label))).groupby(parts.parent)
    at_an_end = ((position.cumcount() == 0) | (position.cumcount(ascending=False) == 0)).to_numpy()
    accidents = trials["chance"] * trials["slack"] * len(trials)
    unlikely = accidents < np.where(at_an_end[trials["largest"]], 2e-3, 1e-4)
    found = np.zeros(len(label), dtype=bool)
    found[trials["largest"][known | (trials["near"] & unlikely & (trials["size"] > 2))]] = True
    return found


def _label_codes(parts: Parts) -> np.ndarray:
    """A number for each part's most particular label."""
    return pd.factorize(parts.labels[parts.labels.nunique().idxmax()])[0]


def siblings(parts: Parts, live: np.ndarray) -> Groups:
    """All of a parent's parts: a total among them, or one count under every label."""
    return Groups(pd.factorize(parts.parent[live])[0], live, multiples=True)


def copies(parts: Parts, live: np.ndarray) -> Groups:
    """Parts with the same votes."""
    votes = pd.DataFrame(parts.votes[live]).assign(parent=parts.parent[live])
    group = votes.groupby(list(votes), dropna=False).ngroup().to_numpy()
    others = np.bincount(parts.parent[live], minlength=parts.parent.max() + 1)[parts.parent] - 1
    return Groups(group, live, multiples=True, tries=others / 2)


def namesakes(parts: Parts, live: np.ndarray) -> Groups:
    """Parts that share a label or its first words, as a town's total and its precincts do."""
    labels, parent = parts.labels.iloc[live], parts.parent[live]
    text = sum((" " + labels[column] for column in labels), start=pd.Series("", labels.index))
    words = text.str.replace(r"\W+", " ", regex=True).str.split(n=MOST_WORDS, expand=True)
    keys = [pd.factorize(parent * len(live) + pd.factorize(labels[c])[0])[0] for c in labels]
    key = parent
    for _, word in words.items():
        key = pd.factorize(key * (len(live) + 1) + pd.factorize(word)[0] + 1)[0]
        keys.append(key)
    found = pd.concat(
        pd.DataFrame({"way": way, "key": key, "part": live}) for way, key in enumerate(keys)
    )
    members = found.groupby(["way", "key"])["part"]
    # Groups with the same first part, size and sum of positions are one group, found twice.
    found = found.assign(**{how: members.transform(how) for how in ("min", "size", "sum")})
    found = found[found["size"] > 2].drop_duplicates(["min", "size", "sum", "part"])
    group = found.groupby(["min", "size", "sum"]).ngroup()
    return Groups(group.to_numpy(), found["part"].to_numpy())


def neighbours(parts: Parts, live: np.ndarray) -> Groups:
    """Each part with the run of parts, just above or below it, that has as many votes."""
    size, parent = np.nansum(parts.votes[live], axis=1), parts.parent[live]
    before, at = np.append(0, size.cumsum()).round(6), np.arange(len(live))
    ends = pd.Series(np.arange(len(before)), before).groupby(level=0).first()
    above = ends.reindex((before[:-1] - size).round(6), fill_value=-1).to_numpy()
    below = ends.reindex((before[1:] + size).round(6), fill_value=-1).to_numpy()
    start, stop, own = np.append(above, at), np.append(at + 1, below), np.tile(at, 2)
    run = (start >= 0) & (stop - start > 2)
    run &= (parent[start] == parent[own]) & (parent[stop.clip(1) - 1] == parent[own])
    start, length = np.where(run, start, own), np.where(run, stop - start, 1)
    group = np.arange(len(own)).repeat(length)
    offset = np.arange(len(group)) - (length.cumsum() - length)[group]
    tries = np.zeros(len(parts.parent))
    tries[live] = np.maximum(1, size / pd.Series(size).groupby(parent).transform("median").clip(1))
    return Groups(group, live[start[group] + offset], tries=tries)


def subsets(parts: Parts, live: np.ndarray) -> Groups:
    """Every set of three or more parts, within parents that have few enough."""
    _, first, sizes = np.unique(parts.parent[live], return_index=True, return_counts=True)
    members: list[np.ndarray] = []
    budget = MOST_SUBSETS
    for size in np.unique(sizes[sizes > 3]).tolist():
        starts = first[sizes == size]
        budget -= len(starts) * 2**size
        if budget < 0 and size > 5:
            break
        for count in range(3, size):
            chosen = np.array(list(combinations(range(size), count)))
            members.append(live[starts[:, None, None] + chosen].reshape(-1, count))
    lengths = np.array([], dtype=int)
    for block in members:
        lengths = np.append(lengths, np.full(len(block), block.shape[1]))
    part = np.concatenate([live[:0], *(block.ravel() for block in members)])
    return Groups(np.arange(len(lengths)).repeat(lengths), part)


SUMS = (siblings, namesakes, neighbours, subsets)
SUMS_AND_COPIES = (siblings, copies, *SUMS[1:])
