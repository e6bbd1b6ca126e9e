"""Truth values of 64 traces in one word, and weighted counts of them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from stlsmith.jit import compiled

NONE = np.uint64(0)
ALL = ~NONE


# For kernels that allocate nothing. Without reference counts, slices and calls cost nothing either.
lean: Callable[..., Any] = partial(compiled, nogil=True, _nrt=False)


def pack(truth: np.ndarray) -> np.ndarray:
    """The last axis, one truth value a trace, as words."""
    packed = np.zeros((*truth.shape[:-1], -(-truth.shape[-1] // 64) * 8), np.uint8)
    packed[..., : -(-truth.shape[-1] // 8)] = np.packbits(truth, axis=-1, bitorder="little")
    return packed.view("<u8")


def unpack(words: np.ndarray, count: int) -> np.ndarray:
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


def weight_planes(weights: np.ndarray) -> np.ndarray:
    """Row k marks the traces whose whole-number weight has bit k set."""
    shifts = np.arange(int(weights.max()).bit_length())[:, None]
    return pack((weights >> shifts) & 1 == 1)


@intrinsic
def _popcount(_context: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@compiled(inline="always")
def weigh(marked: np.uint64, planes: np.ndarray, word: int) -> int:
    """The total weight of the traces marked in one word."""
    total = 0
    for plane in range(planes.shape[0]):
        total += _popcount(marked & planes[plane, word]) << plane  # type: ignore[call-arg]
    return total
