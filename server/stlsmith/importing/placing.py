"""Where new requirements go in a file: beside their neighbours in the document, under their headings."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence

from stlsmith.importing.contents import Entry
from stlsmith.logic.diagnostic import Edit, insertion
from stlsmith.spec import Requirement, Spec
from stlsmith.spec.fingerprints import newline_of
from stlsmith.spec.headings import heading_text, headings

_WITH_INDENTED_COMMENTS = re.compile(r"[^\r\n]*(?:(?:\r\n?|\n)[ \t]++#[^\r\n]*)*")
_NEXT_LINE_IS_FILLED = re.compile(r"(?:\r\n?|\n)[^\S\r\n]*+\S")
_LINE = re.compile(r"[^\r\n]+")


def additions(spec: Spec, entries: Sequence[Entry], present: Mapping[str, Requirement]) -> list[Edit]:
    """`entries` are all of the document's, in order."""
    text, newline = spec.text, newline_of(spec.text)
    known = {heading.path: heading.start for heading in reversed(list(headings(spec)))}
    starts = [*(heading.start for heading in headings(spec)), len(text)]
    first_present = {entry.path: present[entry.id] for entry in reversed(entries) if entry.id in present}
    ends = _ends_of_paragraphs(text)
    paragraphs: dict[int, list[str]] = {}
    offset: int | None = None
    path: tuple[str, ...] | None = None

    def above(start: int) -> int:
        """The end of the last line before this offset, and before the comments that lead up to it."""
        return ends[bisect_right(ends, start) - 1]

    for entry in entries:
        if entry.id in present:
            offset, path = _below(text, present[entry.id].span.end), entry.path
            continue
        if not entry.text and (present or entry.path in known):
            continue  # a heading comes with its first new requirement, so that one that was deleted stays so
        titles: list[str] = []
        if offset is None or entry.path != path:
            if entry.path in known:
                offset = _below(text, known[entry.path])
            elif neighbour := first_present.get(entry.path):
                before = bisect_right(starts, neighbour.start)
                offset = max(above(neighbour.start), _below(text, starts[before - 1]) if before else 0)
            else:
                offset = above(len(text) if offset is None else starts[bisect_right(starts, offset - 1)])
                depths = range(1, len(entry.path) + 1)
                titles = [heading_text(entry.path[:n]) for n in depths if entry.path[:n] != (path or ())[:n]]
        path = entry.path
        paragraphs.setdefault(offset, []).extend([*titles, f"{entry.id}: {entry.text}"] if entry.text else titles)
    gap = newline * 2
    return [
        insertion(at, gap + gap.join(own) + newline * bool(_NEXT_LINE_IS_FILLED.match(text, at)))
        for at, own in paragraphs.items()
        if own
    ]


def _below(text: str, offset: int) -> int:
    found = _WITH_INDENTED_COMMENTS.match(text, offset)
    return found.end() if found else offset


def _ends_of_paragraphs(text: str) -> list[int]:
    """Of every line but comments in the first column that touch the line below. The first line always counts."""
    lines = [line for line in _LINE.finditer(text) if line[0].strip()]
    leads_on = (line[0][0] == "#" and _NEXT_LINE_IS_FILLED.match(text, line.end()) for line in lines)
    return [line.end() for at, (line, leads) in enumerate(zip(lines, leads_on, strict=True)) if not (at and leads)]
