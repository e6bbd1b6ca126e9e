"""Requirements in English and Signal Temporal Logic, checked against logs.

Each function's libraries load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stlsmith.errors import InputError

if TYPE_CHECKING:
    from stlsmith.learner.api import learn
    from stlsmith.logic.parser import parse
    from stlsmith.logic.readback import explain
    from stlsmith.monitor import check, robustness
    from stlsmith.translator import translate

__all__ = ["InputError", "check", "explain", "learn", "parse", "robustness", "translate"]

_HOMES = {
    "parse": "logic.parser",
    "explain": "logic.readback",
    "translate": "translator",
    "check": "monitor",
    "robustness": "monitor",
    "learn": "learner.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stlsmith' has no attribute {name!r}")
    function = globals()[name] = getattr(import_module(f"stlsmith.{_HOMES[name]}"), name)
    return function


def __dir__() -> list[str]:
    return __all__
