"""`signal`, `const`, `trace` and `include`: text to values, and a signal or constant back to text."""

from __future__ import annotations

import math
import re
from typing import Any

from lark.exceptions import UnexpectedInput

from stlsmith.logic.builder import name_of, span_of, text_of
from stlsmith.logic.declarations import Constant, Signal, SignalType
from stlsmith.logic.diagnostic import FormulaError, error, quoted
from stlsmith.logic.grammar import load_grammar
from stlsmith.logic.printer import name_text, number_text, to_text
from stlsmith.logic.suggestions import did_you_mean
from stlsmith.logic.tree import Span, Text
from stlsmith.logic.units import time_unit
from stlsmith.spec.model import Block, TraceLine

_TYPES: dict[str, SignalType] = {
    **dict.fromkeys(("real", "float", "double", "int", "integer"), "real"),
    **dict.fromkeys(("bool", "boolean"), "bool"),
    **dict.fromkeys(("enum", "text", "string"), "enum"),
}
# Any word may be a unit, but not the rest of `1_000`, `0x1F`, `10k`, `2 pi`, `1h30` or `1 min 30 s`.
_PART_OF_NUMBER = re.compile(
    r"^(?:_|x[0-9a-fA-F]+$|[ke]$|(?:pi|π|thousand|million)\b|[a-z]+\d\d)|^(?!\[).*(?<!/)(?<!per) \d"
)
_FORMS = {
    "signal": 'signal NAME: real [km/h] "description", with bool or {A, B} for other types',
    "const": "const NAME = 100 ms, with one number and an optional unit; a calculation takes 'let'",
    "trace": 'trace "logs/*.csv" time COLUMN [ms] good, where all after the path is optional',
    "include": 'include "signals.req"',
}


def parse_declaration(text: str, head: re.Match[str]) -> Block:
    """`head` is the match of `layout.DECLARATION`."""
    kind: Any = head["signal"] or head["value"] or head["file"]
    group = "signal_name" if kind == "signal" else "value_name"
    name, name_span = (name_of(head[group]), Span(*head.span(group))) if head[group] else (None, None)
    try:
        parts: list[Any] = load_grammar("req", "declaration", lexer="contextual").parse(text).children
        if kind == "include":
            return Block(kind, text, _path(parts[0]), span_of(parts[0]))
        if kind == "trace":
            return Block(kind, text, value=_trace(Span(0, len(text)), *parts))
        if kind == "const":
            return Block(kind, text, name, name_span, value=_constant(*parts))
        value_spans = tuple(span_of(value) for value in parts[2].children) if parts[2] else ()
        return Block(kind, text, name, name_span, value=_signal(*parts), value_spans=value_spans)
    except FormulaError as failure:
        return Block(kind, text, name, name_span, diagnostics=failure.diagnostics)
    except UnexpectedInput as failure:
        is_cut_short = getattr(getattr(failure, "token", None), "type", None) == "$END"
        start = head.start() if is_cut_short else failure.pos_in_stream or 0
        span = Span(start, start + len(text[start:].partition("\n")[0].rstrip()))
        cause = (
            "The declaration is unfinished"
            if is_cut_short
            else f"{quoted(text[span.start : span.end])} does not fit here"
        )
        problem = error("malformed-declaration", span, f"{cause}. Write {_FORMS[kind]}.")
        return Block(kind, text, name, name_span, diagnostics=(problem,))


def signal_text(signal: Signal) -> str:
    values = ", ".join(value if re.fullmatch(r"[\w.+-]+", value) else to_text(Text(value)) for value in signal.values)
    kind = f"{{{values}}}" if values else "text" if signal.type == "enum" else signal.type
    parts = (kind, signal.unit and f"[{signal.unit}]", signal.about and to_text(Text(" ".join(signal.about.split()))))
    return " ".join([f"signal {name_text(signal.name)}:", *filter(None, parts)])


def constant_text(constant: Constant) -> str:
    return f"const {name_text(constant.name)} = {number_text(constant.value)} {constant.unit or ''}".rstrip()


def _signal(name: Any, type_word: Any, listed: Any, unit: Any, about: Any) -> Signal:
    kind = _TYPES.get(type_word.lower()) if type_word else None
    if type_word and (kind is None or listed and kind != "enum"):
        advice, fixes = did_you_mean(type_word, () if listed else ("real", "bool"), span_of(type_word))
        message = f"A signal is real, bool or a list of modes such as {{OFF, ON}}, not {quoted(type_word)}.{advice}"
        raise FormulaError([error("malformed-declaration", span_of(type_word), message, *fixes)])
    values = tuple(map(_unquoted, listed.children)) if listed else ()
    return Signal(name_of(name), "enum" if values else kind, _unit(unit), values, text_of(about) if about else "")


def _constant(name: Any, amount: Any, unit: Any) -> Constant:
    value = float(re.sub(r"[−–]", "-", "".join(amount.split())))
    if math.isinf(value) and "inf" not in amount:
        raise FormulaError([error("malformed-declaration", span_of(amount), "The number is too large. Write inf.")])
    if unit and _PART_OF_NUMBER.search(unit):
        message = (
            f"This would count as {number_text(value)}, with the unit {quoted(unit)}. "
            "Write one plain number, such as 1500 or 1.5e3, and at most one unit."
        )
        raise FormulaError([error("malformed-declaration", span_of(unit), message)])
    return Constant(name_of(name), value, _unit(unit))


def _trace(span: Span, paths: Any, column: Any, unit: Any, label: Any) -> TraceLine:
    spelled = time_unit(_unit(unit) or "")
    if unit and spelled is None:
        message = f"{quoted(unit)} is neither a unit of time (ns, us, ms, s, min, h) nor 'good' or 'bad'."
        raise FormulaError([error("malformed-declaration", span_of(unit), message)])
    return TraceLine(
        tuple(map(_path, paths.children)), column and _unquoted(column), spelled, label and label.value, span
    )


def _path(token: Any) -> str:
    return token[1:-1].replace("\\", "/")


def _unit(token: Any) -> str | None:
    unit = token.strip("[]").strip() if token else ""
    return None if unit in ("", "-") else unit


def _unquoted(token: Any) -> str:
    return text_of(token) if token[0] in "\"'“" and len(token) > 1 else name_of(token)
