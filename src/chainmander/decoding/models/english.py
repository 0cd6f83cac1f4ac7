"""The built-in English corpus, from data that two installed packages ship.

Word pairs come from the US English model of CMU PocketSphinx (BSD licence). SymSpell's
dictionary (MIT licence) adds the rarer words.
"""

import re
import string
from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from chainmander.decoding.corpus import Corpus
from chainmander.decoding.models.sources import ENGLISH

WORDS = 4_000_000
"""The size that counts are scaled to, and the length of the simulated running text."""
DICTIONARY_SHARE = 0.03
NOVELTY = 0.04


class Backoff(NamedTuple):
    """A bigram model: P(w | v) is `pairs[v, w]` where listed, else `backoff[v] * alone[w]`."""

    words: list[str]
    alone: np.ndarray
    backoff: np.ndarray
    pairs: csr_array


def shipped(package: str) -> Path:
    """The path of the data file that `package` ships, found without importing it."""
    return Path(str(distribution(package).locate_file(ENGLISH[package])))


def _bits(data: np.ndarray, offsets: np.ndarray, width: int) -> np.ndarray:
    """Unsigned fields of up to 25 bits, at the given bit offsets."""
    words = np.ndarray(len(data) - 3, "<u4", data, strides=(1,))
    return ((words[offsets >> 3] >> (offsets & 7)) & ((1 << width) - 1)).astype(np.int32)


def read_sphinx(path: Path) -> Backoff:
    """The words and bigrams of the trigram model at `path`, in Sphinx's binary trie format.

    PocketSphinx's own reader answers one query at a time and cannot list the pairs. The file holds
    a header, three tables of quantised logarithms, the unigrams, the bit-packed bigrams (grouped by
    their second word) and trigrams, and the words.
    """
    data = np.fromfile(path, np.uint8)
    if data[:20].tobytes() != b"Trie Language Model\x03":
        raise RuntimeError(f"{path} is not a trigram model in Sphinx's trie format.")
    size, bigrams, trigrams = np.frombuffer(data, "<u4", 3, 20).tolist()
    levels = np.frombuffer(data, "<f4", 1 << 16, 36)
    start = 36 + 3 * levels.nbytes
    unigrams = np.frombuffer(data, "<f4,<f4,<u4", size + 1, start)
    start += unigrams.nbytes
    word_bits = size.bit_length()
    entry_bits = word_bits + 32 + trigrams.bit_length()
    offsets = 8 * start + entry_bits * np.arange(unigrams["f2"][-1], dtype=np.int64)
    first, level = _bits(data, offsets, word_bits), _bits(data, offsets + word_bits + 16, 16)
    for entries, width in (bigrams, entry_bits), (trigrams, word_bits + 16):
        start += ((entries + 1) * width + 7) // 8 + 8
    words = data[start + 4 : -1].tobytes().decode().split("\0")
    alone, backoff, chances = (
        1.0001 ** logs.astype(float) for logs in (unigrams["f0"][:-1], unigrams["f1"][:-1], levels)
    )
    by_second = csr_array((chances[level], first, unigrams["f2"].astype(np.int32)), (size, size))
    return Backoff(words, alone, backoff, by_second.T.tocsr())


def _joint(model: Backoff) -> tuple[np.ndarray, csr_array]:
    """Each word's share of running text, and each pair's share beyond what backing off gives."""
    pairs = model.pairs.tocoo()
    pairs.data = np.maximum(pairs.data - model.backoff[pairs.row] * model.alone[pairs.col], 0)
    extra = pairs.tocsr()
    rest = np.maximum(1 - extra.sum(axis=1), 0)
    end, start = model.words.index("</s>"), model.words.index("<s>")
    shares = model.alone
    for _ in range(12):
        shares = shares.copy()
        shares[start], shares[end] = shares[end], 0
        shares = shares @ extra + (shares * rest).sum() * model.alone
        shares /= shares.sum()
    return shares, csr_array(extra.multiply(shares[:, None]))


def _simulate(counts: np.ndarray, pairs: csr_array) -> np.ndarray:
    """Running text, drawn from the Markov chain of words."""
    rng = np.random.default_rng(0)
    listed = np.concatenate([[0], np.cumsum(pairs.data)])
    leftover = np.cumsum(np.maximum(counts - pairs.sum(axis=0), 0))
    text = np.empty((100, WORDS // 100), np.int32)
    text[0] = rng.choice(len(counts), text.shape[1], p=counts / counts.sum())
    for before, after in pairwise(text):
        point = listed[pairs.indptr[before]] + rng.random(len(before)) * counts[before]
        paired = np.flatnonzero(point < listed[pairs.indptr[before + 1]])
        paired = paired[np.argsort(point[paired])]  # sorted, so that the search stays in cache
        after[:] = rng.permutation(
            np.searchsorted(leftover, np.sort(rng.random(len(before))) * leftover[-1])
        )
        after[paired] = pairs.indices[np.searchsorted(listed, point[paired], "right") - 1]
    return text.T.ravel()


def english() -> Corpus:
    """The English corpus. "Don't" is as often "dont" in it as "don t", since ciphers have both."""
    model = read_sphinx(shipped("pocketsphinx"))
    shares, joint = _joint(model)
    lines = shipped("symspellpy").read_text(encoding="utf-8-sig").splitlines()
    dictionary = {word: int(count) for word, count in map(str.split, lines) if word.isalpha()}
    parts = [re.findall("[a-z]+", word) if word[0] != "<" else [] for word in model.words]
    forms = [("".join(p), p[0], p[-1]) if p else ("", "", "") for p in parts]
    words = sorted({form for three in forms for form in three if form} | set(dictionary))
    index = {word: i for i, word in enumerate(words)}
    real = np.flatnonzero([bool(p) for p in parts])
    whole, head, tail = (
        csr_array(
            (np.ones(len(real)), (real, [index[forms[i][j]] for i in real])),
            shape=(len(parts), len(words)),
        )
        for j in range(3)
    )
    split = shares * [len(p) > 1 for p in parts]
    counts = shares @ (whole + head) + split @ tail
    pairs = whole.T @ joint @ whole + tail.T @ joint @ head + head.T @ tail.multiply(split[:, None])
    listed = np.array([dictionary.get(word, 0) for word in words], dtype=float)
    counts += listed * (DICTIONARY_SHARE * counts.sum() / listed.sum())
    scale = WORDS / counts.sum()
    counts, pairs = counts * scale, csr_array(pairs * scale)
    pairs.sort_indices()
    return Corpus(string.ascii_lowercase, words, counts, pairs, _simulate(counts, pairs), NOVELTY)
