"""Spellings from papers and other tools whose meaning depends on where they stand."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from lark import Token

from stlsmith.logic.functions import FUNCTIONS
from stlsmith.logic.tree import SECONDS_PER_UNIT

# Neither an interval nor a shift in time. `[t]` is tonnes.
_UNIT = re.compile(r"""\[(?!\s*t\s*[-−–+]|\s*\])[^\[\]:,#`'"“\r\n]{1,80}\]""")
_PREFIXES = {
    spelling: operators.split()
    for operators, spellings in {
        "ALWAYS": "G alw always Always ALWAYS globally",
        "EVENTUALLY": "F ev eventually Eventually EVENTUALLY finally",
        "HISTORICALLY": "H hist historically Historically HISTORICALLY",
        "ONCE": "O once Once ONCE",
        "S_NEXT": "X",
        "S_PREV": "Y",
        "NOT": "Not NOT",
        "ALWAYS EVENTUALLY": "GF",
        "EVENTUALLY ALWAYS": "FG",
    }.items()
    for spelling in spellings.split()
}
_INFIXES = {
    spelling: operator
    for operator, spellings in {
        "UNTIL": "U until Until UNTIL",
        "UNLESS": "W unless Unless UNLESS",
        "SINCE": "S since Since SINCE",
        "AND": "And AND",
        "OR": "Or OR",
        "IMPLIES": "implies IMPLIES",
        "IFF": "iff IFF",
    }.items()
    for spelling in spellings.split()
}
_OPERATOR_WORDS = frozenset(word + end for word in (*_PREFIXES, *_INFIXES) for end in ("", "_"))
_WINDOWED = frozenset(function.name for function in FUNCTIONS if function.reach == "window")
WINDOWS = frozenset({"ALWAYS", "EVENTUALLY", "HISTORICALLY", "ONCE"})
STEPS = frozenset({"NEXT", "PREV", "S_NEXT", "S_PREV"})
WAITS = frozenset({"UNTIL", "UNLESS", "SINCE"})
CONNECTIVES = WAITS | {"AND", "OR", "IMPLIES", "IFF"}
COMPARISONS = frozenset({"LT", "LE", "EQ", "NE", "GE", "GT"})
_VALUES = frozenset({"NAME", "NUMBER", "INF", "TEXT", "TRUE", "FALSE", "HOLE", "CONDITION_HOLE"})
ENDS_OPERAND = _VALUES | {"RPAR", "RSQB", "UNIT"}
STARTS_OPERAND = _VALUES | WINDOWS | STEPS | {"LPAR", "NOT", "RISE", "FALL", "FUNCTION", "IF"}
TAKES_NUMBER = COMPARISONS | {"PLUS", "MINUS", "TIMES", "DIVIDE", "MODULO", "POWER"}


def settle_spellings(text: str, tokens: list[Token]) -> list[Token]:
    words = {token.value for token in tokens}
    if "]" in words:
        tokens = _with_units(text, tokens)
    if "{" in words:
        tokens = _without_braces(tokens)
    if not words.isdisjoint(_OPERATOR_WORDS):
        tokens = _mark_operator_words(tokens)
    if "if" in words:
        tokens = _mark_choices(tokens)
    if "%" in words:
        tokens = _without_percent_signs(tokens)
    if "|" in words:
        tokens = _mark_bars(tokens)
    return _mark_functions(tokens)


def is_operator_word(word: str) -> bool:
    """Whether it is read as an operator before a bracket, as `G` is."""
    return word.removesuffix("_") in _PREFIXES


def opens_window(tokens: Sequence[Token], index: int) -> bool:
    """Whether the token is the `[` of an interval or of `[since e]`, rather than part of a column's name."""
    inside = (token.type for token in tokens[index + 1 : index + 5])
    return tokens[index].type == "LSQB" and not {"SINCE", "SEPARATOR"}.isdisjoint(inside)


def _retyped(token: Token, kind: str) -> Token:
    return Token.new_borrow_pos(kind, token, token)


def _mark_functions(tokens: list[Token]) -> list[Token]:
    """A name before `(`, or a windowed function's before its window. An argument may be a time such as `2s`."""
    marked = list(tokens)
    calls: list[bool] = []  # for each open bracket, whether it holds arguments
    last = ""
    for index, (token, following) in enumerate(pairwise(tokens)):
        kind = token.type
        if kind in ("NAME", "PREV"):
            if (
                following.type == "LPAR"
                or following.type == "LSQB"
                and token in _WINDOWED
                and opens_window(tokens, index + 1)
            ):
                kind = "FUNCTION" if last not in ENDS_OPERAND or last == "RSQB" else kind
            elif (
                last == "NUMBER"
                and any(calls[-1:])
                and following.type in ("SEPARATOR", "RPAR")
                and token in SECONDS_PER_UNIT
            ):
                kind = "UNIT"
            marked[index] = token if kind == token.type else _retyped(token, kind)
        elif kind in ("LPAR", "LSQB", "AT_TIME"):
            calls.append(kind == "LPAR" and last == "FUNCTION")
        elif kind in ("RPAR", "RSQB") and calls:
            calls.pop()
        last = kind
    return marked


def _mark_choices(tokens: list[Token]) -> list[Token]:
    """`if`, `then` and `else` are names wherever a signal could stand."""
    thens = [n for n in range(2, len(tokens)) if tokens[n] == "then" and tokens[n - 1].type in ENDS_OPERAND | {"OR"}]
    marked: list[Token] = []
    is_in_interval = after_operand = False
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        if token in ("then", "else") and (
            after_operand or marked[-1:] == ["|"] and following is not None and following.type in STARTS_OPERAND
        ):
            token = _retyped(token, token.upper())
        elif token == "if" and not after_operand and following is not None:
            may_open = following in ("-", "−", "+", "|") and bool(thens) and thens[-1] > index
            token = _retyped(token, "IF") if following.type in STARTS_OPERAND or may_open else token
        is_in_interval = token.type == "LSQB" or is_in_interval and marked[-1].type not in ("RSQB", "SINCE")
        after_operand = token.type in ENDS_OPERAND and not is_in_interval
        marked.append(token)
    return marked


def _without_percent_signs(tokens: list[Token]) -> list[Token]:
    """In `20 % + y` the sign means percent, and must not pass for a remainder."""
    marked = list(tokens)
    for index in range(1, len(tokens)):
        is_remainder = index + 1 < len(tokens) and tokens[index + 1].type in STARTS_OPERAND
        if tokens[index] == "%" and tokens[index - 1].type == "NUMBER" and not is_remainder:
            marked[index] = _retyped(tokens[index], "STRAY")
    return marked


def _with_units(text: str, tokens: list[Token]) -> list[Token]:
    marked: list[Token] = []
    done = 0
    for token in tokens:
        start = token.start_pos or 0
        if start < done:
            continue
        if marked and marked[-1].type == "NUMBER" and (unit := _UNIT.match(text, start)):
            token, done = Token("UNIT", unit[0], start_pos=start, end_pos=unit.end()), unit.end()
        marked.append(token)
    return marked


def _without_braces(tokens: list[Token]) -> list[Token]:
    """LaTeX's `F_{[0,5]}`."""
    braces = set()
    opening = None
    for index in range(1, len(tokens) - 1):
        if tokens[index] == "{" and tokens[index - 1].endswith("_") and tokens[index + 1] == "[":
            opening = index
        elif tokens[index] == "]":
            braces |= {opening, index + 1} if opening and tokens[index + 1] == "}" else set()
            opening = None
    return [token for index, token in enumerate(tokens) if index not in braces]


def _mark_bars(tokens: list[Token]) -> list[Token]:
    """A bar is `or` between two conditions, and `abs` around a value."""
    marked: list[Token] = []
    opened: list[Token] = []
    is_interval = False
    for token in tokens:
        after_operand = bool(marked) and marked[-1].type in ENDS_OPERAND and not (marked[-1] == "]" and is_interval)
        in_bars = "|" in opened[-1:]
        if token == "|" and not after_operand:
            marked += (Token.new_borrow_pos(kind, token, token) for kind in ("FUNCTION", "LPAR"))
        elif in_bars and token in ("|", ")"):  # a round bracket must not pass for the closing bar
            marked.append(Token.new_borrow_pos("RPAR" if token == "|" else "RSQB", token, token))
        else:
            marked.append(token)
        if marked[-1].type == "LPAR":
            opened.append(token)
        elif marked[-1].type == "RPAR" and opened:
            opened.pop()
        if token.type in ("LSQB", "AT_TIME"):
            is_interval = token.type == "LSQB"
    return marked


def _mark_operator_words(tokens: list[Token]) -> list[Token]:
    """`G (F > 1)` is "always F exceeds 1": the first letter becomes an operator and the second stays a name."""
    marked: list[Token] = []
    after_operand, opener, has_choice = False, None, "if" in tokens and "then" in tokens
    for index, token in enumerate(tokens):
        operators = None
        if token.type == "NAME" and opener is None:
            word = token.removesuffix("_")
            if after_operand:
                operators = [_INFIXES[word]] if word in _INFIXES else None
            elif (
                word in _PREFIXES
                and _has_operand(tokens, index)
                and not (has_choice and tokens[index + 1] in ("then", "else"))
            ):
                operators = None if marked and marked[-1].type in TAKES_NUMBER else _PREFIXES[word]
        if operators:
            marked += (Token.new_borrow_pos(operator, token, token) for operator in operators)
        else:
            marked.append(token)
        kind = marked[-1].type
        after_operand = (
            kind in ENDS_OPERAND
            and opener != "LSQB"
            and not (has_choice and _is_choice_word(tokens, index, after_operand))
        )
        if kind in ("LSQB", "AT_TIME"):
            opener = kind
        elif kind in ("RSQB", "RPAR", "LPAR", "SINCE"):
            opener = None
    return marked


def _is_choice_word(tokens: list[Token], index: int, after_operand: bool) -> bool:
    if after_operand:
        return tokens[index] in ("then", "else")
    return tokens[index] == "if" and any(token.type in STARTS_OPERAND for token in tokens[index + 1 : index + 2])


def _has_operand(tokens: list[Token], index: int) -> bool:
    following = tokens[index + 1 : index + 3]
    opens = [token.type in STARTS_OPERAND or token.type == "LSQB" for token in following]
    if opens == [True, True] and following[0].removesuffix("_") in _INFIXES:
        return False  # `F U G`
    return bool(opens) and opens[0]
