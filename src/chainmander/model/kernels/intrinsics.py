"""What keeps a hot loop's machine code fast: casts, a choice with no branch, and prefetching.

Numba compiles a kernel again for each new mix of argument types, and tests every signed index
for being negative. So arguments are made `signed`, and the indices of hot loops `unsigned`. To a
type checker the results are plain integers.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

Cast = Callable[[Any], int]

signed = cast(Cast, np.int64)
unsigned = cast(Cast, np.uint64)
narrow = cast(Cast, np.uint32)  # as units are stored
ONE = unsigned(1)  # an unsigned number plus a plain 1 would be a float


def _typed_either(_: Any, test: Any, yes: Any, no: Any) -> Any:
    """`yes if test else no`, for a test that cannot be foreseen: it is never made a branch."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choice = builder.select(*values)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return yes(types.boolean, yes, yes), emit


either: Any = intrinsic(_typed_either)


def _typed_prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for an item of a flat array to be brought into the processor's cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(start, [values[1]]), ir.IntType(8).as_pointer())
        arguments = [address, *map(ir.IntType(32), (0, 3, 1))]  # to read, to keep, as data
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments)

    return types.none(array, types.uint64), emit


prefetch: Any = intrinsic(_typed_prefetch)
