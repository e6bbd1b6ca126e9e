"""`flags & 4`, which is how C tests a bit, but here would be `flags and 4`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from lark import Token

from stlsmith.logic.diagnostic import Diagnostic, error, quoted, replacement
from stlsmith.logic.syntax.spellings import TAKES_NUMBER
from stlsmith.logic.syntax.tree_builder import span_of
from stlsmith.logic.tree import Span

_WORD = r"(?:\d[\w.]*+|[^\W\d][\w.]*+)"
_REST = re.compile(
    rf"\s*+(?P<mask>{_WORD})(?P<closing>\s*+\))?(?:\s*+(?P<op>==?|[!~]==?|≠|>)\s*+(?P<value>{_WORD}))?"
    r"(?P<more>\s*+(?:[<>=≤≥≠+*/^%\[]|[!~]=|-(?!-?>)))?"
)
_MOST_BITS = 8


def bit_masks(
    text: str, tokens: Sequence[Token], constants: Mapping[str, float] | None = None, conditions: Collection[str] = ()
) -> Iterator[Diagnostic]:
    """With `constants`, their names count as masks too, on any name but those of the `conditions`."""
    for index in range(1, len(tokens)):
        subject, before = tokens[index - 1], tokens[index - 2] if index > 1 else None
        if tokens[index] != "&" or subject.type != "NAME" or before is not None and before.type in TAKES_NUMBER:
            continue
        rest = _REST.match(text, span_of(tokens[index]).end)
        if not rest or subject in conditions or (mask := _whole(rest["mask"], constants)) is None:
            continue
        is_bracketed = bool(rest["closing"]) and before == "(" and (index < 3 or tokens[index - 3].type != "FUNCTION")
        is_tested = bool(rest["op"]) and is_bracketed == bool(rest["closing"])
        value = _whole(rest["value"], constants) if is_tested else 0
        goes_on = rest["more"] and not rest["more"].strip().startswith(("<", "=")) or value is None
        if not rest["closing"] and (
            goes_on or rest["more"] and not text.startswith(("<->", "<=>", "=>"), rest.end() - 1)
        ):
            continue  # as in `ready & 4 < x`
        start = span_of(before if is_bracketed and is_tested else subject).start
        span = Span(start, rest.end("value" if is_tested else "mask"))
        test = _as_bits(subject, mask, rest["op"] if is_tested else "!=", value)
        advice = f"Write {quoted(test)}." if test else "Test each bit with bit(x, n), where 0 is the lowest."
        fixes = [replacement(f"Write {quoted(test)}", span, test)] if test else []
        yield error("bit-mask", span, f"'&' means 'and', and masks no bits. {advice}", *fixes)


def _whole(word: str, constants: Mapping[str, float] | None) -> int | None:
    if constants and word in constants:
        return int(constants[word]) if float(constants[word]).is_integer() else None
    try:
        return int(word[:40], 10 if word.isdigit() else 0)
    except ValueError:
        return None


def _as_bits(name: str, mask: int, op: str, value: int | None) -> str | None:
    bits = [n for n in range(mask.bit_length()) if mask >> n & 1]
    if value is None or value & ~mask or not 0 < len(bits) <= _MOST_BITS or mask < 0 or op == ">" and value:
        return None
    is_equal = op in ("=", "==")
    tests = [f"{'not ' * (bool(value >> n & 1) != is_equal)}bit({name}, {n})" for n in bits]
    return tests[0] if len(tests) == 1 else f"({(' and ' if is_equal else ' or ').join(tests)})"
