"""Loops that run as plain Python until enough work has come by to pay for starting numba."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

Loop = TypeVar("Loop", bound=Callable[..., Any])

# Interpreting this many elements takes about as long as importing numba and loading its cache.
_elements_left = 400_000


def kernel(loop: Loop) -> Loop:
    """Decorate a loop that is valid both in Python and in numba. Its first argument's length measures the work."""

    @functools.cache
    def compiled() -> Callable[..., Any]:
        import numba

        return numba.njit(loop, cache=True, nogil=True)

    @functools.wraps(loop)
    def run(*arguments: Any) -> Any:
        global _elements_left
        _elements_left -= len(arguments[0])
        return (loop if _elements_left > 0 else compiled())(*arguments)

    return cast(Loop, run)


def warm_up() -> None:
    """Start numba now, for a command that has a thread to spare and knows that long work will follow."""
    global _elements_left
    _elements_left = 0
    _count((0,))


@kernel
def _count(elements: tuple[int]) -> int:
    """numba does most of its starting when it loads its first function."""
    return len(elements)
