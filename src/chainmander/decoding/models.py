"""Language models, built once and kept in the cache folder."""

import os
import shutil
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from filelock import FileLock

from chainmander.cache import CACHE
from chainmander.decoding.kernels.tables import Lexicon, Model
from chainmander.decoding.sources import english_versions
from chainmander.digests import digest, file_digest, source_digest
from chainmander.errors import InputError

Files = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

LARGEST_CORPUS = 200_000_000
_BUILDERS = [f"decoding/{name}.py" for name in ("corpus", "english", "kernels/tables", "training")]
_BUILDERS += ["files/text.py"]


def _build(folder: Path, paths: Sequence[Path], alphabet: str | None) -> None:
    # SciPy is slow to import, and a model that is in the cache does not need it.
    from chainmander.decoding import corpus, english, training

    model = training.train(corpus.from_files(paths, alphabet) if paths else english.english())
    scratch = folder.with_suffix(".partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    arrays = model._asdict() | model.lexicon._asdict()
    del arrays["lexicon"]
    for name, array in arrays.items():
        np.save(scratch / name, array)
    scratch.rename(folder)


@lru_cache(maxsize=8)
def _open(folder: Path) -> Model:
    arrays = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}
    lexicon = Lexicon(*(arrays[name] for name in Lexicon._fields))
    letters = arrays["letters"].item()
    return Model(letters, arrays["bigrams"], arrays["spaced"], arrays["unspaced"], lexicon)


@lru_cache(maxsize=1)
def _english() -> Model:
    return _cached(english_versions(), [], None)


def _cached(sources: list[str], paths: Sequence[Path], alphabet: str | None) -> Model:
    folder = CACHE / "models" / digest(sources, alphabet, source_digest(*_BUILDERS))[:16]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                _build(folder, paths, alphabet)
    return _open(folder)


def language_model(corpus: Files | Model | None = None, alphabet: str | None = None) -> Model:
    """The model of one or more text files, or without any, of the built-in English."""
    if isinstance(corpus, Model):
        return corpus
    if not corpus:
        return _english()
    paths = [Path(corpus)] if isinstance(corpus, str | os.PathLike) else [*map(Path, corpus)]
    for path in paths:
        if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name too long
            raise InputError(f"There is no file {str(path)[:200]!r}. A corpus is a text file.")
    if (size := sum(path.stat().st_size for path in paths)) > LARGEST_CORPUS:
        raise InputError(
            f"The corpus has {size / 1e6:,.0f} MB, and the limit is {LARGEST_CORPUS // 10**6} MB. "
            "Use a part of it: a few books are enough."
        )
    return _cached(sorted(map(file_digest, paths)), paths, alphabet)
