"""Formulas evaluated over traces: verdicts, margins and explanations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stlsmith.monitor.entry_points import Result, check, robustness, verdict, verdicts

__all__ = ["Result", "check", "robustness", "verdict", "verdicts"]


def __getattr__(name: str) -> Any:
    # `obligations` serves the analysis too, which must not wait for numpy.
    if name not in __all__:
        raise AttributeError(name)
    from stlsmith.monitor import entry_points

    return getattr(entry_points, name)
