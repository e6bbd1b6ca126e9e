"""Bytes into text, for every file that users write: UTF-8, UTF-16 or Windows-1252."""

from __future__ import annotations

import re
from typing import NamedTuple

# With more code pages to choose from, a short Western file would pass for Cyrillic or Japanese.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# A serial capture with terminal colours would pass for binary data.
_CONTROLS_AS_SPACES = bytes(byte if byte in b"\0\t\n\r" else max(byte, 32) for byte in range(256))
# What Windows-1252 makes of other scripts and of damaged UTF-8. Kept, it would be a mode that equals no word.
_GARBLED = re.compile(r"[ÂÃâ][^\0-\x7fÀ-ÿ]|([^\0-\x7f])(?!\1)[^\0-\x7f]{3,}")


class Decoded(NamedTuple):
    text: str  # with its byte-order mark, and with U+FFFD for whatever cannot be read
    encoding: str  # gives the same bytes back, if all could be read


def decode(content: bytes) -> Decoded:
    if content.isascii() and b"\0" not in content:  # spares most commands the time that the library takes to load
        return Decoded(content.decode(), "utf-8")
    import chardet

    found = chardet.detect(
        content.translate(_CONTROLS_AS_SPACES), include_encodings=_ENCODINGS, max_bytes=len(content), compat_names=False
    )
    encoding = (found["encoding"] or "utf-8").removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if content[0] == 0xFF else "-be"
    text = content.decode(encoding, "replace")
    return Decoded(_GARBLED.sub("\ufffd", text) if encoding == "cp1252" else text, encoding)
