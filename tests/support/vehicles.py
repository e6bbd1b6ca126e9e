"""CAN and MDF logs, as python-can and asammdf write them."""

from collections.abc import Iterable
from pathlib import Path

import asammdf
import can

EPOCH = 1_700_000_000
WRITERS = {"log": can.CanutilsLogWriter, "asc": can.ASCWriter, "blf": can.BLFWriter, "mf4": can.MF4Writer}


def frame(time: float, id: int, data: bytes, channel: int = 0, **flags: bool) -> can.Message:
    flags = {"is_extended_id": id > 0x7FF, "is_fd": len(data) > 8} | flags
    return can.Message(EPOCH + time, id, data=data, channel=channel, **flags)


def write_frames(path: Path, frames: Iterable[can.Message]) -> Path:
    with WRITERS[path.suffix[1:]](path) as writer:
        if isinstance(writer, can.MF4Writer):
            writer._start_time = EPOCH  # it counts from the moment of writing
        for each in frames:
            writer.on_message_received(each)
    return path


def write_mdf(path: Path, groups: dict[str, list[asammdf.Signal]], version: str = "4.10", compression: int = 0) -> Path:
    with asammdf.MDF(version=version) as mdf:
        for name, signals in groups.items():
            mdf.append(signals, acq_name=name, common_timebase=True)
        return mdf.save(path, overwrite=True, compression=compression)  # type: ignore[arg-type]
