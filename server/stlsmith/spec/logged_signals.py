"""A file's signals, where a log's `odom.twist.linear.x` may also be called `linear.x`."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from stlsmith.logic.declarations import Signal


class LoggedSignals(dict[str, Signal]):
    """Endings can be looked up but are not listed, so completion and the translator see each signal once.

    One that two columns of a run are known to share names neither. The rest are settled as each log is checked.
    """

    _columns: Mapping[str, Signal] = {}
    _taken: Collection[str] = ()

    def allow_endings(self, columns: Mapping[str, Signal], taken: Collection[str]) -> None:
        self._columns, self._taken = columns, frozenset(taken)

    def __missing__(self, name: str) -> Signal:
        first, *others = self._by_ending[name]
        is_alike = all(each.type == first.type for each in others)
        kind = first.type if is_alike else None
        return replace(first, name=name, type=kind, values=(), is_declared=False, is_unit_from_logs=True)

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self._by_ending

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    @cached_property
    def _by_ending(self) -> dict[str, list[Signal]]:
        taken = {"time", *self._taken, *(value for signal in self.values() for value in signal.values)}
        found: dict[str, list[Signal]] = {}
        for name, column in self._columns.items():
            for ending in endings(name)[1:]:
                if ending not in taken:
                    found.setdefault(ending, []).append(column)
        return {ending: columns for ending, columns in found.items() if not _share_a_run(columns)}


def _share_a_run(columns: list[Signal]) -> bool:
    runs = [column.first_run for column in columns if column.first_run is not None]
    return len(set(runs)) < len(runs)


def endings(name: str) -> list[str]:
    """The name itself, and what follows each of its dots."""
    return [name, *(name[place + 1 :] for place, letter in enumerate(name) if letter == ".")]
