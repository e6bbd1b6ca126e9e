"""Text that counts as English, and so would go unchecked, although it was hardly meant as such."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from stlsmith.logic.diagnostic import MOST_REPORTED, Diagnostic, Fix, insertion, quoted, replacement, warning
from stlsmith.logic.syntax.parser import parse_tolerant
from stlsmith.logic.tree import Span
from stlsmith.spec.model import Placed

_TEMPORAL = r"(?:always|eventually|historically|once)[(\[]"
_INLINE_FORMULA = re.compile(rf"(?<!\S)stl:|(?<![^\s.])(?i:stl):(?=\s*+(?:{_TEMPORAL}|[GF][(\[]))")
_NEAR_FORMULA = re.compile(
    rf"^[^\S\n]*+(?P<lead>(?i:[slm]tl|formula)[^\S\n]*+[:：;=]*+[^\S\n]*+)?(?={_TEMPORAL})", re.MULTILINE
)
_NEAR_DECLARATION = re.compile(
    r"""^(?: (?P<trace>(?i:trace|include|dbc):?\ ++["']?[^\s"']+\.(?:csv|tsv|parquet|trace|req|dbc)\b)
           | (?P<signal>(?i:signal)\ ++[^\n:]{1,80}?[\s:]\ *(?:real|bool)\b | (?i:signal)\ ++\S++\ *\{)
           | (?P<const>(?i:const)\ ++[^\s=:]++(?:\ *+:?\ *+\w++\ *+=\ *+|[=:\ ]++)-?\d)
           | (?P<let>let\ ++[^\s=:]++\ *+:=) )""",
    re.VERBOSE | re.MULTILINE,
)
_FORMS = {
    "trace": 'trace "logs/*.csv", dbc "bus.dbc" or include "signals.req", with double quotes',
    "signal": "signal NAME: real, with an unusual name in backticks",
    "const": "const NAME = 5",
    "let": "let NAME = FORMULA",
}
_OPERATOR = re.compile(r"[-−–+*×·⋅/÷<>=~]")
_INDENTED_ID = re.compile(r"\n(?P<indent>[^\S\n]++)(?P<id>[A-Z][\w.-]*+(?<=\d)):\s")


def misplaced_in_english(prose: str) -> Iterator[Diagnostic]:
    message = "This formula is read as English and is not checked. Put 'stl:' at the start of an indented line."
    inline = _INLINE_FORMULA.search(prose)
    if inline and not prose[prose.rfind("\n", 0, inline.start()) + 1 :].lstrip().startswith("#"):
        gap = Span(len(prose[: inline.start()].rstrip()), inline.start())
        yield warning("misplaced", Span(*inline.span()), message, replacement("Move it to its own line", gap, "\n  "))
    elif near := _NEAR_FORMULA.search(prose):
        start = near.start("lead") if near["lead"] else near.end()
        line = Span(start, start + len(prose[start:].partition("\n")[0].rstrip()))
        yield warning("misplaced", line, message, replacement("Start it with 'stl:'", Span(*near.span()), "  stl: "))
    if near := _NEAR_DECLARATION.search(prose):
        message = f"This line is read as English. To declare something, write {_FORMS[near.lastgroup or '']}."
        yield warning("misplaced", Span(*near.span()), message)
    yield from indented_ids(prose, 0)


def unindented_ends(blocks: Sequence[Placed]) -> Iterator[Diagnostic]:
    """`- y` in the first column is a bullet, even where it was meant to end the formula above."""
    for above, placed in pairwise(blocks):
        block = placed.block
        if block.parsed or block.kind != "requirement" or not above.block.parsed or not _OPERATOR.match(block.text):
            continue
        line = block.text.partition("\n")[0].rstrip()
        is_next_line = placed.line == above.line + above.block.text.count("\n") + 1
        if is_next_line and parse_tolerant(f"{above.formula_text}\n{line}").ok:
            message = "This line is read as a new requirement in English. To continue the formula above, indent it."
            fix = Fix("Indent it", (insertion(placed.start, "    "),))
            yield warning("misplaced", Span(placed.start, placed.start + len(line)), message, fix)


def indented_ids(text: str, start: int) -> Iterator[Diagnostic]:
    for match in islice(_INDENTED_ID.finditer(text, start), MOST_REPORTED):
        message = (
            f"{quoted(match['id'])} is indented, so it continues the requirement above. "
            "Start a new requirement in the first column."
        )
        fix = replacement("Remove the indent", Span(*match.span("indent")), "")
        yield warning("misplaced", Span(*match.span("id")), message, fix)
