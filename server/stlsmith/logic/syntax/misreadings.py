"""Formulas that parse, but could be read in a way that their author did not mean."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice

from lark import Token

from stlsmith.logic.diagnostic import (
    MOST_REPORTED,
    Diagnostic,
    Edit,
    Fix,
    apply_edits,
    error,
    insertion,
    quoted,
    replacement,
)
from stlsmith.logic.syntax.spellings import CONNECTIVES
from stlsmith.logic.syntax.tree_builder import span_of
from stlsmith.logic.tree import (
    Compare,
    Connective,
    Name,
    Node,
    Number,
    Span,
    Text,
    Unary,
    Window,
    walk,
)

_DIRECTION = {"<": "up", "<=": "up", ">": "down", ">=": "down"}


def ambiguities(text: str, tree: Node, tokens: Sequence[Token]) -> list[Diagnostic]:
    """What other dialects settle by precedence, and ours refuses to guess."""
    return list(islice(_ambiguities(text, tree, tokens), MOST_REPORTED))


def _ambiguities(text: str, tree: Node, tokens: Sequence[Token]) -> Iterator[Diagnostic]:
    reported_end = None
    for node in walk(tree):
        if isinstance(node, Window) or isinstance(node, Unary) and node.op not in ("not", "rise", "fall"):
            is_bare = node.span.end == node.operand.span.end
            if is_bare and node.span.end != reported_end and (problem := _ambiguous_scope(text, node, tokens)):
                reported_end = node.span.end
                yield problem
        if isinstance(node, Text) and "\ufffd" in node.value or isinstance(node, Name) and "\ufffd" in node.name:
            message = (
                "This word has a letter that could not be read. Reopen the file with its encoding, such as "
                "Windows-1252, or type the word again."
            )
            yield error("stray-character", node.span, message)
        if isinstance(node, Connective) and (problem := _mixed_comparisons(node)):
            yield problem
        if isinstance(node, Connective) and node.op == "->" and isinstance(node.right, Number):
            yield from _arrow_for_at_least(node.right, tokens)


def _arrow_for_at_least(limit: Number, tokens: Sequence[Token]) -> Iterator[Diagnostic]:
    arrow = tokens[_index_at(tokens, limit.span.start) - 1]
    if arrow == "=>":
        fix = replacement("Write '>='", span_of(arrow), ">=")
        yield error("syntax", span_of(arrow), "'=>' means 'implies'. For 'at least', write '>='.", fix)


def _index_at(tokens: Sequence[Token], offset: int) -> int:
    return bisect_left(tokens, offset, key=lambda token: token.start_pos or 0)


def _ambiguous_scope(text: str, node: Window | Unary, tokens: Sequence[Token]) -> Diagnostic | None:
    following = _index_at(tokens, node.span.end)
    if following == len(tokens) or tokens[following].type not in CONNECTIVES:
        return None
    level, widest = 0, node.span.end
    for token in tokens[following:]:
        level += (token.type == "LPAR") - (token.type == "RPAR")
        if level < 0:
            break
        widest = span_of(token).end
    start = node.operand.span.start
    opening = Span(len(text[:start].rstrip(" ")), start)

    def reading(end: int) -> Fix:
        edits = (Edit(opening, "("), insertion(end, ")"))
        return Fix(f"Write {quoted(apply_edits(text[:widest], edits)[node.span.start :])}", edits)

    message = (
        f"It is unclear whether {quoted(node.op)} also covers what follows {quoted(tokens[following])}. "
        "Put brackets around what it covers."
    )
    span = Span(node.span.start, span_of(tokens[following]).end)
    return error("ambiguous-scope", span, message, reading(widest), reading(node.span.end))


def _mixed_comparisons(node: Connective) -> Diagnostic | None:
    """`a < x < b` is a range; `a < x > b` and `a == b == c` mean different things in different tools."""
    left, right = node.left, node.right
    while isinstance(left, Connective):
        left = left.right
    while isinstance(right, Connective):
        right = right.left
    if not (isinstance(left, Compare) and isinstance(right, Compare) and left.right is right.left):
        return None
    if left.op in _DIRECTION and _DIRECTION[left.op] == _DIRECTION.get(right.op):
        return None
    message = "Chained comparisons must point the same way, as in a < x <= b. Join these with 'and'."
    return error("syntax", Span(left.span.start, right.span.end), message)
