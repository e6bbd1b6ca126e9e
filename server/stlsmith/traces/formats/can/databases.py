"""DBC files, and which of their messages the identifiers in a log belong to."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cantools
from cantools.database.can import Message

from stlsmith.charsets import decode
from stlsmith.errors import InputError
from stlsmith.traces.formats.can.frames import EXTENDED, bus_and_id, id_text
from stlsmith.traces.log_files import display_name, reading, version_of

_MOST_BYTES = 50_000_000
_ANY_SENDER = 0xFE
_FIRST_BROADCAST = 0xF0  # below this PDU format, a J1939 identifier holds the receiver's address

logging.getLogger("cantools").setLevel(logging.ERROR)  # it warns of messages that share a name, which we tell apart


class Defined(NamedTuple):
    message: Message
    file: Path
    is_j1939: bool

    @property
    def id(self) -> int:
        return self.message.frame_id | EXTENDED * self.message.is_extended_frame


class Sent(NamedTuple):
    """A message as one sender put it on one bus."""

    defined: Defined
    addresses: list[int]  # several where a J1939 sender changes its priority
    fault: str | None = None


def messages_in(addresses: Iterable[int], buses: Mapping[int, str], files: Iterable[Path]) -> dict[str, Sent]:
    """By name. Where a name has several senders, each gets a prefix, since their values must not be mixed."""
    index = _Index(each for file in files for each in _defined_in(file, version_of(file)))
    found: dict[str, dict[tuple[str, ...], Sent]] = defaultdict(dict)
    for address in sorted(addresses):
        bus, id = bus_and_id(address)
        rivals = index.defining(id)
        for defined in rivals:
            origin = buses.get(bus, f"can{bus}"), *_sender(id, defined), defined.file.stem
            sent = Sent(defined, [], _conflict(id, rivals))
            found[defined.message.name].setdefault(origin, sent).addresses.append(address)
    return {name: sent for plain, senders in found.items() for name, sent in _told_apart(plain, senders)}


class _Index:
    def __init__(self, messages: Iterable[Defined]) -> None:
        self._exact: dict[int, dict[Hashable, Defined]] = defaultdict(dict)
        self._groups: dict[int, dict[Hashable, Defined]] = defaultdict(dict)
        for defined in messages:
            layout = _layout(defined.message)
            self._exact[defined.id].setdefault(layout, defined)
            if defined.is_j1939:
                self._groups[_group(defined.id)].setdefault((layout, defined.id & 0xFF), defined)

    def defining(self, id: int) -> list[Defined]:
        """A J1939 message is known by its parameter group, whatever its priority and addresses."""
        if id in self._exact or not id & EXTENDED:
            return list(self._exact.get(id, {}).values())
        group = list(self._groups.get(_group(id), {}).values())
        for sender in (id & 0xFF, _ANY_SENDER):
            if own := [each for each in group if each.id & 0xFF == sender]:
                return [each for each in own if each.id & 0xFFFF == id & 0xFFFF] or own
        # Each maker gives the proprietary groups its own meaning, and several definitions are each for one sender.
        return group if len(group) == 1 and id >> 16 & 0xFF not in (0xEF, 0xFF) else []


def _group(id: int) -> int:
    return id >> 8 & (0x3FFFF if id >> 16 & 0xFF >= _FIRST_BROADCAST else 0x3FF00)


def _sender(id: int, defined: Defined) -> tuple[str, str]:
    if not defined.is_j1939:
        return f"id{id_text(id)[2:]}", ""
    receiver = "" if id >> 16 & 0xFF >= _FIRST_BROADCAST else f"da{id >> 8 & 0xFF:02X}"
    return f"sa{id & 0xFF:02X}", receiver


def _told_apart(name: str, senders: dict[tuple[str, ...], Sent]) -> Iterator[tuple[str, Sent]]:
    differs = [len(set(parts)) > 1 for parts in zip(*senders, strict=True)]
    for origin, sent in senders.items():
        prefix = [part for part, is_needed in zip(origin, differs, strict=True) if is_needed and part]
        # With the bus in its name, the user chooses which file's definition applies.
        yield ".".join([*prefix, name]), sent._replace(fault=None) if differs[0] else sent


def _conflict(id: int, rivals: list[Defined]) -> str | None:
    if len(rivals) == 1:
        return None
    places = " and ".join(f"{each.message.name} in {display_name(each.file)}" for each in rivals)
    return f"the identifier {id_text(id)} is defined as both {places}. Keep the one that this bus uses."


def _layout(message: Message) -> Hashable:
    """The same for a message that two files both define."""
    return message.name, *(
        (each.name, each.start, each.length, each.byte_order, each.is_signed, each.scale, each.offset, each.unit)
        for each in message.signals
    )


@lru_cache(maxsize=32)
def _defined_in(file: Path, version: Hashable) -> list[Defined]:
    with reading(file):
        if file.stat().st_size > _MOST_BYTES:
            raise InputError(f"{display_name(file)} is larger than {_MOST_BYTES // 10**6} MB, so it is no DBC file.")
        text = decode(file.read_bytes()).text.removeprefix("\ufeff")
    database = cantools.database.Database(strict=False)  # real files have signals that overlap
    try:
        database.add_dbc_string(text)
    except Exception as failure:  # its parser raises many kinds
        raise InputError(f"{display_name(file)} cannot be read as a DBC file: {str(failure)[:200]}") from None
    protocol = database.dbc and database.dbc.attributes.get("ProtocolType")
    is_j1939 = bool(protocol and "1939" in str(protocol.value))
    return [
        Defined(each, file, each.is_extended_frame and (is_j1939 or each.protocol == "j1939"))
        for each in database.messages
    ]
