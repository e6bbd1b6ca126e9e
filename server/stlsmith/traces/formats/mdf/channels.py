"""The channels of an MDF file: what to call them, and what their raw values mean."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np
from asammdf.blocks import v2_v3_constants as v3
from asammdf.blocks import v4_constants as v4
from numpy.typing import NDArray

from stlsmith.logic.declarations import Signal
from stlsmith.traces.formats.raw_values import are_modes, means_no_value, scaled, unit_or_none
from stlsmith.traces.formats.recorded import Channel
from stlsmith.traces.rounding import as_doubles, rounded

_BUS_EVENT = re.compile(r"(CAN|LIN|FLX|ETH|MOST)_\w*(Frame|Error)(\.|$)")
_ENCODINGS = {
    v4.DATA_TYPE_STRING_LATIN_1: "latin-1",
    v4.DATA_TYPE_STRING_UTF_8: "utf-8",
    v4.DATA_TYPE_STRING_UTF_16_LE: "utf-16-le",
    v4.DATA_TYPE_STRING_UTF_16_BE: "utf-16-be",
}


class Place(NamedTuple):
    group: int
    channel: int


def places(mdf: Any) -> dict[str, Place]:
    """By name. A name that several channels share is prefixed with their sources, groups or numbers."""
    sharing = defaultdict(list)
    for place in _measured(mdf):
        sharing[_channel(mdf, place).name].append(place)
    named = {name: own[0] for name, own in sharing.items() if len(own) == 1}
    for name, own in sharing.items():
        if len(own) > 1:
            for prefixes in zip(*(_prefixes(mdf, place) for place in own), strict=True):
                names = {f"{prefix}.{name}": place for prefix, place in zip(prefixes, own, strict=True) if prefix}
                if len(names) == len(own) and named.keys().isdisjoint(names):
                    named |= names
                    break
    return dict(sorted(named.items(), key=lambda item: item[1]))


def described(mdf: Any, name: str, place: Place) -> Signal:
    channel = _channel(mdf, place)
    if _is_modes(mdf, channel):
        return Signal(name, "enum", values=tuple(dict.fromkeys(_words(mdf, channel.conversion))))
    if _encoding(mdf, channel):
        return Signal(name, "enum")
    return Signal(name, "bool" if channel.bit_count == 1 and not channel.conversion else "real", _unit(channel))


def converted(mdf: Any, place: Place, times: NDArray, raw: NDArray, is_invalid: NDArray | None) -> Channel:
    channel = _channel(mdf, place)
    if encoding := _encoding(mdf, channel):
        kinds, rows = np.unique(raw, return_inverse=True)
        texts = np.array([each.tobytes().decode(encoding, "ignore").partition("\0")[0] for each in kinds[:, None]])
        return Channel(times, texts[rows] if is_invalid is None else np.where(is_invalid, "n/a", texts[rows]))
    if raw.ndim > 1 or raw.dtype.kind not in "biuf":
        return Channel(times, times, fault="each of its samples is an array or a structure, not one number.")
    words = None
    if _words(mdf, channel.conversion):
        values, words = _through_table(channel.conversion, raw, _is_modes(mdf, channel))
    else:
        values = _physical(mdf, channel.conversion, raw)
    if is_invalid is not None and values.dtype.kind in "biuf":
        values = np.where(is_invalid, np.nan, as_doubles(values))
    return Channel(times, values, _unit(channel), words)


def _measured(mdf: Any) -> Iterator[Place]:
    for number, group in enumerate(mdf.groups):
        if not any(_BUS_EVENT.match(channel.name) for channel in group.channels[:3]):
            for index in range(len(group.channels)):
                if index != mdf.masters_db.get(number) and not group.channel_dependencies[index]:
                    yield Place(number, index)


def _channel(mdf: Any, place: Place) -> Any:
    return mdf.groups[place.group].channels[place.channel]


def _prefixes(mdf: Any, place: Place) -> list[str]:
    group, source = mdf.groups[place.group].channel_group, _channel(mdf, place).source
    written = getattr(group, "acq_name", ""), source and source.name, getattr(source, "path", "")
    words = [re.sub(r"\W+", "_", each or "").strip("_") for each in written]
    return [*words, f"group{place.group}", f"group{place.group}_{place.channel}"]


def _unit(channel: Any) -> str | None:
    return unit_or_none(channel.unit or channel.conversion and channel.conversion.unit)


def _encoding(mdf: Any, channel: Any) -> str | None:
    if mdf.version < "4":
        return "latin-1" if channel.data_type == v3.DATA_TYPE_STRING else None
    return _ENCODINGS.get(channel.data_type)


def _text(value: bytes) -> str:
    return value.partition(b"\0")[0].decode("utf-8", "replace").strip()


def _words(mdf: Any, conversion: Any) -> list[str]:
    """Those of its value table, if it has one."""
    kind, known = conversion and conversion.conversion_type, v3 if mdf.version < "4" else v4
    if kind not in (known.CONVERSION_TYPE_TABX, known.CONVERSION_TYPE_RTABX):
        return []
    if known is v3 and kind == v3.CONVERSION_TYPE_TABX:
        texts = [conversion[f"text_{number}"] for number in range(conversion.ref_param_nr)]
    else:
        texts = [text for key, text in conversion.referenced_blocks.items() if key.startswith("text_")]
    return [word for text in texts if isinstance(text, bytes) and (word := _text(text))]


def _is_modes(mdf: Any, channel: Any) -> bool:
    if not (words := _words(mdf, channel.conversion)):
        return False
    nested = [each for each in channel.conversion.referenced_blocks.values() if not isinstance(each, bytes | None)]
    is_scaled = any(_linear(mdf, each) != (1, 0) for each in nested)
    return are_modes(words, channel.bit_count, bool(_unit(channel)), is_scaled)


def _linear(mdf: Any, conversion: Any) -> tuple[float, float] | None:
    """Its factor and offset, if that is all it does."""
    known = v3 if mdf.version < "4" else v4
    none = v3.CONVERSION_TYPE_NONE if known is v3 else v4.CONVERSION_TYPE_NON
    linear = v3.CONVERSION_TYPE_LINEAR if known is v3 else v4.CONVERSION_TYPE_LIN
    if not conversion or conversion.conversion_type == none:
        return 1, 0
    return (conversion.a, conversion.b) if conversion.conversion_type == linear else None


def _physical(mdf: Any, conversion: Any, raw: NDArray) -> NDArray:
    if (linear := _linear(mdf, conversion)) == (1, 0):
        return raw
    return scaled(as_doubles(raw), *linear) if linear else conversion.convert(raw)


def _listed_codes(conversion: Any) -> list[float]:
    """So that a mode is known even in a log where it never occurs."""
    for key in ("val_{}", "param_val_{}", "lower_{}"):
        if codes := list(takewhile(partial(hasattr, conversion), map(key.format, count()))):
            return [getattr(conversion, code) for code in codes]
    return []


def _through_table(conversion: Any, raw: NDArray, is_modes: bool) -> tuple[NDArray, dict[float, str] | None]:
    """A quantity's table gives numbers for most codes, and words such as "not available" for the others."""
    codes = np.union1d(raw, _listed_codes(conversion)) if is_modes else np.unique(raw)
    meanings = conversion.convert(codes, as_object=True).tolist()
    if is_modes:
        texts = (_text(each) if isinstance(each, bytes) else "" for each in meanings)
        return raw, {float(code): text or f"{code:.12g}" for code, text in zip(codes.tolist(), texts, strict=True)}
    # Where a code has only a word, such as "stopped" for 0, its number is on the scale of the others.
    default = conversion.referenced_blocks.get("default_addr")
    plain = codes if isinstance(default, bytes | None) else default.convert(codes)
    numbers = [
        (np.nan if means_no_value(_text(each)) else number) if isinstance(each, bytes) else each
        for each, number in zip(meanings, plain.tolist(), strict=True)
    ]
    return rounded(np.array(numbers, np.float64), 13)[codes.searchsorted(raw)], None
