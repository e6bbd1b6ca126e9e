"""What a file declares, as plain values that every layer shares."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from stlsmith.logic.tree import Node

SignalType: TypeAlias = Literal["real", "bool", "enum"]


@dataclass(frozen=True, slots=True)
class Signal:
    name: str
    type: SignalType | None = None  # None when nothing says which
    unit: str | None = None
    values: tuple[str, ...] = ()
    about: str = ""


@dataclass(frozen=True, slots=True)
class Constant:
    name: str
    value: float
    unit: str | None = None


@dataclass(frozen=True)
class Scope:
    """The names that a formula or a sentence may use: declarations, includes and trace columns."""

    signals: dict[str, Signal] = field(default_factory=dict)
    constants: dict[str, Constant] = field(default_factory=dict)
    lets: dict[str, Node] = field(default_factory=dict)
