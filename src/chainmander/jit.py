"""Decorators that compile a function with Numba, and keep its machine code between runs."""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import NullCache
from numba.core.ccallback import CFunc
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from chainmander.cache import CACHE, code_key, load, store, taking_turns
from chainmander.digests import digest

KERNELS = CACHE / "kernels"

# Counting references to arrays costs more than the work of a short kernel, so it is turned off.
# Kernels therefore allocate nothing: their callers pass in every buffer.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


class _Cache(NullCache):
    """Keeps a function's machine code in chainmander's cache, in place of Numba's own.

    Numba's runs a damaged file unchecked, and fails on a full disk. It also watches only the file
    that a function is in, so it keeps a stale caller when a callee elsewhere changes.
    """

    def __init__(self, function: Callable[..., Any], kind: str) -> None:
        name = function.__module__, function.__qualname__, function.__code__.co_firstlineno
        self._key = digest(code_key(function.__module__), name, kind)

    def _entry(self, signature: Any, codegen: Any) -> Path:
        # Bounds checking is among the settings. The number of threads changes no code.
        settings = sorted(
            (name, repr(value))
            for name, value in vars(numba.config).items()
            if name.isupper() and "THREAD" not in name
        )
        processor = codegen.magic_tuple()
        return KERNELS / digest(self._key, str(signature), processor, settings)[:32]

    def compile_in_turn(self, dispatcher: Any, signature: Any) -> Any:
        """Compile as Numba does, but let jobs that start together share one job's work."""
        path = self._entry(signature, dispatcher.targetctx.codegen())
        # Numba's lock comes first, or two threads could each hold what the other waits for.
        with global_compiler_lock, taking_turns(path):
            return type(dispatcher).compile(dispatcher, signature)

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        # Stored code needs Numba's runtime, but not the slow `refresh` of all it can compile.
        rtsys.initialize(context)
        code = load(self._entry(signature, context.codegen()))
        return None if code is None else CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, compiled: CompileResult) -> None:
        if not compiled.library.has_dynamic_globals:  # addresses that hold only in this process
            store(self._entry(signature, compiled.codegen), dumps(compiled._reduce()))


def _cache_for(function: Callable[..., Any], kind: str) -> NullCache:
    """A closure, or a function from outside the package, depends on more than any key covers."""
    ours = function.__module__.startswith("chainmander.") and not function.__closure__
    return _Cache(function, kind) if ours else NullCache()


def entry[F: Callable[..., Any]](function: F) -> F:
    """Compile a `function` that Python calls, and keep it on disk. Give it one set of types."""
    compiled = numba.njit(no_cfunc_wrapper=True, nogil=True, **_OPTIONS)(function)
    compiled._cache = _cache_for(function, "entry")
    if isinstance(compiled._cache, _Cache):
        compiled.compile = partial(compiled._cache.compile_in_turn, compiled)
    return cast(F, compiled)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a `function` that only compiled code calls. Calling it from Python crashes."""
    return cast(F, _for_kernels(function))


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Compile a `function` as a `kernel` that is always copied into its callers."""
    return cast(F, _for_kernels(function, forceinline=True))


def _for_kernels(function: Callable[..., Any], **options: bool) -> Any:
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiled = numba.njit(**options, **_OPTIONS)(function)
    compiled.compile = partial(_compile_for_any_value, compiled)
    return compiled


def _compile_for_any_value(dispatcher: Any, signature: Any) -> Any:
    """Numba would compile another copy for each constant that is passed, such as 0 or True."""
    return type(dispatcher).compile(dispatcher, tuple(map(numba.types.unliteral, signature)))


def callback(
    function: Callable[..., Any], signature: Any, made_from: Callable[..., Any] | None = None
) -> Any:
    """Compile a function that kernels call by its address, and keep it on disk.

    An exception does not leave such a function: Numba prints it, and the call returns 0. The tests
    treat that as a failure.

    Args:
        function: The Python function.
        signature: Its Numba signature.
        made_from: If it is a closure, the one function that it encloses. That function's module
            must import the closure's.

    Returns:
        A Numba `CFunc`, whose `address` holds for as long as it is kept.
    """
    # numba.cfunc would compile it at once, before it could be given a cache.
    compiled = CFunc(function, (signature.args, signature.return_type), {}, dict(_OPTIONS))
    compiled._cache = _cache_for(made_from or function, "callback")
    compiled.compile()
    return compiled
