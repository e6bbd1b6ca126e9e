"""What a document holds, whatever its format, and the limits on its size."""

from __future__ import annotations

import hashlib
import io
import re
import unicodedata
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from stlsmith.charsets import decode
from stlsmith.errors import InputError
from stlsmith.logic.diagnostic import listed, quoted

MOST_BYTES = 100_000_000  # of a document, and of the text that it unpacks to
MOST_ROWS = 50_000
OBLIGATION = re.compile(r"\b(?:shall|must|should|will|is required to|muss|müssen|darf|soll|doit)\b", re.IGNORECASE)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]")


class Entry(NamedTuple):
    """A requirement; or, with no text, the last heading of its path."""

    id: str
    text: str
    path: tuple[str, ...]  # the headings that it is under
    place: str = ""  # such as "row 7", for messages


@dataclass
class Contents:
    name: str
    entries: list[Entry] = field(default_factory=list)
    _remarks: dict[str, list[str]] = field(default_factory=dict)

    def add(self, id: str, text: str, path: tuple[str, ...], place: str) -> None:
        if not (own := usable_id(id)):
            own = f"REQ-{hashlib.sha256(text.encode()).hexdigest()[:6]}"
            self.remark("Has no ID, so one was made from its sentence", place)
        self.entries.append(Entry(own, text, path, place))
        if len(self.entries) > MOST_ROWS:
            raise too_many_rows(self.name)

    def add_heading(self, path: tuple[str, ...]) -> None:
        self.entries.append(Entry("", "", path))

    def remark(self, what: str, place: str) -> None:
        self._remarks.setdefault(what, []).append(place)

    @property
    def notes(self) -> list[str]:
        """What was left out or made up, and where."""
        return [f"{what}: {listed(places)}." for what, places in self._remarks.items()]

    def distinct(self) -> list[Entry]:
        """Each requirement once. One ID for two sentences is refused, as either could get the other's formula."""
        first: dict[str, Entry] = {}
        for entry in self.entries:
            if entry.text and (earlier := first.setdefault(entry.id, entry)).text != entry.text:
                raise InputError(
                    f"{self.name} has two sentences with the ID {quoted(entry.id)}, at {earlier.place} and "
                    f"{entry.place}. Give each its own, or name another column with --id-column."
                )
        return [entry for entry in self.entries if not entry.text or first[entry.id] is entry]


def one_line(text: str) -> str:
    """On one line, after an ID, no text can declare anything."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", without_colours(text))).split())


def without_colours(text: str) -> str:
    """For text that was copied from a terminal."""
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def usable_id(id: str) -> str:
    """As a .req file can hold it: one token, with a digit, `-` or `_`."""
    token = re.sub(r"""[\s:"“{},]+""", "-", id.strip(" #:")).replace("#", "").strip("-")
    return token if not token or re.search(r"[\d_-]", token) else f"ID-{token}"


def too_many_rows(name: str) -> InputError:
    return InputError(f"{name} has more than {MOST_ROWS:,} rows. Split it, and import each part into its own file.")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as failure:
        raise InputError(f"Cannot read {path}: {getattr(failure, 'strerror', failure)}.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path.name} is larger than {MOST_BYTES // 10**6} MB. Export less of it.")
    return content


def text_of(content: bytes, name: str) -> str:
    text, encoding = decode(content)
    if "\0" in text or text.encode(encoding, "replace") != content:
        raise InputError(f"{name} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    return text.removeprefix("\ufeff")


def archive_of(content: bytes, name: str, suffixes: tuple[str, ...]) -> zipfile.ZipFile:
    """`suffixes` are those of the members that will be read."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.infolist() if part.filename.lower().endswith(suffixes)) > MOST_BYTES:
        raise InputError(f"{name} unpacks to more than {MOST_BYTES // 10**6} MB of text. Export less of it.")
    return archive
