"""The indented `reviewed:`, `verify:` and `removed:` lines of a requirement."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stlsmith.logic.diagnostic import Diagnostic, Fix, insertion, warning
from stlsmith.logic.tree import Span
from stlsmith.spec.model import StatusLine

REMOVED_FROM = "no longer in"
# Each is narrow, so that a wrapped sentence such as "verify: that the pump stops" stays English.
STATUS_LINE = re.compile(
    rf"""^[^\S\n]++ (?: (?P<reviewed>(?i:reviewed)) [^\S\n]*+ : [^\S\n]*+ (?P<reviewed_value>\w*+)
                      | (?P<verify>(?i:verify)) [^\S\n]*+ : [^\S\n]*+ (?P<verify_value>\w[\w/+-]*+)
                      | (?P<removed>removed) :\ (?P<removed_value>{re.escape(REMOVED_FROM)}\ [^\n]*\S) )
         [^\S\n]*+ (?:\#[^\n]*+)? $""",
    re.VERBOSE | re.MULTILINE,
)
_NEAR = re.compile(r"(?:\n[^\S\n]*+|\A(?=\w+: \w+$))(?P<line>(?i:reviewed|verify)[^\S\n]*+:[^\n]*+)")


def status_lines(text: str) -> tuple[str, tuple[StatusLine, ...]]:
    """The block's text with these lines blanked out, so that no offset moves; and the lines."""
    found = list(STATUS_LINE.finditer(text))
    if not found:
        return text, ()
    lines = []
    for match in found:
        kind = next(kind for kind in ("reviewed", "verify", "removed") if match[kind])
        span = Span(match.start(kind), match.start() + len(match[0].rstrip()))
        lines.append(StatusLine(kind, match[f"{kind}_value"], span, Span(*match.span(f"{kind}_value"))))
    rest = STATUS_LINE.sub(lambda match: " " * len(match[0]), text).split("\n")
    while rest and rest[-1].lstrip()[:1] in ("", "#"):  # a comment above a last such line is not the formula's
        rest.pop()
    return "\n".join(rest), tuple(lines)


def misplaced_status(text: str) -> Iterator[Diagnostic]:
    if near := _NEAR.search(text):
        span = Span(near.start("line"), near.start("line") + len(near["line"].rstrip()))
        message = (
            "This line is not read as a review line. Write an indented 'verify: WORD' or 'reviewed: FINGERPRINT', "
            "with any remark after '#'."
        )
        fixes = [Fix("Indent it", (insertion(span.start, "  "),))] if STATUS_LINE.match(f" {near['line']}") else []
        yield warning("misplaced", span, message, *fixes)
