"""The experiment of David Austin's "Decoding, Gerrymanders, and Markov Chains" (2022).

A key's plausibility is the product, over the message's bigrams, of T(x, y): the probability that
letter x is followed by letter y. The chain proposes to swap two symbols' letters.
"""

from dataclasses import replace

import numpy as np

from chainmander.decoding.kernels.bigram_chain import swap_steps
from chainmander.decoding.kernels.model_arrays import SPACE
from chainmander.decoding.result import SUCCESS, Decoding, Experiment, Runs
from chainmander.decoding.search.key_search import Search
from chainmander.decoding.verdict import conclude, excerpt
from chainmander.digests import stream_seed

SHOWN_STEPS = 1000, 2500
TRACE_POINTS = 100


def transitions(bigrams: np.ndarray) -> np.ndarray:
    """The matrix T of the probability that one letter follows another.

    Args:
        bigrams: How often each letter follows each, shaped (first letter, second letter).

    Returns:
        An array of that shape whose rows sum to 1. One is added to every count, so that no bigram
        is impossible.
    """
    return (bigrams + 1) / (bigrams + 1).sum(axis=1, keepdims=True)


def _without_spaces(bigrams: np.ndarray) -> np.ndarray:
    """The counts once spaces are gone, if a word's last letter says nothing of the next."""
    joined = bigrams + np.outer(bigrams[:, SPACE], bigrams[SPACE]) / bigrams[SPACE].sum()
    joined[SPACE] = joined[:, SPACE] = 0
    return joined


def _plausibility(counts: np.ndarray, logs: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The log-plausibility of each key, given the counts of the symbols' bigrams."""
    first, second = np.nonzero(counts)
    return (logs[keys[:, first], keys[:, second]] * counts[first, second]).sum(axis=1)


def advance(
    counts: np.ndarray,
    logs: np.ndarray,
    keys: np.ndarray,
    movable: int,
    steps: int,
    rng: np.random.Generator,
) -> None:
    """Run the article's chain from each of several keys, changing them in place.

    Args:
        counts: How often each symbol follows each in the message, shaped (symbol, symbol).
        logs: The logarithms of `transitions`, shaped (letter, letter).
        keys: Each symbol's letter, shaped (run, symbol).
        movable: How many of the first symbols may swap their letters.
        steps: How many swaps each run proposes.
        rng: The source of the proposals and of their acceptance thresholds.
    """
    first = rng.integers(0, movable, (len(keys), steps))
    second = (first + rng.integers(1, movable, first.shape)) % movable
    thresholds = rng.standard_exponential(first.shape)
    swap_steps(counts, logs, keys, np.stack([first, second], axis=-1), thresholds)


class _BigramProblem:
    """The message as the article sees it: as many symbols as letters, some of them unused."""

    def __init__(self, search: Search) -> None:
        self.search, reading, bigrams = search, search.reading, search.model.bigrams
        self.used, self.movable, size = len(reading.symbols), len(search.letters), len(bigrams)
        text = np.where(reading.text == self.used, size - 1, reading.text)  # a kept space is last
        self.counts = np.zeros((size, size))
        np.add.at(self.counts, (text[:-1], text[1:]), 1)
        self.logs = np.log(
            transitions(_without_spaces(bigrams) if reading.spaces == "removed" else bigrams)
        )

    def keys(self, letters: np.ndarray) -> np.ndarray:
        """Keys from rows of letters for the first symbols. The rest, if kept, is the space."""
        return np.pad(letters, [(0, 0), (0, len(self.counts) - letters.shape[1])]).astype(np.int64)

    def frequency_key(self) -> np.ndarray:
        symbols = np.pad(self.search.reading.counts, (0, self.movable - self.used))
        letters = self.search.letters
        letters = letters[
            np.argsort(-self.search.model.bigrams.sum(axis=1)[letters], kind="stable")
        ]
        key = np.empty(self.movable, np.int64)
        key[np.argsort(-symbols, kind="stable")] = letters
        return key

    def errors(self, keys: np.ndarray) -> np.ndarray:
        wrong = (keys[:, : self.used] != self.search.key) @ self.search.reading.counts
        return wrong / len(self.search.reading.text)

    def text(self, key: np.ndarray) -> str:
        return excerpt(self.search.reading, self.search.model, key[: self.used])


def _runs(
    problem: _BigramProblem, keys: np.ndarray, stops: list[int], rng: np.random.Generator
) -> Runs:
    trace, kept = [], {}
    for steps, stop in zip(np.diff(stops, prepend=0).tolist(), stops, strict=True):
        advance(problem.counts, problem.logs, keys, problem.movable, steps, rng)
        trace.append(_plausibility(problem.counts, problem.logs, keys))
        if stop in (*SHOWN_STEPS, stops[-1]):
            kept[stop] = keys.copy()
    errors = problem.errors(keys)
    early = problem.errors(kept.get(SHOWN_STEPS[-1], keys))
    shown = int(np.argmax((errors < SUCCESS) * (1 + (early < SUCCESS))))
    return Runs(
        errors=errors.round(4).tolist(),
        success_rate=float(np.mean(errors < SUCCESS)),
        trace=np.transpose(trace).round(2).tolist(),
        shown=shown,
        texts={str(stop): problem.text(then[shown]) for stop, then in kept.items()},
    )


def experiment(search: Search, runs: int, steps: int, seed: int) -> Decoding:
    """Run the article's chain from random and from frequency-matched keys.

    Args:
        search: The default method's finished search. Errors are counted against its key.
        runs: How often the chain runs from each kind of start.
        steps: The length of each run.
        seed: The same seed gives the same result.

    Returns:
        The decoding under the most plausible key on which a run ended, with its `experiment`.
    """
    problem = _BigramProblem(search)
    rngs = [np.random.default_rng(stream_seed(seed, "article", n)) for n in ("random", "frequency")]
    matched = problem.frequency_key()
    starts = {
        "random": problem.keys(rngs[0].permuted(np.tile(search.letters, (runs, 1)), axis=1)),
        "frequency": problem.keys(np.tile(matched, (runs, 1))),
    }
    evenly = np.linspace(0, steps, TRACE_POINTS + 1, dtype=int).tolist()
    stops = sorted({*evenly, *(step for step in SHOWN_STEPS if step < steps)})
    results = {
        name: _runs(problem, keys, stops, rng)
        for (name, keys), rng in zip(starts.items(), rngs, strict=True)
    }
    ends = np.vstack(list(starts.values()))
    best = ends[np.argmax(_plausibility(problem.counts, problem.logs, ends)), : problem.used]
    reference = problem.keys(search.key[None])
    found = Experiment(
        reference=problem.text(search.key),
        reference_verdict=conclude(search, search.evidence).verdict,
        reference_plausibility=round(
            _plausibility(problem.counts, problem.logs, reference).item(), 2
        ),
        frequency_text=problem.text(matched),
        frequency_error=round(problem.errors(matched[None]).item(), 4),
        best_error=round(problem.errors(best[None]).item(), 4),
        trace_steps=stops,
        starts=results,
    )
    return replace(
        conclude(search, search.bayes_factor(search.score_of(best)), best), experiment=found
    )
