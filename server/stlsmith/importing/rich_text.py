"""Marked-up text as the plain sentence that its reader sees. Struck-out words are no part of it."""

import re
from html.parser import HTMLParser

from stlsmith.importing.contents import one_line

INLINE_TAGS = frozenset("a b code del em font i ins kbd mark s small span strike strong sub sup tt u".split())
BLOCK_TAGS = frozenset("br div h1 h2 h3 h4 h5 h6 img li object ol p pre table tbody td th thead tr ul".split())
_SILENT_TAGS = frozenset("abbr blockquote body caption col colgroup dd dl dt hr html style tfoot".split())
_SURELY_HTML = re.compile(rf"</(?:[\w-]{{1,20}}:)?(?:{'|'.join(sorted(INLINE_TAGS | BLOCK_TAGS))})>|<br ?/?>")


def cell_text(text: str) -> str:
    """Some tools export HTML in a plain cell."""
    return html_text(text) if _SURELY_HTML.search(text) else one_line(text)


def html_text(markup: str) -> str:
    parser = _Text()
    parser.feed(markup)
    parser.close()
    return one_line("".join(parser.parts))


def raised(text: str) -> str:
    """So that 10 to the power of 3 does not become 103."""
    return f"^{text}" if re.match(r"[-−+]?\d", text) else text


def list_gap(before: str) -> str:
    """What goes before the next item of a list that is put on one line."""
    return " " if re.search(r"(?:^|[:;,.]|\band|\bor)$", before.rstrip()[-5:]) else "; "


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._open: list[tuple[str, bool]] = []  # each tag, and whether its text is hidden

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        name = tag.rpartition(":")[2]
        if name not in INLINE_TAGS | BLOCK_TAGS | _SILENT_TAGS and ":" not in tag:
            self.handle_data(self.get_starttag_text() or "")  # such as <speed>, or the middle of x<y and z>0
            return
        if name == "li":
            while self.parts and not self.parts[-1].strip():
                self.parts.pop()
            if self.parts:
                self.parts[-1:] = self.parts[-1].rstrip(), list_gap(self.parts[-1])
        elif name in BLOCK_TAGS:
            self.parts.append(" ")
        is_struck = name in ("del", "s", "strike", "style") or "line-through" in (dict(attrs).get("style") or "")
        if name not in ("br", "img"):
            self._open.append((name, is_struck or self._is_hidden))

    def handle_endtag(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        if any(own == name for own, _ in self._open[-20:]):
            while self._open.pop()[0] != name:
                pass
        if name in BLOCK_TAGS:
            self.parts.append(" ")

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.parts.append(raised(data) if any(name == "sup" for name, _ in self._open[-3:]) else data)

    @property
    def _is_hidden(self) -> bool:
        return bool(self._open) and self._open[-1][1]
