"""The key under which the store keeps an ensemble: its target and seed, and none of our code.

Every release must give the same key, or an upgrade would draw finished ensembles again. So
settings left at their defaults do not count, and data counts as the graph has it, never as a
kernel lays it out.
"""

from hashlib import sha256

import numpy as np
import pandas as pd

from chainmander.config.sampling import SAMPLER_NAMES
from chainmander.config.user_code import local_sources
from chainmander.digests import digest, file_digest
from chainmander.model.numbering import canonical_numbering
from chainmander.model.terms import make_term
from chainmander.model.terms.python import Python
from chainmander.sampling.recipe import Recipe
from chainmander.sampling.store.user_data import watch_reads

_MEASURED = ("(sizes)", "(outlines)", "(shared_perim)", "area", "boundary_perim")
_BITS = 20  # of a measurement: its last digits differ between builds of the projection library


def import_paths(recipe: Recipe) -> list[str]:
    """The import paths of the Python terms of `recipe`, and of its sampler if it is external."""
    method = recipe.method
    terms = [make_term(name, entry) for name, entry in method.score.items()]
    paths = [str(term.function) for term in terms if isinstance(term, Python)]
    return paths + [method.sampler] * (method.sampler not in SAMPLER_NAMES)


def ensemble_key(recipe: Recipe) -> str:
    """A digest of the name, seed and settings of `recipe`, and of the data that its target reads.

    If it reads lengths or areas, their digest follows after a hyphen.
    """
    watch_reads(paths := import_paths(recipe))
    method, target = recipe.method, recipe.stated
    settings = method.model_dump(mode="json", exclude_defaults=True, exclude={"score"})
    terms = [
        (name, type(term).__name__, term.model_dump(mode="json", exclude_defaults=True))
        for name, term in ((n, make_term(n, entry)) for n, entry in method.score.items())
    ]
    arrays = {"(edges)": target.problem.units.edges, **target.read}
    arrays |= {
        f"(plan {name})": canonical_numbering(target.problem.given(name)) for name in recipe.plans
    }
    if (problem := target.problem).rules:  # which go by labels, as the arrays above do not
        members = np.concatenate([[], *([0, *zone.members] for zone in problem.zones)])
        arrays |= {"(frozen)": problem.rules.frozen, "(zones)": members}
    data = {name: _digest_of(values) for name, values in arrays.items()}
    # Code that is not ours may read any column.
    data |= _whole_graph(recipe) if paths else {}
    measured = [data.pop(name) for name in _MEASURED if name in data]
    districts = recipe.districts if isinstance(recipe.districts, int) else problem.members.tolist()
    basis = recipe.name, recipe.seed, districts, sorted(settings.items()), terms
    code = list(map(file_digest, local_sources(paths)))
    key = digest(basis, target.problem.units.ids, sorted(data.items()), code)[:24]
    return f"{key}-{digest(measured)[:8]}" if measured else key


def unmeasured(key: str) -> str:
    """The part of an ensemble's `key` that no length or area changes."""
    return key.partition("-")[0]


def _digest_of(values: np.ndarray) -> str:
    numbers = np.asarray(values, "<f8")
    if (numbers % 1).any():
        fraction, exponent = np.frexp(numbers)
        numbers = np.ldexp(np.round(np.ldexp(fraction, _BITS)), exponent - _BITS)
    return sha256((numbers + 0.0).tobytes()).hexdigest()


def _whole_graph(recipe: Recipe) -> dict[str, str]:
    units, found = recipe.stated.problem.units, {}
    for name in units.names:
        column = units.column(name).infer_objects()
        numeric = pd.api.types.is_numeric_dtype(column)
        found[name] = _digest_of(column.fillna(-1)) if numeric else digest(list(column))
    shared = units.measures.adjacency.shared
    return found | ({} if shared is None else {"(shared_perim)": _digest_of(shared)})
