"""`signal`, `const`, `trace`, `dbc` and `include`: text to values, and a signal or constant back to text."""

from __future__ import annotations

import math
import re
from fractions import Fraction
from typing import Any

from lark.exceptions import UnexpectedInput

from stlsmith.logic.declarations import Constant, Signal, SignalType
from stlsmith.logic.diagnostic import FormulaError, error, quoted
from stlsmith.logic.printer import name_text, number_text, to_text
from stlsmith.logic.speller import did_you_mean
from stlsmith.logic.syntax.grammar import load_grammar
from stlsmith.logic.syntax.tree_builder import name_of, span_of, text_of
from stlsmith.logic.tree import SECONDS_PER_UNIT, Span, Text
from stlsmith.logic.units.unit import time_unit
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
    "signal": 'signal NAME: real [km/h] from COLUMN hold 2s "description", with bool or {A, B} for other types',
    "const": "const NAME = 100 ms, with one number and an optional unit; a calculation takes 'let'",
    "trace": 'trace "logs/*.csv" time COLUMN [ms] format "%H:%M" hold 2s good, where all after the path is optional',
    "include": 'include "signals.req"',
    "dbc": 'dbc "bus.dbc", with a line for each file',
}


def parse_declaration(text: str, head: re.Match[str]) -> Block:
    """`head` is the match of `layout.DECLARATION`."""
    kind: Any = head["signal"] or head["value"] or head["file"]
    group = "signal_name" if kind == "signal" else "value_name"
    name, name_span = (name_of(head[group]), Span(*head.span(group))) if head[group] else (None, None)
    try:
        parts: list[Any] = load_grammar("req", "declaration", lexer="contextual").parse(text).children
        if kind in ("include", "dbc"):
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
    about = signal.about and to_text(Text(" ".join(signal.about.split())))
    hold = None if signal.hold is None else f"hold {number_text(signal.hold)}{'s' * signal.hold_has_unit}"
    aliases = f"from {', '.join(map(name_text, signal.aliases))}" if signal.aliases else None
    parts = (kind, signal.unit and f"[{signal.unit}]", aliases, hold, about)
    return " ".join([f"signal {name_text(signal.name)}:", *filter(None, parts)])


def constant_text(constant: Constant) -> str:
    return f"const {name_text(constant.name)} = {number_text(constant.value)} {constant.unit or ''}".rstrip()


def _signal(name: Any, type_word: Any, listed: Any, unit: Any, *clauses: Any) -> Signal:
    kind = _TYPES.get(type_word.lower()) if type_word else None
    if type_word and (kind is None or listed and kind != "enum"):
        advice, fixes = did_you_mean(type_word, () if listed else ("real", "bool"), span_of(type_word))
        message = f"A signal is real, bool or a list of modes such as {{OFF, ON}}, not {quoted(type_word)}.{advice}"
        raise FormulaError([error("malformed-declaration", span_of(type_word), message, *fixes)])
    values = tuple(map(_unquoted, listed.children)) if listed else ()
    said = _by_kind(clauses)
    hold, about = said.get("hold"), text_of(said["description"].children[0]) if "description" in said else ""
    aliases = tuple(map(name_of, said["from"].children)) if "from" in said else ()
    kind = "enum" if values else kind
    return Signal(name_of(name), kind, _unit(unit), values, about, _hold(hold), _has_unit(hold), aliases=aliases)


def _by_kind(clauses: tuple[Any, ...]) -> dict[str, Any]:
    said: dict[str, Any] = {}
    for clause in clauses:
        if said.setdefault(clause.data, clause) is not clause:
            raise _said_twice(clause)
    return said


def _constant(name: Any, amount: Any, unit: Any) -> Constant:
    value = _number(amount)
    if unit and _PART_OF_NUMBER.search(unit):
        message = (
            f"This would count as {number_text(value)}, with the unit {quoted(unit)}. "
            "Write one plain number, such as 1500 or 1.5e3, and at most one unit."
        )
        raise FormulaError([error("malformed-declaration", span_of(unit), message)])
    return Constant(name_of(name), value, _unit(unit))


def _trace(span: Span, paths: Any, *clauses: Any) -> TraceLine:
    said = _by_kind(clauses)
    columns, unit = said["time"].children if "time" in said else (None, None)
    return TraceLine(
        patterns=tuple(map(_path, paths.children)),
        time_column=columns and " + ".join(map(_unquoted, columns.children)),
        time_unit="days" if _unit(unit) in ("d", "day", "days") else unit and _time_unit(unit),
        label=said["label"].children[0].value if "label" in said else None,
        time_format=text_of(said["format"].children[0]) if "format" in said else None,
        hold=_hold(said.get("hold")),
        hold_has_unit=_has_unit(said.get("hold")),
        span=span,
    )


def _hold(clause: Any) -> float | None:
    """In seconds; without a unit it counts as a bound would."""
    if clause is None:
        return None
    amount, unit = clause.children
    value, seconds = _number(amount), SECONDS_PER_UNIT[_time_unit(unit) if unit else "s"]
    if value <= 0:
        message = "A value is held for some time. Write a positive one, such as hold 2s, or hold inf."
        raise FormulaError([error("malformed-declaration", span_of(amount), message)])
    return value if value > 1e300 else float(Fraction(str(value)) * seconds)


def _has_unit(hold: Any) -> bool:
    return hold is not None and hold.children[1] is not None and _hold(hold) != math.inf


def _number(amount: Any) -> float:
    value = float(re.sub(r"[−–]", "-", "".join(amount.split())))
    if math.isinf(value) and "inf" not in amount:
        raise FormulaError([error("malformed-declaration", span_of(amount), "The number is too large. Write inf.")])
    return value


def _time_unit(token: Any) -> str:
    if unit := time_unit(_unit(token) or ""):
        return unit
    message = f"{quoted(token)} is neither a unit of time (ns, us, ms, s, min, h) nor 'good' or 'bad'."
    raise FormulaError([error("malformed-declaration", span_of(token), message)])


def _said_twice(clause: Any) -> FormulaError:
    token = next(clause.scan_values(lambda value: value is not None))
    message = f"This line already has a {clause.data}. Keep one of the two."
    return FormulaError([error("malformed-declaration", span_of(token), message)])


def _path(token: Any) -> str:
    return token[1:-1].replace("\\", "/")


def _unit(token: Any) -> str | None:
    unit = token.strip("[]").strip() if token else ""
    return None if unit in ("", "-") else unit


def _unquoted(token: Any) -> str:
    return text_of(token) if token[0] in "\"'“" and len(token) > 1 else name_of(token)
