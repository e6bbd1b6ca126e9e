"""Where each requirement and declaration of a .req file begins and ends."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate

_NAME = r"(?:[^\W\d]\w*+(?:\.\w+)*+|`(?:[^`\n]|``)++`)"
DECLARATION = re.compile(
    rf"""\s*+(?: (?P<signal>signal) \s++ (?P<signal_name>{_NAME}) \s*+ :
               | (?P<value>const|let) \s++ (?P<value_name>{_NAME}) \s*+ =
               | (?P<file>trace|include) \s*+ ["“] )""",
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
_ENDS_SENTENCE = re.compile(r"""(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bapprox)(?<!\bresp)(?<!\bincl)[.!?]["'”’)\]]*$""")
_CONTINUES_FORMULA = re.compile(r"\)|<?->|=>|&&|\|\||[∧∨→]|(?:and|or)\b")

# Each line becomes one letter, and blocks are a pattern over the letters:
#   (space) blank   # comment   D declaration   L let   F `stl:`
#   M starts with an ID or a bullet   I indented   C starts with a connective   E any other
# M, I, C and E are in lower case when the line does not end a sentence.
_BLOCK = re.compile(
    r"""  D (?:\#*[Ii])*+
        | [LF] (?:[ \#]*[IiCc])*+
        | [MmIiCcEe] (?: \#*[Ii] | (?<=[mice]) \#*[CcEe] )*+ (?: \#* F (?:[ \#]*[IiCc])*+ )?""",
    re.VERBOSE,
)


def plain_lines(text: str) -> str:
    """The text with `\\n` for every kind of line end, and every offset unchanged."""
    return text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text


class Layout:
    """Remembers the lines of the text that it split last, since an edit leaves nearly all of them as they were."""

    def __init__(self) -> None:
        self._letters: dict[str, str] = {}

    def split(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each block's text, offset and line number. Comments and blank lines between blocks belong to none."""
        first = int(text.startswith("\ufeff"))
        text = plain_lines(text)
        lines = text[first:].split("\n")
        known = self._letters.get
        letters = [known(line) or _letter(line) for line in lines]
        self._letters = dict(zip(lines, letters, strict=True))
        lengths = list(accumulate(map(len, lines), initial=first))
        for block in _BLOCK.finditer("".join(letters)):
            top, bottom = block.span()
            start = lengths[top] + top
            yield text[start : lengths[bottom] + bottom - 1].rstrip(), start, top + 1


def _letter(line: str) -> str:
    content = line.strip()
    if not content or content[0] == "#":
        return content[:1] or " "
    if FORMULA_START.match(line):
        return "F"
    if declaration := DECLARATION.match(line):
        return "L" if declaration["value"] == "let" else "D"
    marker = MARKER.match(line)
    if line[0].isspace():
        letter = "I"
    elif marker and marker.end():
        letter = "M"
    else:
        letter = "C" if _CONTINUES_FORMULA.match(line) else "E"
    return letter if _ENDS_SENTENCE.search(content[-16:]) else letter.lower()
