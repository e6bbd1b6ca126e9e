"""One signal of a DBC file, from all the frames of its message at once."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.can.frames import Payloads
from stlsmith.traces.formats.raw_values import are_modes, means_no_value, scaled, unit_or_none
from stlsmith.traces.formats.recorded import Channel
from stlsmith.traces.rounding import as_doubles

if TYPE_CHECKING:
    from cantools.database.can import Message
    from cantools.database.can import Signal as Definition

_J1939_NO_VALUE = 0xFE  # from this top byte on: "error" and "not available"


def described(name: str, signal: Definition) -> Signal:
    if words := _modes(signal):
        return Signal(name, "enum", values=tuple(dict.fromkeys(words.values())))
    is_flag = signal.length == 1 and not (signal.is_signed or _is_scaled(signal))
    return Signal(name, "bool" if is_flag else "real", unit_or_none(signal.unit))


def decoded(message: Message, signal: Definition, times: NDArray, payloads: Payloads, is_j1939: bool) -> Channel:
    if signal.length > 64 or signal.is_float and signal.length not in (32, 64):
        return Channel(times, times, fault=f"its {signal.length} bits are not a number that can be read.")
    if not (is_present := _is_present(message, signal, payloads)).all():
        if not np.any(payloads.lengths >= bytes_needed(signal)):
            longest = payloads.lengths.max(initial=0)
            fault = f"it needs {bytes_needed(signal)} bytes, and its frames have {longest}. Is this the right DBC file?"
            return Channel(times, times, fault=fault)
        times = times[is_present]
    raw = raw_values(signal, payloads.data)[is_present]
    values = scaled(as_doubles(raw) if signal.is_float else raw, signal.scale, signal.offset)
    if words := _modes(signal):
        return Channel(times, values, unit_or_none(signal.unit), words)
    is_unknown = np.isin(raw, _codes_without_value(signal))
    if is_j1939 and raw.dtype.kind == "u" and signal.length % 8 == 0:
        is_unknown |= (raw >> np.uint64(signal.length - 8) >= _J1939_NO_VALUE) & ~_is_in_range(signal, values)
    values[is_unknown] = np.nan
    return Channel(times, values, unit_or_none(signal.unit))


def bytes_needed(signal: Definition) -> int:
    return (_first_bit(signal) + signal.length + 7) // 8


def raw_values(signal: Definition, data: NDArray) -> NDArray:
    first, places = _first_bit(signal), range(signal.start // 8, bytes_needed(signal))
    is_little = signal.byte_order == "little_endian"
    lowest, *higher = places if is_little else reversed(places)
    spare = first % 8 if is_little else -(first + signal.length) % 8
    bits = (data[:, lowest] >> spare).astype(np.uint64)
    for count, place in enumerate(higher, 1):
        bits |= data[:, place].astype(np.uint64) << np.uint64(8 * count - spare)
    unused = 64 - signal.length
    bits <<= np.uint64(unused)
    if signal.is_signed and not signal.is_float:
        return bits.view(np.int64) >> unused
    bits >>= np.uint64(unused)
    size = signal.length // 8
    return bits.astype(f"u{size}").view(f"f{size}") if signal.is_float else bits


def _first_bit(signal: Definition) -> int:
    """A big-endian signal's start counts the bits of each byte from the other end."""
    return signal.start if signal.byte_order == "little_endian" else signal.start ^ 7


def _is_present(message: Message, signal: Definition, payloads: Payloads) -> NDArray:
    """In the frames that are long enough, and in which every multiplexer above it selects it."""
    is_present = payloads.lengths >= bytes_needed(signal)
    for _ in message.signals:  # a faulty file's multiplexers may form a circle
        if not signal.multiplexer_signal or signal.multiplexer_ids is None:
            break
        ids, signal = signal.multiplexer_ids, message.get_signal_by_name(signal.multiplexer_signal)
        is_present &= (payloads.lengths >= bytes_needed(signal)) & np.isin(raw_values(signal, payloads.data), ids)
    return is_present


def _is_scaled(signal: Definition) -> bool:
    return (signal.scale, signal.offset) != (1, 0)


def _table(signal: Definition) -> dict[int, str]:
    return {code: str(word).strip() for code, word in sorted((signal.choices or {}).items())}


def _modes(signal: Definition) -> dict[float, str]:
    table = _table(signal)
    is_modes = are_modes(table.values(), signal.length, bool(unit_or_none(signal.unit)), _is_scaled(signal))
    return {float(code): word or str(code) for code, word in table.items()} if is_modes else {}


def _codes_without_value(signal: Definition) -> list[int]:
    has_range = signal.minimum is not None and signal.maximum is not None
    return [
        code
        for code, word in _table(signal).items()
        if means_no_value(word)
        or (has_range and not _is_in_range(signal, scaled(np.array([code]), signal.scale, signal.offset))[0])
    ]


def _is_in_range(signal: Definition, values: NDArray) -> NDArray:
    if signal.minimum is None or signal.maximum is None:
        return np.zeros(len(values), bool)
    return (values >= signal.minimum) & (values <= signal.maximum)
