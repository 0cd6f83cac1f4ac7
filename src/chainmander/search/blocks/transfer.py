"""Move an exact number of people between two neighbouring districts, splitting one unit if it can.

Whole units cross the border until less than a unit is left to move. Then pieces of the units on the
border are grown at random, block by block, until some hold just that many people.
"""

import math
import random
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from chainmander.prepare.graph.edges import pieces
from chainmander.search.blocks.block_terms import BlockTerms

GROWTHS = 400  # the most pieces grown in each search for one with just the right people
GROWTHS_PER_BLOCK = 4  # or fewer, where the border has few blocks to choose from
CHOICES = 24  # pieces found, or moves checked, after which no more are
MISSES = 12  # searches that find none, after which two districts are given up
WHOLE_MISSES = 4  # of those, how many are followed by moving a whole unit, and not by another split
NOISE = 2.5  # in cut edges: how far chance overrides compactness in choosing the next block


class Piece(NamedTuple):
    """Blocks of one unit that could change district. A better piece sorts first."""

    new_regions: int  # the regions that the other district would enter
    splits: bool  # whether it leaves some of its unit behind
    cuts: float  # the change in the blocks' cut edges
    blocks: list[int]


class Transfers:
    """A plan of blocks, which is changed by moves that keep it contiguous and within its limits.

    Args:
        terms: The blocks, and what they must keep.
        district: Each block's district, from 0. It is changed in place.
        rng: The generator.

    Attributes:
        obstacles: The terms whose limits have stopped a move.
    """

    def __init__(self, terms: BlockTerms, district: np.ndarray, rng: random.Random) -> None:
        self.terms, self.district, self.rng = terms, district, rng
        self.graph, self.unit, self.people = terms.blocks
        self.obstacles: set[str] = set()

    def settle(self, own: int, other: int, low: int, high: int) -> bool:
        """Trade with `other` until `own` has `low` to `high` people. Says whether it could."""
        edges = self.graph.edges
        self._edges = edges[np.isin(self.district, [own, other])[edges].all(axis=1)]
        misses, moved = 0, set[int]()
        while not low <= (people := int(self.people[self.district == own].sum())) <= high:
            self._giver, self._taker = (own, other) if people > high else (other, own)
            least, most = sorted([abs(people - low), abs(people - high)])
            shares = self._without_barred(self._shares_on_border())
            # While some units need not enter a new region, those that would are left alone.
            fewest = min((share.new_regions for share in shares), default=0)
            shares = [s for s in shares if s.new_regions == fewest or misses >= WHOLE_MISSES]
            if self._move_any(self._grown(shares, least, most)):
                continue
            whole = [s for s in shares if not s.splits and self.unit[s.blocks[0]] not in moved]
            piece = self._move_any(s for s in whole if self.people[s.blocks].sum() <= most)
            if not piece:
                if not shares or (misses := misses + 1) > MISSES:
                    return False
                piece = self._move_any(whole) if misses < WHOLE_MISSES else None
                piece = piece or self._move_inexactly(shares, most)
            moved |= {int(self.unit[piece.blocks[0]])} if piece else set()
        return True

    def _move_inexactly(self, shares: list[Piece], most: int) -> Piece | None:
        """Split one more unit. Going well past `most` leaves a number that is easier to hit."""
        beyond = most + max((self.people[share.blocks].sum() for share in shares), default=0) // 4
        for least in (beyond, 1):
            if piece := self._move_any(self._grown(shares, least, math.inf), at_random=True):
                return piece
        return None

    def _shares_on_border(self) -> list[Piece]:
        """For each unit on the border, all of its blocks that the giver could hand over."""
        ends = self._edges[np.not_equal(*self.district[self._edges.T])].ravel()
        given = self.district == self._giver
        free = given & ~self.terms.pinned
        near = np.flatnonzero(given & np.isin(self.unit, self.unit[ends[free[ends]]]))
        entered = [set(region[self.district == self._taker]) for region in self.terms.regions]
        shares = []
        for unit in np.unique(self.unit[near]):
            own = near[self.unit[near] == unit]
            blocks = own[free[own]].tolist()
            regions = zip(self.terms.regions, entered, strict=True)
            new = sum(int(region[own[0]] not in reached | {-1}) for region, reached in regions)
            cuts = self._cut_change(blocks) + NOISE * self.rng.random()
            shares.append(Piece(new, len(blocks) < len(own), cuts, blocks))
        return shares

    def _without_barred(self, shares: list[Piece]) -> list[Piece]:
        """Leave out the shares of which no piece can move, for a limit on splits."""
        for name, barred in self.terms.barred(self.district, self._giver, self._taker).items():
            allowed = [share for share in shares if not barred[share.blocks[0]]]
            if len(allowed) < len(shares):
                self.obstacles.add(name)
            shares = allowed
        return shares

    def _neighbours(self, block: int) -> list[int]:
        return self.graph.head[self.graph.first[block] : self.graph.first[block + 1]].tolist()

    def _cut_change(self, blocks: list[int]) -> int:
        inside = set(blocks)
        around = [
            near for block in blocks for near in self._neighbours(block) if near not in inside
        ]
        sides = self.district[around]
        return int((sides == self._giver).sum() - (sides == self._taker).sum())

    def _grown(self, shares: list[Piece], least: int, most: float) -> list[Piece]:
        """Pieces of some `shares` that touch the taker, and hold `least` to `most` people."""
        large = [share for share in shares if self.people[share.blocks].sum() >= least]
        patches, found = [self._patch(share.blocks) for share in large], {}
        for turn in range(min(GROWTHS, GROWTHS_PER_BLOCK * sum(len(s.blocks) for s in large))):
            share = large[turn % len(large)]
            if blocks := grow(patches[turn % len(large)], least, most, self.rng):
                splits = share.splits or len(blocks) < len(share.blocks)
                piece = Piece(share.new_regions, splits, self._cut_change(blocks), blocks)
                found[frozenset(blocks)] = piece
                if len(found) == CHOICES:
                    break
        return list(found.values())

    def _patch(self, blocks: list[int]) -> Patch:
        inside, patch = set(blocks), Patch({}, {}, {}, [])
        for block in blocks:
            sides = self.district[near := self._neighbours(block)].tolist()
            patch.people[block] = int(self.people[block])
            patch.neighbours[block] = [other for other in near if other in inside]
            patch.gain[block] = sides.count(self._taker) - sides.count(self._giver)
            patch.border.extend([block] * (self._taker in sides))
        return patch

    def _move_any(self, choices: Iterable[Piece], at_random: bool = False) -> Piece | None:
        """Move the best of some pieces that may be moved, and return it."""
        ranked = sorted(
            choices, key=lambda p: (p.new_regions, self.rng.random()) if at_random else p
        )
        return next((piece for piece in ranked[:CHOICES] if self._move(piece.blocks)), None)

    def _move(self, blocks: list[int]) -> bool:
        """Hand over some blocks, with any empty ones of their unit that they would cut off."""
        trial = self.district.copy()
        trial[blocks] = self._taker
        piece = pieces(len(trial), self._edges[np.equal(*trial[self._edges.T])])
        kept, taken = np.flatnonzero(trial == self._giver), trial == self._taker
        if not len(kept) or np.ptp(piece[taken]):
            return False
        cut_off = kept[piece[kept] != np.bincount(piece[kept], self.people[kept] + 1e-6).argmax()]
        foreign = self.terms.pinned[cut_off] | (self.unit[cut_off] != self.unit[blocks[0]])
        if foreign.any() or self.people[cut_off].any():
            return False
        trial[cut_off] = self._taker
        if broken := self.terms.broken(trial):
            self.obstacles.update(broken)
            return False
        self.district[:] = trial
        return True


class Patch(NamedTuple):
    """The blocks of one unit that a district could give away, as plain lists for speed."""

    people: dict[int, int]
    neighbours: dict[int, list[int]]  # within the patch
    gain: dict[int, int]  # how many fewer edges would be cut, if that block alone were given
    border: list[int]  # those that touch the district that would take them


def grow(patch: Patch, least: int, most: float, rng: random.Random) -> list[int]:
    """Take blocks of `patch` from its border inward at random, the snuggest first.

    Returns:
        Blocks that hold `least` to `most` people, chosen with `rng`, or none if this try misses.
    """
    noise = NOISE * rng.choice([1, 1, 3])
    gain = {block: patch.gain[block] + noise * rng.random() for block in patch.people}
    front, taken, people = dict.fromkeys(patch.border), {}, 0
    while fitting := [block for block in front if people + patch.people[block] <= most]:
        last = [block for block in fitting if people + patch.people[block] >= least]
        block = max(last or fitting, key=gain.__getitem__)
        taken[block] = front.pop(block)
        if last:
            return list(taken)
        people += patch.people[block]
        for near in patch.neighbours[block]:
            gain[near] += 2
            if near not in taken:
                front[near] = None
    return []
