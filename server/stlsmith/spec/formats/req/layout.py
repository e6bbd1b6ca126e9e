"""Where each requirement and declaration of a .req file begins and ends."""

from __future__ import annotations

import re
from itertools import accumulate

from stlsmith.spec.formats.req.status_lines import STATUS_LINE

_NAME = r"(?:[^\W\d][\w\u0300-\u036f]*+(?:\.[\w\u0300-\u036f]+)*+|`(?:[^`\n]|``)++`)"
NAME = re.compile(_NAME)
_GAP = r"[^\S\n]"
DECLARATION = re.compile(
    rf"""{_GAP}*+(?: (?P<signal>signal) {_GAP}++ (?P<signal_name>{_NAME}) {_GAP}*+ :
               | (?P<value>const|(?P<let>let)) {_GAP}++ (?P<value_name>{_NAME}) {_GAP}*+
                 (?(let) (?: \( (?P<parameters>[^()=\n]*+) \) {_GAP}*+ )? ) =
               | (?P<file>trace|include|dbc) {_GAP}*+ ["“] )""",
    re.VERBOSE,
)
FORMULA_START = re.compile(r"^(?P<indent>[^\S\n]*+)(?i:stl)[^\S\n]*+:", re.MULTILINE)
_ID = r"(?P<id>(?=[^\s:]*?[\d_-])[^\s:]++):(?!\d)"
# "3.2 The speed" is numbered, whereas "1.5 seconds later" and "3.3 Volts" begin with a quantity.
_AFTER_SECTION_NUMBER = (
    r"(?!(?:Volt|Amp|Ohm|Watt|Hertz|Joule|Newton|Kelvin))"
    r"(?:[A-Z][a-z]{2}|(?:If|In|On|At|No|An)\s|[^\s:]++:)"
)
_BULLET = rf"""(?: [-*+•◦▪‣–—·] | \d++(?:\.\d++)*+[.)] | \d++(?:\.\d++){{2,}}+
                 | \d++\.\d++(?=\s++{_AFTER_SECTION_NUMBER})
                 | \((?:\d{{1,3}}|[a-z]|[ivx]{{2,4}})\) | [a-z][.)] | [ivx]{{2,4}}\) ) [^\S\n]++ (?=\S)"""
MARKER = re.compile(rf"\s*+(?P<bullet>(?:{_BULLET}){{1,3}})?(?:{_ID})?", re.VERBOSE)
# Alone on its line above a formula, a word needs no digit to be an ID.
LONE_ID = re.compile(r"(?!(?i:note|example|formula|rationale):)(?P<id>[^\W\d][\w./]*+):(?=[^\S\n]*+(?:\n|$))")
ENDS_SENTENCE = re.compile(r"""(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bapprox)(?<!\bresp)(?<!\bincl)[.!?]["'”’)\]]*$""")
_CONTINUES_FORMULA = re.compile(
    r"""  [)&∧∨→⇒⟶⟹↔⇔⟷⟺≤≥≠] | <?--?> | ==?> | [<>!]= | /\\ | \\/ | \|\|
        | \| (?!.*\|\s*$)  # not a row of a table
        | (?:and|or|until|unless|since|implies|iff|AND|OR|UNTIL|UNLESS|SINCE|IMPLIES|IFF) \b
        | (?:until|unless|since|[UWS]) _? \{? \[ \d""",
    re.VERBOSE,
)

# Each line becomes one letter, and blocks are a pattern over the letters:
#   (space) blank   # comment   D declaration   L let   F `stl:`   S a status line, such as `reviewed:`
#   M starts with an ID or a bullet   I indented   C starts with a connective   E any other
# M, I, C and E are in lower case when the line does not end a sentence.
_BLOCK = re.compile(
    r"""  D (?:\#*[Ii])*+
        | L (?:[ \#]*[IiCc])*+
        | F (?:[ \#]*[IiCc])*+ (?:[ \#]*S)*+
        | S
        | [MmIiCcEe] (?: \#*[Ii] | (?<=[mice]) \#*[CcEe] )*+
          (?:[ \#]*S)*+ (?: \#* F (?:[ \#]*[IiCc])*+ (?:[ \#]*S)*+ )?""",
    re.VERBOSE,
)


def plain_lines(text: str) -> str:
    """The text with `\\n` for every kind of line end, and every offset unchanged."""
    return text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text


def split(text: str, start: int = 0, end: int | None = None, line: int = 1) -> list[tuple[str, int, int]]:
    """Each block's text, offset and line number. Comments and blank lines between blocks belong to none."""
    start = start or int(text.startswith("\ufeff"))
    lines = text[start:end].split("\n")
    offsets = list(accumulate((len(content) + 1 for content in lines), initial=start))
    spans = (block.span() for block in _BLOCK.finditer("".join(map(_letter, lines))))
    return [(text[offsets[top] : offsets[bottom] - 1].rstrip(), offsets[top], line + top) for top, bottom in spans]


def _letter(line: str) -> str:
    content = line.strip()
    if not content or content[0] == "#":
        return content[:1] or " "
    if FORMULA_START.match(line):
        return "F"
    if STATUS_LINE.match(line):
        return "S"
    if declaration := DECLARATION.match(line):
        return "L" if declaration["value"] == "let" else "D"
    marker = MARKER.match(line)
    if line[0].isspace():
        letter = "I"
    elif marker and marker.end():
        letter = "M"
    else:
        letter = "C" if _CONTINUES_FORMULA.match(line) else "E"
    return letter if ENDS_SENTENCE.search(content[-16:]) else letter.lower()
