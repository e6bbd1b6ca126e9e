"""Wording for a formula that does not parse: the exact place, the likely cause and what to do."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from lark import Token

from stlsmith.logic.diagnostic import MOST_REPORTED, Diagnostic, Edit, Fix, error, insertion, quoted, replacement
from stlsmith.logic.functions import FORMS
from stlsmith.logic.speller import did_you_mean
from stlsmith.logic.syntax.recovery import bracket_end
from stlsmith.logic.syntax.signatures import unknown_function
from stlsmith.logic.syntax.spellings import (
    COMPARISONS,
    CONNECTIVES,
    ENDS_OPERAND,
    STARTS_OPERAND,
    STEPS,
    TAKES_NUMBER,
    WAITS,
    WINDOWS,
    opens_window,
)
from stlsmith.logic.syntax.tree_builder import span_of
from stlsmith.logic.tree import Span
from stlsmith.logic.units.unit import is_unit

_STRAY_ADVICE = {
    "`": "Close the name with a second backtick on the same line.",
    '"': "Close the text with a second quotation mark on the same line.",
    "%": "A unit goes in square brackets after its number, as in 20 [%].",
    "°": "A unit goes in square brackets after its number, as in 20 [°C].",
    "{": "Group with round brackets, and write intervals as [a:b].",
    "}": "Group with round brackets, and write intervals as [a:b].",
}
_BARE_UNIT = re.compile(r"\w{1,20}(?:[/^]-?\w{1,20}){0,3}")
_BOUND = r"\s*(\d+(?:\.\d+)?\s*[^\W\d]*|[^\W\d]\w*|∞)\s*"
_TWO_BOUNDS = re.compile(rf"[\[(]{_BOUND}(?:[:,;–-]|\.\.+|\sto\s|\s){_BOUND}[\])]?")


def describe(text: str, tokens: Sequence[Token], unexpected: Token) -> list[Diagnostic]:
    """The first mistake, and with it every stray character."""
    index = next((index for index, token in enumerate(tokens) if token is unexpected), len(tokens))
    strays = list(islice(_stray_characters(text, tokens), MOST_REPORTED))
    first = _interval_mistake(text, tokens, index)
    if first is None:
        return strays if unexpected.type == "STRAY" else [_other_mistake(text, tokens, index), *strays]
    return [first, *(stray for stray in strays if not first.span.start <= stray.span.start < first.span.end)]


def _stray_characters(text: str, tokens: Sequence[Token]) -> Iterator[Diagnostic]:
    for is_stray, group in groupby(tokens, key=lambda token: token.type == "STRAY"):
        if is_stray:
            run = list(group)
            span = Span(span_of(run[0]).start, span_of(run[-1]).end)
            first = run[0].value
            is_visible = text[span.start : span.end].isprintable()
            shown = quoted(text[span.start : span.end]) if is_visible else f"U+{ord(first):04X}"
            if not first.isascii() and (name := unicodedata.name(first, "")):
                shown += f" ({name.lower()})"
            advice = _STRAY_ADVICE.get(first, "Remove it, or put a column name that holds it in backticks.")
            fixes = () if first in _STRAY_ADVICE else (replacement("Remove it", span, ""),)
            yield error("stray-character", span, f"{shown} has no meaning in a formula. {advice}", *fixes)


def _interval_mistake(text: str, tokens: Sequence[Token], index: int) -> Diagnostic | None:
    openers = (
        at for at in range(min(index, len(tokens) - 1), -1, -1) if tokens[at].type in ("LSQB", "LPAR", "AT_TIME")
    )
    for opening in islice(openers, 2):
        end = bracket_end(tokens, opening)
        span = Span(span_of(tokens[opening]).start, span_of(tokens[end - 1]).end)
        written, kind = text[span.start : span.end], tokens[opening].type
        before = tokens[opening - 1] if opening else None
        is_closed = tokens[end - 1].type in ("RSQB", "RPAR")
        if index > end - is_closed:
            continue
        if kind == "AT_TIME":
            return error("malformed-interval", span, "An earlier or later value is written x[t-1s] or x[t+T].")
        if before is not None and before.type == "FUNCTION" and kind == "LSQB":
            if tokens[opening + 1].type != "SINCE":
                return _malformed_interval(span, written)
        elif before is not None and before.type in WINDOWS | WAITS:
            if kind == "LSQB" or (index < len(tokens) and tokens[index].type == "SEPARATOR"):
                return _malformed_interval(span, written)
        elif before is not None and kind == "LSQB" and before.type in STEPS | {"NOT", "RISE", "FALL"}:
            message = f"{quoted(before)} takes no interval. For a delay, use eventually[a:b] or once[a:b]."
            return error("malformed-interval", span, message)
        elif before is not None and kind == "LSQB" and before.type == "NAME":
            whole = Span(span_of(before).start, span.end)
            column = text[whole.start : whole.end]
            is_called = end < len(tokens) and tokens[end].type == "LPAR"
            if before in FORMS and (is_called or opens_window(tokens, opening)):
                if FORMS[before][-1].reach == "window":
                    return _malformed_interval(span, written)
                message = f"{quoted(before)} takes no window. Write {FORMS[before][0].signature}."
                return error("wrong-arguments", span, message, replacement("Remove the window", span, ""))
            if opens_window(tokens, opening):
                return unknown_function(before, span_of(before))
            message = f"A column name with brackets goes in backticks: `{column[:60]}`."
            return error("syntax", whole, message, replacement("Put it in backticks", whole, f"`{column}`"))
    return None


def _malformed_interval(span: Span, written: str) -> Diagnostic:
    two_bounds = _TWO_BOUNDS.fullmatch(written) if len(written) < 80 else None
    if two_bounds:
        fixed = f"[{two_bounds[1].strip()}:{two_bounds[2].strip()}]"
    elif re.fullmatch(r"\[\d+(\.\d+)? ?[a-z]*\]", written):
        fixed = f"[0:{written[1:]}"
    else:
        message = "An interval is written [a:b]. Each bound is a number or a constant, with an optional time unit."
        return error("malformed-interval", span, message)
    is_open = written[0] == "(" or written[-1] == ")"
    rule = "Intervals are closed and take square brackets" if is_open else "An interval has the form [a:b]"
    return error("malformed-interval", span, f"{rule}. Write {fixed}.", replacement(f"Write {fixed}", span, fixed))


def _other_mistake(text: str, tokens: Sequence[Token], index: int) -> Diagnostic:
    if not tokens:
        return error("syntax", Span(0, len(text)), "The formula is empty. Write one, such as always(speed <= 130).")
    last = tokens[index - 1] if index else None
    token = tokens[index] if index < len(tokens) else None
    unclosed = _unclosed(tokens[:index])
    after_operand = last is not None and last.type in ENDS_OPERAND and not _closes_interval(tokens, index - 1)
    if problem := _choice_mistake(tokens, index, after_operand):
        return problem
    if token == "[" and last == "?":
        return error("syntax", span_of(token), "A hole is in the unit of what it is compared with. Remove the unit.")
    if last is not None and last.type in ("RISE", "FALL"):
        message = f"{quoted(last)} needs brackets, as in {last}(x). A signal of that name goes in backticks."
        return error("syntax", span_of(last), message)
    if unclosed and unclosed[-1] == "|" and (token is None or token == ")"):
        message = "This '|' opens an absolute value that is never closed. Close it, or add the condition before it."
        return error("unbalanced-bracket", span_of(unclosed[-1]), message)
    if token is None and after_operand and unclosed:
        closing = Fix("Close it at the end", (insertion(span_of(tokens[-1]).end, ")" * len(unclosed)),))
        opening, sooner = _sooner_closings(tokens) if len(unclosed) == 1 else (None, [])
        span = span_of(opening or unclosed[-1])
        return error("unbalanced-bracket", span, "This '(' is never closed. Add a ')'.", *sooner, closing)
    if token is None or (token.type == "RPAR" and unclosed and last is not None):
        last = tokens[index - 1]
        return error("syntax", span_of(last), f"Something is missing after {quoted(last)}. Add {_wanted(last)}.")
    span = span_of(token)
    if token.type == "RSQB" and unclosed and after_operand:
        message = "This ']' closes a '('. Write ')'."
        return error("unbalanced-bracket", span, message, replacement("Write ')'", span, ")"))
    if token.type in ("RPAR", "RSQB"):
        message = f"This {quoted(token)} closes nothing. Remove it, or add the opening bracket."
        return error("unbalanced-bracket", span, message, replacement("Remove it", span, ""))
    if token.type == "LSQB":
        return error("syntax", span, "Square brackets hold the interval of a temporal operator. Group with ( and ).")
    if token.type == "SEPARATOR":
        message = f"{quoted(token)} belongs in an interval. Join conditions with 'and', and write numbers as 1000.5."
        return error("syntax", span, message)
    if token == "<>" and after_operand:
        return error("syntax", span, "'<>' means 'eventually'. Write '!='.", replacement("Write '!='", span, "!="))
    if last is not None and last == token == "/":
        both = Span(span_of(last).start, span.end)
        return error("syntax", both, "A comment starts with '#'.", replacement("Write '#'", both, "#"))
    if last is not None and after_operand:
        return _missing_operator(text, last, token)
    if last is not None and token.type in STARTS_OPERAND:
        message = f"{quoted(token)} starts a condition, but {quoted(last)} needs a value after it."
        return error("syntax", span, message + " A signal of that name goes in backticks." * token.isalpha())
    if last is not None and last.type == "EQ" and token.type in ("LT", "GT"):
        both = Span(span_of(last).start, span.end)
        message = f"'={token}' is not an operator. Write '{token}='."
        return error("syntax", both, message, replacement(f"Write '{token}='", both, f"{token}="))
    return error("syntax", span, f"Something is missing before {quoted(token)}. Add {_wanted(token)}.")


def _sooner_closings(tokens: Sequence[Token]) -> tuple[Token | None, list[Fix]]:
    """A bracket that holds too much, as in `rise(a -> b)` or `abs(x < 1)`, and where it may have ended."""
    opened: list[tuple[int, list[int]]] = []  # each open bracket, and the connectives straight inside it
    has_rule = False
    for index, token in enumerate(tokens):
        if token.type == "LPAR":
            opened.append((index, []))
        elif token.type == "RPAR":
            opened.pop()
        elif opened and token.type in CONNECTIVES | COMPARISONS:
            start, links = opened[-1]
            callee = _callee(tokens, start)
            is_rule = token.type in ("IMPLIES", "IFF")
            is_turn = callee is not None and callee.type in ("RISE", "FALL", "FUNCTION")
            takes_numbers = (
                callee is not None and callee in FORMS and {*FORMS[callee][0].parameters.values()} == {"number"}
            )
            if (
                takes_numbers
                and "if" not in tokens[start:index]
                or is_rule
                and (is_turn or len(opened) > 1 and not has_rule)
            ):
                ends = [index, *links[:1]]
                return tokens[start], [
                    Fix(f"Close it before {quoted(tokens[end])}", (insertion(span_of(tokens[end - 1]).end, ")"),))
                    for end in ends
                ]
            links += [index] * (token.type in CONNECTIVES)
            has_rule |= is_rule
    return None, []


def _callee(tokens: Sequence[Token], opening: int) -> Token | None:
    """The word before a bracket, or before the window that stands there."""
    if opening and tokens[opening - 1].type == "RSQB":
        opening = next((at for at in range(opening, 0, -1) if tokens[at].type == "LSQB"), 0)
    return tokens[opening - 1] if opening else None


def _missing_operator(text: str, last: Token, token: Token) -> Diagnostic:
    span = span_of(token)
    if last.type == "NAME" and token.type == "LPAR":
        return unknown_function(last, span_of(last))
    if last.type == "NAME" and last in FORMS and token.type in STARTS_OPERAND and last not in ("if", "time"):
        return error("syntax", span_of(last), f"{quoted(last)} needs brackets, as in {FORMS[last][0].signature}.")
    if last.type == "NUMBER" and token.type == "NAME":
        written = _BARE_UNIT.match(text, span.start)
        if written and is_unit(written[0]):
            span, unit = Span(*written.span()), f"[{written[0]}]"
            fix = replacement(f"Write {unit}", span, " " * (span.start == span_of(last).end) + unit)
            return error("syntax", span, f"A unit goes in square brackets. Write {last} {unit}.", fix)
        message = f"{quoted(token)} cannot follow a number. Add the missing operator, or put a unit in square brackets."
        return error("syntax", span, message)
    message = f"An operator such as 'and' is missing between {quoted(last)} and {quoted(token)}."
    if token.type != "NAME":
        return error("syntax", span, message)
    advice, fixes = did_you_mean(token, ("until", "unless", "since", "and"), span)
    if not fixes and last.type == "NAME":
        advice = " A column name with spaces goes in backticks."
    return error("syntax", span, message + advice, *fixes)


def _choice_mistake(tokens: Sequence[Token], index: int, after_operand: bool) -> Diagnostic | None:
    """An `if` that stops short, which is mostly an implication."""
    waiting: list[list[Token]] = []
    for token in tokens[:index]:
        if token.type in ("IF", "LPAR"):
            waiting.append([token])
        elif token.type == "THEN" and waiting:
            waiting[-1].append(token)
        elif token.type in ("ELSE", "RPAR") and waiting:
            waiting.pop()
    stops = index == len(tokens) or tokens[index].type in ("RPAR", "SEPARATOR", "ELSE")
    if not (stops and after_operand and waiting and waiting[-1][0].type == "IF"):
        return None
    opening, *then = map(span_of, waiting[-1])
    if not then:
        return error("syntax", opening, "This 'if' has no 'then'. Write if c then a else b, or c -> a for a rule.")
    condition = next(span_of(token) for token in tokens if span_of(token).start >= opening.end)
    fix = Fix("Write it with '->'", (Edit(Span(opening.start, condition.start), ""), Edit(then[0], "->")))
    return error("syntax", opening, "This 'if' has no 'else'. Add one, or write c -> a for a rule.", fix)


def _wanted(operator: Token) -> str:
    return "a signal or a number" if operator.type in TAKES_NUMBER else "a condition"


def _closes_interval(tokens: Sequence[Token], index: int) -> bool:
    openers = (tokens[at].type for at in range(index, -1, -1) if tokens[at].type in ("LSQB", "AT_TIME"))
    return tokens[index].type == "RSQB" and next(openers, None) == "LSQB"


def _unclosed(tokens: Sequence[Token]) -> list[Token]:
    opened = []
    for token in tokens:
        if token.type == "LPAR":
            opened.append(token)
        elif token.type == "RPAR" and opened:
            opened.pop()
    return opened
