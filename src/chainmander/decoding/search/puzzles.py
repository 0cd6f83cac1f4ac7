"""Symbols indexed for the chain, and the score of a key."""

from typing import NamedTuple

import numpy as np

from chainmander.decoding.kernels.chain import Puzzle, Samples, Walker, walk
from chainmander.decoding.kernels.model_arrays import PER_NAT, SPACE, Model
from chainmander.decoding.kernels.words import Language, new_lattice

WEIGHTS = np.array([0.05, 0.95, 1]) / PER_NAT
"""A key's score, in nats, from its character cost, word cost and crowding."""
NEARLY_AS_GOOD = 9.0
MEMO_SLOTS = 1 << 13
MOST_SAMPLES = 2000

Rung = tuple[float, float, int]
"""The weights of the character and word costs, and a number of steps."""


class Walk(NamedTuple):
    """The best state of a walk, then the good keys that it met."""

    keys: np.ndarray
    scores: np.ndarray
    work: float
    """About how many nanoseconds it took, by a count that is the same on every machine."""


def _indexed(
    text: np.ndarray, symbols: int, table: np.ndarray, spaced: bool, homophonic: bool
) -> Puzzle:
    positions = np.arange(len(text))
    padded = np.concatenate([np.full(table.ndim, symbols + 1), text])
    place = np.zeros((symbols + 2, len(text)), np.int32)
    for back in range(table.ndim):
        place[padded[positions + table.ndim - back], positions] += len(table) ** back
    holders, grams = np.nonzero(place)
    uses = np.arange(len(text) + 1)
    return Puzzle(
        text=text.astype(np.uint16),
        table=table.ravel(),
        place=place,
        starts=np.searchsorted(holders, np.arange(symbols + 3)),
        grams=grams.astype(np.uint32),
        counts=np.bincount(text, minlength=symbols)[:symbols],
        crowding=np.rint(PER_NAT * uses * np.log(np.maximum(uses, 1))).astype(np.int64),
        marks=np.random.default_rng(0).integers(1, 1 << 63, (symbols + 2, len(table))),
        spaced=spaced,
        homophonic=homophonic,
    )


class Chain:
    """The chain on the keys of one text, in which `symbols` is a break and one more the edge."""

    def __init__(
        self,
        model: Model,
        text: np.ndarray,
        breaks: np.ndarray,
        symbols: int,
        spaced: bool,
        homophonic: bool,
    ) -> None:
        self._table = model.spaced if spaced else model.unspaced
        self._language = Language(model.lexicon, model.spaced.ravel(), len(model.spaced))
        self._text = np.pad(text, 1, constant_values=symbols + 1)
        self._kind = spaced, homophonic
        self._puzzles: dict[int, Puzzle] = {}
        size, length = len(self._table), len(self._text)
        self._walker = Walker(
            key=np.array([SPACE] * (symbols + 1) + [size - 1], np.uint8),
            holders=np.zeros(size, np.int64),
            uses=np.zeros(size, np.int64),
            codes=np.zeros(length, np.int32),
            costs=np.zeros(length, np.int32),
            plain=np.zeros(length, np.uint8),
            lattice=new_lattice(np.pad(breaks, 1)),
            memo=np.zeros((MEMO_SLOTS, 2), np.int64),
        )
        self._keys = np.zeros((MOST_SAMPLES, symbols + 2), np.uint8)
        self.key = self._walker.key[:symbols]
        """The state: each symbol's letter."""

    def _puzzle(self, order: int) -> Puzzle:
        if order not in self._puzzles:
            # After an edge the model backs off, so the lower orders lie inside the table.
            table = self._table[(-1,) * max(self._table.ndim - order, 0)]
            self._puzzles[order] = _indexed(self._text, len(self.key), table, *self._kind)
        return self._puzzles[order]

    def walk(
        self,
        rng: np.random.Generator,
        moves: np.ndarray,
        order: int,
        rungs: list[Rung],
        best: float = -np.inf,
    ) -> Walk:
        """Walk with n-grams of this order, keeping the keys nearly as good as `best`."""
        puzzle, ladder = self._puzzle(order), np.array(rungs, float)
        ladder[:, :2] /= PER_NAT
        ladder[:, 2] = np.cumsum(ladder[:, 2].astype(int) * bool(len(moves)))
        steps = int(ladder[-1, 2])
        bar, tally = np.array([best + NEARLY_AS_GOOD, NEARLY_AS_GOOD]), np.array([1, 0])
        samples = Samples(self._keys, np.full(MOST_SAMPLES, np.inf), WEIGHTS, bar, tally)
        picks = rng.integers(0, max(len(moves), 1), steps, np.uint32)
        luck = rng.standard_exponential(steps, np.float32)
        walk(self._language, puzzle, self._walker, samples, ladder, moves, picks, luck)
        stored, worded = tally
        per_step = 50 + len(puzzle.grams) / len(self.key) * (7 if order > 4 else 3)
        work = 60_000 + steps * per_step + worded * len(self._text) * (25 if puzzle.spaced else 220)
        return Walk(self._keys[:stored, :-2].copy(), samples.scores[:stored], work)

    def score(self) -> float:
        """The score of the present key."""
        stay = np.zeros((0, 2), np.int64)
        rng = np.random.default_rng(0)
        return float(self.walk(rng, stay, self._table.ndim, [(1, 1, 0)]).scores[0])

    def word_starts(self) -> list[int]:
        """Where words start in a text without spaces, under the present key."""
        self._walker.memo[:] = 0
        self.score()
        origins = self._walker.lattice.origins.ravel().tolist()
        starts, at = [], origins[-2]
        while at >= 2:
            starts.append(at // 2 - 1)
            at = origins[at]
        return starts[::-1]
