"""The nearest well-formed tokens to a half-typed formula, so that hover and name checks still work on it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lark import Token

from stlsmith.logic.functions import FORMS
from stlsmith.logic.syntax.spellings import (
    COMPARISONS,
    CONNECTIVES,
    ENDS_OPERAND,
    STARTS_OPERAND,
    STEPS,
    TAKES_NUMBER,
    WAITS,
    WINDOWS,
)
from stlsmith.logic.syntax.tree_builder import span_of

_BOUND = r"(MINUS )?(NUMBER|INF|NAME|HOLE) (NAME |UNIT )?"
_WELL_FORMED = re.compile(rf"LSQB {_BOUND}SEPARATOR {_BOUND}RSQB|AT_TIME ((PLUS|MINUS) {_BOUND})?RSQB")


def repaired(tokens: Sequence[Token]) -> list[Token]:
    """Drops what cannot stand where it is, and adds missing operands and closing brackets."""
    kept: list[Token] = []
    opened: list[bool] = []  # for each open bracket, whether it holds arguments
    after_operand, is_called, index = False, False, 0

    def add(kind: str) -> None:
        end = span_of(kept[-1]).end if kept else 0
        kept.append(Token(kind, "", start_pos=end, end_pos=end))

    while index < len(tokens):
        token, last = tokens[index], kept[-1].type if kept else ""
        kind = token.type
        if kind in ("THEN", "ELSE"):
            kind, token = "AND", Token.new_borrow_pos("AND", token, token)
        index += 1
        if kind in ("LSQB", "AT_TIME"):
            inside = tokens[index - 1 : bracket_end(tokens, index - 1)]
            index += len(inside) - 1
            fits = last in WINDOWS | WAITS | {"FUNCTION"} if kind == "LSQB" else after_operand
            if fits and _WELL_FORMED.fullmatch(" ".join(part.type for part in inside)):
                kept += inside
        elif kind == "UNIT" and last == "NUMBER":
            kept.append(token)
        elif (
            kind in CONNECTIVES | TAKES_NUMBER or kind == "RPAR" and opened or kind == "SEPARATOR" and any(opened[-1:])
        ):
            if not after_operand and kind not in ("PLUS", "MINUS"):
                add("NAME")
            kept.append(token)
            after_operand = kind == "RPAR"
            del opened[len(opened) - after_operand :]
        elif kind in STARTS_OPERAND and kind != "IF":
            is_call = index < len(tokens) and tokens[index].type == "LPAR"
            is_prefix = kind in WINDOWS | STEPS | {"NOT"}
            if kind in ("RISE", "FALL") and not is_call or is_prefix and last in TAKES_NUMBER:
                continue
            if (
                after_operand
                and kind in ENDS_OPERAND
                or kind == "NAME"
                and (is_call or token in FORMS and "[" in tokens[index : index + 1])
            ):
                continue
            if after_operand:
                add("AND")
            if is_called and kind != "LPAR":
                add("LPAR")
                opened.append(True)
            kept.append(token)
            opened += [is_called] * (kind == "LPAR")
            after_operand, is_called = kind in ENDS_OPERAND, kind == "FUNCTION"
    if is_called:
        add("LPAR")
        opened.append(True)
    if not after_operand:
        add("NAME")
    for _ in opened:
        add("RPAR")
    return kept


def bracket_end(tokens: Sequence[Token], opening: int) -> int:
    """The index just past the interval that opens at `opening`, whether or not it is closed properly."""
    for index in range(opening + 1, len(tokens)):
        kind = tokens[index].type
        if kind == "RSQB" or kind == "RPAR":
            return index + 1
        if kind in ("LPAR", "LSQB") or kind in CONNECTIVES or kind in COMPARISONS:
            return index
    return len(tokens)
