"""Parsing again only the stretch of a .req file that an edit touched."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from operator import attrgetter

from stlsmith.spec.formats.req.blocks import parse_block
from stlsmith.spec.formats.req.layout import plain_lines, split
from stlsmith.spec.model import Placed, place

_START = attrgetter("start")


def reparse(text: str, old_text: str, old: list[Placed]) -> list[Placed]:
    """The blocks of `text`, given those of `old_text`."""
    text, old_text = plain_lines(text), plain_lines(old_text)
    shortest = min(len(text), len(old_text))
    head = _longest(shortest, lambda size: text.startswith(old_text[:size]))
    tail = _longest(shortest - head, lambda size: text.endswith(old_text[-size:]))
    growth = len(text) - len(old_text)
    # An edit to a block's first line can join it to the block before.
    first = max(bisect_right(old, head, key=_START) - 2, 0)
    start, line = (old[first].start, old[first].line) if first else (0, 1)
    # If the first block after the edit still starts where it did, all from there on is as it was.
    kept = bisect_left(old, len(old_text) - tail + 1, key=_START)
    found = split(text, start, old[kept].span.end + growth, line) if kept < len(old) else []
    if found and found[-1][1] == old[kept].start + growth:
        added_lines = found.pop()[2] - old[kept].line
    else:
        found, kept, added_lines = split(text, start, len(text), line), len(old), 0
    known = {placed.block.text: placed.block for placed in old[first:kept]}
    return [
        *old[:first],
        *(place(known.pop(source) if source in known else parse_block(source), at, top) for source, at, top in found),
        *[type(placed)(placed.block, placed.start + growth, placed.line + added_lines) for placed in old[kept:]],
    ]


def _longest(limit: int, matches: Callable[[int], bool]) -> int:
    return bisect_left(range(1, limit + 1), True, key=lambda size: not matches(size))
