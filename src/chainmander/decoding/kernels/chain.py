"""Kernels: the Metropolis-Hastings chain on keys.

A key gives each symbol a letter. A move gives one symbol another letter; unless the key is
homophonic, the symbol that had that letter takes the old one, so the move is a swap. The chain's
target is proportional to exp(-a * character cost - b * word cost). Each move is tested on the
character n-grams that it changes, and only if it passes, on the words: the delayed acceptance of
Christen and Fox (2005), which leaves the target as it is.
"""

from typing import NamedTuple

import numpy as np

from chainmander.decoding.kernels.words import Language, Lattice, spaced_cost, unspaced_cost, widen
from chainmander.jit import entry, inlined, kernel

NOBODY = -1


class IndexedText(NamedTuple):
    """A ciphertext, indexed for the chain. Two fixed symbols, a break and the edge, come last."""

    text: np.ndarray
    table: np.ndarray
    """The flattened n-gram costs."""
    place: np.ndarray
    """(symbols, positions): what a symbol's letter counts for in the n-gram that ends there."""
    starts: np.ndarray
    grams: np.ndarray
    """`grams[starts[s] : starts[s + 1]]` are the n-grams that hold symbol `s`."""
    counts: np.ndarray
    emission: np.ndarray
    """n log n for each n, as a cost. Sums of these give the emission cost: minus the
    log-likelihood of the symbols given their letters, which is 0 unless symbols share a letter."""
    zobrist: np.ndarray
    """(symbols, letters): random numbers whose exclusive or is a key's Zobrist fingerprint."""
    spaced: bool
    homophonic: bool


class ChainState(NamedTuple):
    """The chain's state, and its working space."""

    key: np.ndarray
    holders: np.ndarray
    """For each letter, the symbol that has it."""
    uses: np.ndarray
    """For each letter, how often it occurs."""
    codes: np.ndarray
    costs: np.ndarray
    plain: np.ndarray
    lattice: Lattice
    memo: np.ndarray
    """(slots, 2): fingerprints of keys, and their word costs."""


class Samples(NamedTuple):
    """The keys that a walk met and that are nearly as good as the best known."""

    keys: np.ndarray
    scores: np.ndarray
    weights: np.ndarray
    """How a score is made from the character cost, the word cost and the emission cost."""
    cutoff: np.ndarray
    """The score that a key must beat, and how far above the best score it is kept."""
    counters: np.ndarray
    """Keys stored, and word costs computed. The first key is the best state of the walk."""


@kernel
def _reset(cipher: IndexedText, state: ChainState) -> tuple[int, int, int]:
    """Derive the state from the key. Return its character and emission costs and fingerprint."""
    for i in range(len(cipher.text)):
        state.codes[i] = 0
    for letter in range(len(state.uses)):
        state.uses[letter], state.holders[letter] = 0, NOBODY
    characters = emission = fingerprint = 0
    for symbol in range(len(state.key)):
        letter = state.key[symbol]
        fingerprint ^= cipher.zobrist[symbol, letter]
        for j in range(cipher.starts[symbol], cipher.starts[symbol + 1]):
            state.codes[cipher.grams[j]] += cipher.place[symbol, cipher.grams[j]] * letter
        if symbol < len(cipher.counts):
            state.holders[letter] = symbol
            state.uses[letter] += cipher.counts[symbol]
            emission -= cipher.emission[cipher.counts[symbol]]
    for i in range(len(cipher.text)):
        state.costs[i] = cipher.table[state.codes[i]]
        characters += state.costs[i]
    for letter in range(len(state.uses)):
        emission += cipher.emission[state.uses[letter]]
    return characters, emission, fingerprint


@inlined
def _change(cipher: IndexedText, state: ChainState, symbol: int, other: int, shift: int) -> int:
    """The change of character cost if `symbol`'s letter rises by `shift`, and `other`'s falls."""
    place, total = cipher.place, 0
    if other == NOBODY:
        for j in range(cipher.starts[symbol], cipher.starts[symbol + 1]):
            i = cipher.grams[np.uint64(j)]
            code = np.uint64(state.codes[i] + place[symbol, i] * shift)
            total += cipher.table[code] - state.costs[i]
        return total
    for j in range(cipher.starts[symbol], cipher.starts[symbol + 1]):
        i = cipher.grams[np.uint64(j)]
        code = np.uint64(state.codes[i] + (place[symbol, i] - place[other, i]) * shift)
        total += cipher.table[code] - state.costs[i]
    for j in range(cipher.starts[other], cipher.starts[other + 1]):
        i = cipher.grams[np.uint64(j)]
        code = np.uint64(state.codes[i] + (place[symbol, i] - place[other, i]) * shift)
        total += (cipher.table[code] - state.costs[i]) * (place[symbol, i] == 0)
    return total


@inlined
def _emission_change(cipher: IndexedText, state: ChainState, symbol: int, letter: int) -> int:
    price, count = cipher.emission, cipher.counts[symbol]
    left, joined = state.uses[state.key[symbol]], state.uses[letter]
    return price[left - count] - price[left] + price[joined + count] - price[joined]


@inlined
def _commit(cipher: IndexedText, state: ChainState, symbol: int, old: int, new: int) -> None:
    """Bring the state into line with one symbol's new letter."""
    state.uses[old] -= cipher.counts[symbol]
    state.uses[new] += cipher.counts[symbol]
    state.holders[new] = symbol
    if state.holders[old] == symbol:
        state.holders[old] = NOBODY
    for j in range(cipher.starts[symbol], cipher.starts[symbol + 1]):
        i = cipher.grams[np.uint64(j)]
        state.codes[i] += cipher.place[symbol, i] * (new - old)
        state.costs[i] = cipher.table[np.uint64(state.codes[i])]


@inlined
def _word_cost(
    language: Language, cipher: IndexedText, state: ChainState, fingerprint: int
) -> tuple[int, bool]:
    """The word cost of the state's key, and whether it had to be computed."""
    slot = fingerprint & (len(state.memo) - 1)
    if state.memo[slot, 0] == fingerprint:
        return state.memo[slot, 1], False
    for i in range(len(cipher.text)):
        state.plain[i] = state.key[cipher.text[i]]
    if cipher.spaced:
        total = spaced_cost(language, state.plain)
    else:
        total = unspaced_cost(language, state.plain, state.lattice)
    state.memo[slot, 0], state.memo[slot, 1] = fingerprint, total
    return total, True


@inlined
def _store(samples: Samples, row: int, key: np.ndarray, score: float) -> None:
    samples.scores[row] = score
    for symbol in range(len(key)):
        samples.keys[row, symbol] = key[symbol]


@inlined
def _record(samples: Samples, key: np.ndarray, costs: tuple[int, int, int], fresh: bool) -> None:
    weights = samples.weights
    score = weights[0] * costs[0] + weights[1] * costs[1] + weights[2] * costs[2]
    samples.counters[1] += fresh
    if score < samples.scores[0]:
        _store(samples, 0, key, score)
    if fresh and score < samples.cutoff[0] and samples.counters[0] < len(samples.scores):
        _store(samples, samples.counters[0], key, score)
        samples.counters[0] += 1
        samples.cutoff[0] = min(samples.cutoff[0], score + samples.cutoff[1])


@entry
def walk(
    language: Language,
    cipher: IndexedText,
    state: ChainState,
    samples: Samples,
    schedule: np.ndarray,
    moves: np.ndarray,
    picks: np.ndarray,
    thresholds: np.ndarray,
) -> None:
    """Run the chain through an annealing schedule, changing `state` and `samples` in place.

    Args:
        language: The model of words.
        cipher: The text, with its character n-grams.
        state: The key to start from, and working space.
        samples: Where good keys are kept.
        schedule: Shaped (stage, 3): the weights a and b, and the step at which the stage ends.
        moves: The possible proposals, shaped (move, 2): a symbol and its new letter.
        picks: The row of `moves` that each step proposes.
        thresholds: Each step's acceptance threshold, a standard exponential draw. What is left of
            one after the first test is exponential again, and serves for the second.
    """
    key, zobrist, step = state.key, cipher.zobrist, 0
    characters, emission, fingerprint = _reset(cipher, state)
    for stage in range(len(schedule)):
        a, b, first, step = schedule[stage, 0], schedule[stage, 1], step, int(schedule[stage, 2])
        words = new_words = 0
        if b:
            words, fresh = _word_cost(language, cipher, state, fingerprint)
            _record(samples, key, (characters, words, emission), fresh)
        for i in range(first, step):
            symbol, new = moves[picks[i], 0], moves[picks[i], 1]
            old = widen(key[symbol])
            if new == old:
                continue
            other = NOBODY if cipher.homophonic else state.holders[new]
            change = _change(cipher, state, symbol, other, new - old)
            emitted = _emission_change(cipher, state, symbol, new) if cipher.homophonic else 0
            rise = a * change + (a + b) * emitted
            if rise > thresholds[i]:
                continue
            proposed = fingerprint ^ zobrist[symbol, old] ^ zobrist[symbol, new]
            key[symbol] = new
            if other != NOBODY:
                proposed ^= zobrist[other, old] ^ zobrist[other, new]
                key[other] = old
            if b:
                new_words, fresh = _word_cost(language, cipher, state, proposed)
                _record(samples, key, (characters + change, new_words, emission + emitted), fresh)
                if b * (new_words - words) > thresholds[i] - max(rise, 0.0):
                    key[symbol] = old
                    if other != NOBODY:
                        key[other] = new
                    continue
            _commit(cipher, state, symbol, old, new)
            if other != NOBODY:
                _commit(cipher, state, other, new, old)
            characters, emission = characters + change, emission + emitted
            words, fingerprint = new_words, proposed
