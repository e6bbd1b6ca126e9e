"""What every log format offers. Needs no numpy, so that listing a log's signals is quick."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.log_files import display_name, reading, version_of
from stlsmith.traces.time.time_columns import TimeColumns

if TYPE_CHECKING:
    from stlsmith.traces.merging import Part
    from stlsmith.traces.trace import Trace


class ReadOptions(NamedTuple):
    """What the user has said about how to read a log. Each format takes what applies to it."""

    time: str | None = None
    time_unit: str | None = None
    time_format: str | None = None
    databases: tuple[Path, ...] = ()  # that decode raw frames, such as DBC files


USUAL = ReadOptions()


class Log(ABC):
    """One file. Making it reads no more than its head. `only` limits the signals that are read."""

    is_deferred = False  # whether its runs read their signals only once they are `narrowed`

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self.options, self.name = path, options, display_name(path)

    @abstractmethod
    def signals(self) -> list[Signal]:
        """As far as the file's head shows them. A `type` is None where it leaves that open."""

    @abstractmethod
    def runs(self, only: Collection[str] | None) -> list[Trace]:
        """One run, or those of a labelled set."""

    @cached_property
    def listed(self) -> dict[str, Signal]:
        """Its signals by name, remembered for as long as the file stays the same."""
        versions = tuple(map(version_of, (self.path, *self.options.databases)))
        known = _remembered(type(self), self.path, self.options, versions)
        if not known:
            with reading(self.path):
                known.update({signal.name: signal for signal in self.signals()})
        return known

    def part(self, only: Collection[str] | None) -> Part:
        """Its signals on their own times, to be merged with other logs of the run."""
        raise many_runs(self.name)

    def time_columns(self) -> TimeColumns:
        return TimeColumns()


@lru_cache(maxsize=4096)
def _remembered(*key: Hashable) -> dict[str, Signal]:
    return {}


def many_runs(name: str) -> InputError:
    return InputError(f"{name} is a labelled set of traces, where a single run is needed.")
