"""What keeps the machine code of a hot loop short: casts, and a choice with no branch.

Numba compiles a kernel again for each new mix of argument types, and tests every signed index
for being negative. So arguments are made `signed`, and the indices of hot loops `unsigned`. To a
type checker the results are plain integers.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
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
