"""The default method's kernels, against sums and enumerations written here."""

from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainmander.decoding.corpus import from_text
from chainmander.decoding.kernels.model_arrays import PER_NAT
from chainmander.decoding.models.cached import language_model
from chainmander.decoding.models.training import train
from chainmander.decoding.search.metropolis import WEIGHTS, Chain


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A language of four letters."""
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("aabbcd"), rng.integers(1, 5))) for _ in range(400)]
    path = tmp_path_factory.mktemp("corpus") / "words.txt"
    path.write_text(" ".join(words))
    return language_model(path)


def character_cost(model, plain, spaced):
    table = model.spaced if spaced else model.unspaced
    padded = [-1] * (table.ndim - 1) + list(plain)
    return sum(int(table[tuple(padded[i : i + table.ndim])]) for i in range(len(plain)))


def emission(text, key):
    """Minus the log-likelihood of the symbols, given their letters."""
    symbols, letters = Counter(text), Counter(key[symbol] for symbol in text)
    return -sum(n * np.log(n / letters[key[symbol]]) for symbol, n in symbols.items())


def chain_of(model, text, spaced, homophonic):
    return Chain(model, np.array(text), np.zeros(len(text), bool), 3, spaced, homophonic)


MOVES = np.array(list(product(range(3), range(1, 5))))


@pytest.mark.parametrize(("spaced", "homophonic"), [(True, False), (False, False), (False, True)])
def test_walk__samples_the_enumerated_law(model, spaced, homophonic):
    text = [0, 1, 3, 0, 2, 1, 3, 2] if spaced else [0, 1, 0, 2, 1, 1, 2]
    chain, (a, b) = chain_of(model, text, spaced, homophonic), (0.25, 0.45)
    keys = list(product(range(1, 5), repeat=3) if homophonic else permutations(range(1, 5), 3))
    logs = []
    for key in keys:
        chain.key[:] = key
        characters = character_cost(model, [(*key, 0)[symbol] for symbol in text], spaced)
        emitted = PER_NAT * emission(text, key) if homophonic else 0
        words = (chain.score() - WEIGHTS[0] * characters - WEIGHTS[2] * emitted) / WEIGHTS[1]
        logs.append(-(a * characters + b * words + (a + b) * emitted) / PER_NAT)
    law = np.exp(logs) / np.exp(logs).sum()
    rng, seen, draws = np.random.default_rng(1), Counter(), 8000
    for _ in range(draws):
        chain.walk(rng, MOVES, 5, [(a, b, 150)])
        seen[tuple(chain.key.tolist())] += 1
    expected = draws * law
    chi_square = np.sum((np.array([seen[key] for key in keys]) - expected) ** 2 / expected)
    assert law.max() > 2 / len(keys)
    assert chi_square < len(keys) + 4 * np.sqrt(2 * len(keys))


@given(st.lists(st.integers(0, 4), max_size=30), st.booleans(), st.booleans(), st.integers(0, 99))
def test_walk__keeps_scores_equal_to_scores_from_scratch(model, rest, spaced, homophonic, seed):
    text = [0, 1, 2, *(symbol for symbol in rest if spaced or symbol != 3)]
    chain = chain_of(model, text, spaced, homophonic)
    chain.key[:] = 1, 2, 3
    walk = chain.walk(np.random.default_rng(seed), MOVES, 5, [(0.1, 0.1, 300)], np.inf)
    for key, score in zip(walk.keys, walk.scores, strict=True):
        fresh = chain_of(model, text, spaced, homophonic)
        fresh.key[:] = key
        assert fresh.score() == pytest.approx(score)
        assert homophonic or len(set(key.tolist())) == 3


def test_train__gives_distributions(model):
    for table in model.spaced, model.unspaced:
        totals = np.exp(table[..., :-1] / -PER_NAT).sum(axis=-1)
        assert totals == pytest.approx(1, abs=0.07)


def test_train__prefers_the_pairs_that_the_corpus_has():
    model = train(from_text("ab cd ba dc " * 100, "test"))
    frozen = [*model[2:4], *model.lexicon]
    for array in frozen:
        array.flags.writeable = False

    def score(plain):
        text = np.array(["abcd ".index(letter) for letter in plain])
        chain = Chain(model, text, np.zeros(len(text), bool), 4, True, False)
        chain.key[:] = 1, 2, 3, 4
        return chain.score()

    assert score(" ab cd ba ") + 5 < score(" ab ba cd ") < score(" ac bd ca ") - 5
