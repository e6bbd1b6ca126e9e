"""ASAM MDF 3 and 4: measured channels, and raw CAN frames for DBC files to decode."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from asammdf.blocks.v4_constants import SYNC_TYPE_TIME
from numpy.typing import NDArray

from stlsmith.errors import InputError
from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.can.frames import EXTENDED, ID_BITS, Frames, Payloads, addresses_of
from stlsmith.traces.formats.can.traffic import CanLog, counts_from
from stlsmith.traces.formats.mdf.channels import Place, converted, described, places
from stlsmith.traces.formats.mdf.opening import Opened, opened
from stlsmith.traces.formats.recorded import Channel, Recording
from stlsmith.traces.rounding import as_doubles

_FRAME = "CAN_DataFrame"
_FRAMES_AT_ONCE = 1_000_000
_LAST_STANDARD_ID = 0x7FF
_MOST_SECONDS = 4e9
_BYTES_OF_DLC = np.array([*range(9), 12, 16, 20, 24, 32, 48, 64])


class MdfFile(CanLog):
    _open: Opened | None = None

    def signals(self) -> list[Signal]:
        with self._opened() as (mdf, _):
            if measured := [described(mdf, name, place) for name, place in places(mdf).items()]:
                return measured + self.decodable()
            if _FRAME not in mdf.channels_db and f"{_FRAME}.ID" not in mdf.channels_db:
                raise InputError(f"{self.name} holds neither measured channels nor CAN frames.")
            return super().signals()

    def read(self, names: list[str]) -> Recording:
        with self._opened() as (mdf, is_cut_off):
            known, by_group = places(mdf), dict[int, dict[str, Place]]()
            channels = self.decode([name for name in names if name not in known])
            for name in known.keys() & names:
                by_group.setdefault(known[name].group, {})[name] = known[name]
            for group, own in by_group.items():
                channels |= _channels(mdf, group, own)
            ends, is_short = _ends(mdf)
        start, end = min(ends, default=1), max(ends, default=0)
        return Recording(channels, "ns", start, end, is_cut_off or is_short, counts_from(start))

    def frames(self) -> Iterator[Frames]:
        with self._opened() as (mdf, _):
            for number, group in enumerate(mdf.groups):
                fields = {channel.name.removeprefix(f"{_FRAME}."): at for at, channel in enumerate(group.channels)}
                if (
                    any(each.name.startswith(_FRAME) for each in group.channels)
                    and {"ID", "DataBytes"} <= fields.keys()
                ):
                    for first in range(0, group.channel_group.cycles_nr, _FRAMES_AT_ONCE):
                        yield _frames(mdf, number, fields, first)

    @contextmanager
    def _opened(self) -> Iterator[Opened]:
        """Once for all nested uses, and no longer, so that a logger can replace the file."""
        if self._open:
            yield self._open
            return
        try:
            with opened(self.path) as self._open:
                yield self._open
        finally:
            self._open = None


def _nanoseconds(mdf: Any, seconds: NDArray) -> NDArray:
    """Since 1970, unless the file's clock was never set. A time that is no number becomes a stray one."""
    seconds = np.nan_to_num(as_doubles(seconds), nan=-_MOST_SECONDS).clip(-_MOST_SECONDS, _MOST_SECONDS)
    start = round(mdf.header.start_time.timestamp() * 10**6) * 1000
    if len(seconds) and counts_from(int(seconds[-1] * 1e9)):  # dates already, and exact to a microsecond at best
        return np.rint(seconds * 1e6).astype(np.int64) * 1000
    return np.rint(seconds * 1e9).astype(np.int64) + (start if counts_from(start) else 0)


def _is_timed(mdf: Any, number: int) -> bool:
    """A group may be indexed by an angle or a distance."""
    number = getattr(mdf.groups[number].channel_group, "cg_master_index", None) or number
    if (master := mdf.masters_db.get(number)) is None:
        return False
    return getattr(mdf.groups[number].channels[master], "sync_type", SYNC_TYPE_TIME) == SYNC_TYPE_TIME


def _ends(mdf: Any) -> tuple[list[int], bool]:
    """The first and last time of each group, and whether one has fewer samples than it states."""
    ends, is_short = [], False
    for number, group in enumerate(mdf.groups):
        if (count := group.channel_group.cycles_nr) and _is_timed(mdf, number):
            times = np.concatenate([mdf.get_master(number, record_offset=at, record_count=1) for at in (0, count - 1)])
            if len(times) < 2 or not times[0] <= times[-1]:
                times = mdf.get_master(number)
                is_short |= len(times) < count
            ends += _nanoseconds(mdf, np.sort(times[np.isfinite(times)]))[:: max(len(times) - 1, 1)].tolist()
    return ends, is_short


def _channels(mdf: Any, group: int, wanted: dict[str, Place]) -> dict[str, Channel]:
    if not mdf.groups[group].channel_group.cycles_nr:
        return {}
    if not _is_timed(mdf, group):
        return dict.fromkeys(wanted, Channel(np.empty(0), np.empty(0), fault="it was not recorded against time."))
    read = mdf.select([(None, *place) for place in wanted.values()], raw=True, copy_master=False)
    times = _nanoseconds(mdf, read[0].timestamps)
    return {
        name: converted(mdf, place, times, signal.samples, signal.invalidation_bits)
        for (name, place), signal in zip(wanted.items(), read, strict=True)
    }


def _frames(mdf: Any, group: int, fields: dict[str, int], first: int) -> Frames:
    count = min(_FRAMES_AT_ONCE, mdf.groups[group].channel_group.cycles_nr - first)
    stretch = {"record_offset": first, "record_count": count}
    read = partial(mdf.get, None, group, samples_only=True, ignore_invalidation_bits=True, **stretch)

    def field(name: str) -> NDArray:
        has_words = bool(getattr(mdf.groups[group].channels[fields[name]].conversion, "referenced_blocks", None))
        return read(fields[name], raw=has_words)[0].astype(np.int64)

    ids, unpacked = field("ID"), list[Payloads]()
    is_extended = (ids & EXTENDED > 0) | (ids & ID_BITS > _LAST_STANDARD_ID) | ("IDE" in fields and field("IDE") > 0)
    buses = field("BusChannel") if "BusChannel" in fields else np.ones_like(ids)

    def payloads(rows: NDArray, width: int) -> Payloads:
        if not unpacked:
            data = read(fields["DataBytes"], raw=True)[0]
            data = np.ascontiguousarray(data).view(np.uint8).reshape(len(ids), -1)
            lengths = field("DataLength") if "DataLength" in fields else _BYTES_OF_DLC[field("DLC") & 15]
            unpacked.append(Payloads(data, np.minimum(lengths, data.shape[1])))
        data, lengths = unpacked[0]
        return Payloads(np.pad(data[rows, :width], ((0, 0), (0, max(width - data.shape[1], 0)))), lengths[rows])

    return Frames(_nanoseconds(mdf, mdf.get_master(group, **stretch)), addresses_of(buses, ids, is_extended), payloads)
