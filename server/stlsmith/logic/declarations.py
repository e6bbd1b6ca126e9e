"""What a file declares, as plain values that every layer shares."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from stlsmith.logic.functions import Sort
from stlsmith.logic.tree import Node

SignalType: TypeAlias = Literal["real", "bool", "enum"]
_SORT_OF_TYPE: dict[str | None, Sort] = {"real": "number", "bool": "condition", "enum": "mode", None: None}


@dataclass(frozen=True, slots=True)
class Signal:
    name: str
    type: SignalType | None = None  # None when nothing says which
    unit: str | None = None
    values: tuple[str, ...] = ()
    about: str = ""
    hold: float | None = None  # the longest time for which a sample counts, in seconds or rows
    hold_has_unit: bool = False
    is_declared: bool = True  # False for a log's column, whose `values` are only those of its first rows
    is_unit_from_logs: bool = False
    aliases: tuple[str, ...] = ()  # what logs may call it; the first that a log has is read
    first_run: int | None = None  # for a column, the place of the first attached run that has it

    @property
    def has_numeric_values(self) -> bool:
        """Whether it lists numbers, as in `{1, 2, 3}`, and so compares as a number."""
        return bool(self.values) and all(re.fullmatch(r"-?\d+(\.\d+)?", value) for value in self.values)


@dataclass(frozen=True, slots=True)
class Constant:
    name: str
    value: float
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class Definition:
    """A `let` with parameters. Like a function's, its name is special only before a bracket."""

    parameters: tuple[str, ...]
    body: Node


@dataclass(frozen=True)
class Scope:
    """The names that a formula or a sentence may use: declarations, includes and trace columns."""

    signals: dict[str, Signal] = field(default_factory=dict)
    constants: dict[str, Constant] = field(default_factory=dict)
    lets: dict[str, Node] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)

    def defines(self, name: str) -> bool:
        return name in self.signals or name in self.constants or name in self.lets

    def sort_of_name(self, name: str) -> Sort:
        """Of a constant or a signal."""
        if signal := self.signals.get(name):
            return "number" if signal.has_numeric_values else _SORT_OF_TYPE[signal.type]
        return "number" if name in self.constants else None
