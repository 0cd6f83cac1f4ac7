"""The search for one reading's key: tempered walks from many starts, until they agree."""

from collections.abc import Mapping

import numpy as np

from chainmander.decoding.evidence import Evidence, Judge
from chainmander.decoding.hints import Hints, Pins
from chainmander.decoding.kernels.model_arrays import SPACE, Model
from chainmander.decoding.readings import Reading
from chainmander.decoding.search.puzzles import NEARLY_AS_GOOD, Chain, Rung, Walk

STARTS = 6
"""Random starts in a round."""
FINISHED = 2
"""How many of them go on to be judged on words."""
REHEATED = 2
"""How many earlier keys are melted a little and cooled again."""
EXAMPLES = 12
"""How often each symbol is to be seen in the excerpts of a long text."""


def excerpts(reading: Reading, length: int) -> np.ndarray:
    """Places in the text to search on: passages from all over, and each rare symbol's contexts."""
    text = reading.text
    if len(text) <= 2 * length:
        return np.arange(len(text))
    chosen = np.zeros(len(text), bool)
    for start in np.linspace(0, len(text) - length // 4, 4, dtype=int):
        chosen[start : start + length // 4] = True
    seen = np.bincount(text[chosen], minlength=len(reading.symbols))[: len(reading.symbols)]
    for symbol in np.flatnonzero(seen < np.minimum(reading.counts, EXAMPLES // 2)):
        places = np.flatnonzero(text == symbol)
        for place in places[:: -(-len(places) // EXAMPLES)]:
            chosen[max(place - 12, 0) : place + 13] = True
    return np.flatnonzero(chosen)


class Search:
    """The keys found so far for one reading, under a one-to-one or a homophonic key."""

    def __init__(
        self, reading: Reading, model: Model, homophonic: bool, hints: list[str], seed: int
    ) -> None:
        self.reading, self.model, self.homophonic = reading, model, homophonic
        self.hints = Hints(hints, reading, model.letters, homophonic)
        self.letters = np.arange(SPACE + (reading.spaces != "enciphered"), len(model.letters))
        self.hinted = bool(hints)
        self.work = 0.0
        self.restarts = 0
        self._rng = np.random.default_rng(seed)
        symbols = len(reading.symbols)
        places = excerpts(reading, 25 * symbols if homophonic else 400)
        cuts = np.flatnonzero(np.diff(places) > 1) + 1
        self.text = np.insert(reading.text[places], cuts, symbols + 1)
        breaks = np.insert(reading.breaks[places], cuts, False)
        spaced = reading.spaces != "removed"
        self._chain = Chain(model, self.text, breaks, symbols, spaced, homophonic)
        self.judge = self.judge_of(self.text)
        self._counts = np.bincount(self.text, minlength=symbols)[:symbols]
        self._every_move = np.argwhere(np.ones((symbols, len(self.letters))))
        self._every_move[:, 1] += self.letters[0]
        self._found: dict[bytes, float] = {}
        self._ends: list[np.ndarray] = []
        self._elite: dict[bytes, float] = {}
        self.key, self.score = self._chain.key.copy(), np.inf

    def _pin(self, pins: Pins) -> np.ndarray:
        """Make the chain's key obey the pins, and return the moves that keep it so."""
        key, moves = self._chain.key, self._every_move
        for symbol, letter in pins.items():
            if not self.homophonic:
                key[key == letter] = key[symbol]
            key[symbol] = letter
        if pins:
            taken = [] if self.homophonic else list(pins.values())
            moves = moves[~np.isin(moves[:, 0], list(pins)) & ~np.isin(moves[:, 1], taken)]
        return np.ascontiguousarray(moves)

    def _walk(self, moves: np.ndarray, order: int, rungs: list[Rung], keep: bool = False) -> Walk:
        """Walk; the rungs give their steps in sweeps, each as long as there are moves."""
        rungs = [(a, b, sweeps * len(moves)) for a, b, sweeps in rungs]
        walk = self._chain.walk(self._rng, moves, order, rungs, self.score if keep else -np.inf)
        self.work += walk.work
        return walk

    def _shuffle(self) -> None:
        key = self._chain.key
        key[:] = self._rng.choice(self.letters, len(key), replace=self.homophonic)

    def _cool(self, moves: np.ndarray, fresh: bool) -> float:
        """Cool the key on characters alone, first on trigrams, whose landscape is smoother.

        The weights sit near the point at which a key freezes, which falls as the text grows.
        """
        if self.homophonic:
            heat = max(0.7, len(self.text) / len(self.key) / 8)
            weights = (0.3, 0.34, 0.39, 0.45, 0.55) if fresh else (0.38, 0.5)
            self._walk(moves, 4, [(a / heat, 0, 50) for a in weights])
            return self._walk(moves, 5, [(0.6 / heat, 0, 10), (1, 0, 3), (1, 1, 0)]).scores[0]
        heat = max(1, len(self.text) / 64) ** 0.8
        if fresh:
            self._walk(moves, 3, [(0.55 / heat, 0, 6), (0.7 / heat, 0, 5)])
        rungs = [(0.45 / heat**0.5, 0, 7)] if fresh else [(0.4 / heat, 0, 8), (0.5, 0, 5)]
        return self._walk(moves, 4, [*rungs, (1, 1, 0)]).scores[0]

    def _finish(self, rungs: list[Rung] | None = None) -> np.ndarray:
        """Walk on words too, keep the good keys met, and return the best."""
        moves = self._pin(self.hints.pins(self._rng, np.append(self._chain.key, SPACE)))
        if rungs is None:
            short = self.reading.spaces != "removed" and len(self.text) < 100
            rungs = [(0.25, 0.38, 8), (0.3, 0.6, 2)] if short else [(0.4, 0.3, 4)]
        walk = self._walk(moves, 5, rungs, keep=True)
        self._found.update(zip(map(np.ndarray.tobytes, walk.keys), walk.scores, strict=True))
        best = int(np.argmin(walk.scores))
        self._elite[walk.keys[best].tobytes()] = walk.scores[best]
        if walk.scores[best] < self.score:
            self.key, self.score = walk.keys[best], float(walk.scores[best])
        return walk.keys[best]

    def _best_ends(self, most: int) -> list[np.ndarray]:
        best = sorted(self._elite, key=self._elite.__getitem__)[:most]
        return [np.frombuffer(key, np.uint8) for key in best]

    def round(self) -> None:
        """Cool several random keys, finish the best of them, and reheat a good earlier one."""
        cooled = []
        for start in range(2 if self.homophonic else STARTS):
            self._shuffle()
            pins = self.hints.pins(self._rng) if start % 2 else self.hints.known
            cooled.append((self._cool(self._pin(pins), True), self._chain.key.copy()))
        self.restarts += len(cooled)
        cooled.sort(key=lambda pair: pair[0])
        finished = 1 if self.homophonic else FINISHED
        self._ends += [key for _, key in cooled[finished:]]
        for _, key in cooled[:finished]:
            self._chain.key[:] = key
            self._ends.append(self._finish())
        for _ in range(1 if self.homophonic else REHEATED):
            elite = self._best_ends(4)
            self._chain.key[:] = elite[self._rng.integers(len(elite))]
            self._cool(self._pin(self.hints.known), False)
            self._finish()

    def adopt(self, key: Mapping[str, int]) -> None:
        """Try the key that another reading found."""
        self._shuffle()
        shared = {i: key.get(symbol, -1) for i, symbol in enumerate(self.reading.symbols)}
        self._pin({i: letter for i, letter in shared.items() if letter in self.letters})
        self._finish([(0.6, 0.4, 3)])

    def sample(self) -> None:
        """Sample around the best keys, warm at first so that rare symbols can trade in threes."""
        for place in 0, 1, 2, 0:
            key = self._best_ends(place + 1)[-1]
            if self._elite[key.tobytes()] < self.score + NEARLY_AS_GOOD / 2:
                self._chain.key[:] = key
                self._finish([(0.2, 0.2, 5), (0.15, 0.45, 2), (0.15, 0.85, 2)])

    def judge_of(self, text: np.ndarray) -> Judge:
        symbols = len(self.reading.symbols)
        return Judge(text, symbols, len(self.letters), self.homophonic, self.hints.fixed)

    def score_of(self, key: np.ndarray) -> float:
        self._chain.key[:] = key
        return self._chain.score()

    @property
    def evidence(self) -> Evidence:
        return self.judge(self.score)

    @property
    def standing(self) -> float:
        """The evidence, carried over from the excerpts to the whole text."""
        return self.evidence.total + self.evidence.fit * (len(self.reading.text) - len(self.text))

    @property
    def agreeing(self) -> int:
        """How many random starts ended on the best key, but for a tenth of the text."""
        if not self._ends:
            return 0
        same = (np.array(self._ends) == self.key) @ self._counts
        return int(np.sum(same >= 0.9 * self._counts.sum()))

    def samples(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct good keys and their scores, the best first."""
        good = sorted((s, k) for k, s in self._found.items() if s < self.score + NEARLY_AS_GOOD)
        keys = np.frombuffer(b"".join(key for _, key in good), np.uint8).reshape(len(good), -1)
        return keys, np.array([score for score, _ in good])
