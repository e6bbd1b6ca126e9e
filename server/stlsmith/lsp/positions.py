"""The protocol's positions and addresses, against our code-point offsets and paths."""

import io
import os
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from stlsmith.logic.tree import Span
from stlsmith.lsp.wire import Json

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def path_of(uri: str) -> Path | None:
    """None for a buffer that is not a file, such as an untitled one."""
    path = to_fs_path(uri)
    return Path(path) if path else None


def uri_beside(path: Path, origin: Path | None) -> str:
    """Of a resolved path, by way of the links or mapped drive that the editor opened `origin` through."""
    for folder in origin.parents if origin else ():
        if path.is_relative_to(real := os.path.realpath(folder)):
            return (folder / path.relative_to(real)).as_uri()
    return path.as_uri()


class Lines:
    """Breaks lines at CR, LF and CRLF only, as the protocol does; pygls also breaks at form feeds and U+2028."""

    def __init__(self, text: str, encoding: str, is_from_disk: bool = False) -> None:
        self._text = text
        self._codec, self._unit = _CODECS[encoding]
        self._starts = [0, *accumulate(map(len, io.StringIO(text, newline="")))]
        if text and text[-1] not in "\r\n":
            self._starts.pop()
        if is_from_disk and text.startswith("\ufeff"):  # editors leave a byte-order mark out of their buffers
            self._starts[0] = 1

    def offset(self, position: types.Position) -> int:
        """A position beyond its line means the line's end; one inside a character means just before it."""
        if position.line >= len(self._starts):
            return len(self._text)
        start = self._starts[position.line]
        end = self._starts[position.line + 1] if position.line + 1 < len(self._starts) else len(self._text)
        line = self._text[start:end].rstrip("\r\n")
        before = line.encode(self._codec, "replace")[: position.character * self._unit]
        return start + len(before.decode(self._codec, "ignore"))

    def line_at(self, offset: int) -> tuple[int, int]:
        """Its number, and the offset at which it starts."""
        line = bisect_right(self._starts, offset, 1) - 1
        return line, self._starts[line]

    def position(self, offset: int) -> Json:
        line, start = self.line_at(offset)
        return {"line": line, "character": self.width(self._text[start:offset].rstrip("\r\n"))}

    def range(self, span: Span) -> Json:
        return {"start": self.position(span.start), "end": self.position(span.end)}

    def span(self, range: types.Range) -> Span:
        return Span(*sorted((self.offset(range.start), self.offset(range.end))))

    def width(self, text: str) -> int:
        return len(text) if text.isascii() else len(text.encode(self._codec, "replace")) // self._unit
