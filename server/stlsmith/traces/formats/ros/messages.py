"""ROS messages: decoding them by the bag's own definitions, and naming their fields."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields, is_dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from rosbags.interfaces import Connection, MessageDefinition, MessageDefinitionFormat
from rosbags.typesys import Stores, TypesysError, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from stlsmith.errors import InputError
from stlsmith.logic.declarations import SignalType

_LONGEST_ARRAY = 2048  # of numbers; a laser scan fits
_LONGEST_LIST = 64  # of bytes, texts or messages; an image does not fit
_IDL_HEADING = re.compile(r"(?m)^={80}\nIDL: .*\n")


def decoder(connection: Connection, is_ros1: bool) -> Callable[[bytes], Any]:
    """The function raises `InputError` for a message that it cannot decode."""
    kind, (store, lack) = connection.msgtype, _types(connection.msgtype, connection.msgdef)
    deserialize = store.deserialize_ros1 if is_ros1 else store.deserialize_cdr
    if (encoding := getattr(connection.ext, "serialization_format", "cdr")) != "cdr":
        lack = f"its messages are encoded as {encoding}, and only CDR is read."

    def decode(content: bytes) -> Any:
        if lack:
            raise InputError(lack)
        try:
            return deserialize(content, kind)
        except Exception:  # rosbags checks lengths with assertions
            raise InputError(f"a message is damaged, or does not fit the definition of {kind}.") from None

    return decode


def fields_of(value: Any, path: str = "") -> Iterator[tuple[str, SignalType]]:
    if is_dataclass(value):
        for field in fields(value):
            if field.default is MISSING:  # constants have one
                yield from fields_of(getattr(value, field.name), f"{path}.{field.name}".lstrip("."))
    elif isinstance(value, list | np.ndarray):
        holds_numbers = isinstance(value, np.ndarray) and value.itemsize > 1
        for index, item in enumerate(
            value if len(value) <= (_LONGEST_ARRAY if holds_numbers else _LONGEST_LIST) else ()
        ):
            yield from fields_of(item, f"{path}[{index}]")
    else:
        yield path, "enum" if isinstance(value, str) else "bool" if isinstance(value, bool | np.bool_) else "real"


def value_at(path: str) -> Callable[[Any], Any]:
    """Like `attrgetter`, for a path that has indices in it."""
    steps = [int(step) if step.isdigit() else step for step in re.findall(r"\w+", path)]

    def get(value: Any) -> Any:
        for step in steps:
            value = value[step] if isinstance(step, int) else getattr(value, step)
        return value

    return get


@lru_cache(maxsize=256)
def _types(kind: str, definition: MessageDefinition) -> tuple[Typestore, str]:
    """The types that decode this kind of message, or else the reason why there are none."""
    if definition.format == MessageDefinitionFormat.NONE or not definition.data.strip():
        store = _standard_types()
        lack = f"the bag does not define its type, {kind}. Convert it to MCAP with `ros2 bag convert`, which adds that."
        return store, "" if kind in store.fielddefs else lack
    store = get_typestore(Stores.EMPTY)
    try:
        if definition.format == MessageDefinitionFormat.MSG:
            store.register(get_types_from_msg(definition.data, kind))
        else:
            texts = filter(str.strip, _IDL_HEADING.split(definition.data))
            store.register({name: own for text in texts for name, own in get_types_from_idl(text).items()})
    except TypesysError:
        return store, f"the bag's definition of {kind} cannot be understood."
    return store, ""


@cache
def _standard_types() -> Typestore:
    """Bags hold no definitions until after this release of ROS 2."""
    return get_typestore(Stores.ROS2_HUMBLE)
