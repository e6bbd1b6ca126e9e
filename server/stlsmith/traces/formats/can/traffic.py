"""From a log's frames to its signals: one pass to see which messages it has, and one for those in use."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stlsmith.errors import InputError, MissingExtraError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.can.decoding import bytes_needed, decoded, described
from stlsmith.traces.formats.can.frames import Frames, Payloads, bus_and_id, id_text
from stlsmith.traces.formats.log import ReadOptions
from stlsmith.traces.formats.recorded import Channel, RecordedLog, Recording
from stlsmith.traces.log_files import display_name, version_of
from stlsmith.traces.time.stamps import CALENDAR

if TYPE_CHECKING:
    from stlsmith.traces.formats.can.databases import Sent

_MOST_IDS_NAMED = 5
_YEAR_2000 = 946_684_800 * 10**9  # a clock that shows less was never set


class Survey(NamedTuple):
    addresses: frozenset[int]
    buses: dict[int, str]
    frames: int
    start: int
    end: int
    is_cut_off: bool


@dataclass
class Noticed:
    """What a reader comes across beside the frames."""

    buses: dict[int, str] = field(default_factory=dict)  # their names, where they are not numbered
    is_cut_off: bool = False


class CanLog(RecordedLog):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        self.noticed = Noticed()

    @abstractmethod
    def frames(self) -> Iterator[Frames]:
        """Its data frames, without remote and error frames."""

    def signals(self) -> list[Signal]:
        if not self._messages:
            raise InputError(self._why_nothing_decodes())
        return self.decodable()

    def read(self, names: list[str]) -> Recording:
        found = self.survey
        return Recording(self.decode(names), "ns", found.start, found.end, found.is_cut_off, counts_from(found.start))

    def decodable(self) -> list[Signal]:
        return [
            described(f"{name}.{signal.name}", signal)
            for name, sent in self._messages.items()
            for signal in sent.defined.message.signals
        ]

    def decode(self, names: Collection[str]) -> dict[str, Channel]:
        wanted = {own: self._messages[own] for own in {name.rpartition(".")[0] for name in names}}
        pieces: dict[str, list[tuple[np.ndarray, ...]]] = {own: [] for own in wanted}
        widths = {own: max(map(bytes_needed, sent.defined.message.signals)) for own, sent in wanted.items()}
        for frames in self.frames() if wanted else ():
            for own, sent in wanted.items():
                if len(rows := np.flatnonzero(np.isin(frames.addresses, sent.addresses))):
                    pieces[own].append((frames.times[rows], *frames.payloads(rows, widths[own])))
        channels = {}
        for own, ((message, _, is_j1939), _, fault) in wanted.items():
            if not pieces[own]:  # the file was replaced after the survey
                continue
            times, data, lengths = map(np.concatenate, zip(*pieces.pop(own), strict=True))
            for signal in message.signals:
                if (name := f"{own}.{signal.name}") in names:
                    channel = decoded(message, signal, times, Payloads(data, lengths), is_j1939)
                    channels[name] = channel._replace(fault=fault or channel.fault)
        return channels

    @cached_property
    def survey(self) -> Survey:
        """Remembered for as long as the file stays the same, whichever DBC files come and go."""
        known = _remembered(self.path, version_of(self.path))
        if not known:
            addresses, count, ends = set(), 0, []
            for frames in self.frames():
                if len(frames.times):
                    addresses.update(np.unique(frames.addresses).tolist())
                    count += len(frames.times)
                    ends += [int(frames.times.min()), int(frames.times.max())]
            span = min(ends, default=1), max(ends, default=0)
            known.append(Survey(frozenset(addresses), self.noticed.buses, count, *span, self.noticed.is_cut_off))
        return known[0]

    @cached_property
    def _messages(self) -> dict[str, Sent]:
        if not self.options.databases or not self.survey.frames:
            return {}
        try:
            from stlsmith.traces.formats.can.databases import messages_in
        except ModuleNotFoundError as failure:
            raise MissingExtraError(f"Decoding {self.name} needs the package {failure.name}.", "logs") from None
        found = messages_in(self.survey.addresses, self.survey.buses, self.options.databases)
        return {name: sent for name, sent in found.items() if sent.defined.message.signals}

    def _why_nothing_decodes(self) -> str:
        found = self.survey
        if not found.frames:
            return f"{self.name} holds no CAN data frames{', as it was cut off' * found.is_cut_off}."
        ids = sorted({bus_and_id(address)[1] for address in found.addresses})
        some = ", ".join(map(id_text, ids[:_MOST_IDS_NAMED])) + ", …" * (len(ids) > _MOST_IDS_NAMED)
        holds = (
            f"{self.name} holds {found.frames} raw CAN frame{'s' * (found.frames > 1)} in "
            f"{(found.end - found.start) / 1e9:.6f} s, with {len(ids)} identifier{'s' * (len(ids) > 1)} ({some})"
        )
        if not self.options.databases:
            return f'{holds}. Name the DBC file that decodes them, with a line dbc "FILE.dbc" or with --dbc FILE.'
        files = " or ".join(map(display_name, self.options.databases))
        return f"{holds}, and none of them is defined in {files}. Is that the DBC file of this bus?"


def counts_from(start: int) -> str | None:
    return CALENDAR if start >= _YEAR_2000 else None


@lru_cache(maxsize=4096)
def _remembered(*key: Hashable) -> list[Survey]:
    return []
