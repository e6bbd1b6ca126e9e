"""The protocol's positions and addresses, against our code-point offsets and paths."""

import io
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from stlsmith.logic.tree import Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def path_of(uri: str) -> Path | None:
    """None for a buffer that is not a file, such as an untitled one."""
    path = to_fs_path(uri)
    return Path(path) if path else None


class Lines:
    """Breaks lines at CR, LF and CRLF only, as the protocol does; pygls also breaks at form feeds and U+2028."""

    def __init__(self, text: str, encoding: str) -> None:
        self._text = text
        self._codec, self._unit = _CODECS[encoding]
        self._starts = [0, *accumulate(map(len, io.StringIO(text, newline="")))]
        if text and text[-1] not in "\r\n":
            self._starts.pop()

    def offset(self, position: types.Position) -> int:
        """A position beyond its line means the line's end; one inside a character means just after it."""
        if position.line >= len(self._starts):
            return len(self._text)
        start = self._starts[position.line]
        end = self._starts[position.line + 1] if position.line + 1 < len(self._starts) else len(self._text)
        line = self._text[start:end].rstrip("\r\n")
        if line.isascii():
            return start + min(position.character, len(line))
        widths = accumulate(map(self._width, line), initial=0)
        return start + next((index for index, width in enumerate(widths) if width >= position.character), len(line))

    def locate(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, self._width(self._text[self._starts[line] : offset].rstrip("\r\n"))

    def range(self, span: Span) -> types.Range:
        return types.Range(types.Position(*self.locate(span.start)), types.Position(*self.locate(span.end)))

    def span(self, range: types.Range) -> Span:
        return Span(*sorted((self.offset(range.start), self.offset(range.end))))

    def _width(self, text: str) -> int:
        return len(text) if text.isascii() else len(text.encode(self._codec, "surrogatepass")) // self._unit
