"""Several logs of one run: files that are merged, or the tables of one file."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.log import Log
from stlsmith.traces.log_files import reading
from stlsmith.traces.merging import Part, merge
from stlsmith.traces.recorder import deferred, without_stem
from stlsmith.traces.time.time_columns import TimeColumns
from stlsmith.traces.trace import Trace


def merged_run(name: str, logs: Sequence[tuple[str, Log]], only: Collection[str] | None) -> Trace:
    """Each log comes with the stem that tells its signals from others of the same name."""

    def part(stem: str, log: Log) -> Part:
        with reading(log.path):
            return log.part(None if only is None else without_stem(only, stem))

    if not any(log.is_deferred for _, log in logs):
        return merge(name, [(stem, part(stem, log)) for stem, log in logs])
    readers = [(stem, log.part if log.is_deferred else part(stem, log).narrowed) for stem, log in logs]
    return deferred(name, readers, only or ())


class TablesLog(Log):
    """A file of one table or several, such as a workbook. Several are merged by time."""

    @property
    @abstractmethod
    def tables(self) -> Sequence[tuple[str, Log]]:
        """With their stems; at least one."""

    def signals(self) -> list[Signal]:
        found = [(stem, signal) for stem, table in self.tables for signal in table.signals()]
        counts = Counter(signal.name for _, signal in found if len(self.tables) > 1)
        return [replace(own, name=f"{stem}.{own.name}") if counts[own.name] > 1 else own for stem, own in found]

    def runs(self, only: Collection[str] | None) -> list[Trace]:
        return self.tables[0][1].runs(only) if len(self.tables) == 1 else [merged_run(self.name, self.tables, only)]

    def part(self, only: Collection[str] | None) -> Part:
        if len(self.tables) > 1:
            raise InputError(f"{self.name} holds several tables, so it cannot be merged with other logs.")
        return self.tables[0][1].part(only)

    def time_columns(self) -> TimeColumns:
        return self.tables[0][1].time_columns()
