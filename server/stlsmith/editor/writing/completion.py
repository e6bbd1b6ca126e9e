"""Completion of names, functions, modes, operators and time units, by what may stand at the cursor."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

from lark import Token

from stlsmith.editor.edits import line_start
from stlsmith.editor.writing.hover import declaration_text
from stlsmith.editor.writing.signature_help import signatures_of
from stlsmith.logic.functions import FORMS
from stlsmith.logic.printer import name_text
from stlsmith.logic.syntax.spellings import COMPARISONS, ENDS_OPERAND
from stlsmith.logic.syntax.tree_builder import name_of, span_of
from stlsmith.logic.tree import SECONDS_PER_UNIT, Span
from stlsmith.spec.model import Placed
from stlsmith.workspace.document import Document

Kind: TypeAlias = Literal["signal", "constant", "let", "function", "parameter", "mode", "operator", "unit"]
MOST_ITEMS = 100

_PREFIXES = {
    "always": "at all times; always[0:5s] for a while",
    "eventually": "at some time; eventually[0:5s] by a deadline",
    "historically": "at all times so far; historically[0:5s] lately",
    "once": "at some time so far; once[0:5s] lately",
    "rise": "at the instant that it turns true",
    "fall": "at the instant that it turns false",
    "next": "at the next sample; unknown beyond the log",
    "prev": "at the previous sample; unknown before the log",
    "s_next": "at the next sample; false beyond the log",
    "s_prev": "at the previous sample; false before the log",
}
_INFIXES = {
    "and": "both hold",
    "or": "at least one holds",
    "->": "if the left holds, so does the right",
    "<->": "both hold, or neither",
    "until": "the left holds until the right, which must come",
    "unless": "the left holds until the right, which need not come",
    "since": "the left has held ever since the right",
}
_ARITHMETIC = {"PLUS", "MINUS", "TIMES", "DIVIDE", "MODULO", "POWER"}


class Completion(NamedTuple):
    text: str
    kind: Kind
    detail: str = ""
    brackets: str = ""  # what follows it, as a snippet
    about: str = ""


class Completions(NamedTuple):
    span: Span  # what an accepted one replaces
    items: Sequence[Completion]
    is_partial: bool  # typing on may bring up others


def completions_at(document: Document, offset: int) -> Completions | None:
    text = document.text
    start = line_start(text, offset)
    line = text[start:offset]
    is_quoted = line.count("`") % 2 == 1
    typed = line[line.rindex("`") :] if is_quoted else _last_word(line)
    span = Span(offset - len(typed), offset + (is_quoted and text.startswith("`", offset)))
    placed = document.spec.block_at(len(text[:offset].rstrip()))
    if placed is None or document.spec.dialect != "req" or line.lstrip().startswith("#"):
        return None
    if any(start <= placed.start + status.span.start <= offset for status in placed.block.status_lines):
        return None
    formula = placed.formula_span
    if formula and (offset >= formula.start or not text[offset : formula.start].strip()) and line:
        options = _in_formula(document, placed, span.start - formula.start)
    elif placed.block.kind == "requirement" and ("_" in typed or is_quoted):
        # Only once a word is plainly a name: a list that opened on every word would hide the ghost text.
        options = _names(document, placed)
    else:
        return None
    matching = _best_matches(list(options), typed.lstrip("`"))
    items = [_completion(document, option) for option in matching[:MOST_ITEMS]]
    return Completions(span, items, len(matching) > MOST_ITEMS)


def _last_word(line: str) -> str:
    backwards = re.match(r"[\w.]*", line[::-1])
    return (backwards[0][::-1] if backwards else "").lstrip("0123456789.")


def _in_formula(document: Document, placed: Placed, offset: int) -> Iterator[Completion]:
    earlier = [token for token in placed.tokens if span_of(token).start < offset]
    if earlier and earlier[-1].type in ("COMMENT", "TEXT") and offset <= span_of(earlier[-1]).end:
        return
    earlier = [token for token in earlier if token.type != "COMMENT"]
    last = earlier[-1].type if earlier else "LPAR"
    if last == "LSQB" and earlier[-2:-1] and earlier[-2].type == "NUMBER":
        units = {signal.unit for signal in document.scope.signals.values() if signal.unit}
        yield from (Completion(unit, "unit") for unit in dict.fromkeys([*sorted(units), *SECONDS_PER_UNIT]))
    elif _is_in_interval(earlier):
        yield from _in_interval(document, placed, earlier)
    elif last in ("EQ", "NE") and (values := _values_of(document, earlier[-2:-1])):
        yield from values
    elif last in ENDS_OPERAND and not _closes_interval(earlier):
        yield from (Completion(word, "operator", detail) for word, detail in _INFIXES.items())
        yield from _rest_of_choice(earlier)
    else:
        yield from _names(document, placed)
        needs_value = last in COMPARISONS | _ARITHMETIC
        prefixes = {"prev": _PREFIXES["prev"]} if needs_value else _PREFIXES
        yield from (Completion(word, "operator", detail, "($0)") for word, detail in prefixes.items())
        if not needs_value:
            yield from (Completion(word, "operator") for word in ("not", "true", "false"))
        yield from _functions(document, needs_value)


def _functions(document: Document, needs_value: bool) -> Iterator[Completion]:
    yield from (Completion(name, "function", brackets="($0)") for name in document.scope.definitions)
    for name, forms in FORMS.items():
        if not (needs_value and forms[0].result == "condition" or name == "time" and document.scope.defines(name)):
            brackets = "[0:$1]($0)" if forms[0].reach == "window" else "($0)"
            yield Completion(name, "function", brackets={"if": " $1 then $2 else $0", "time": ""}.get(name, brackets))


def _rest_of_choice(earlier: list[Token]) -> Iterator[Completion]:
    words = Counter(token.value for token in earlier)
    if words["if"] > words["then"]:
        yield Completion("then", "operator", "the value if it holds")
    if words["then"] > words["else"]:
        yield Completion("else", "operator", "the value otherwise")


def _is_in_interval(earlier: list[Token]) -> bool:
    kinds = ("LSQB", "AT_TIME", "RSQB", "LPAR", "SINCE")
    brackets = (token.type for token in reversed(earlier) if token.type in kinds)
    return next(brackets, None) in ("LSQB", "AT_TIME")


def _closes_interval(earlier: list[Token]) -> bool:
    openers = (token.type for token in reversed(earlier) if token.type in ("LSQB", "AT_TIME"))
    return earlier[-1].type == "RSQB" and next(openers, None) == "LSQB"


def _in_interval(document: Document, placed: Placed, earlier: list[Token]) -> Iterator[Completion]:
    if earlier[-1].type == "LSQB" and any(token in FORMS for token in earlier[-2:-1]):
        yield Completion("since", "operator", "since a condition last held")
    if earlier[-1].type in ("NUMBER", "NAME"):
        yield from (Completion(unit, "unit") for unit in SECONDS_PER_UNIT)
    else:
        yield from (Completion(name, "parameter") for name in placed.block.parameters or ())
        yield from (Completion(name, "constant") for name in document.scope.constants)
        yield Completion("inf", "operator", "no upper limit")


def _values_of(document: Document, subject: list[Token]) -> list[Completion]:
    signal = document.scope.signals.get(name_of(subject[0])) if subject else None
    return [Completion(value, "mode", f"a value of {signal.name}") for value in signal.values] if signal else []


def _names(document: Document, current: Placed) -> Iterator[Completion]:
    scope = document.scope
    yield from (Completion(name, "parameter") for name in current.block.parameters or ())
    yield from (Completion(name, "signal") for name in scope.signals or _undeclared(document, current))
    yield from (Completion(name, "constant") for name in scope.constants)
    yield from (Completion(name, "let") for name in scope.lets)


def _undeclared(document: Document, current: Placed) -> list[str]:
    """A file that declares no signals still has those that its other formulas use."""
    others = (other for other in document.spec.requirements if other is not current)
    written = {token.value for other in islice(others, 500) for token in other.tokens if token.type == "NAME"}
    names = map(name_of, sorted(written - SECONDS_PER_UNIT.keys() - {"time"}))
    return [name for name in names if not document.scope.defines(name)]


def _best_matches(options: list[Completion], typed: str) -> list[Completion]:
    """Those that hold the typed letters in order, as editors match; those that start with them come first."""
    typed = typed.lower()[:100]
    in_order = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, typed)))
    matching = [option for option in options if in_order.match(option.text.lower())]
    return sorted(matching, key=lambda option: not option.text.lower().startswith(typed))


def _completion(document: Document, option: Completion) -> Completion:
    word, kind, detail, *_ = option
    if kind == "function":
        signatures = signatures_of(document, word)
        labels, about = " or ".join(each.label for each in signatures), " ".join(each.about for each in signatures)
        return option._replace(text=word if word in FORMS else name_text(word), detail=labels, about=about)
    if kind == "parameter":
        return option._replace(text=name_text(word))
    if kind in ("operator", "unit") or kind == "mode" and word.lstrip("-").replace(".", "", 1).isdigit():
        return option
    return Completion(name_text(word), kind, detail or declaration_text(document.scope, word) or "")
