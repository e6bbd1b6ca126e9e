"""Logs, read into columns on an exact clock."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stlsmith.traces.loading import load

__all__ = ["load"]


def __getattr__(name: str) -> Any:
    # Header reads share this package and must not wait for numpy.
    if name != "load":
        raise AttributeError(name)
    from stlsmith.traces.loading import load

    return load
