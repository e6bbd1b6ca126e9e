"""Requirements in English and Signal Temporal Logic, checked against logs.

Each function's libraries load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stlsmith.errors import InputError

if TYPE_CHECKING:
    from stlsmith.checking.planning import check_file
    from stlsmith.learner.api import learn
    from stlsmith.logic.readback import explain
    from stlsmith.logic.syntax.parser import parse
    from stlsmith.monitor import check, robustness
    from stlsmith.translator import suggest as translate

__all__ = ["InputError", "check", "check_file", "explain", "learn", "parse", "robustness", "translate"]

_HOMES = {
    "parse": "logic.syntax.parser:parse",
    "explain": "logic.readback:explain",
    "translate": "translator:suggest",
    "check": "monitor:check",
    "check_file": "checking.planning:check_file",
    "robustness": "monitor:robustness",
    "learn": "learner.api:learn",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stlsmith' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].partition(":")
    function = globals()[name] = getattr(import_module(f"stlsmith.{module}"), attribute)
    return function


def __dir__() -> list[str]:
    return __all__
