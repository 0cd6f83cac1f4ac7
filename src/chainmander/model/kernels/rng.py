"""Random numbers for kernels: Wang Yi's wyrand, whose state is one word."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from chainmander.jit import inlined
from chainmander.model.kernels.intrinsics import narrow, signed, unsigned


def _typed_product(_: Any, left: Any, right: Any) -> Any:
    """The upper and lower words of a 128-bit product."""

    def emit(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(word, wide) for word in words))
        parts = builder.lshr(product, wide(64)), product
        halves = [builder.trunc(part, ir.IntType(64)) for part in parts]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.uint64, 2)(types.uint64, types.uint64), emit


_product: Any = intrinsic(_typed_product)


@inlined
def _word(rng: np.ndarray) -> int:
    state = rng[0] = rng[0] + unsigned(0x2D358DCCAA6C78A5)
    upper, lower = _product(state, state ^ unsigned(0x8BB84B93962EACC9))
    return upper ^ lower


@inlined
def pick(rng: np.ndarray, count: int) -> int:
    """One of 0 to `count` - 1, at random. It advances the state `rng`."""
    return narrow(_product(_word(rng), unsigned(count))[0])


@inlined
def uniform(rng: np.ndarray) -> float:
    """A random number in [0, 1). It advances the state `rng`."""
    return float(signed(_word(rng) >> unsigned(11))) * 2.0**-53
