"""CAN data frames in bulk, whichever file they came from."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

EXTENDED = 1 << 31  # as in a DBC file
ID_BITS = (1 << 29) - 1


class Payloads(NamedTuple):
    data: NDArray  # a row of bytes for each frame; those past its length mean nothing
    lengths: NDArray


class Frames(NamedTuple):
    """A stretch of a log. Payloads are only unpacked for the rows that are asked for."""

    times: NDArray  # in nanoseconds
    addresses: NDArray
    payloads: Callable[[NDArray, int], Payloads]  # of these rows, with this many bytes each


def addresses_of(buses: NDArray, ids: NDArray, is_extended: NDArray) -> NDArray:
    """One number for a bus and an identifier."""
    return buses.astype(np.int64) << 32 | ids.astype(np.int64) & ID_BITS | np.where(is_extended, EXTENDED, 0)


def bus_and_id(address: int) -> tuple[int, int]:
    return divmod(address, 1 << 32)


def id_text(id: int) -> str:
    return f"0x{id & ID_BITS:08X}" if id & EXTENDED else f"0x{id:03X}"


def payloads_at(content: NDArray, starts: NDArray, lengths: NDArray, width: int) -> Payloads:
    if not len(content):
        return Payloads(np.zeros((len(starts), width), np.uint8), lengths)
    return Payloads(content.take(starts[:, None] + np.arange(width), mode="clip"), lengths)
