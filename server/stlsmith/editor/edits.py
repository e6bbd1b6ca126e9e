"""Writing formulas and declarations into a file, leaving all else as it is."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from stlsmith.logic.diagnostic import Edit, insertion
from stlsmith.logic.tree import Span
from stlsmith.spec import Requirement
from stlsmith.spec.fingerprints import newline_of
from stlsmith.workspace.document import Document

FORMULA_LEAD = "  stl: "
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_MOST_CHANGED_LINES = 500  # to match up one by one, which takes their number times the file's length
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_OPENING_COMMENTS = re.compile(r"\ufeff?(?:(?:#[^\r\n]*\r?\n)+\s*\n)?")


def set_formula(document: Document, requirement: Requirement, stl: str) -> Edit:
    """Appends an `stl:` line, or replaces the formula and keeps its comments."""
    newline, span = newline_of(document.text), requirement.formula_span
    if span is None:
        return insertion(line_end(document.text, requirement.span.end), newline + FORMULA_LEAD + stl)
    comments = f"{newline}    ".join(token.rstrip() for token in requirement.tokens if token.type == "COMMENT")
    gap = "" if document.text[span.start - 1].isspace() else " "
    return Edit(span, gap + stl + (f"  {comments}" if comments else ""))


def add_declarations(document: Document, lines: Sequence[str], after: Span | None = None) -> Edit:
    """Below the given line, else below the last signal, else at the top of the file."""
    text, newline = document.text, newline_of(document.text)
    signals = [declaration.span for declaration in document.spec.declarations if declaration.kind == "signal"]
    if after := after or (signals[-1] if signals else None):
        return insertion(line_end(text, after.end), "".join(newline + line for line in lines))
    return insertion(_end_of(_OPENING_COMMENTS, text, 0), "".join(line + newline for line in [*lines, ""]))


def edits_between(old: str, new: str) -> list[Edit]:
    """Only the lines that differ, so that the cursor and the marks on all others stay where they are."""
    before, after = _LINE.findall(old), _LINE.findall(new)
    if len(set(after).difference(before)) > _MOST_CHANGED_LINES:
        return [Edit(Span(0, len(old)), new)]
    starts = list(accumulate(map(len, before), initial=0))
    changes = SequenceMatcher(None, before, after).get_opcodes()
    return [Edit(Span(starts[a], starts[b]), "".join(after[c:d])) for kind, a, b, c, d in changes if kind != "equal"]


def line_end(text: str, offset: int) -> int:
    return _end_of(_REST_OF_LINE, text, offset)


def line_start(text: str, offset: int) -> int:
    after_line_feed = text.rfind("\n", 0, offset) + 1
    return max(after_line_feed, text.rfind("\r", after_line_feed, offset) + 1)


def _end_of(pattern: re.Pattern[str], text: str, offset: int) -> int:
    match = pattern.match(text, offset)
    return match.end() if match else offset
