"""Loops that run as plain Python until enough work has come by to pay for starting numba."""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

Loop = TypeVar("Loop", bound=Callable[..., Any])

# Interpreting this many elements takes about as long as importing numba and loading its cache.
WORTH_COMPILING = 400_000
_elements_left: float = WORTH_COMPILING
_SHORT = 20_000  # up to here, the extra passes of numpy cost no more than the rest of a check


def compiled(signature: str | None = None, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, with a cache on disk wherever one can be kept."""

    def decorate(function: Callable[..., Any]) -> Any:
        import numba
        from numba.core.typeinfer import register_dispatcher

        from stlsmith.jit_cache import ForgivingCache

        dispatcher: Any = numba.njit(function, **options)
        if dispatcher is function:  # NUMBA_DISABLE_JIT
            return function
        with suppress(RuntimeError, OSError):  # no folder can be written to
            dispatcher._cache = ForgivingCache(function)
        if signature:
            with register_dispatcher(dispatcher):  # so that a function can call itself
                dispatcher.compile(signature)
            dispatcher.disable_compile()
        return dispatcher

    return decorate


def kernel(loop: Loop) -> Loop:
    """Decorate a loop that is valid both in Python and in numba. Its first argument's length measures the work."""
    native = functools.cache(lambda: compiled(nogil=True)(loop))

    @functools.wraps(loop)
    def run(*arguments: Any) -> Any:
        global _elements_left
        _elements_left -= len(arguments[0])
        return (loop if _elements_left > 0 else native())(*arguments)

    return cast(Loop, run)


def or_when_short(vectorised: Loop) -> Callable[[Loop], Loop]:
    """Give a `kernel` a numpy twin for short arrays, so that many short logs need not start numba."""

    def decorate(loop: Loop) -> Loop:
        @functools.wraps(loop)
        def run(*arguments: Any) -> Any:
            return (vectorised if _elements_left > 0 and len(arguments[0]) <= _SHORT else loop)(*arguments)

        return cast(Loop, run)

    return decorate


def compile_after(elements: float) -> None:
    """Set how much more work is interpreted."""
    global _elements_left
    _elements_left = elements


def warm_up() -> None:
    """Start numba now, for a command that has a thread to spare and knows that long work will follow."""
    compile_after(0)
    _count((0,))


@kernel
def _count(elements: tuple[int]) -> int:
    """numba does most of its starting when it loads its first function."""
    return len(elements)
