"""Kernels: the cost of a text as a sequence of words.

A text is an array of letters with an edge at either end. A word beside an edge may have been cut.
"""

from typing import Any, NamedTuple

import numpy as np

from chainmander.decoding.kernels.model_arrays import (
    COST_BITS,
    DEAD,
    NO_WORD,
    PAIR_MULTIPLIER,
    PER_NAT,
    ROOT,
    SPACE,
    Lexicon,
)
from chainmander.jit import inlined, kernel

CUT_START = 3 * PER_NAT
CUT_END = 3 * PER_NAT // 2
DOUBLE_SPACE = 6 * PER_NAT
LONGEST_NEW_WORD = 12
NEVER = 1 << 29

widen: Any = np.int64
"""Gives narrow integers one type, so that each kernel is compiled once."""


class Language(NamedTuple):
    """A model as kernels see it."""

    lexicon: Lexicon
    spaced: np.ndarray
    """The n-gram costs of running text, flattened."""
    size: int
    """The number of letters, with the space and the edge."""


class Lattice(NamedTuple):
    """The two cheapest ways to end a word before each position of a text without spaces."""

    breaks: np.ndarray
    """Whether a word must end there."""
    costs: np.ndarray
    words: np.ndarray
    origins: np.ndarray
    """Where that word began, times two, plus which of the two ways led there."""


def new_lattice(breaks: np.ndarray) -> Lattice:
    """An empty lattice for a text. `breaks` says where in it a word must end."""
    return Lattice(breaks, *np.zeros((3, len(breaks), 2), np.int32))


@inlined
def _after(lexicon: Lexicon, before: int, word: int) -> int:
    """The cost of `word` after `before`; of `NO_WORD`, the cost of a new word but its spelling."""
    if before == NO_WORD:
        return lexicon.alone[word]
    if word != NO_WORD:
        number = before * len(lexicon.alone) + word
        home = (number * PAIR_MULTIPLIER >> 24) & (len(lexicon.buckets) - 2)
        for i in range(lexicon.buckets[home], lexicon.buckets[home + 1]):
            if lexicon.pairs[i] >> COST_BITS == number:
                return lexicon.pairs[i] & ((1 << COST_BITS) - 1)
    return lexicon.backoff[before] + lexicon.unpaired[word]


@kernel
def _as_ending(language: Language, text: np.ndarray, start: int, end: int) -> int:
    """The cost of some letters as the end of a word whose start was cut off."""
    size, cells = language.size, len(language.spaced)
    code, total = cells - 1, CUT_START - language.spaced[cells - size + SPACE]
    for i in range(start, end + 1):
        code = (code * size + (text[i] if i < end else SPACE)) % cells
        total += language.spaced[code]
    return total


@kernel
def _at_edge(language: Language, text: np.ndarray, start: int, end: int, node: int) -> int:
    """The cost of the letters from `start` to `end` as a word that an edge has cut."""
    edge, least = language.size - 1, NEVER
    if text[start - 1] == edge:
        least = _as_ending(language, text, start, end)
    if text[end] == edge and node != DEAD:
        least = min(least, CUT_END + language.lexicon.trie[node, edge])
    return least


@inlined
def _spelled(language: Language, last: tuple[int, int, int], letter: int) -> int:
    size = language.size
    return language.lexicon.spelling[((last[0] * size + last[1]) * size + last[2]) * size + letter]


@kernel
def spaced_cost(language: Language, text: np.ndarray) -> int:
    """The cost in `language` of the words of `text`, an array of letters with spaces."""
    lexicon, edge = language.lexicon, language.size - 1
    total, before, start = 0, NO_WORD, 1
    node, last, spelling = ROOT, (edge, edge, SPACE), 0
    for i in range(1, len(text)):
        letter = widen(text[i])
        if letter not in (SPACE, edge):
            node = lexicon.trie[node, letter]
            spelling += _spelled(language, last, letter)
            last = (last[1], last[2], letter)
            continue
        if i > start:
            word = widen(lexicon.trie[node, SPACE])
            least = _after(lexicon, before, NO_WORD) + spelling + _spelled(language, last, letter)
            if word != NO_WORD:
                least = min(least, _after(lexicon, before, word))
            if letter == edge or text[start - 1] == edge:
                cut = _at_edge(language, text, start, i, node)
                least, word = (cut, NO_WORD) if cut < least else (least, word)
            total, before = total + least, word
        elif letter == SPACE and text[i - 1] == SPACE:
            total += DOUBLE_SPACE
        before = NO_WORD if letter == edge else before
        start, node, last, spelling = i + 1, ROOT, (edge, edge, SPACE), 0
    return total


@inlined
def _offer(lattice: Lattice, end: int, total: int, word: int, origin: int) -> None:
    """Keep a way to reach `end` if it is among the best two."""
    costs, words, origins = lattice.costs, lattice.words, lattice.origins
    if total < costs[end, 0]:
        if word != words[end, 0]:
            costs[end, 1], words[end, 1] = costs[end, 0], words[end, 0]
            origins[end, 1] = origins[end, 0]
        costs[end, 0], words[end, 0], origins[end, 0] = total, word, origin
    elif total < costs[end, 1] and word != words[end, 0]:
        costs[end, 1], words[end, 1], origins[end, 1] = total, word, origin


@inlined
def _extend(language: Language, text: np.ndarray, lattice: Lattice, start: int) -> None:
    """Offer every word that begins at `start`."""
    lexicon, edge, costs = language.lexicon, language.size - 1, lattice.costs
    node, last = ROOT, (edge, edge, SPACE)
    coined = costs[start, 0] + _after(lexicon, widen(lattice.words[start, 0]), NO_WORD)
    ways = 2 if costs[start, 1] < costs[start, 0] + 5 * PER_NAT else 1
    for end in range(start + 1, len(text)):
        letter = widen(text[end - 1])
        node = lexicon.trie[node, letter]
        coined += _spelled(language, last, letter)
        last = (last[1], last[2], letter)
        final = text[end] == edge
        ending = _spelled(language, last, edge if final else SPACE)
        _offer(lattice, end, coined + ending, NO_WORD, 2 * start)
        word = widen(lexicon.trie[node, SPACE])
        if word != NO_WORD:
            for way in range(ways):
                after = _after(lexicon, widen(lattice.words[start, way]), word)
                _offer(lattice, end, costs[start, way] + after, word, 2 * start + way)
        if final or text[start - 1] == edge:
            cut = costs[start, 0] + _at_edge(language, text, start, end, node)
            _offer(lattice, end, cut, NO_WORD, 2 * start)
        if final or lattice.breaks[end] or (node == DEAD and end - start >= LONGEST_NEW_WORD):
            return


@kernel
def unspaced_cost(language: Language, text: np.ndarray, lattice: Lattice) -> int:
    """Divide a text without spaces into words, by a Viterbi search of beam two.

    Args:
        language: The model of words.
        text: The letters.
        lattice: Working space, whose `origins` then trace the best division.

    Returns:
        The cost of that division.
    """
    for i in range(len(text)):
        lattice.costs[i, 0] = lattice.costs[i, 1] = NEVER
        lattice.words[i, 0] = lattice.words[i, 1] = NO_WORD
    lattice.costs[0, 0] = 0
    for start in range(len(text) - 1):
        if text[start] == language.size - 1:
            _offer(lattice, start + 1, lattice.costs[start, 0], NO_WORD, 2 * start)
        else:
            _extend(language, text, lattice, start)
    return lattice.costs[len(text) - 1, 0]
